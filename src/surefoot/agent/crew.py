"""Who takes part in a run, cheapest first."""

from __future__ import annotations

import surefoot.skills  # noqa: F401  (registers them)
from surefoot.actions.registry import registry
from surefoot.agent.brief import Brief
from surefoot.agent.models import model_navigators
from surefoot.agent.second_opinion import Validated
from surefoot.core.errors import UsageError
from surefoot.core.options import RunOptions
from surefoot.planners.builtin import Builtin
from surefoot.programs.navigator import Navigator


def assemble(brief: Brief) -> list[Navigator]:
    """Raises `UsageError`, before a browser starts, if one of them could not work. A recipe joins them later."""
    crew: list[Navigator] = [Builtin()] if "builtin" in brief.options.crew else []
    crew += model_navigators(brief.options)
    _check_enabled(brief.options)
    if not (crew or brief.chosen or "recipe" in brief.options.crew):
        raise UsageError(f"nobody in the crew ({', '.join(brief.options.crew)}) can take this goal")
    validator = brief.options.validator_model
    return [Validated(each, validator) for each in crew] if validator else crew


def _check_enabled(options: RunOptions) -> None:
    for name in options.enable:
        closed = sorted(each.name for each in registry if each.opt_in)
        if name not in closed:
            raise UsageError(f"--enable {name}: the actions that can be switched on are {', '.join(closed)}")
