"""The small things that the service remembers between runs, as JSON values by key."""

from __future__ import annotations

from typing import Any, Literal

from sqlalchemy import delete, select

from surefoot.service.tables import state
from surefoot.store.store import Store

Kind = Literal[
    "server",  # the process that serves this store
    "schedule",  # when each schedule was last due
    "login",  # each account's cookies and storage, encrypted
    "secrets",  # the secrets that were typed into a chore's page, encrypted
    "pause",  # the accounts whose password was refused
    "repair",  # the repairs that could not be written to their files
    "health",  # what has been reported of each chore
    "sheet",  # the notices about how each uploaded sheet was read
    "alert",  # the alerts that have yet to be delivered
]


class State:
    def __init__(self, store: Store, kind: Kind) -> None:
        self._store, self._kind = store, kind
        self._of_its_kind = state.c.kind == kind

    def get(self, key: str, default: Any = None) -> Any:
        with self._store.transaction() as connection:
            found = connection.scalar(select(state.c.value).where(self._of_its_kind, state.c.key == key))
        return default if found is None else found

    def all(self) -> dict[str, Any]:
        with self._store.transaction() as connection:
            return {row.key: row.value for row in connection.execute(select(state).where(self._of_its_kind))}

    def set(self, key: str, value: Any) -> None:
        insert = self._store.upsert(state).values(kind=self._kind, key=key, value=value)
        with self._store.transaction() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["kind", "key"], set_={"value": value}))

    def remove(self, key: str) -> None:
        with self._store.transaction() as connection:
            connection.execute(delete(state).where(self._of_its_kind, state.c.key == key))
