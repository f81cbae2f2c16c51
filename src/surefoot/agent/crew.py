"""Chooses a run's crew: the navigators that try its goal in turn, cheapest first.

A navigator is whatever decides the steps: a recipe, the plain-step compiler (`builtin`), a model or the user's program.
The compiler comes before the models, if the words are plain steps. `implies_saving` lets it add a Save or confirmation
that the words leave unsaid. `Validated` asks the validator model to check a navigator's claim to be done.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import surefoot.skills  # noqa: F401  (registers them)
from surefoot.actions.context import NOT_MODELS
from surefoot.actions.registry import registry
from surefoot.agent.brief import Brief
from surefoot.agent.models import model_navigators
from surefoot.agent.second_opinion import Validated
from surefoot.core.errors import UsageError
from surefoot.core.options import RunOptions
from surefoot.core.result import Conclusion
from surefoot.planners.steps.compiler import NotPlainSteps, compile_steps
from surefoot.planners.steps.navigator import Builtin, needs_a_model
from surefoot.programs.navigator import Navigator
from surefoot.programs.runner import ProgramRunner

_NOBODY = Conclusion("stuck", "No kept recipe fits this goal, and nobody else in the crew can take it.")


@dataclass(frozen=True)
class Crew:
    navigators: list[Navigator]
    if_empty: Conclusion = _NOBODY
    """This explains why no navigator can take the goal."""

    @property
    def needs_model(self) -> bool:
        return self.if_empty is not _NOBODY


class Roster:
    """Builds crews, and raises `UsageError` before a browser starts if a navigator could not work. A recipe joins later."""

    def __init__(self, brief: Brief) -> None:
        self._brief, options = brief, brief.options
        self._models: list[Navigator] = [*model_navigators(options)] if not brief.program else []
        _check_enabled(options)
        if not (self._models or brief.chosen or brief.program or {"builtin", "recipe"} & {*options.crew}):
            raise UsageError(f"nobody in the crew ({', '.join(options.crew)}) can take this goal")

    def for_the_goal(self) -> Crew:
        brief = self._brief
        if brief.program:
            return Crew([ProgramRunner(brief.program)])
        return self._for(brief.template, brief.options.variables, implies_saving=True, is_the_goal=True)

    def for_words(self, words: str, values: Mapping[str, str], *, implies_saving: bool) -> Crew:
        """Returns the crew for a recipe's step in words, or for a goal that a person adds."""
        self._models = self._models or [*model_navigators(self._brief.options)]
        return self._for(words, values, implies_saving=implies_saving)

    def _for(self, words: str, values: Mapping[str, str], *, implies_saving: bool, is_the_goal: bool = False) -> Crew:
        brief, secrets = self._brief, [each.name for each in self._brief.secrets]
        if "builtin" not in brief.options.crew:
            return Crew(self._validated(self._models))
        try:
            start = brief.first_page if is_the_goal else None
            compiled = compile_steps(words, values, secrets, start=start, implies=implies_saving)
        except NotPlainSteps as fault:
            return Crew(self._validated(self._models), needs_a_model(fault))
        # `answered` has the results of the calls that a resumed run made before it was interrupted.
        builtin = Builtin(compiled, values, is_last=not self._models, answered=brief.answered if is_the_goal else ())
        return Crew(self._validated([builtin, *self._models]))

    def _validated(self, navigators: list[Navigator]) -> list[Navigator]:
        validator = self._brief.options.validator_model
        return [Validated(each, validator) if validator else each for each in navigators]


def is_a_model(navigator: Navigator) -> bool:
    return navigator.name not in NOT_MODELS


def _check_enabled(options: RunOptions) -> None:
    closed = sorted(each.name for each in registry if each.opt_in)
    for name in options.enable:
        if name not in closed:
            raise UsageError(f"--enable {name}: the actions that can be switched on are {', '.join(closed)}")
