"""Tracks a model's program for one goal while it is written, run and corrected.

A corrected program must not repeat a write, so `CallCache` gives it the results of the calls that were already made. A
`change` block's guard is the code before it that decides whether it is reached, and its heading is its label's source.
A `change` call returns whether its block was entered. A write `is_aside` if it is outside the chore, like the answer
to a cookie banner. The gestures of a step are its innermost steps, such as the fills and the click of a login.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from surefoot.core.outcome import Step
from surefoot.programs.execution import Call, Execution
from surefoot.programs.functions import Function
from surefoot.programs.source import Program
from surefoot.programs.structure import BlockSource, block_sources

if TYPE_CHECKING:
    from surefoot.browser.rewinding import Saved

_OUTPUT_ONLY = ("view", "find", "help")
_ONLY_READ = ("read", "exists", "rows", "expect", "wait", "scroll", "hover")


@dataclass
class Draft:
    """Holds the program in progress. It lasts across attempts, and passes from one model to the next."""

    start: str | None
    """Each attempt begins at this URL. If it is None, the program continues from the current page."""
    template: str
    """It is the goal as written, with its `{NAME}` placeholders."""
    given: Mapping[str, str]
    """These inputs come from the user, or from the recipe that is being repaired."""
    is_wanted: bool = False
    """It is true if the program is to be kept as a recipe."""
    first_intent: int = 0
    """This goal's changes begin at this index in the ledger."""
    first_step: int = 0
    """The run had taken this many steps when the start page was last opened."""
    mends: Program | None = None
    """If the model is repairing a recipe, this is the recipe's program."""
    functions: Mapping[str, Function] = field(default_factory=dict)
    """These extra functions are available only to recipes."""
    saved: Saved | None = None
    """It holds the browser's storage as a replay would find it."""
    code: str = ""
    """It is the source as the model last sent it."""
    named: dict[str, str] = field(default_factory=dict)
    """The model declared these inputs."""
    program: Program | None = None
    execution: Execution | None = None
    """It records the latest attempt that ran."""
    is_approved: bool = False
    why_not_kept: str = ""


class Diverged(Exception):
    """A corrected program has departed from its previous version before that version's last write."""


class CallCache:
    """Gives a corrected program the results of its previous version's calls, for as long as it makes the same calls."""

    def __init__(self, earlier: Execution, *, must_repeat_all: bool) -> None:
        """The new version must match the calls up to the last write or entered block, or else `Diverged` is raised.

        With `must_repeat_all`, given when a restart is possible, it must also match up to the last that moved the page.
        """
        completed = earlier.calls[: len(earlier.answered)]
        self._calls = [each for each in completed if each.function not in (*_OUTPUT_ONLY, "done", "fail")]
        self._at = 0
        self._must_repeat = 0
        for count, call in enumerate(self._calls, 1):
            if _has_changed(call) or (must_repeat_all and any(map(changes_the_page, call.steps))):
                self._must_repeat = count
        self.is_over = False

    def result_for(self, call: Call) -> Call | None:
        """Returns the earlier call that this one repeats, or None once it must really be made."""
        if not self.is_over and self._at < len(self._calls):
            if call.function in _OUTPUT_ONLY:
                return call
            if (call.function, call.params) == (self._calls[self._at].function, self._calls[self._at].params):
                self._at += 1
                return self._calls[self._at - 1]
        self.end()
        return None

    def end(self) -> None:
        if self._at < self._must_repeat:
            raise Diverged
        self.is_over = True


def _has_changed(call: Call) -> bool:
    writes = (write for step in call.steps for write in step.outcome.writes)
    has_written = any(each.fate != "refused" and not each.is_aside for each in writes)
    return has_written or (call.function == "change" and bool(call.result))


def changes_the_page(step: Step) -> bool:
    """Returns whether the step may have changed the state of the page."""
    return not step.outcome.refusal and step.action not in _ONLY_READ


def has_stray_steps(taken: Sequence[Step], own: Sequence[Step]) -> bool:
    """Returns whether a step that is not the program's `own` changed the page before it ended. A replay lacks those."""
    # An earlier gesture, such as a click, is not stray if the program makes it too.
    made = {(each.action, each.target) for step in own for each in step.gestures()}
    last = max((at for at, each in enumerate(taken) if each in own), default=0)
    others = (each for step in taken[:last] if step not in own and changes_the_page(step) for each in step.gestures())
    return any(changes_the_page(each) and not (each.target and (each.action, each.target) in made) for each in others)


def untried_guards(program: Program, executions: Iterable[Execution]) -> set[str]:
    """Returns the headings of the blocks whose guard, as it is now written, has never let a change through."""
    fired = {each.guard for each in _blocks_entered(executions)}
    return {each.heading for each in block_sources(program.tree).values() if each.guard not in fired}


def untried_blocks(program: Program, executions: Iterable[Execution]) -> set[str]:
    """Returns the headings of the blocks that have never run as they are now written, guard and body."""
    return {each.heading for each in {*block_sources(program.tree).values()} - _blocks_entered(executions)}


def _blocks_entered(executions: Iterable[Execution]) -> set[BlockSource]:
    found: set[BlockSource] = set()
    for each in executions:
        if entered := {call.line for call in each.calls if call.function == "change" and call.result}:
            found |= {block for lines, block in block_sources(each.program.tree).items() if entered.intersection(lines)}
    return found


Review = Callable[[Sequence[str]], Awaitable[None]]
"""It receives the labels of the changes about to be made, and raises `Refused` if the program may not make them."""
