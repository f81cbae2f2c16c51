"""Stores each run's journal: its goal, its steps, and its writes, which are the requests that may change a site.

A write's fate says whether the site accepted it. With the journal, a run can be resumed without repeating a write.
"""

from __future__ import annotations

import socket
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, select, update

from surefoot.core.errors import StoreError, UsageError
from surefoot.core.outcome import Write
from surefoot.core.processes import is_still_running
from surefoot.store.database import Repository
from surefoot.store.tables import changes, runs, state_lists, steps, writes

Entry = dict[str, Any]


@dataclass(frozen=True)
class StoredRun:
    id: str
    goal: str
    url: str
    status: str
    """Holds the result's status, `running` or `interrupted`."""
    reason: str
    owner: str
    """Names the process that last worked on the run, as HOST:PID."""
    started: float
    updated: float
    options: Entry
    state: Entry
    """Holds what resuming needs: the page, cookies, notes and spending."""
    result: Entry | None = None
    """Holds the result as `--json` prints it."""

    @property
    def is_alive(self) -> bool | None:
        """Returns whether the run's process is still working on it, or None if it is on another machine."""
        host, _, pid = self.owner.rpartition(":")
        if self.status != "running":
            return False
        return is_still_running(int(pid), self.updated) if host == socket.gethostname() else None


class Tail(NamedTuple):
    """Replaces a list in a run's state, from the index `start` to its end."""

    start: int
    entries: list[Any]


def read_run(connection: Connection, run_id: str | None) -> StoredRun | None:
    """Returns the run, with the long lists back in its state."""
    if not (row := connection.execute(select(runs).where(runs.c.id == run_id)).mappings().first()):
        return None
    query = select(state_lists).where(state_lists.c.run_id == run_id).order_by(*state_lists.primary_key)
    for path, items in groupby(connection.execute(query), key=lambda each: each.path):
        part, name = path.split(".")
        row["state"].setdefault(part, {})[name] = [each.entry for each in items]
    return StoredRun(**row)


def write_from(entry: Entry) -> Write:
    return Write(**{each.name: entry[each.name] for each in fields(Write) if each.name in entry})


class Runs(Repository):
    def begin(self, run_id: str, url: str, owner: str, *, goal: str, options: Entry) -> bool:
        """Marks the run as running. Returns False if it already exists, in which case it keeps its journal."""
        now = time.time()
        running = {"status": "running", "reason": "", "owner": owner, "updated": now}
        row = {"id": run_id, "goal": goal, "url": url, "options": options, "started": now, "state": {}, **running}
        with self._database.transaction() as connection:
            if connection.scalar(self._database.upsert(runs).on_conflict_do_nothing().returning(runs.c.id), row):
                return True
            connection.execute(update(runs).where(runs.c.id == run_id), running)
        return False

    def take_over(self, run: StoredRun, owner: str, options: Entry) -> bool:
        """Makes `owner` the run's owner. Of several processes that try to resume the same run, only one gets True."""
        unchanged = update(runs).where(runs.c.id == run.id, runs.c.updated == run.updated)
        taken = {"owner": owner, "options": options, "status": "running", "updated": time.time()}
        with self._database.transaction() as connection:
            return bool(connection.execute(unchanged, taken).rowcount)

    def discard(self, run: StoredRun) -> bool:
        """Deletes a run that changed nothing, so that it can restart. Returns False if it was updated meanwhile."""
        unchanged = update(runs).where(runs.c.id == run.id, runs.c.updated == run.updated)
        with self._database.transaction() as connection:
            if not connection.execute(unchanged, {"owner": ""}).rowcount:
                return False
            for table in (steps, writes, changes, state_lists):
                connection.execute(delete(table).where(table.c.run_id == run.id))
            connection.execute(delete(runs).where(runs.c.id == run.id))
        return True

    def record(
        self,
        run_id: str,
        *,
        step_entries: Mapping[int, Entry] = {},
        write_entries: Mapping[int, Entry] = {},
        change_rows: Mapping[int, Entry | None] = {},
        tails: Mapping[str, Tail] = {},
        held_by: str | None = None,
        **columns: Any,
    ) -> None:
        """Adds or replaces entries by number, in one transaction. A change whose row is None is deleted.

        Each of `tails` is named by its list's path in the state. With `held_by`, it raises `StoreError` if another
        process has taken over the run.
        """
        with self._database.transaction(durable=bool(write_entries)) as connection:
            still_held = update(runs).where(runs.c.id == run_id, runs.c.owner == held_by).values(updated=time.time())
            if held_by and not connection.execute(still_held).rowcount:
                raise StoreError(f"another process has taken over the run {run_id}")
            for number, row in change_rows.items():
                connection.execute(delete(changes).where(changes.c.run_id == run_id, changes.c.number == number))
                if row:
                    connection.execute(changes.insert(), {"run_id": run_id, "number": number, **row})
            for table, entries in ((steps, step_entries), (writes, write_entries)):
                for number, entry in entries.items():
                    this = (table.c.run_id == run_id, table.c.number == number)
                    if not connection.execute(update(table).where(*this), {"entry": entry}).rowcount:
                        connection.execute(table.insert(), {"run_id": run_id, "number": number, "entry": entry})
            for path, (start, added) in tails.items():
                its = (state_lists.c.run_id == run_id, state_lists.c.path == path)
                connection.execute(delete(state_lists).where(*its, state_lists.c.number >= start))
                if rows := [{"number": at, "entry": each} for at, each in enumerate(added, start)]:
                    connection.execute(state_lists.insert().values(run_id=run_id, path=path), rows)
            if columns:
                connection.execute(update(runs).where(runs.c.id == run_id), {**columns, "updated": time.time()})
        if "goal" in columns:  # a goal is rewritten only to remove a password from it
            self._database.truncate_log()

    def get(self, run_id: str) -> StoredRun | None:
        with self._database.transaction() as connection:
            return read_run(connection, run_id)

    def named(self, run_id: str) -> StoredRun:
        """Returns the run with this id or id suffix, or the latest run for `last`."""
        if found := self.get(run_id):
            return found
        query = select(runs.c.id).order_by(runs.c.started.desc())
        by_suffix = query.where(runs.c.id.endswith(run_id, autoescape=True)).limit(2)
        rows = self._database.rows(query.limit(1) if run_id == "last" else by_suffix)
        if len(rows) != 1 or not run_id or not (found := self.get(rows[0]["id"])):
            raise UsageError(f"'{run_id}' is {'more than one' if rows else 'no'} run's id: `surefoot runs` lists them")
        return found

    def latest(self, most: int, leaving_out: Collection[str] = ()) -> list[StoredRun]:
        """Returns runs without their results and long lists, newest first. Those left out still count towards `most`."""
        newest = select(runs.c.id).order_by(runs.c.started.desc()).limit(most)
        query = select(*(each for each in runs.c if each is not runs.c.result)).order_by(runs.c.started.desc())
        query = query.where(runs.c.id.in_(newest), runs.c.status.not_in(leaving_out))
        return [StoredRun(**row) for row in self._database.rows(query)]

    def step_entries(self, run_id: str) -> dict[int, Entry]:
        return self._entries(steps, run_id)

    def write_entries(self, run_id: str) -> dict[int, Entry]:
        return self._entries(writes, run_id)

    def writes(self, run_id: str) -> list[Write]:
        """Returns the writes that the run sent or may have sent."""
        return list(map(write_from, self.write_entries(run_id).values()))

    def change_rows(self, run_id: str) -> dict[int, Entry]:
        query = select(*(each for each in changes.c if each is not changes.c.run_id)).where(changes.c.run_id == run_id)
        return {row.pop("number"): row for row in self._database.rows(query)}

    def _entries(self, table: Table, run_id: str) -> dict[int, Entry]:
        query = select(table.c.number, table.c.entry).where(table.c.run_id == run_id).order_by(table.c.number)
        return {row["number"]: row["entry"] for row in self._database.rows(query)}

    def prune(
        self, before: float, spare: Callable[[StoredRun], bool], unless: ColumnElement[bool] | None = None
    ) -> list[str]:
        """Deletes the runs that were last updated before the given time, and returns their ids.

        It keeps a running run for which `spare` is true, and any run that meets the SQL condition `unless`. The record
        of changes stays, since it has its own age limit. SQLite's log is emptied, as it still holds the deleted values.
        """
        with self._database.transaction() as connection:
            running = connection.execute(select(runs).where(runs.c.status == "running")).mappings()
            spared = [row["id"] for row in running if spare(StoredRun(**row))]
            old = select(runs.c.id).where(runs.c.updated < before, runs.c.id.not_in(spared)).correlate(None)
            old = old if unless is None else old.where(~unless)
            for table in (steps, writes, state_lists):
                connection.execute(delete(table).where(table.c.run_id.in_(old)))
            pruned = list(connection.scalars(delete(runs).where(runs.c.id.in_(old)).returning(runs.c.id)))
        if pruned:
            self._database.truncate_log()
        return pruned
