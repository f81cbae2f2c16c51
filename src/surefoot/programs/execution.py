"""The record of one program's run, and how it is told to the program's writer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from surefoot.core.outcome import Outcome, Step
from surefoot.core.result import Conclusion, Status
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import clip
from surefoot.programs.source import Answered, Program

_FIRST_STEPS_TOLD, _LAST_STEPS_TOLD = 14, 8
_LONGEST_LINE = 400
_LONGEST_FAULT = 1_200


@dataclass(eq=False)
class Call:
    """One call that a program made, and what came of it."""

    function: str
    params: dict[str, Any]
    """Plain data, by name. A secret is `{NAME}`."""
    line: int
    """0 for a call inside a function that an earlier program defined."""
    column: int = 0
    page: Snapshot | None = field(default=None, repr=False)
    """The page just before it, if a model made it, so that what the call opened can be remembered."""
    steps: list[Step] = field(default_factory=list)
    outcome: Outcome | None = None
    """None for the functions that are not actions."""
    result: Any = None
    error: str = ""
    is_over: bool = False
    """Whether the program went on from it."""


@dataclass(frozen=True)
class Stop:
    """Why a program did not reach its end."""

    reason: str
    line: int = 0
    status: Status = "stuck"


@dataclass(eq=False)
class Execution:
    program: Program
    by: str
    """Who wrote or keeps it: the `by` of its steps."""
    calls: list[Call] = field(default_factory=list)
    first_step: int = 0
    """How many steps the run had taken before it."""
    prints: list[tuple[int, str]] = field(default_factory=list)
    """What it printed, in parts, each with the number of the run's steps that came before it."""
    pictures: list[bytes] = field(default_factory=list)
    stop: Stop | None = None
    claim: Conclusion | None = None
    """What `done` or `fail` said. Nobody has checked it yet."""

    calls_made_for_good: int = 0
    """How many of its calls lie before the end of the last block that it has finished."""

    @property
    def printed(self) -> str:
        return "".join(text for _, text in self.prints)

    @property
    def answered(self) -> list[Answered]:
        """The calls that are behind it, from which `Program.answered` carries on."""
        calls = self.calls[: -1 if self.stop and self.calls and self.calls[-1].error else None]
        return [(each.function, each.result, each.error) for each in calls if each.is_over]

    @property
    def steps(self) -> list[Step]:
        return [step for call in self.calls for step in call.steps]

    @property
    def stopped(self) -> str:
        """The line that stopped, and why."""
        if not self.stop:
            return ""
        line, why = self.stop.line, clip(self.stop.reason, _LONGEST_FAULT).rstrip(".")
        return f"Stopped at line {line}, `{clip(self.program.line(line), 100)}`: {why}." if line else f"Stopped: {why}."


def step_lines(steps: Sequence[Step], prints: Iterable[tuple[int, str]] = ()) -> list[str]:
    """A line for each step, with each print after that many of them. The middle of a long loop is only counted."""
    lines = [(at, clip("; ".join(each.outcome.lines()), _LONGEST_LINE)) for at, each in enumerate(steps)]
    middle = steps[_FIRST_STEPS_TOLD:-_LAST_STEPS_TOLD]
    if len(middle) > 1:
        said = f"... {len(middle)} more steps, of which {sum(not each.outcome.ok for each in middle)} failed"
        lines[_FIRST_STEPS_TOLD:-_LAST_STEPS_TOLD] = [(_FIRST_STEPS_TOLD, said)]
    printed = [(at, text.rstrip()) for at, text in prints if text.strip()]
    return [text for _, text in sorted(printed + lines, key=lambda each: each[0])]
