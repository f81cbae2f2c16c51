"""Puts a row's values into a goal or an address so that they are read as data, whatever words and marks they hold."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from urllib.parse import quote

from surefoot.core.text import QUOTED
from surefoot.policy.addresses import ADDRESS
from surefoot.policy.secrets import PLACEHOLDER

BRACES = re.compile(r"\{([^{}\n]+)\}")
_MARKS = {'"': '"', "“": "”", "`": "`", "«": "»"}
_JOINED = r"[\w@.+%#$£€-]*"


def is_a_count(value: str) -> bool:
    """A count needs no quotation marks, and reads better without: add 3 kettles."""
    return re.fullmatch(r"[1-9]\d{0,5}|0", value) is not None


def quoted(goal: str, texts: Collection[str]) -> str:
    """Returns the goal with quotation marks round each of these placeholders and what is joined to it: "{First} {Last}"."""
    if not texts:
        return goal
    word = rf"(?:{_JOINED}\{{(?:{'|'.join(map(re.escape, texts))})\}})+{_JOINED}"
    parts = re.compile(rf"{QUOTED.pattern}|(?i:{ADDRESS.pattern})|(?P<bare>{word}(?:(?<!\.) {word})*(?<!\.))")
    return parts.sub(lambda found: f'"{found[0]}"' if found["bare"] else found[0], goal)


def filled(goal: str, values: Mapping[str, str]) -> str:
    """Fills in the goal. Each quotation gets marks that its text does not hold. Raises `ValueError` if there are none."""

    def fill(found: re.Match[str]) -> str:
        if found["address"]:
            return filled_address(found[0], values)
        if not (found["quotation"] and values.keys() & PLACEHOLDER.findall(found[0])):
            return filled_text(found[0], values)
        text = filled_text(found[0][1:-1], values)
        for opening, closing in _MARKS.items():
            if closing not in text:
                return opening + text + closing
        raise ValueError(f"a cell holds every kind of quotation mark ({' '.join(_MARKS)}), so it cannot be quoted")

    parts = rf"(?P<quotation>{QUOTED.pattern})|(?P<address>(?i:{ADDRESS.pattern}))|{PLACEHOLDER.pattern}"
    return re.sub(parts, fill, goal)


def check_quotable(goal: str, values: Mapping[str, str]) -> None:
    """Raises `ValueError` if `filled` would. That takes every kind of closing mark, so most rows need no filling."""
    text = goal + "".join(values.values())
    if all(mark in text for mark in _MARKS.values()):
        filled(goal, values)


def filled_text(text: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def filled_address(address: str, values: Mapping[str, str]) -> str:
    """Fills in an address. A value at its start is the address or the site, and any other is percent-encoded."""

    def fill(found: re.Match[str]) -> str:
        if found[1] not in values:
            return found[0]
        return quote(values[found[1]], safe="") if found.start() else values[found[1]]

    return PLACEHOLDER.sub(fill, address)
