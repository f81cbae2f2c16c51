"""What is remembered of each site."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sqlalchemy import case, delete, or_, select, update

from surefoot.store.memory import Memory
from surefoot.store.tables import memories

if TYPE_CHECKING:
    from surefoot.store.database import Database

_USER = "user"


def _id_of(memory: Memory) -> str:
    return hashlib.sha256(repr((memory.site, memory.kind, memory.key)).encode()).hexdigest()[:12]


class Memories:
    def __init__(self, store: Database) -> None:
        self._store = store

    def keep(self, learned: Sequence[Memory]) -> None:
        """Seeing the same again counts as a use; another value starts the count afresh. Only the user overrules the user."""
        rows = {_id_of(each): asdict(each) | {"id": _id_of(each)} for each in learned}
        insert = self._store.upsert(memories)
        new = insert.excluded
        changes: dict[str, Any] = {name: new[name] for name in ("value", "source", "accessed", "expires", "failures")}
        changes["uses"] = case((memories.c.value == new.value, memories.c.uses + 1), else_=1)
        may_change = or_(memories.c.source != _USER, new.source == _USER)
        if rows:
            with self._store.transaction() as connection:
                upsert = insert.on_conflict_do_update(index_elements=["id"], set_=changes, where=may_change)
                connection.execute(upsert, [rows[key] for key in sorted(rows)])  # one order, so no two deadlock

    def of(self, sites: Sequence[str] = (), kinds: Sequence[str] = (), most: int | None = None) -> list[Memory]:
        """Those that have not expired, the latest used first. With no sites or kinds, those of all."""
        query = select(memories).where(or_(memories.c.expires.is_(None), memories.c.expires > time.time()))
        query = query.where(memories.c.site.in_(sites)) if sites else query
        query = query.where(memories.c.kind.in_(kinds)) if kinds else query
        with self._store.transaction() as connection:
            rows = connection.execute(query.order_by(memories.c.accessed.desc()).limit(most)).mappings()
            return [Memory(**row) for row in rows]

    def score(self, ids: Sequence[str], *, served: bool) -> None:
        counted = memories.c.uses if served else memories.c.failures
        if ids:
            with self._store.transaction() as connection:
                changes = {counted: counted + 1, memories.c.accessed: time.time()}
                connection.execute(update(memories).where(memories.c.id.in_(ids)).values(changes))

    def forget(self, ids: Sequence[str] = ()) -> None:
        """Those, and all that have expired."""
        with self._store.transaction() as connection:
            connection.execute(delete(memories).where(memories.c.expires < time.time()))
            for each in ids:
                connection.execute(delete(memories).where(memories.c.id == each))
