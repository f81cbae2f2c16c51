"""From a file's bytes to its text."""

from __future__ import annotations

import codecs
import re

from surefoot.core.errors import UsageError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UTF8_LETTER = re.compile(rb"[\xc3-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]")
# What other code pages look like when read as 1252: words of nothing but accents, and signs inside words.
_NOT_WESTERN = re.compile(r"\ufffd|[^\x00-\x7f\xa0]{4}|[a-z][ŽŠŒŸƒ‚†‡ˆ‰]|[^\W\d][£¥³¹¿¾¼±¶¤¢¡„][^\W\d]|£[a-zà-ÿ]{2}")
_ADVICE = "save it as UTF-8, or name its encoding with --encoding, such as cp1250, cp1251, cp932 or cp1252"


def decoded(content: bytes, encoding: str | None = None) -> str:
    """The bytes decide where they can. What is left is Windows-1252, unless it reads as nonsense."""
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), encoding or _wide(content))
    try:
        text = content.decode(encoding or "utf-8")
    except LookupError:
        raise UsageError(f"--encoding {encoding} is not a known encoding") from None
    except UnicodeDecodeError as error:
        if encoding or _UTF8_LETTER.search(content):
            line = content.count(b"\n", 0, error.start) + 1
            raise UsageError(f"line {line} is not valid {encoding or 'utf-8'}: {_ADVICE}") from None
        text = _western(content)
    if "\0" in text:
        raise UsageError("it is not text: save it as CSV or .xlsx")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _wide(content: bytes) -> str | None:
    """UTF-16 with no mark shows in the zero that is half of each ASCII character."""
    even, odd = content[0::2].count(0), content[1::2].count(0)
    if max(even, odd) * 8 <= len(content):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _western(content: bytes) -> str:
    text = content.decode("cp1252", errors="replace")
    if "\0" not in text and (odd := _NOT_WESTERN.search(text)):
        line = text.count("\n", 0, odd.start()) + 1
        raise UsageError(f"it is not UTF-8, and line {line} makes no sense as Windows-1252 ('{odd[0]}'): {_ADVICE}")
    return text
