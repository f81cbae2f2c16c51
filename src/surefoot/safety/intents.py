"""A change as the ledger holds it: what was meant, and what has happened to it since."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, NamedTuple

from surefoot.core.outcome import Write

Stage = Literal[
    "skipped",
    "withdrawn",  # its program was given up for another before it had changed anything
    "struck",  # from the plan, by a person
    "entered",
    "acted",  # out of the gate's sight, as an MCP server's tool does
    "corrected",  # a person gave one of its fields another value, which its guard does not know of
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
    heading: str = ""
    """The source of its block's label, by which the block is known in a mended program."""
    writes: list[Write] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    @property
    def is_a_block(self) -> bool:
        return bool(self.line)

    @property
    def was_entered(self) -> bool:
        return self.latest("entered", "withdrawn") == Mark("entered") or not (self.is_a_block or self.marks)

    @property
    def is_finished(self) -> bool:
        return self.latest("entered", "finished", "stopped", "withdrawn") == Mark("finished")

    @property
    def may_have_changed(self) -> bool:
        has_written = any(each.fate != "refused" and not each.is_aside for each in self.writes)
        return has_written or self.latest("acted") is not None or self.is_proved

    @property
    def is_missing(self) -> bool:
        return any((found := self.proof_of(each)) and found.stage == "missing" for each in self.labels)

    def withdraw(self) -> None:
        """A write that the site has refused still counts, until the same block has made it good."""
        if self.is_a_block and not (self.may_have_changed or any(not each.is_aside for each in self.writes)):
            self.mark("withdrawn")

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
