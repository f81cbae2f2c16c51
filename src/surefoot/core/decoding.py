"""Decodes a text file that a user supplies, such as a batch's CSV, and detects its encoding if none is named."""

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
"""Detection is limited to the encodings that spreadsheets and editors write."""
_PRIORS = {"cp1252": 2}
"""A few names are too little to tell code pages apart, so the commonest one is favoured."""
_MIN_RELATIVE_CONFIDENCE = 0.5
"""An encoding stays a candidate if its confidence is at least this share of the best one's."""
_LOOKALIKES = {"cp1252": ["cp1254"]}
"""These differ in only six letters, so the detector often confuses them."""
_ASCII_CELLS = re.compile(rb"(?:^|(?<=[,;\t\r\n]))(?:[ -+\--:<-~]*+[,;\t\r\n]){2,}+")
"""Runs of ASCII cells are removed before detection, since they would outweigh the few cells that show the encoding."""
_WORDS_SHOWN = 5
_ADVICE = "save it as UTF-8, or name its encoding with --encoding, such as cp1250"


class Decoded(NamedTuple):
    text: str
    notice: str
    """This tells the user which encoding was used, if it was a guess."""
    guesses: tuple[str, ...] = ()
    """The guessed encoding comes first, then those that are nearly as likely."""


def decoded(content: bytes, encoding: str | None = None) -> Decoded:
    """Returns the file's text. Raises `UsageError` if the file is binary, or is invalid in its encoding."""
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = None  # The BOM wins, so that a batch's output can be read back with the same flags.
    candidates = [encoding] if encoding else _detect_encodings(content)
    chosen = next(iter(candidates), None)
    try:
        text = content.decode(chosen).lstrip("\ufeff").rstrip("\x1a") if chosen else "\0"
    except LookupError:
        raise UsageError(f"--encoding {encoding} is not a known encoding") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UsageError(f"line {line} is not valid {chosen}: {_ADVICE}") from None
    if "\0" in text:
        raise UsageError("it is not text")
    if encoding or text.isascii() or str(chosen).startswith("utf"):
        return Decoded(text, "")
    _reject_mixed_encodings(content)
    words = [each for each in dict.fromkeys(re.split(r'[\s,;|"]+', text)) if not each.isascii()]
    shown = clip(", ".join(words[:_WORDS_SHOWN]), 100)
    notice = f"It is read as {chosen}, which gives: {shown}. If that is wrong, {_ADVICE}."
    return Decoded(text, notice, tuple(candidates))


def _detect_encodings(content: bytes) -> list[str]:
    import chardet

    guesses = chardet.detect_all(
        _ASCII_CELLS.sub(b"", content), ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False
    )
    odds = {name: each["confidence"] * _PRIORS.get(name, 1) for each in guesses if (name := each["encoding"])}
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    close = [each for each in ranked if odds[each] >= _MIN_RELATIVE_CONFIDENCE * odds[ranked[0]]]
    return close and close + _LOOKALIKES.get(ranked[0], [])


def _reject_mixed_encodings(content: bytes) -> None:
    """Raises if the file is mostly UTF-8. Concatenated files can mix encodings, and then no decoding is right."""
    text = content.decode("utf-8", "replace")
    if 2 * text.count("\ufffd") <= len(re.findall(r"[^\x00-\x7f]", text)):
        line = text.count("\n", 0, text.find("\ufffd")) + 1
        raise UsageError(f"line {line} is not valid utf-8, though the rest of the file is: {_ADVICE}")
