"""All that a runner needs for a job. It is fixed when the job is made, so a later edit of the file cannot change it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from surefoot.agent.brief import Brief
from surefoot.agent.recipe_files import Chosen
from surefoot.batch.job import OnEmpty
from surefoot.core.options import RunOptions
from surefoot.policy.secret_sources import look_up
from surefoot.recipes.files import parsed
from surefoot.recipes.values import filled


@dataclass(frozen=True)
class RunRequest:
    options: dict[str, Any]
    """The options of `run`: the server's guards and models, and the caller's `dry_run` and `screenshots`."""
    recipe: dict[str, Any] | None = None
    variables: dict[str, str] = field(default_factory=dict)
    goal: str = ""
    """Given in place of a recipe, for a chore that is to be learned. Its address is among the options."""
    granted_secrets: list[str] = field(default_factory=list)
    """Each as NAME or NAME@HOST. The runner looks their values up on its own machine."""
    typed_secrets: dict[str, str] = field(default_factory=dict)
    """The values that were typed into the service's pages, by name. A chore's are read anew at each turn."""
    empty_cells: list[str] = field(default_factory=list)
    on_empty: OnEmpty | None = None

    def chosen(self, chore: str) -> Chosen | None:
        if not self.recipe:
            return None
        recipe = parsed(self.recipe, chore)
        defaults = {name: each or "" for name, each in recipe.variables.items() if name not in self.variables}
        return Chosen(recipe, defaults | self.variables | recipe.fixed, name=chore)

    def brief(self, chosen: Chosen | None, **options: Any) -> Brief:
        """Looking a secret up may run a command, so this blocks."""
        start = filled(chosen.recipe.url, chosen.values) if chosen else self.options["url"]
        granted = (each for each in self.granted_secrets if each.partition("@")[0] not in self.typed_secrets)
        secrets = dict(look_up(each, start) for each in granted) | self.typed_secrets
        given = self.options | {"variables": self.variables, "secrets": secrets} | options

        return Brief.of(chosen or self.goal, RunOptions.of(given))
