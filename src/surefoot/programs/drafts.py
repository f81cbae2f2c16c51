"""A model's program for one goal, as it passes from attempt to attempt and from model to model."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from surefoot.core.outcome import Step
from surefoot.programs.execution import Call, Execution
from surefoot.programs.functions import Function
from surefoot.programs.source import Program
from surefoot.programs.structure import Form, forms_of

if TYPE_CHECKING:
    from surefoot.browser.rewinding import Saved

_ONLY_SHOW = ("view", "find", "help")
_ONLY_READ = ("read", "exists", "rows", "expect", "wait", "scroll", "hover")


@dataclass
class Draft:
    start: str | None
    """The page from which each attempt begins. With none, the program carries on from the page as it stands."""
    template: str
    """The goal as it was written."""
    given: Mapping[str, str]
    """The inputs that the user, or the recipe that is being mended, has named."""
    is_wanted: bool = False
    """Whether it is to be kept as a recipe."""
    first_intent: int = 0
    """Where its own changes begin in the ledger."""
    first_step: int = 0
    """Where the run's steps since the start page was last opened for it begin."""
    mends: Program | None = None
    """The program of the recipe that has stopped, if this is its repair."""
    functions: Mapping[str, Function] = field(default_factory=dict)
    """Those that only a recipe has."""
    saved: Saved | None = None
    """The browser's storage as a replay would find it."""
    code: str = ""
    """As its writer last sent it."""
    named: dict[str, str] = field(default_factory=dict)
    """The inputs that its writer has named."""
    program: Program | None = None
    execution: Execution | None = None
    """The latest that has run."""
    is_approved: bool = False
    why_not_kept: str = ""


class Diverged(Exception):
    """A mended program has made another call than its forerunner, before that one's last write."""


class Retold:
    """The calls that a program has behind it. Its mended form is given their results, for as long as it makes the same."""

    def __init__(self, earlier: Execution, *, binds_every_step: bool) -> None:
        """The calls up to the last write must be repeated. With `binds_every_step`, so must all that moved the page."""
        over = earlier.calls[: len(earlier.answered)]
        self._calls = [each for each in over if each.function not in (*_ONLY_SHOW, "done", "fail")]
        self._at = 0
        binds = (_has_changed(each) or (binds_every_step and any(map(moves, each.steps))) for each in self._calls)
        self._binding = max((at for at, does in enumerate(binds, 1) if does), default=0)
        self.is_over = False

    def result_for(self, call: Call) -> Call | None:
        """Returns the earlier call that this one repeats, or None once it must really be made."""
        if not self.is_over and self._at < len(self._calls):
            if call.function in _ONLY_SHOW:
                return call
            if (call.function, call.params) == (self._calls[self._at].function, self._calls[self._at].params):
                self._at += 1
                return self._calls[self._at - 1]
        self.end()
        return None

    def end(self) -> None:
        if self._at < self._binding:
            raise Diverged
        self.is_over = True


def _has_changed(call: Call) -> bool:
    writes = (write for step in call.steps for write in step.outcome.writes)
    has_written = any(each.fate != "refused" and not each.is_aside for each in writes)
    return has_written or (call.function == "change" and bool(call.result))


def moves(step: Step) -> bool:
    """Returns whether the step may have left the page otherwise than it found it."""
    return not step.outcome.refusal and step.action not in _ONLY_READ


def has_stray_steps(taken: Sequence[Step], own: Sequence[Step]) -> bool:
    """Returns whether a program's steps have come after one that moved the page, and that it does not take itself."""
    made = {(each.action, each.target) for step in own for each in step.gestures()}
    last = max((at for at, each in enumerate(taken) if each in own), default=0)
    others = (each for step in taken[:last] if step not in own and moves(step) for each in step.gestures())
    return any(moves(each) and not (each.target and (each.action, each.target) in made) for each in others)


def untried_guards(program: Program, executions: Iterable[Execution]) -> set[str]:
    """Returns the headings of the blocks whose guard, as it is now written, has never let a change through."""
    fired = {each.guard for each in _forms_entered(executions)}
    return {each.heading for each in forms_of(program.tree).values() if each.guard not in fired}


def untried_blocks(program: Program, executions: Iterable[Execution]) -> set[str]:
    """Returns the headings of the blocks that have never run as they are now written, guard and body."""
    return {each.heading for each in {*forms_of(program.tree).values()} - _forms_entered(executions)}


def _forms_entered(executions: Iterable[Execution]) -> set[Form]:
    found: set[Form] = set()
    for each in executions:
        if entered := {call.line for call in each.calls if call.function == "change" and call.result}:
            found |= {form for lines, form in forms_of(each.program.tree).items() if entered.intersection(lines)}
    return found


Review = Callable[[Sequence[str]], Awaitable[None]]
"""Is given the labels that are about to be made, and raises `Refused` if the program may not make them."""
