"""Passwords and card numbers that were not given as secrets: those written out in a chore, and those that a page shows.

A program handles them as the plain text that they are. They are taken out of whatever is shown or stored.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Literal

from surefoot.core.text import occurrences
from surefoot.policy.secret_encodings import echo_of, is_unmistakable
from surefoot.policy.secrets import MASK

Kind = Literal["PASSWORD", "CARD", "CARD_CODE", "SHOWN_PASSWORD"]
"""Each is also the name of the secret that stands for such a value."""

MASKS: dict[Kind, str] = {"PASSWORD": MASK, "CARD": "•••• •••• •••• ••••", "CARD_CODE": "•••"}

_DIGITS = re.compile(r"(?<![\w.-])\d(?:[ -]?\d){14,18}(?![\w-]|\.\d)")
_ISSUED = re.compile(r"3[47]\d{13}|(?:2[2-7]|35|4\d|5\d|6\d)\d{14}(?:\d{3})?")
_BETWEEN_DIGITS = r"(?:[ +-]|%20)?"
_LONGEST_CODE = 4
_MOST_SHOWN = 100
"""Each is looked for in every text. More than this are a list that is being collected."""


def is_card_number(text: str) -> bool:
    """Returns whether it has an issuer's prefix, one of that issuer's lengths, and a right check digit."""
    digits = re.sub(r"[\s-]", "", text)
    if not _ISSUED.fullmatch(digits):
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
        """Matches it as a page or a request may give it back. The one group is the part to hide."""
        if self.was_shown:
            return re.compile(f"({re.escape(self.value)})")
        return re.compile(f"({_any_grouping(self.value)})" if is_card_number(self.value) else echo_of(self.value))

    @cached_property
    def written(self) -> re.Pattern[str]:
        """A card's code is so short that it is known only as a whole text, or as a whole literal in a program."""
        value = self.value
        if self.kind != "PASSWORD" and len(value) <= _LONGEST_CODE:
            return re.compile(rf"""(?<![^"']){re.escape(value)}(?![^"'])""")
        if is_card_number(value):
            return re.compile(_any_grouping(value))
        if is_unmistakable(value):
            return re.compile("|".join(map(re.escape, (json.dumps(value)[1:-1], repr(value)[1:-1], value))))
        return occurrences(value)

    def masked(self, text: str) -> str:
        return self.echo.sub(lambda found: found[0].removesuffix(found[1]) + MASKS.get(self.kind, MASK), text)


class Credentials:
    def __init__(self, secret_names: Collection[str] = ()) -> None:
        self._secret_names = {*secret_names}
        self._found: dict[str, _Credential] = {}

    def rename(self, values: Mapping[str, str]) -> None:
        """Gives these values the names under which an interrupted run has stored them."""
        for name, value in values.items():
            kind = next(each for each in reversed(MASKS) if name.startswith(each))
            self._found[value] = _Credential(value, kind, name)

    def add(self, value: str, kind: Kind) -> None:
        """Names it after its kind, with a number if another value or a secret has that name."""
        known = self._found.get(value)
        if not value.strip() or (known and not known.was_shown):
            return
        if kind == "SHOWN_PASSWORD" and (known or len(self._found) >= _MOST_SHOWN):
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
        """The name for each value that came from the user."""
        return {value: each.name for value, each in self._found.items() if not each.was_shown}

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
        """A model has been told the user's own values, and needs them. It need not see those that a page has shown."""
        for each in self._longest_first():
            text = each.masked(text) if each.was_shown else text
        return text

    def _longest_first(self) -> list[_Credential]:
        """One value may be a part of another."""
        return sorted(self._found.values(), key=lambda each: -len(each.value))


def restored(text: str, values: Mapping[str, str], *, in_code: bool = False) -> str:
    """Returns a stored text with the value of each name put back."""
    for name, value in values.items():
        text = text.replace(f"{{{name}}}", re.sub(r"""([\\"'])""", r"\\\1", value) if in_code else value)
    return text


def _any_grouping(card: str) -> str:
    return _BETWEEN_DIGITS.join(filter(str.isdigit, card))
