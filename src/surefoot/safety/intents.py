"""A change as the ledger holds it: what was meant, and what has happened to it since."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, NamedTuple

from surefoot.core.outcome import Write

Stage = Literal[
    "skipped",
    "struck",  # from the plan, by a person
    "entered",
    "acted",  # out of the gate's sight, as an MCP server's tool does
    "held",  # one of its writes was held back
    "finished",
    "stopped",
    "read",  # a proof has ended, and what it found follows
    "proved",
    "missing",  # the proof reached it again
    "unproved",  # the proof broke off
]


class Mark(NamedTuple):
    stage: Stage
    text: str = ""
    """Why; or for `proved` and `missing`, which label."""


@dataclass(eq=False)
class Intent:
    """Its lists are only appended to."""

    labels: tuple[str, ...]
    """A block has one for each of its `records`."""
    line: int = 0
    """Where its block stands. A step that wrote outside any block has none."""
    is_provable: bool = False
    writes: list[Write] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    @property
    def is_a_block(self) -> bool:
        return bool(self.line)

    @property
    def was_entered(self) -> bool:
        return self.latest("entered") is not None or not (self.is_a_block or self.marks)

    @property
    def is_finished(self) -> bool:
        return self.latest("entered", "finished", "stopped") == Mark("finished")

    def proof_of(self, label: str) -> Mark | None:
        """Returns what the latest proof since it was entered has found."""
        for each in reversed(self.marks):
            if each.stage in ("entered", "read"):
                return None
            if each.stage == "unproved" or (each.stage in ("proved", "missing") and each.text == label):
                return each
        return None

    @property
    def is_proved(self) -> bool:
        found = takewhile(lambda each: each.stage not in ("entered", "read", "unproved"), reversed(self.marks))
        return {each.text for each in found if each.stage == "proved"} >= set(self.labels)

    def mark(self, stage: Stage, text: str = "") -> None:
        self.marks.append(Mark(stage, text))

    def latest(self, *stages: Stage) -> Mark | None:
        return next((each for each in reversed(self.marks) if each.stage in stages), None)
