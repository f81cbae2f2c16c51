"""The secrets that people have typed into the service's pages. Each belongs to one chore, and is stored encrypted."""

from __future__ import annotations

from urllib.parse import urlsplit

from surefoot.recipes.format import Recipe
from surefoot.service.state import State
from surefoot.service.vault import Vault
from surefoot.store.memory import site_of
from surefoot.store.store import Store


class TypedSecrets:
    def __init__(self, store: Store, vault: Vault) -> None:
        self._state, self._vault = State(store, "secrets"), vault

    def of(self, chore: str, recipe: Recipe) -> dict[str, str]:
        stored = recipe.secrets and self._state.get(self._key(chore, recipe))
        return dict(self._vault.decrypted(stored or {}))

    def keep(self, chore: str, recipe: Recipe, values: dict[str, str]) -> None:
        """Keeps those that the recipe names and that are not empty."""
        if given := {name: values[name] for name in recipe.secret_names if values.get(name)}:
            self._state.set(self._key(chore, recipe), self._vault.encrypted(self.of(chore, recipe) | given))

    def _key(self, chore: str, recipe: Recipe) -> str:
        """A file that has come to name other sites or secrets gets none of the old values."""
        return self._vault.digest(chore, urlsplit(recipe.url).scheme, site_of(recipe.url), sorted(recipe.secrets))
