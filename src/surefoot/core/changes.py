"""Defines `Change`, an entry in a result's list of what a run changed or would change, and formats such lists."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from surefoot.core.figures import as_lines
from surefoot.core.outcome import Write

ChangeStatus = Literal["planned", "proved", "accepted", "refused", "lost", "unknown"]
"""`planned` was not made, `accepted` was taken with no proof, and `lost` was tried but is still needed."""
MADE: tuple[ChangeStatus, ...] = ("proved", "accepted")
_MAX_ROWS = 20


@dataclass(frozen=True, slots=True)
class Change:
    """A change is one thing that a person would approve: a `change` block, one of its records, or a step that wrote."""

    label: str
    status: ChangeStatus
    writes: list[Write] = field(default_factory=list)
    reason: str = ""
    """This explains the status, and is empty if the change succeeded."""

    def __str__(self) -> str:
        return self.label + (self.reason and f" ({self.reason})")

    def to_json(self) -> dict[str, Any]:
        data = {"label": self.label, "status": self.status, "writes": [each.to_json() for each in self.writes]}
        return data | ({"reason": self.reason} if self.reason else {})


def summary(changes: Sequence[Change]) -> str:
    """Returns a sentence such as "Changed 7: 6 proved, 1 accepted."."""
    counts = Counter(each.status for each in changes)
    made = [f"{counts[status]:,} {status}" for status in MADE if counts[status]]
    struck = f"{counts['planned']:,} struck from the plan." * bool(counts["planned"])
    if not made:
        return f"Changed nothing: {struck}" if struck else "Nothing to do: no change was needed."
    return f"Changed {sum(counts[status] for status in MADE):,}: {', '.join(made)}. {struck}".strip()


def tally(statuses: Iterable[str]) -> str:
    """Returns a phrase such as "6 proved, 1 lost"."""
    return ", ".join(f"{count:,} {status}" for status, count in Counter(statuses).most_common())


def table(changes: Sequence[Mapping[str, Any]]) -> list[str]:
    """Formats changes, given as JSON, as a table. A long table omits most successful changes and ends with totals."""
    grid = [
        [str(number), each["status"], each["label"], each.get("reason", "")]
        for number, each in enumerate(changes, 1)
        if number <= _MAX_ROWS or each["status"] not in MADE
    ]
    lines = as_lines([["#", "status", "change", "reason" * any(each[-1] for each in grid)], *grid]) if grid else []
    if len(changes) > _MAX_ROWS:
        omitted = len(changes) - len(grid)
        rest = f" Not shown: {omitted:,} that went well, which `surefoot changes` lists." * bool(omitted)
        lines.append(f"In all: {tally(each['status'] for each in changes)}.{rest}")
    return lines
