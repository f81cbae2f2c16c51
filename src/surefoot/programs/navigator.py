"""What a navigator is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from surefoot.actions.context import Arbiter
from surefoot.actions.driver import Driver
from surefoot.core.options import RunOptions
from surefoot.core.result import Conclusion, PlannedStep, Usage
from surefoot.programs.blocks import Blocks
from surefoot.programs.drafts import Draft, Retold
from surefoot.programs.execution import Execution
from surefoot.programs.interpreter import Host
from surefoot.programs.source import Program

if TYPE_CHECKING:
    from surefoot.models.client import LanguageModel


@dataclass
class Task:
    goal: str
    """With its variables filled in, and its secrets still as `{NAME}`."""
    driver: Driver
    """The only way to act. It holds the steps, notes and writes so far, whoever made them."""
    options: RunOptions
    delegate: Callable[[str, Mapping[str, str]], Awaitable[Conclusion]]
    """Hands a step in words, with the values of its slots, to the planners, and returns how it went."""
    attempt: Callable[[Task, Attempted, bool], Awaitable[Conclusion]]
    """Runs a model's program in its passes. The last argument says that it carries on from changes already made."""
    verify: Callable[[Conclusion], Awaitable[Conclusion]]
    """The check that a claim of `done` will face. A navigator may ask first, and try again."""
    usage: Usage = field(default_factory=Usage)
    """This navigator's share, for it to add to."""
    handover: str = ""
    """Why the navigator before stopped, if there was one."""
    saves: bool = True
    """False when the goal is one step among others, so that "set Price to 5" does not imply pressing Save."""
    listen: Callable[[bool], Awaitable[list[str]]] | None = None
    """All that a person has added to the goal. What no navigator takes up, by `True`, becomes a further goal afterwards."""
    executions: list[Execution] = field(default_factory=list)
    """The programs of the run so far, whoever wrote them."""
    model: Callable[[], LanguageModel] | None = None
    """Gives the model that a program's `judge` asks."""
    arbiter: Arbiter | None = None
    """Says which control a user's words mean, where they are no control's name."""
    draft: Draft | None = None
    """For a model: its program for this goal."""
    blocks: Blocks = field(default_factory=Blocks)
    answers: dict[tuple[str, int], Any] = field(default_factory=dict)
    retold: Retold | None = None

    @property
    def host(self) -> Host:
        return Host(self.driver, self.options, self.model, self.executions, self.blocks, self.answers, self.retold)


class Navigator(Protocol):
    name: str

    async def pursue(self, task: Task) -> Conclusion:
        """Carries on from the page as it stands. `stuck` passes the task to the next navigator."""

    async def plan(self, task: Task) -> list[PlannedStep]:
        """What it would do, without doing it. Empty if it cannot say."""


@runtime_checkable
class Scripted(Navigator, Protocol):
    """A navigator whose program is written before it starts, and so can be run in several passes."""

    @property
    def program(self) -> Program: ...

    def afresh(self) -> Scripted:
        """Returns one that knows nothing of how far this one has come, and hands over to nobody."""


class Attempted(Scripted, Protocol):
    """A model's program, with its inputs."""

    @property
    def inputs(self) -> Mapping[str, str]: ...
