"""Records which run last wrote for each chore, and the most changes that one run of each recipe has made.

The first keeps a repeated command from sending its writes twice. The second sets a recipe's default change limit.
"""

from __future__ import annotations

from sqlalchemy import select

from surefoot.store.database import Repository
from surefoot.store.runs import StoredRun, read_run
from surefoot.store.tables import change_counts, chores


class Chores(Repository):
    def holder(self, key: str) -> tuple[str | None, StoredRun | None]:
        """Returns the id of the run that last wrote, and that run unless it has been pruned."""
        with self._database.transaction() as connection:
            run_id = connection.scalar(select(chores.c.run_id).where(chores.c.key == key))
            return run_id, read_run(connection, run_id)

    def claim(self, key: str, run_id: str, after: str | None) -> bool:
        """Makes the run the chore's holder. Of several runs that all saw `after` as the holder, only one gets True."""
        insert = self._database.upsert(chores).values(key=key, run_id=run_id)
        is_free = chores.c.run_id.in_([run_id, after or run_id])
        claim = insert.on_conflict_do_update(index_elements=["key"], set_={"run_id": run_id}, where=is_free)
        return self._database.scalar(claim.returning(chores.c.run_id)) is not None

    def most_changes(self, recipe: str, url: str) -> int:
        query = select(change_counts.c.most).where(change_counts.c.recipe == recipe, change_counts.c.url == url)
        return self._database.scalar(query) or 0

    def count_changes(self, recipe: str, url: str, made: int) -> None:
        """Records how many changes a successful run made, if that is the most so far."""
        insert = self._database.upsert(change_counts).values(recipe=recipe, url=url, most=made)
        is_more = change_counts.c.most < made
        upsert = insert.on_conflict_do_update(index_elements=["recipe", "url"], set_={"most": made}, where=is_more)
        self._database.execute(upsert)
