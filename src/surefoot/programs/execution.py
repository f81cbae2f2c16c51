"""Records what happened when a program ran: its calls, its output and why it stopped.

A call is one use of a function in the program. A step is one action in the browser, and a call may take several.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from surefoot.core.outcome import Outcome, Step
from surefoot.core.result import Conclusion, Status
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import clip
from surefoot.programs.source import Answered, Program

_FIRST_STEPS_SHOWN, _LAST_STEPS_SHOWN = 14, 8
_LONGEST_LINE = 400
_LONGEST_FAULT = 1_200


@dataclass(eq=False)
class Call:
    """Records one call that a program made, with its result."""

    function: str
    params: dict[str, Any]
    """The arguments are plain data, in which a secret appears as `{NAME}`."""
    line: int
    """It is 0 if an earlier program defined the function that makes the call."""
    column: int = 0
    page: Snapshot | None = field(default=None, repr=False)
    """For a model's call this is the page just before it, from which the site map learns what the call opened."""
    steps: list[Step] = field(default_factory=list)
    outcome: Outcome | None = None
    """It is None for a function that is not an action."""
    result: Any = None
    error: str = ""
    is_over: bool = False
    """It is true once the call has returned to the program, with a result or an error."""


@dataclass(frozen=True)
class Stop:
    """Says why a program did not reach its end."""

    reason: str
    line: int = 0
    status: Status = "stuck"


@dataclass(eq=False)
class Execution:
    program: Program
    by: str
    """It names the navigator that ran the program, as the `by` of its steps does."""
    calls: list[Call] = field(default_factory=list)
    first_step: int = 0
    """The run had taken this many steps when the program started."""
    prints: list[tuple[int, str]] = field(default_factory=list)
    """Each piece of output comes with the number of steps that the run had taken by then."""
    pictures: list[bytes] = field(default_factory=list)
    stop: Stop | None = None
    claim: Conclusion | None = None
    """It holds the arguments of `done` or `fail`, which have not been verified yet."""

    committed_calls: int = 0
    """This many calls come before the end of the last finished block."""

    @property
    def printed(self) -> str:
        return "".join(text for _, text in self.prints)

    @property
    def answered(self) -> list[Answered]:
        """Returns the completed calls, which `Program.answered` takes in order to resume the program."""
        stopped_on_an_error = self.stop and self.calls and self.calls[-1].error  # That call is to be made again.
        calls = self.calls[:-1] if stopped_on_an_error else self.calls
        return [(each.function, each.result, each.error) for each in calls if each.is_over]

    @property
    def steps(self) -> list[Step]:
        return [step for call in self.calls for step in call.steps]

    @property
    def stopped(self) -> str:
        """Returns a sentence that says which line stopped and why, or "" if none did."""
        if not self.stop:
            return ""
        line, why = self.stop.line, clip(self.stop.reason, _LONGEST_FAULT).rstrip(".")
        return f"Stopped at line {line}, `{clip(self.program.line(line), 100)}`: {why}." if line else f"Stopped: {why}."


def step_lines(steps: Sequence[Step], prints: Iterable[tuple[int, str]] = ()) -> list[str]:
    """Returns a line for each step, interleaved with the printed output. The middle of a long run is only counted."""
    lines = [(at, clip("; ".join(each.outcome.lines()), _LONGEST_LINE)) for at, each in enumerate(steps)]
    middle = steps[_FIRST_STEPS_SHOWN:-_LAST_STEPS_SHOWN]
    if len(middle) > 1:
        summary = f"... {len(middle)} more steps, of which {sum(not each.outcome.ok for each in middle)} failed"
        lines[_FIRST_STEPS_SHOWN:-_LAST_STEPS_SHOWN] = [(_FIRST_STEPS_SHOWN, summary)]
    printed = [(at, text.rstrip()) for at, text in prints if text.strip()]
    return [text for _, text in sorted(printed + lines, key=lambda each: each[0])]
