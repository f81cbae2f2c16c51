"""What a step was seen to do, and whether it has done so again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urlsplit

from surefoot.core.outcome import Outcome, Write
from surefoot.core.text import fold
from surefoot.recipes.format import Effect

_VARYING = re.compile(r"[^/]*\d[^/]*")


def path_shape(url: str) -> str:
    """The path, with * for each part that has a digit in it."""
    return _VARYING.sub("*", unquote(urlsplit(url).path))


def write_shape(write: Write) -> str:
    return f"{write.method} {path_shape(write.url)}"


def fits(pattern: str, text: str, anything: str = "[^/]*") -> bool:
    return re.fullmatch(anything.join(map(re.escape, fold(pattern).split("*"))), fold(text)) is not None


def is_among(write: Write, expected: Iterable[str]) -> bool:
    return any(fits(each, f"{write.method} {unquote(urlsplit(write.url).path)}") for each in expected)


def effect_of(outcomes: Sequence[Outcome]) -> Effect:
    writes = [write for each in outcomes for write in each.writes if write.fate == "accepted" and not write.is_aside]
    said = [message for each in outcomes for message in each.messages]
    news = [each.text for each in said if each.tone == "success"] or [each.text for each in said if writes]
    effect = Effect(
        writes=tuple(dict.fromkeys(map(write_shape, writes))),
        url=next((path_shape(each.url) for each in reversed(outcomes) if each.navigated), ""),
        says=news[0] if news else "",
        download=any(each.downloads for each in outcomes),
    )
    return effect if effect.plain() else Effect(changes=any(each.change or each.dialog for each in outcomes))


def shortfall(effect: Effect, outcomes: Sequence[Outcome], *, lenient: bool) -> str:
    """What is missing; nothing if the effect was seen.

    `lenient` is for a control that was known for sure, whose address may have moved: a write elsewhere counts if the
    site answers it in the same words, and any page counts if a link was to lead to one.
    """
    accepted = [write for each in outcomes for write in each.writes if write.fate != "refused" and not write.was_lost]
    messages = [message for each in outcomes for message in each.messages]
    said_so = bool(effect.says) and any(fits(effect.says, each.text, ".*") for each in messages)
    if effect.download and not any(each.downloads for each in outcomes):
        return "no file came"
    if effect.writes:
        missing = [each for each in effect.writes if not any(is_among(write, [each]) for write in accepted)]
        moved = lenient and said_so and len(accepted) >= len(effect.writes)
        return f"{missing[0]} was not sent" if missing and not moved else ""
    if effect.says and not said_so and not (lenient and any(each.tone == "success" for each in messages)):
        return f'the page did not say "{effect.says}"'
    arrived = [each.url for each in outcomes if each.navigated]
    if effect.url and not (arrived and (lenient or fits(effect.url, unquote(urlsplit(arrived[-1]).path)))):
        return f"it did not lead to {effect.url}"
    return "nothing happened" if effect.changes and all(each.no_effect for each in outcomes) else ""
