"""Lists the chores that a server offers: the recipes in its folder, with the secrets that each may use.

A secret is granted as a spec, which is NAME or NAME@HOST,HOST. A chore cannot be run while its recipe names a secret
that is neither granted, nor entered on the chore's page (`typed`), nor one of the recipe's own variables.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

from surefoot.agent.written_credentials import note_credentials
from surefoot.core.errors import UsageError
from surefoot.mcp.recipe_folder import RecipeFile, recipes_in
from surefoot.policy.address_secrets import by_names
from surefoot.policy.credentials import Credentials
from surefoot.policy.hosts import HostPattern, host_of
from surefoot.policy.secret_sources import kept
from surefoot.programs.source import Program
from surefoot.recipes.format import Recipe
from surefoot.service.errors import Conflict, NotFound
from surefoot.service.typed_secrets import TypedSecrets

_WRITTEN_OUT_SITE = re.compile(r"https?://(?:[^/?#]*@)?[^/?#{}@\\]+(?:[/?#].*)?", re.S)


@dataclass(frozen=True)
class Chore:
    file: RecipeFile
    granted_secrets: list[str]
    missing_secrets: list[str]

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def problem(self) -> str:
        """Says why it cannot be run, if it cannot."""
        if not (missing := self.missing_secrets):
            return self.file.problem
        return f"it needs the secret {missing[0]}: enter it on the chore's page, or start with --secret {missing[0]}"

    @property
    def recipe(self) -> Recipe:
        if self.problem or not self.file.recipe:
            raise Conflict(f"{self.name} cannot be run: {self.problem}")
        return self.file.recipe

    def shown(self, text: str) -> str:
        """Returns a part of its file without any password that someone has written into it."""
        credentials, recipe = Credentials(), self.file.recipe
        if recipe:
            note_credentials(credentials, recipe.goal, {}, Program(recipe.program))
        return credentials.named(text.replace(recipe.url, by_names(recipe.url))) if recipe else text


class Library:
    def __init__(self, folder: Path, granted: list[str], typed: TypedSecrets) -> None:
        self.folder, self._granted, self._typed = folder, granted, typed

    def chores(self) -> dict[str, Chore]:
        granted = self.granted()
        return {name: self._chore(file, granted) for name, file in recipes_in(self.folder).items()}

    def chore(self, name: str) -> Chore:
        if not (file := recipes_in(self.folder).get(name)):
            raise NotFound("there is no chore of that name")
        return self._chore(file, self.granted())

    def granted(self) -> list[str]:
        """A file may come from anyone, so it gets only the secrets of --secret, and those kept for their own hosts."""
        return [*self._granted, *(each for each in kept() if "@" in each)]

    def _chore(self, file: RecipeFile, granted: list[str]) -> Chore:
        if file.recipe and not _WRITTEN_OUT_SITE.fullmatch(file.recipe.url):
            why = "its url must be on the web, with the site written out, so that no caller can choose it"
            file = replace(file, recipe=None, problem=f"{file.path.name}: {why}")
        if not (recipe := file.recipe):
            return Chore(file, [], [])
        specs = {name: spec_for(name, granted, recipe.url) for name in recipe.secret_names}
        missing = [name for name, spec in specs.items() if not (spec or name in recipe.variables)]
        missing = [name for name in missing if name not in self._typed.of(file.name, recipe)]
        return Chore(file, [each for each in specs.values() if each], missing)


def spec_for(name: str, granted: list[str], start: str) -> str | None:
    """Of the secrets with this name, returns the one for the start's site, or else the first."""

    def is_for_the_start(spec: str) -> bool:
        host, patterns = host_of(start), spec.partition("@")[2].split(",")
        try:
            return bool(host and any(each and HostPattern.of(each).matches(host) for each in patterns))
        except UsageError:
            return False

    namesakes = [each for each in granted if each.partition("@")[0] == name]
    return next(filter(is_for_the_start, namesakes), next(iter(namesakes), None))
