"""Writes text as Python literals, for the code that generates programs."""

from __future__ import annotations

import json
from collections.abc import Iterable


def quoted(text: str) -> str:
    """Returns a string literal. All generated text goes through this, so a user's or a page's text cannot become code."""
    written = json.dumps(text, ensure_ascii=False)
    return written if written.isprintable() else ascii(text)


def joined(expressions: Iterable[str]) -> str:
    """Returns an expression that concatenates these string expressions."""
    return " + ".join(each for each in expressions if each != '""') or '""'
