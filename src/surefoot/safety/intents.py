"""Defines `Intent`, the ledger's entry for one change: its labels, its writes, and the stages that it has been through.

A change is a `change` block, or a step that wrote outside any block. A proof runs the program again with its blocks
skipped, and a block that it reaches again was not kept by the site.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, NamedTuple

from surefoot.core.outcome import Write

Stage = Literal[
    "skipped",  # it was reached but not entered, as in a preview
    "withdrawn",  # its program was replaced before the block changed anything
    "struck",  # a person removed it from the plan
    "entered",
    "acted",  # it did something that the gate cannot see, such as calling an MCP tool
    "corrected",  # a person changed one of its values, which the program's condition does not expect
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
    """This is the reason, or for `proved` and `missing`, the label concerned."""


@dataclass(eq=False)
class Intent:
    """An intent's lists are only ever appended to."""

    labels: tuple[str, ...]
    """A block that changes several records at once, by `change(..., records=[...])`, has a label for each."""
    line: int = 0
    """This is the block's line in the program, or 0 for a step that wrote outside any block."""
    is_provable: bool = False
    """This is true for a block, unless it has `prove=False` because it is due on every run."""
    heading: str = ""
    """This is the source code of the block's label, which identifies the block in a revised program."""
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
        """Withdraws a block that has done nothing. Even a refused write keeps it on record, until the block retries it."""
        if self.is_a_block and not (self.may_have_changed or any(not each.is_aside for each in self.writes)):
            self.mark("withdrawn")

    def proof_of(self, label: str) -> Mark | None:
        """Returns the latest proof's finding for the label, or None if there has been none since the block was entered."""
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
