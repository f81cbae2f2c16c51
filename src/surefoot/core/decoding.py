"""From a file's bytes to its text."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from surefoot.core.errors import UsageError
from surefoot.core.text import clip

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("gb18030", "big5hkscs", "mac-roman"),
)
"""Those that spreadsheets and editors write."""
_ODDS = {"cp1252": 2}
"""Two or three names are too little to tell code pages apart, and most files are in this one."""
_CLOSE_ODDS = 0.5
"""An encoding that is at least this likely, beside the likeliest, may be the true one."""
_TWINS = {"cp1252": ["cp1254"]}
"""They differ in only six letters, which the detector often mistakes."""
_PLAIN_CELLS = re.compile(rb"(?:^|(?<=[,;\t\r\n]))(?:[ -+\--:<-~]*+[,;\t\r\n]){2,}+")
"""They say nothing of the encoding, and would drown the few cells that do."""
_WORDS_SHOWN = 5
_ADVICE = "save it as UTF-8, or name its encoding with --encoding, such as cp1250"


class Decoded(NamedTuple):
    text: str
    notice: str
    """Which encoding was taken, if that was a guess."""
    guesses: tuple[str, ...] = ()
    """That encoding, and then the others that are nearly as likely."""


def decoded(content: bytes, encoding: str | None = None) -> Decoded:
    """Raises `UsageError` if the bytes are no text, or none in this encoding."""
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = None  # such as our own results, given back as rows under the same flags
    likeliest = [encoding] if encoding else _likeliest(content)
    taken = next(iter(likeliest), None)
    try:
        text = content.decode(taken).lstrip("\ufeff").rstrip("\x1a") if taken else "\0"
    except LookupError:
        raise UsageError(f"--encoding {encoding} is not a known encoding") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UsageError(f"line {line} is not valid {taken}: {_ADVICE}") from None
    if "\0" in text:
        raise UsageError("it is not text")
    if encoding or text.isascii() or str(taken).startswith("utf"):
        return Decoded(text, "")
    _refuse_mixture(content)
    words = [each for each in dict.fromkeys(re.split(r'[\s,;|"]+', text)) if not each.isascii()]
    shown = clip(", ".join(words[:_WORDS_SHOWN]), 100)
    return Decoded(text, f"It is read as {taken}, which gives: {shown}. If that is wrong, {_ADVICE}.", tuple(likeliest))


def _likeliest(content: bytes) -> list[str]:
    import chardet

    guesses = chardet.detect_all(
        _PLAIN_CELLS.sub(b"", content), ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False
    )
    odds = {name: each["confidence"] * _ODDS.get(name, 1) for each in guesses if (name := each["encoding"])}
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    return ranked and [each for each in ranked if odds[each] >= _CLOSE_ODDS * odds[ranked[0]]] + _TWINS.get(
        ranked[0], []
    )


def _refuse_mixture(content: bytes) -> None:
    """Files that were joined can be in two encodings, and then no reading of them is right."""
    text = content.decode("utf-8", "replace")
    if 2 * text.count("\ufffd") <= len(re.findall(r"[^\x00-\x7f]", text)):
        line = text.count("\n", 0, text.find("\ufffd")) + 1
        raise UsageError(f"line {line} is not valid utf-8, as the rest is: {_ADVICE}")
