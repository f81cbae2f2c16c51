"""The word lists in `words/`. Each file maps names to phrases, which are separated by commas."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from importlib.resources import files

from surefoot.core.text import fold, words

_UNSPACED = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


class Phrases:
    """A set of phrases, matched by whole words."""

    def __init__(self, listed: str) -> None:
        self.listed = tuple(phrase.strip() for phrase in listed.split(",") if phrase.strip())
        self._phrases = frozenset(map(words, self.listed))
        self._sizes = sorted({len(phrase) for phrase in self._phrases}, reverse=True)
        self._unspaced = [fold(phrase) for phrase in self.listed if _UNSPACED.match(phrase)]
        self._first_words = frozenset(phrase[0] for phrase in self._phrases if phrase)

    def __contains__(self, text: str) -> bool:
        return words(text) in self._phrases

    def at(self, said: tuple[str, ...], start: int = 0) -> int:
        """How many words the longest phrase that begins at `start` has; 0 if none begins there."""
        room = len(said) - start
        return next((size for size in self._sizes if size <= room and said[start : start + size] in self._phrases), 0)

    def begins(self, text: str) -> bool:
        return self.at(words(text)) > 0

    def occurs_in(self, text: str) -> bool:
        said = words(text)
        return any(self.at(said, start) for start, word in enumerate(said) if word in self._first_words)

    def is_part_of(self, text: str) -> bool:
        """Like `occurs_in`, but Chinese, Japanese and Korean phrases are also found inside a run of letters."""
        return self.occurs_in(text) or (not text.isascii() and any(map(fold(text).__contains__, self._unspaced)))


@cache
def lexicon(name: str) -> dict[str, Phrases]:
    source = files("surefoot.core").joinpath("words", f"{name}.toml").read_text("utf-8")
    return {key: Phrases(listed) for key, listed in tomllib.loads(source).items()}
