"""What is done and what is left of a goal."""

from __future__ import annotations

from dataclasses import dataclass, field

from surefoot.core.events import Event
from surefoot.planners.builtin.asides import forbids_sending
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.leftovers import left_over
from surefoot.planners.builtin.moves import Situation
from surefoot.planners.builtin.reading import Reading, read


@dataclass
class Checklist:
    left: list[Clause]
    done: list[Clause] = field(default_factory=list)
    in_hand: int = 0
    """How many of those that are left are being carried out now."""
    carried_out: list[Clause] = field(default_factory=list)
    """Those that were read as steps."""
    passed_over: list[Clause] = field(default_factory=list)
    """Those that were taken for remarks."""
    left_over: str = ""
    """The objection to a step that says more than was done."""

    @property
    def next(self) -> Clause:
        return self.left[0]

    def read(self, now: Situation, *, meaning: bool = False) -> Reading | None:
        """The next clause as a move on this page."""
        return read(self.left, now, self.done[-1] if self.done else None, meaning=meaning) if self.left else None

    def take_up(self, reading: Reading, now: Situation) -> None:
        """Before its move is made."""
        self.in_hand = reading.length
        self.carried_out += self.left[: reading.length] if reading.move.target or reading.clause.verb != "keep" else ()
        if words := left_over(reading, now):
            self.left_over = (
                f'nothing that it can do accounts for "{words}" in "{reading.clause.source or reading.clause}"'
            )

    def tick(self, reading: Reading | None = None) -> None:
        self.done.append(reading.clause if reading else self.next)
        self.carried_out += [reading.clause] if reading and self.next in self.carried_out else []
        del self.left[: reading.length if reading else 1]
        self.in_hand = 0

    def tick_as_met(self) -> None:
        """It needs no move of its own."""
        self.carried_out.append(self.next)
        self.tick()

    def pass_over(self) -> None:
        self.passed_over.append(self.next)
        self.tick()

    @property
    def forbids_committing(self) -> bool:
        return any(map(forbids_sending, (*self.done, *self.left)))

    def as_event(self) -> Event:
        return Event("plan", str(self), parts=tuple(map(str, (*self.done, *self.left))), finished=len(self.done))

    def __str__(self) -> str:
        return "\n".join([*(f"[x] {each}" for each in self.done), *(f"[ ] {each}" for each in self.left)])
