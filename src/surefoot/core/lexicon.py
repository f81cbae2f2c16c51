"""Loads the word lists in `words/`, such as the captions of buttons that delete, and matches text against them.

Each TOML file maps a list's name to its comma-separated phrases. A match may add caution or suggest a candidate, but
the lack of one never shows that something is harmless.
"""

from __future__ import annotations

import re
import tomllib
from functools import cache
from importlib.resources import files

from surefoot.core.text import fold, words

_UNSPACED = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


class Phrases:
    """Matches text against a list of phrases by whole words, ignoring case and accents."""

    def __init__(self, listed: str) -> None:
        self.listed = tuple(phrase.strip() for phrase in listed.split(",") if phrase.strip())
        self._phrases = frozenset(map(words, self.listed))
        self._sizes = sorted({len(phrase) for phrase in self._phrases}, reverse=True)
        self._unspaced = [fold(phrase) for phrase in self.listed if _UNSPACED.match(phrase)]
        self._first_words = frozenset(phrase[0] for phrase in self._phrases if phrase)

    def __contains__(self, text: str) -> bool:
        return words(text) in self._phrases

    def at(self, tokens: tuple[str, ...], start: int = 0) -> int:
        """Returns the number of words in the longest phrase that begins at `start`, or 0 if none does."""
        remaining = len(tokens) - start
        return next(
            (size for size in self._sizes if size <= remaining and tokens[start : start + size] in self._phrases), 0
        )

    def begins(self, text: str) -> bool:
        return self.at(words(text)) > 0

    def occurs_in(self, text: str) -> bool:
        tokens = words(text)
        return any(self.at(tokens, start) for start, word in enumerate(tokens) if word in self._first_words)

    def is_part_of(self, text: str) -> bool:
        """Works like `occurs_in`, but also finds Chinese, Japanese and Korean phrases inside a run of letters."""
        return self.occurs_in(text) or (not text.isascii() and any(map(fold(text).__contains__, self._unspaced)))


@cache
def lexicon(name: str) -> dict[str, Phrases]:
    """Returns the lists in `words/NAME.toml`, by name."""
    source = files("surefoot.core").joinpath("words", f"{name}.toml").read_text("utf-8")
    return {key: Phrases(listed) for key, listed in tomllib.loads(source).items()}
