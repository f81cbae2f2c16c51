"""For each chore: the run that last wrote for it, and the most changes that it has made."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlalchemy import select

from surefoot.store.runs import StoredRun
from surefoot.store.tables import change_counts, chores, runs

if TYPE_CHECKING:
    from surefoot.store.database import Database


class Chores:
    def __init__(self, store: Database) -> None:
        self._store = store

    def holder(self, key: str) -> tuple[str | None, StoredRun | None]:
        """Returns the id of the run that last wrote, and that run unless it has been pruned."""
        with self._store.transaction() as connection:
            run_id = connection.scalar(select(chores.c.run_id).where(chores.c.key == key))
            row = run_id and connection.execute(select(runs).where(runs.c.id == run_id)).mappings().first()
        return run_id, StoredRun(**row) if row else None

    def claim(self, key: str, run_id: str, after: str | None) -> bool:
        """Of several runs that have all seen `after` as the holder, one gets True."""
        insert = self._store.upsert(chores).values(key=key, run_id=run_id)
        is_free = chores.c.run_id.in_([run_id, after or run_id])
        claim = insert.on_conflict_do_update(index_elements=["key"], set_={"run_id": run_id}, where=is_free)
        with self._store.transaction() as connection:
            return connection.scalar(claim.returning(chores.c.run_id)) is not None

    def most_changes(self, recipe: str, url: str) -> int:
        query = select(change_counts.c.most).where(change_counts.c.recipe == recipe, change_counts.c.url == url)
        with self._store.transaction() as connection:
            return connection.scalar(query) or 0

    def count_changes(self, recipe: str, url: str, made: int) -> None:
        """For a run that is done."""
        insert = self._store.upsert(change_counts).values(recipe=recipe, url=url, most=made)
        is_more = change_counts.c.most < made
        with self._store.transaction() as connection:
            connection.execute(
                insert.on_conflict_do_update(index_elements=["recipe", "url"], set_={"most": made}, where=is_more)
            )
