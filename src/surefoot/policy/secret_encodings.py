"""The forms in which a page may give a secret back."""

from __future__ import annotations

import base64
import json
import re
from html import escape

from surefoot.core.lexicon import lexicon

_SHORTEST_SECRET = 4
_SHORTEST_UNMISTAKABLE = 12
_SHORTEST_MIXED = 6
_WORD_STARTS = r"(?:(?<![^\W_])|(?<=%[0-9A-Fa-f]{2}))"
_WORD_ENDS = r"(?![^\W_])"


def is_common(value: str) -> bool:
    """Like "admin", it is on pages anyway. Hiding it everywhere would garble them, and so give it away."""
    return len(value.strip()) < _SHORTEST_SECRET or (value.isalpha() and value in lexicon("safety")["common_secret"])


def is_unmistakable(value: str) -> bool:
    """Too odd to be part of another word or number by chance."""
    is_mixed = not (value.isalpha() or value.isdigit())
    return not is_common(value) and len(value) >= (_SHORTEST_MIXED if is_mixed else _SHORTEST_UNMISTAKABLE)


def echo_of(value: str) -> str:
    """An expression for the value where it should be hidden. Its one group is the part to hide."""
    spelled = "".join(map(_spellings, re.findall(r"\s+|.", value.strip() or value, re.S)))
    if is_unmistakable(value):
        encoded = base64.b64encode(value.encode(errors="replace")).decode().rstrip("=")
        return f"((?i:{spelled})|{''.join(map(_spellings, encoded))}=*)"
    if not is_common(value):
        return f"{_WORD_STARTS}({spelled}){_WORD_ENDS}"
    labels = "|".join(map(re.escape, lexicon("page")["password_field"].listed))
    return rf"""(?i:(?<![a-z])(?:{labels})\d?["']?\s?(?:[:=]|is\b|was\b)\s?["']?)({spelled}){_WORD_ENDS}"""


def _spellings(piece: str) -> str:
    """A character as itself, URL-encoded once or twice, or escaped for HTML or JSON. Runs of spaces may be squashed."""
    if piece.isspace():
        return r"(?:\s|\+|%(?:25)?(?:20|2[Bb]|0[9AaDd]|[Cc]2%[Aa]0)|\\[nrt])+"
    percent = "".join(f"%(?:25)?(?i:{byte:02x})" for byte in piece.encode(errors="replace"))
    escaped = {piece, escape(piece), json.dumps(piece)[1:-1], *(() if piece.isalnum() else (f"&#{ord(piece)};",))}
    return f"(?:{'|'.join([percent, *map(re.escape, sorted(escaped, key=len, reverse=True))])})"
