"""Reads and writes memories, the short facts about a site that later runs can use (see `memory`)."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import case, delete, or_, select, update

from surefoot.store.database import Repository
from surefoot.store.memory import Memory
from surefoot.store.tables import memories

_USER = "user"


def _id_of(memory: Memory) -> str:
    return hashlib.sha256(repr((memory.site, memory.kind, memory.key)).encode()).hexdigest()[:12]


class Memories(Repository):
    def keep(self, learned: Sequence[Memory]) -> None:
        """Saves memories. A repeated value counts as one more use. Only the user can overwrite the user's own."""
        rows = {_id_of(each): asdict(each) | {"id": _id_of(each)} for each in learned}
        insert = self._database.upsert(memories)
        new = insert.excluded
        changes: dict[str, Any] = {name: new[name] for name in ("value", "source", "accessed", "expires", "failures")}
        changes["uses"] = case((memories.c.value == new.value, memories.c.uses + 1), else_=1)
        may_change = or_(memories.c.source != _USER, new.source == _USER)
        if rows:
            with self._database.transaction() as connection:
                upsert = insert.on_conflict_do_update(index_elements=["id"], set_=changes, where=may_change)
                connection.execute(upsert, [rows[key] for key in sorted(rows)])  # a fixed order prevents deadlocks

    def of(self, sites: Sequence[str] = (), kinds: Sequence[str] = (), most: int | None = None) -> list[Memory]:
        """Returns unexpired memories, most recently used first. An empty filter matches everything."""
        query = select(memories).where(or_(memories.c.expires.is_(None), memories.c.expires > time.time()))
        query = query.where(memories.c.site.in_(sites)) if sites else query
        query = query.where(memories.c.kind.in_(kinds)) if kinds else query
        return [Memory(**row) for row in self._database.rows(query.order_by(memories.c.accessed.desc()).limit(most))]

    def score(self, ids: Sequence[str], *, served: bool) -> None:
        counted = memories.c.uses if served else memories.c.failures
        if ids:
            changes = {counted: counted + 1, memories.c.accessed: time.time()}
            self._database.execute(update(memories).where(memories.c.id.in_(ids)).values(changes))

    def forget(self, ids: Sequence[str] = ()) -> None:
        """Deletes these memories, and all that have expired."""
        expired = delete(memories).where(memories.c.expires < time.time())
        self._database.execute(expired, *(delete(memories).where(memories.c.id == each) for each in ids))
