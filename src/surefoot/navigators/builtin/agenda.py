"""What is done and what is left of a goal."""

from __future__ import annotations

from dataclasses import dataclass, field

from surefoot.core.lexicon import lexicon
from surefoot.navigators.builtin.goal import Clause
from surefoot.navigators.builtin.pilot import Situation
from surefoot.navigators.builtin.reading import Reading, read


@dataclass
class Agenda:
    left: list[Clause]
    done: list[Clause] = field(default_factory=list)

    @property
    def next(self) -> Clause:
        return self.left[0]

    def read(self, now: Situation, *, meaning: bool = False) -> Reading | None:
        """The next clause as a move on this page."""
        return read(self.left, now, self.done[-1] if self.done else None, meaning=meaning) if self.left else None

    def tick(self, reading: Reading | None = None) -> None:
        self.done.append(reading.clause if reading else self.next)
        del self.left[: reading.length if reading else 1]

    @property
    def forbids_committing(self) -> bool:
        """As "don't save it yet" does."""
        bans = (
            each
            for each in (*self.done, *self.left)
            if each.verb == "keep" and each.verb_words.lower().startswith(("d", "w", "n"))
        )
        return any(
            each.rest.replace("ing", "", 1)[:3] in ("sav", "sub", "sen", "con")
            or lexicon("page")["affirm"].begins(each.rest)
            for each in bans
        )

    def __str__(self) -> str:
        return "\n".join([*(f"[x] {each}" for each in self.done), *(f"[ ] {each}" for each in self.left)])
