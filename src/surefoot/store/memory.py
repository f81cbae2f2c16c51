"""One thing remembered, and finding it again by its meaning."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.text import clip, stems, words
from surefoot.models.embedder import embedder

Kind = Literal[
    "page", "element", "strategy", "recovery", "preference", "mapping", "error", "custom", "recipe", "request", "secret"
]

EVERYWHERE = ""
"""The site of what the user has said for all sites."""

_DAYS_KEPT = {"page": 90, "error": 30}
_DAYS_KEPT_OTHERWISE = 180
_LONGEST = 500
_MOST_COMPARED = 400
_LEAST_NEARNESS = 0.25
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
    """`user`, `run` for what was observed, or the navigator that stored it. Only the user's may be followed."""
    created: float
    accessed: float
    expires: float | None
    uses: int = 1
    failures: int = 0
    id: str = ""

    @classmethod
    def new(cls, site: str, kind: Kind, key: str, value: str, source: str = "run", days: float | None = None) -> Memory:
        """What the user says is kept for good, unless they say for how long."""
        now = time.time()
        days = days or (None if source == "user" else _DAYS_KEPT.get(kind, _DAYS_KEPT_OTHERWISE))
        key, value = (clip(each.encode(errors="ignore").decode().replace("\0", ""), _LONGEST) for each in (key, value))
        return cls(site, kind, key, value, source, now, now, days and now + days * 86_400)

    def __str__(self) -> str:
        return f"{self.key}: {self.value}"


def telling_stems(text: str) -> set[str]:
    return set(stems(" ".join(each for each in words(text) if each not in lexicon("targets")["filler"])))


def nearest(question: str, among: Sequence[Memory], most: int) -> list[Memory]:
    """By meaning and shared words together; by the words alone without the extra `recall`."""
    asked = telling_stems(question)

    def shared(memory: Memory) -> float:
        return len(asked.intersection(stems(str(memory)))) / max(len(asked), 1)

    likely = sorted(among, key=shared, reverse=True)[:_MOST_COMPARED]
    scores = list(map(shared, likely))
    if likely and (model := embedder()):
        cosines = model.similarities(
            question, [" ".join(w for w in words(str(each)) if not w.isdigit()) for each in likely]
        )
        scores = [cosine + _WEIGHT_OF_WORDS * share for cosine, share in zip(cosines, scores, strict=True)]
    ranked = sorted(zip(scores, likely, strict=True), key=lambda pair: -pair[0])
    return [each for score, each in ranked[:most] if score >= _LEAST_NEARNESS]
