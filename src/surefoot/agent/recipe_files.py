"""Recipes as the user handles them: a file to replay, and steps to be saved as one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from surefoot.actions.registry import registry
from surefoot.core.errors import Refused, UsageError
from surefoot.core.options import RunOptions
from surefoot.core.outcome import Step
from surefoot.navigators.recipe.distil import distil
from surefoot.navigators.recipe.files import QUOTE_IT, check_destination, is_a_bare_slot, read_recipe, write_recipe
from surefoot.navigators.recipe.format import Act, Recipe, every_step
from surefoot.navigators.recipe.parameters import values_of
from surefoot.navigators.recipe.values import bound, filled, slots_in
from surefoot.policy.secrets import Secrets


@dataclass(frozen=True)
class Chosen:
    """A recipe that was asked for, with the values to put in it."""

    recipe: Recipe
    values: Mapping[str, str]
    path: Path | None = None

    @classmethod
    def read(cls, path: Path, given: Mapping[str, str]) -> Chosen:
        recipe = read_recipe(path)
        for name, value in recipe.fixed.items():
            if given.get(name, value) != value:
                raise UsageError(f"{path} is right only for {name}={value}: run its goal to learn it for another")
        values = {name: given.get(name, default) for name, default in recipe.variables.items()}
        if missing := [name for name, value in values.items() if value is None]:
            raise UsageError(f"{path} needs a value for {missing[0]}: give --var {missing[0]}=VALUE")
        chosen = cls(recipe, {name: value or "" for name, value in values.items()} | recipe.fixed, path)
        check_actions(recipe, path, chosen.values)
        return chosen

    @property
    def goal(self) -> str:
        return self.recipe.goal or f"replay {self.path.name if self.path else 'a recipe'}"

    def options(self, given: RunOptions) -> RunOptions:
        url = given.url or filled(self.recipe.url, self.values)
        return given.model_copy(update={"url": url, "variables": {**given.variables, **self.values}})

    def check_secrets(self, secrets: Secrets) -> None:
        """A file never helps itself to the environment: it might come from anyone."""
        for name in self.recipe.secrets:
            if name not in secrets:
                raise UsageError(f"{self.path} needs the secret {name}: give --secret {name}")


def check_actions(recipe: Recipe, path: Path, values: Mapping[str, str] = {}) -> None:
    """A slip in the last step is said before the first has changed anything."""
    known = {*recipe.variables, *recipe.fixed, *recipe.secrets}
    for step, ready in zip(every_step(recipe.steps), every_step(bound(recipe, values).steps), strict=True):
        entered = values_of(step.params) if isinstance(step, Act) else [step.do]
        if strangers := slots_in(entered) - known - slots_in(recipe.goal):
            raise UsageError(
                f"{path}: the step `{step}` uses {{{min(strangers)}}}, which is not among its variables or secrets"
            )
        if isinstance(step, Act) and isinstance(ready, Act):
            aims = {name: str(each) for name, each in (("target", step.target), ("to", step.to)) if each}
            try:
                registry[step.action].validate(ready.params | aims)
            except Refused as refusal:
                hint = QUOTE_IT if any(map(is_a_bare_slot, step.params.values())) else ""
                raise UsageError(f"{path}: the step `{step}` is wrong: {refusal}{hint}") from None


def save_steps(steps: Sequence[Step], path: Path) -> Recipe:
    """Writes steps that were taken by hand as a recipe, which starts at the page on which the first was taken."""
    check_destination(path)
    steps = list(steps)
    url = next((each.started_on for each in steps if each.started_on), "")
    while steps and steps[0].action == "navigate":
        url = steps.pop(0).outcome.url
    recipe = distil(steps, url)
    write_recipe(recipe, path)
    return recipe
