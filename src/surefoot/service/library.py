"""The chores that a server offers: the recipes in its folder, with the secrets that each may use."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from surefoot.core.errors import UsageError
from surefoot.mcp.recipe_folder import RecipeFile, recipes_in
from surefoot.policy.hosts import HostPattern, host_of
from surefoot.policy.secret_sources import kept
from surefoot.recipes.format import Recipe
from surefoot.service.errors import Conflict, NotFound
from surefoot.service.state import State
from surefoot.service.vault import Vault
from surefoot.store.memory import site_of
from surefoot.store.store import Store

_WRITTEN_OUT_SITE = re.compile(r"https?://(?:[^/?#]*@)?[^/?#{}@\\]+(?:[/?#].*)?", re.S)


@dataclass(frozen=True)
class Chore:
    file: RecipeFile
    granted_secrets: list[str]
    typed_secrets: dict[str, str]

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def missing_secrets(self) -> list[str]:
        recipe, had = self.file.recipe, {*self.typed_secrets, *map(_name_of, self.granted_secrets)}
        return [each for each in recipe.secret_names if each not in had | recipe.variables.keys()] if recipe else []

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


class Library:
    def __init__(self, folder: Path, granted: list[str], store: Store, vault: Vault) -> None:
        self.folder = folder
        self._granted = granted
        self._typed, self._vault = State(store, "secrets"), vault

    def chores(self) -> dict[str, Chore]:
        """Returns them as the folder has them now."""
        typed, granted = self._typed.all(), self.granted()
        return {name: self._chore(file, granted, typed) for name, file in recipes_in(self.folder).items()}

    def chore(self, name: str) -> Chore:
        if not (file := recipes_in(self.folder).get(name)):
            raise NotFound("there is no chore of that name")
        return self._chore(file, self.granted(), self._typed.all())

    def granted(self) -> list[str]:
        """A file may come from anyone, so it gets only the secrets of --secret, and those kept for their own hosts."""
        return [*self._granted, *(each for each in kept() if "@" in each)]

    def keep_secrets(self, name: str, recipe: Recipe, values: dict[str, str]) -> None:
        key = self._key(name, recipe)
        self._typed.set(key, self._vault.encrypted(self._vault.decrypted(self._typed.get(key, {})) | values))

    def _chore(self, file: RecipeFile, granted: list[str], typed: dict[str, str]) -> Chore:
        if file.recipe and not _WRITTEN_OUT_SITE.fullmatch(file.recipe.url):
            problem = f"{file.path.name}: its url must be on the web, with the site written out, so that no caller can choose it"
            file = replace(file, recipe=None, problem=problem)
        if not (recipe := file.recipe):
            return Chore(file, [], {})
        own = self._vault.decrypted(typed.get(self._key(file.name, recipe), {}))
        own = {name: own[name] for name in recipe.secret_names if name in own}
        specs = (spec_for(name, granted, recipe.url) for name in recipe.secret_names if name not in own)
        return Chore(file, [each for each in specs if each], own)

    def _key(self, name: str, recipe: Recipe) -> str:
        """A typed secret is not given to a file that has come to name other sites."""
        return self._vault.digest(name, urlsplit(recipe.url).scheme, site_of(recipe.url), sorted(recipe.secrets))


def spec_for(name: str, granted: list[str], start: str) -> str | None:
    """Of the secrets with this name, returns the one for the start's site, or else the first."""

    def is_for_the_start(spec: str) -> bool:
        host, patterns = host_of(start), spec.partition("@")[2].split(",")
        try:
            return bool(host and any(each and HostPattern.of(each).matches(host) for each in patterns))
        except UsageError:
            return False

    namesakes = [each for each in granted if _name_of(each) == name]
    return next(filter(is_for_the_start, namesakes), next(iter(namesakes), None))


def _name_of(spec: str) -> str:
    return spec.partition("@")[0]
