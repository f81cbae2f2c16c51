"""Defines a memory, which is a short fact about a site that later runs can use, and searches memories by meaning."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.limits import MEMORY_CHARACTERS
from surefoot.core.text import clip, stems, words
from surefoot.models.embedder import embedder

Kind = Literal[
    "page", "element", "strategy", "recovery", "preference", "mapping", "error", "custom", "recipe", "request", "secret"
]

EVERYWHERE = ""
"""A memory with this site applies to every site."""

_DAYS_KEPT = {"page": 90, "error": 30}
_DAYS_KEPT_OTHERWISE = 180
_MOST_COMPARED = 400
_MIN_SCORE = 0.25
_WEIGHT_OF_WORDS = 0.3


def site_of(url: str) -> str:
    parts = urlsplit(url if "://" in url else f"//{url}")
    return parts.netloc.rpartition("@")[2].lower().removeprefix("www.") or parts.scheme or "none"


@dataclass(frozen=True)
class Memory:
    site: str
    kind: Kind
    key: str
    value: str
    source: str
    """This is `user`, `run` for an observation, or the navigator that stored it. Only the user's are instructions."""
    created: float
    accessed: float
    expires: float | None
    uses: int = 1
    failures: int = 0
    id: str = ""

    @classmethod
    def new(cls, site: str, kind: Kind, key: str, value: str, source: str = "run", days: float | None = None) -> Memory:
        """Returns a new memory. One from the user never expires, unless `days` is given."""
        now = time.time()
        days = days or (None if source == "user" else _DAYS_KEPT.get(kind, _DAYS_KEPT_OTHERWISE))
        key, value = (
            clip(each.encode(errors="ignore").decode().replace("\0", ""), MEMORY_CHARACTERS) for each in (key, value)
        )
        return cls(site, kind, key, value, source, now, now, days and now + days * 86_400)

    def __str__(self) -> str:
        return f"{self.key}: {self.value}"


def content_stems(text: str) -> set[str]:
    return set(stems(" ".join(each for each in words(text) if each not in lexicon("targets")["filler"])))


def nearest(question: str, among: Sequence[Memory], most: int) -> list[Memory]:
    """Returns the best matches by shared words, and also by meaning if the `recall` extra is installed."""
    asked = content_stems(question)

    def overlap(memory: Memory) -> float:
        return len(asked.intersection(stems(str(memory)))) / max(len(asked), 1)

    candidates = sorted(among, key=overlap, reverse=True)[:_MOST_COMPARED]
    scores = list(map(overlap, candidates))
    if candidates and (model := embedder()):
        cosines = model.similarities(
            question, [" ".join(w for w in words(str(each)) if not w.isdigit()) for each in candidates]
        )
        scores = [cosine + _WEIGHT_OF_WORDS * share for cosine, share in zip(cosines, scores, strict=True)]
    ranked = sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0])
    return [each for score, each in ranked[:most] if score >= _MIN_SCORE]
