"""Parses the values that a control can be given, and compares them with what the control then holds."""

from __future__ import annotations

import re
from decimal import Decimal

from surefoot.core.dates import read_when
from surefoot.core.lexicon import lexicon
from surefoot.core.text import fold

Value = str | int | float | bool | list[str]

_DIGITS = re.compile(r"-?\d(?:[\d,.]*\d)?")
_FIGURE = re.compile(rf"\W{{0,3}}?({_DIGITS.pattern})\s?(\D{{0,3}})")
_DECIMAL_COMMA = re.compile(r"-?(?:\d+,(?!\d{3}$)|\d{1,3}(?:\.\d{3})+,)\d+")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def as_text(value: Value) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return f"{Decimal(str(value)).normalize():f}" if isinstance(value, float) else str(value)


def is_on(text: str) -> bool:
    return bool(text.strip()) and text not in lexicon("controls")["off"]


def is_yes_or_no(text: str) -> bool:
    return text in lexicon("controls")["on"] or not is_on(text)


def number_in(text: str) -> Decimal | None:
    """Returns the first number in the text. A comma is its decimal mark unless it groups thousands."""
    found = _DIGITS.search(text)
    return _number(found[0]) if found else None


def _number(figure: str) -> Decimal | None:
    plain = figure.replace(".", "").replace(",", ".") if _DECIMAL_COMMA.fullmatch(figure) else figure
    return Decimal(plain.replace(",", "")) if _NUMBER.fullmatch(plain) else None


def _quantity(text: str) -> tuple[Decimal, str] | None:
    """Returns the number and the unit of "24px" or "1.234,50 €"."""
    if not (found := _FIGURE.fullmatch(fold(text))) or (number := _number(found[1])) is None:
        return None
    return number, "".join(filter(str.isalpha, found[2]))


def holds_same(typed: str, held: str) -> bool:
    """Returns whether two values differ only in format, as 180.5 and $180.50 or 4155550134 and (415) 555-0134 do."""
    typed, held = (_INVISIBLE.sub("", each) for each in (typed, held))
    if fold(typed) == fold(held):
        return True
    if (one := _quantity(typed)) and (other := _quantity(held)):
        # A unit may be left out on one side, so 24 is "24px", but "24em" is not.
        return one[0] == other[0] and (one[1] == other[1] or not (one[1] and other[1]))
    # Punctuation is ignored only where at most half is letters: in a phone number, but not in "C++" against "C".
    bare = [re.sub(r"[\W_]", "", fold(each)) for each in (typed, held)]
    if bare[0] == bare[1] and sum(map(str.isalpha, bare[0])) <= len(bare[0]) / 2:
        return bool(bare[0]) or not typed
    return (when := read_when(typed)) is not None and when.is_in(held)
