"""Everything that the service stores, opened once for a server or a worker."""

from __future__ import annotations

from typing import Any

from surefoot.batch.row_keys import digest
from surefoot.service.accounts import Accounts
from surefoot.service.downloads import Downloads
from surefoot.service.jobs import Jobs
from surefoot.service.state import State
from surefoot.service.tables import create_tables
from surefoot.service.typed_secrets import TypedSecrets
from surefoot.service.vault import Vault
from surefoot.store.store import Store


class Records:
    def __init__(self, store: Store) -> None:
        create_tables(store)
        self.store, self.vault = store, Vault()
        self.jobs = Jobs(store)
        self.accounts = Accounts(store, self.vault)
        self.typed_secrets = TypedSecrets(store, self.vault)
        self.downloads = Downloads(store)
        self._repairs = State(store, "repair")

    def repair_of(self, chore: str, recipe: dict[str, Any] | None) -> dict[str, Any] | None:
        """Returns the latest repair of exactly this recipe. An edit of its file puts the repair out of use."""
        kept = self._repairs.get(chore)
        return self.vault.decrypted(kept["repaired"]) if kept and kept["of"] == digest(recipe) else None

    def keep_repair(self, chore: str, recipe: dict[str, Any] | None, repaired: str | dict[str, Any]) -> None:
        self._repairs.set(chore, {"of": digest(recipe), "repaired": repaired})
