"""Records the effect of a step when a recipe is learned, and checks that a replay has the same effect.

An effect is the step's `writes` (requests that change data), the `url` that it led to, the message that it `says`, or
its download. With none of those, it is only that the page `changes`. Where writes were learned, a replay must send
them (but see `lenient`), and need not show the same message or page. A write is aside if it is no part of the chore,
like a cookie banner's answer, and lost if it got no usable response.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urlsplit

from surefoot.core.outcome import Outcome, Write
from surefoot.core.text import fold
from surefoot.recipes.format import Effect

_VARYING = re.compile(r"[^/]*\d[^/]*")


def path_shape(url: str) -> str:
    """Returns the URL's path, with * for each segment that contains a digit."""
    return _VARYING.sub("*", unquote(urlsplit(url).path))


def write_shape(write: Write) -> str:
    return f"{write.method} {path_shape(write.url)}"


def fits(pattern: str, text: str, anything: str = "[^/]*") -> bool:
    """Returns whether the text matches the pattern, in which * stands for the regular expression `anything`."""
    return re.fullmatch(anything.join(map(re.escape, fold(pattern).split("*"))), fold(text)) is not None


def is_the_learned_message(effect: Effect, text: str) -> bool:
    """Returns whether a message is known to mean success. A * stands only for a number or a code here, and never for 0.

    Otherwise "Antrag * eingegangen" would vouch for "Antrag nicht eingegangen".
    """
    return bool(effect.says) and fits(effect.says, text, r"\S*[1-9]\S*")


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


def missing_effect(effect: Effect, outcomes: Sequence[Outcome], *, lenient: bool) -> str:
    """Returns what is missing from the expected effect, or "" if all of it happened.

    `lenient` is for a control that was identified for certain, but whose URL may have changed. A write to another URL
    then counts if the site gives the same message, and a link may lead to any page.
    """
    accepted = [write for each in outcomes for write in each.writes if write.fate != "refused" and not write.was_lost]
    messages = [message for each in outcomes for message in each.messages]
    said_so = bool(effect.says) and any(fits(effect.says, each.text, ".*") for each in messages)
    if effect.download and not any(each.downloads for each in outcomes):
        return "no file was downloaded"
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
