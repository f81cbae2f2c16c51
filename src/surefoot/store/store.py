"""Defines the store: one database, a repository for each kind of record, and the rules for deleting old records."""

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

    def prune_cutoff(self) -> float:
        """Returns the time before which runs are pruned. Runs from an earlier release age from the upgrade."""
        before = time.time() - settings().keep_days * _DAY
        return before if (self.scalar(select(func.max(upgrades.c.at))) or 0) < before else 0

    def prune_by_age(self) -> None:
        """Deletes expired records. Every run and batch calls this, so it writes only when something has expired."""
        runs_before, changes_before = self.prune_cutoff(), time.time() - settings().keep_changes_days * _DAY
        oldest_run = self.scalar(select(func.min(runs.c.started)))
        oldest_change = self.scalar(select(func.min(changes.c.at)))
        if oldest_change and oldest_change < changes_before:
            self.execute(delete(changes).where(changes.c.at < changes_before))
        if oldest_run and oldest_run < runs_before:
            has_written = runs.c.id.in_(select(writes.c.run_id))
            may_be_resumed = runs.c.status.not_in(("done", "failed")) & has_written & (runs.c.updated > changes_before)
            self.runs.prune(runs_before, spare=lambda run: bool(run.is_alive), unless=may_be_resumed)
            self.memories.forget()
