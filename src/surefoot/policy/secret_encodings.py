"""Builds the regular expressions that find a secret's value in text, even when it is URL-encoded, escaped or in base64."""

from __future__ import annotations

import base64
import json
import re
from html import escape

from surefoot.core.lexicon import lexicon

_MIN_SECRET_LENGTH = 4
_SHORTEST_UNMISTAKABLE = 12
_SHORTEST_MIXED = 6
_WORD_STARTS = r"(?:(?<![^\W_])|(?<=%[0-9A-Fa-f]{2}))"
_WORD_ENDS = r"(?![^\W_])"


def is_common(value: str) -> bool:
    """Returns whether the value, like "admin", appears on pages anyway. Masking it everywhere would give it away."""
    return len(value.strip()) < _MIN_SECRET_LENGTH or (value.isalpha() and value in lexicon("safety")["common_secret"])


def is_unmistakable(value: str) -> bool:
    """Returns whether the value is too distinctive to be part of another word or number by chance."""
    is_mixed = not (value.isalpha() or value.isdigit())
    return not is_common(value) and len(value) >= (_SHORTEST_MIXED if is_mixed else _SHORTEST_UNMISTAKABLE)


def secret_pattern(value: str) -> str:
    """Returns a regular expression for the occurrences of the value that must be hidden. Its one group is the part to hide.

    A distinctive value matches anywhere, a plainer one as a whole word, and a common one only after a password's label.
    """
    spelled = "".join(map(_encodings, re.findall(r"\s+|.", value.strip() or value, re.S)))
    if is_unmistakable(value):
        encoded = base64.b64encode(value.encode(errors="replace")).decode().rstrip("=")
        return f"((?i:{spelled})|{''.join(map(_encodings, encoded))}=*)"
    if not is_common(value):
        return f"{_WORD_STARTS}({spelled}){_WORD_ENDS}"
    labels = "|".join(map(re.escape, lexicon("page")["password_field"].listed))
    return rf"""(?i:(?<![a-z])(?:{labels})\d?["']?\s?(?:[:=]|is\b|was\b)\s?["']?)({spelled}){_WORD_ENDS}"""


def _encodings(piece: str) -> str:
    """Matches a character as itself, URL-encoded once or twice, or escaped for HTML or JSON. Whitespace may be collapsed."""
    if piece.isspace():
        return r"(?:\s|\+|%(?:25)?(?:20|2[Bb]|0[9AaDd]|[Cc]2%[Aa]0)|\\[nrt])+"
    percent = "".join(f"%(?:25)?(?i:{byte:02x})" for byte in piece.encode(errors="replace"))
    escaped = {piece, escape(piece), json.dumps(piece)[1:-1], *(() if piece.isalnum() else (f"&#{ord(piece)};",))}
    return f"(?:{'|'.join([percent, *map(re.escape, sorted(escaped, key=len, reverse=True))])})"
