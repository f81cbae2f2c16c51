"""The store: a database, the kinds of thing that it keeps, and for how long."""

import time

from sqlalchemy import delete, func, select

from surefoot.core.settings import settings
from surefoot.store.changes import Changes
from surefoot.store.chores import Chores
from surefoot.store.database import Database
from surefoot.store.memory_table import Memories
from surefoot.store.recipes import Recipes
from surefoot.store.runs import Runs
from surefoot.store.tables import changes, runs, upgrades, writes

_DAY = 86_400


class Store(Database):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.runs = Runs(self)
        self.memories = Memories(self)
        self.recipes = Recipes(self)
        self.changes = Changes(self)
        self.chores = Chores(self)

    def too_old(self) -> float:
        """Returns the time before which runs are pruned. An earlier release's count as new on the day of the upgrade."""
        before = time.time() - settings().keep_days * _DAY
        with self.transaction() as connection:
            return before if (connection.scalar(select(func.max(upgrades.c.at))) or 0) < before else 0

    def prune_by_age(self) -> None:
        """Each run or batch calls it as it ends, so it only reads unless something is due."""
        runs_before, changes_before = self.too_old(), time.time() - settings().keep_changes_days * _DAY
        with self.transaction() as connection:
            oldest_run = connection.scalar(select(func.min(runs.c.started)))
            oldest_change = connection.scalar(select(func.min(changes.c.at)))
        if oldest_change and oldest_change < changes_before:
            with self.transaction() as connection:
                connection.execute(delete(changes).where(changes.c.at < changes_before))
        if oldest_run and oldest_run < runs_before:
            has_written = runs.c.id.in_(select(writes.c.run_id))
            may_be_resumed = runs.c.status.not_in(("done", "failed")) & has_written & (runs.c.updated > changes_before)
            self.runs.prune(runs_before, spare=lambda run: bool(run.is_alive), unless=may_be_resumed)
            self.memories.forget()
