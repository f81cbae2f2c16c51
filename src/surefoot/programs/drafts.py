"""A model's program for one goal, as it passes from attempt to attempt and from model to model."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from surefoot.programs.execution import Call, Execution
from surefoot.programs.functions import Function
from surefoot.programs.source import Program

if TYPE_CHECKING:
    from surefoot.browser.rewinding import Saved

_ONLY_SHOW = ("view", "find", "help")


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

    def __init__(self, earlier: Execution) -> None:
        over = earlier.calls[: len(earlier.answered)]
        self._calls = [each for each in over if each.function not in (*_ONLY_SHOW, "done", "fail")]
        self._at = 0
        self._binding = max((at for at, each in enumerate(self._calls, 1) if _has_changed(each)), default=0)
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


Review = Callable[[Sequence[str]], Awaitable[None]]
"""Is given the labels that are about to be made, and raises `Refused` if the program may not make them."""
