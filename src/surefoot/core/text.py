"""Normalises and compares text, ignoring case, accents, punctuation or plurals as each function says."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from Stemmer import Stemmer

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_HYPHENATED = re.compile(r"\b(e(?=-mail)|pop(?=-up)|drop(?=-down))-(\w)")
QUOTED = re.compile(r""""[^"]*"|“[^“”]*”|`[^`]*`|«[^«»]*»|(?<![\w'])['‘](?:[^'‘’]|(?<=\w)['’](?=\w))+['’](?!\w)""")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_KATAKANA = re.compile(r"[ァ-ヺー]+")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uac00-\ud7af]")
"""This matches a letter of a script that puts no spaces between words, or before their endings."""
ASCII_PUNCTUATION = str.maketrans("’‘“”–—", "''\"\"--")


@lru_cache(maxsize=50_000)
def fold(text: str) -> str:
    """Returns the text in lower case, with no accents and with single spaces."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text.translate(ASCII_PUNCTUATION))
        # In the scripts of India and East Asia a mark is no accent: パン is bread, and バン is a van.
        kept = (each for each in decomposed if not unicodedata.combining(each) or "\u0900" <= each <= "\u309a")
        text = unicodedata.normalize("NFC", "".join(kept))
    return " ".join(text.casefold().split())


@lru_cache(maxsize=50_000)
def words(text: str) -> tuple[str, ...]:
    """Returns the folded words of the text, without punctuation."""
    return tuple(word.removesuffix("'s") for word in _WORD.findall(_HYPHENATED.sub(r"\1\2", fold(text))))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Returns the English stem, so that "Categories" matches "category". Use it for labels, never for record keys."""
    return str(Stemmer("english").stemWord(word)) if word.isalpha() else word


@lru_cache(maxsize=50_000)
def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


def spaced(identifier: str) -> str:
    """Returns an identifier as words: `billingEmail` and `billing_email` both give `billing email`."""
    return " ".join(words(_CAMEL_CASE_BOUNDARY.sub(" ", identifier)))


@lru_cache(maxsize=2_000)
def _key_pattern(key: str) -> re.Pattern[str]:
    zero_cents = r"(?:\.00)?" if re.fullmatch(r"\W?[\d,]+", key) else ""
    return re.compile(rf"(?<![\w@])(?<!\w[-.]){re.escape(fold(key))}{zero_cents}(?![\w@]|[-.]\w)")


def mentions(text: str, key: str) -> bool:
    """Returns whether the text contains exactly this key: Bob is not in Bobby, nor SPRING10 in SPRING10-VIP."""
    return bool(key.strip()) and _key_pattern(key).search(fold(text)) is not None


def says(text: str, phrase: str) -> bool:
    """Returns whether the text contains the phrase, as whole words if its script spaces them. Use it for prose, not keys."""
    unit = _KATAKANA if _KATAKANA.fullmatch(fold(phrase)) else _UNSPACED  # パン is not in フライパン
    text, phrase = (each if each.isascii() else unit.sub(r" \g<0> ", fold(each)) for each in (text, phrase))
    return mentions(text, phrase)


def occurrences(value: str) -> re.Pattern[str]:
    """Returns a pattern that matches the exact value, except inside a longer word, code or `{placeholder}`."""
    return re.compile(rf"(?<![\w@{{])(?<!\w[-.]){re.escape(value)}(?![\w@}}]|[-.]\w)")


def unquoted(text: str) -> str:
    return text[1:-1] if QUOTED.fullmatch(text) else text


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def map_strings(given: Any, change: Callable[[str], str]) -> Any:
    """Returns a copy of JSON-like data with `change` applied to every string. Dict keys are left alone."""
    if isinstance(given, dict):
        return {name: map_strings(each, change) for name, each in given.items()}
    if isinstance(given, list | tuple):
        return [map_strings(each, change) for each in given]
    return change(given) if isinstance(given, str) else given
