"""Hides passwords and card numbers that were not given as secrets: those written in a goal, and those that a page shows.

A program handles them as plain text. They are masked in whatever is shown, and replaced by `{NAME}` in whatever is stored.
A value is "given" if it came from the user, and "shown" if only a page displayed it. One that is both counts as given.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Literal

from surefoot.core.text import occurrences
from surefoot.policy.secret_encodings import is_unmistakable, secret_pattern
from surefoot.policy.secrets import MASK

Kind = Literal["PASSWORD", "CARD", "CARD_CODE", "SHOWN_PASSWORD"]
"""Each kind is also the name of the placeholder for such a value."""

MASKS: dict[Kind, str] = {"PASSWORD": MASK, "CARD": "•••• •••• •••• ••••", "CARD_CODE": "•••"}

_DIGITS = re.compile(r"(?<![\w.-])\d(?:[ -]?\d){14,18}(?![\w-]|\.\d)")
_CARD_NUMBER = re.compile(r"3[47]\d{13}|(?:2[2-7]|35|4\d|5\d|6\d)\d{14}(?:\d{3})?")
_BETWEEN_DIGITS = r"(?:[ +-]|%20)?"
_MAX_CODE_LENGTH = 4
_MAX_SHOWN = 100
"""Every text is searched for each value. A page that shows more than this many is listing them as data."""


def is_card_number(text: str) -> bool:
    """Returns whether the text has a card issuer's prefix and length, and passes the Luhn check."""
    digits = re.sub(r"[\s-]", "", text)
    if not _CARD_NUMBER.fullmatch(digits):
        return False
    return sum(sum(divmod(int(each) * (1 + at % 2), 10)) for at, each in enumerate(reversed(digits))) % 10 == 0


def card_numbers_in(text: str) -> list[str]:
    return list(filter(is_card_number, _DIGITS.findall(text)))


class _Credential:
    def __init__(self, value: str, kind: Kind, name: str) -> None:
        self.value, self.kind, self.name = value, kind, name
        self.was_shown = kind == "SHOWN_PASSWORD"

    @cached_property
    def echo(self) -> re.Pattern[str]:
        """Returns a pattern for the value as a page or a request may repeat it. A shown value matches only literally.

        Its one group is the part to hide. A common password matches only after a label like "Password:", which stays.
        """
        if self.was_shown:
            return re.compile(f"({re.escape(self.value)})")
        return re.compile(
            f"({_card_pattern(self.value)})" if is_card_number(self.value) else secret_pattern(self.value)
        )

    @cached_property
    def written(self) -> re.Pattern[str]:
        """Returns a pattern for the value in stored text. A card's short code matches only as a whole text or string literal."""
        value = self.value
        if self.kind != "PASSWORD" and len(value) <= _MAX_CODE_LENGTH:
            return re.compile(rf"""(?<![^"']){re.escape(value)}(?![^"'])""")
        if is_card_number(value):
            return re.compile(_card_pattern(value))
        if is_unmistakable(value):
            return re.compile("|".join(map(re.escape, (json.dumps(value)[1:-1], repr(value)[1:-1], value))))
        return occurrences(value)

    def masked(self, text: str) -> str:
        return self.echo.sub(lambda found: found[0].removesuffix(found[1]) + MASKS.get(self.kind, MASK), text)


class Credentials:
    """Holds the values that a run has come across, and hides them in text."""

    def __init__(self, secret_names: Collection[str] = ()) -> None:
        self._secret_names = {*secret_names}
        self._found: dict[str, _Credential] = {}

    def rename(self, values: Mapping[str, str]) -> None:
        """Gives these values the names under which an interrupted run has stored them."""
        for name, value in values.items():
            kind = next(each for each in reversed(MASKS) if name.startswith(each))  # CARD_CODE before CARD
            self._found[value] = _Credential(value, kind, name)

    def add(self, value: str, kind: Kind) -> None:
        """Registers a value under the name of its kind, with a number added if that name is taken."""
        known = self._found.get(value)
        if not value.strip() or (known and not known.was_shown):
            return
        if kind == "SHOWN_PASSWORD" and (known or len(self._found) >= _MAX_SHOWN):
            return
        taken = self._secret_names | {each.name for each in self._found.values()}
        names = (f"{kind}_{number}" if number > 1 else kind for number in range(1, len(taken) + 2))
        self._found[value] = _Credential(value, kind, next(each for each in names if each not in taken))

    def __len__(self) -> int:
        return len(self._found)

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def is_a_password(self, value: str) -> bool:
        return value in self._found and self._found[value].kind == "PASSWORD"

    @property
    def given(self) -> dict[str, str]:
        """Maps each value that came from the user to its name."""
        return {value: each.name for value, each in self._found.items() if not each.was_shown}

    @property
    def edition(self) -> object:
        """Returns a value that changes whenever text would be hidden differently."""
        return tuple(each.name for each in self._found.values())

    def without_those_shown(self) -> Credentials:
        given = Credentials()
        given._found = {value: self._found[value] for value in self.given}
        return given

    def named(self, text: str) -> str:
        """Returns the text as it may be stored, with `{NAME}` for each value. `restored` undoes that."""
        for each in self._longest_first():
            text = each.written.sub(f"{{{each.name}}}", text)
        return text

    def restored(self, text: str) -> str:
        return restored(text, {each.name: value for value, each in self._found.items()})

    def masked(self, text: str, *, in_prose: bool = False) -> str:
        """Returns the text as it may be shown. In prose, a value that may be just a word or a number is left alone."""
        for each in self._longest_first():
            if each.kind != "CARD_CODE" and (not in_prose or is_unmistakable(each.value)):
                text = each.masked(text)
        return text

    def for_a_model(self, text: str) -> str:
        """Masks only the values that a page has shown. The model needs the user's own values, and has seen them in the goal."""
        for each in self._longest_first():
            text = each.masked(text) if each.was_shown else text
        return text

    def _longest_first(self) -> list[_Credential]:
        """Returns the values with the longest first, since one may contain another."""
        return sorted(self._found.values(), key=lambda each: -len(each.value))


def restored(text: str, values: Mapping[str, str], *, in_code: bool = False) -> str:
    """Returns a stored text with the value of each name put back."""
    for name, value in values.items():
        text = text.replace(f"{{{name}}}", re.sub(r"""([\\"'])""", r"\\\1", value) if in_code else value)
    return text


def _card_pattern(card: str) -> str:
    return _BETWEEN_DIGITS.join(filter(str.isdigit, card))
