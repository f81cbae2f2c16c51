"""Defines the interface between a run and its navigators.

A navigator is one way to carry out a goal: a recipe, plain steps, a user's program or a model. The run gives a `Task`
to each in turn, until one returns a conclusion other than `stuck`.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from surefoot.actions.context import Arbiter
from surefoot.actions.driver import Driver
from surefoot.core.options import RunOptions
from surefoot.core.result import Conclusion, PlannedStep, Usage
from surefoot.programs.blocks import Blocks
from surefoot.programs.drafts import CallCache, Draft
from surefoot.programs.execution import Execution
from surefoot.programs.interpreter import Host
from surefoot.programs.source import Program

if TYPE_CHECKING:
    from surefoot.models.client import LanguageModel


@dataclass
class Task:
    goal: str
    """Its variables are filled in, and its secrets are still `{NAME}`."""
    driver: Driver
    """All actions go through it. It also holds the run's steps, notes and writes so far."""
    options: RunOptions
    delegate: Callable[[str, Mapping[str, str]], Awaitable[Conclusion]]
    """It hands a step in words, with the values of its placeholders, to the planners, and returns their conclusion."""
    attempt: Callable[[Task, Attempted, bool], Awaitable[Conclusion]]
    """It previews, runs and proves a model's program. The last argument is true if some changes are already made."""
    verify: Callable[[Conclusion], Awaitable[Conclusion]]
    """It checks a claim of `done` as the run will, so a navigator can check first and try again."""
    usage: Usage = field(default_factory=Usage)
    """The navigator adds its own model usage to this."""
    handover: str = ""
    """It says why the previous navigator stopped, if there was one."""
    saves: bool = True
    """It is false when the goal is one step among others, so that "set Price to 5" does not imply pressing Save."""
    listen: Callable[[bool], Awaitable[list[str]]] | None = None
    """It returns the instructions that a person has added during the run. Passing True takes them on; any that no
    navigator takes on become a further goal.
    """
    executions: list[Execution] = field(default_factory=list)
    """It lists every program that has run so far."""
    model: Callable[[], LanguageModel] | None = None
    """It returns the model that a program's `judge` asks."""
    arbiter: Arbiter | None = None
    """It decides which control a user's words mean when they match no control's name."""
    draft: Draft | None = None
    """It holds a model's program in progress."""
    blocks: Blocks = field(default_factory=Blocks)
    answers: dict[tuple[str, int], Any] = field(default_factory=dict)
    call_cache: CallCache | None = None

    @property
    def host(self) -> Host:
        return Host(self.driver, self.options, self.model, self.executions, self.blocks, self.answers, self.call_cache)


class Navigator(Protocol):
    name: str

    async def pursue(self, task: Task) -> Conclusion:
        """Works on the goal from the current page. Returning `stuck` passes the task to the next navigator."""

    async def plan(self, task: Task) -> list[PlannedStep]:
        """Returns the steps that it would take, or an empty list if it cannot tell."""


@runtime_checkable
class Scripted(Navigator, Protocol):
    """This navigator has its program before it starts, so it can be run again for a preview or a proof."""

    @property
    def program(self) -> Program: ...

    def afresh(self) -> Scripted:
        """Returns a copy that starts from the beginning, and never hands over to another navigator."""


class Attempted(Scripted, Protocol):
    """This navigator runs one version of a model's program."""

    @property
    def inputs(self) -> Mapping[str, str]: ...
