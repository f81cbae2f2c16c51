"""Writing text into a program."""

from __future__ import annotations

import json
from collections.abc import Iterable


def quoted(text: str) -> str:
    """Returns a string literal. All text is written by this, so nothing that a user or a page said can become code."""
    written = json.dumps(text, ensure_ascii=False)
    return written if written.isprintable() else ascii(text)


def joined(expressions: Iterable[str]) -> str:
    return " + ".join(each for each in expressions if each != '""') or '""'
