"""Finds passwords and tokens in a start URL, and replaces each with a placeholder such as `{URL_TOKEN}`.

The values become secrets (see `secrets.py`), so the URL can be shown and stored.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.core.lexicon import lexicon
from surefoot.core.text import spaced, words
from surefoot.policy.addresses import QUERY_PAIR

_LOGIN = re.compile(r"^https?://(?:[^/?#@:]*(?P<colon>:))?(?P<value>[^/?#]+)@", re.I)
_SLOT = re.compile(r"\{\{?([A-Z][A-Z\d_]*)\}?\}")
_OPAQUE = re.compile(r"(?=.*\d|.*[a-z].*[A-Z])\S{10,}|[^\W_]{16,}")
_MIN_TOKEN_LENGTH = 6

LOGIN = "@"
"""This is the `parameter` of the password in `user:password@host`, which has no name of its own."""


class Part(NamedTuple):
    """A part is one query parameter of a URL, or its password."""

    parameter: str
    value: str
    """The value is still URL-encoded."""
    span: tuple[int, int]

    @property
    def slot(self) -> str | None:
        """Returns NAME if the value is the placeholder `{NAME}`. In a program's source the braces are doubled."""
        return found[1] if (found := _SLOT.fullmatch(self.value)) else None

    @property
    def name(self) -> str:
        """Returns the name for the secret that holds this value, such as URL_TOKEN."""
        tokens = ("password",) if self.parameter == LOGIN else words(spaced(self.parameter))
        return "_".join(("URL", *tokens)).upper()

    @property
    def is_private(self) -> bool:
        """Returns whether the value is a secret. A parameter such as `key` may name a record, so its value must look random."""
        name, listed = spaced(self.parameter), lexicon("safety")
        if self.parameter == LOGIN or listed["password"].occurs_in(name) or name in lexicon("page")["password_field"]:
            return True
        if listed["token"].occurs_in(name):
            return len(self.value) >= _MIN_TOKEN_LENGTH
        is_a_key = name in listed["key_field"] or listed["may_be_a_token"].occurs_in(name)
        return is_a_key and bool(self.slot or _OPAQUE.fullmatch(self.value))


def parts_of(url: str) -> Iterator[Part]:
    """Yields the password and each parameter. A user name with no password is a token, if it looks like one."""
    if (login := _LOGIN.match(url)) and (
        login["colon"] or _OPAQUE.fullmatch(login["value"]) or _SLOT.fullmatch(login["value"])
    ):
        yield Part(LOGIN, login["value"], login.span("value"))
    for pair in QUERY_PAIR.finditer(url):
        yield Part(pair["name"], pair["value"], pair.span("value"))


def with_values(url: str, values: dict[Part, str]) -> str:
    for part in sorted(values, key=lambda each: each.span, reverse=True):
        url = url[: part.span[0]] + values[part] + url[part.span[1] :]
    return url


def private_parts(url: str) -> dict[Part, str]:
    """Returns the secret parts that are not placeholders yet, each with a unique name."""
    named: dict[Part, str] = {}
    for part in parts_of(url):
        if part.is_private and not part.value.startswith("{"):
            duplicates = sum(each.name == part.name for each in named)
            named[part] = f"{part.name}_{duplicates + 1}" if duplicates else part.name
    return named


def by_names(url: str) -> str:
    """Returns the URL with placeholders for its secrets, so that it can be shown and stored."""
    return with_values(url, {part: f"{{{name}}}" for part, name in private_parts(url).items()})
