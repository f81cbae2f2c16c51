"""What a run changed, or would change, as its result tells it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from surefoot.core.outcome import Write

ChangeStatus = Literal["planned", "proved", "accepted", "refused", "lost", "unknown"]
MADE: tuple[ChangeStatus, ...] = ("proved", "accepted")


@dataclass(frozen=True, slots=True)
class Change:
    """One thing that a person would approve: a `change` block, one of its records, or a step that wrote."""

    label: str
    status: ChangeStatus
    writes: list[Write] = field(default_factory=list)
    reason: str = ""
    """Why it has that status, unless all went well."""

    def __str__(self) -> str:
        return self.label + (self.reason and f" ({self.reason})")

    def to_json(self) -> dict[str, Any]:
        told = {"label": self.label, "status": self.status, "writes": [each.to_json() for each in self.writes]}
        return told | ({"reason": self.reason} if self.reason else {})


def summary(changes: Sequence[Change]) -> str:
    """Returns a sentence such as "Changed 7: 6 proved, 1 accepted."."""
    counts = Counter(each.status for each in changes)
    made = [f"{counts[status]:,} {status}" for status in MADE if counts[status]]
    left = f"{counts['planned']:,} struck from the plan." * bool(counts["planned"])
    if not made:
        return f"Changed nothing: {left}" if left else "Nothing to do: no change was needed."
    return f"Changed {sum(counts[status] for status in MADE):,}: {', '.join(made)}. {left}".strip()
