"""Stores what batch workers share besides the queue: the batches' ids, the workers' heartbeats, and each site's rate limit.

A sender is the process of a `surefoot batch` command, whose rows may start only while it lives. A site's `gap` is the
time that is kept between rows for a while after the site has asked to slow down.

A batch's `key` is a digest of its chore, start URL and variables, followed by one of its sheet's path.
"""

from __future__ import annotations

import re
import secrets
import socket
import time
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from sqlalchemy import Boolean, Column, Connection, Double, MetaData, Table, Text, delete, func, select, update

from surefoot.core.processes import is_still_running
from surefoot.store.store import Store

SECONDS_BETWEEN_BEATS = 1.0
_HEARTBEAT_TIMEOUT_SECONDS = 8.0
_SECONDS_SLOWED = 60.0
_SHORTEST_GAP, _LONGEST_GAP = 0.25, 30.0

Choice = Literal["send", "skip"]
"""This says what is done with a row that an earlier batch has sent."""


class Sent(NamedTuple):
    """Describes an attempt at a row from which the site accepted a write, or may have."""

    run_id: str
    row: str
    values: str
    """This is the part of the row's key that stands for its site and values."""
    at: float
    is_done: bool


_metadata = MetaData()
_batches = Table(
    "surefoot_batches",
    _metadata,
    Column("key", Text, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
)
_choices = Table(
    "surefoot_batch_choices",
    _metadata,
    Column("batch", Text, primary_key=True),
    Column("choice", Text, nullable=False),
    Column("at", Double, nullable=False),
)
_pruned_sends = Table(
    "surefoot_pruned_sends",
    _metadata,
    Column("run_id", Text, primary_key=True),
    Column("row", Text, nullable=False),
    Column("values", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("is_done", Boolean, nullable=False),
)
_workers = Table(
    "surefoot_workers", _metadata, Column("id", Text, primary_key=True), Column("seen", Double, nullable=False)
)
_senders = Table("surefoot_shifts", _metadata, Column("worker", Text, primary_key=True))
_sites = Table(
    "surefoot_sites",
    _metadata,
    Column("site", Text, primary_key=True),
    Column("next_start", Double, nullable=False, default=0),
    Column("paused_until", Double, nullable=False, default=0),
    Column("gap", Double, nullable=False, default=0),
)


class SharedState:
    def __init__(self, store: Store) -> None:
        self.store = store
        store.add_tables(_metadata)

    def batches(self, key: str) -> dict[str, str]:
        """Returns a command's latest batch for each file, by key. The first release kept one for all files."""
        query = select(_batches).where(_batches.c.key.startswith(key))
        with self.store.transaction() as connection:
            return {row.key: row.id for row in connection.execute(query)}

    def begin_batch(self, key: str, replaces: str | None, batch: str | None = None) -> str:
        """Returns the batch's id, the same for two commands that begin it at once. `batch` is an id to take over."""
        with self.store.transaction(durable=True) as connection:
            connection.execute(delete(_batches).where(_batches.c.id.in_([replaces, batch])))
            row = {"key": key, "id": batch or secrets.token_hex(4)}
            connection.execute(self.store.upsert(_batches).on_conflict_do_nothing(), row)
            return str(connection.scalar(select(_batches.c.id).where(_batches.c.key == key)))

    def choose(self, batch: str, choice: Choice) -> None:
        with self.store.transaction(durable=True) as connection:
            made = {"choice": choice, "at": self._now(connection)}
            upsert = self.store.upsert(_choices).values(batch=batch, **made)
            connection.execute(upsert.on_conflict_do_update(index_elements=["batch"], set_=made))

    def choice(self, batch: str) -> tuple[Choice | None, float]:
        """Returns what the user last chose for the batch, and when."""
        with self.store.transaction() as connection:
            row = connection.execute(select(_choices).where(_choices.c.batch == batch)).first()
        return (row.choice, row.at) if row else (None, 0)

    def retire(self, batches: Collection[str], sends: Collection[Sent]) -> None:
        """Forgets the batches, but for what they have sent."""
        with self.store.transaction(durable=True) as connection:
            if sends:
                insert = self.store.upsert(_pruned_sends).on_conflict_do_nothing()
                connection.execute(insert, [each._asdict() for each in sends])
            for batch in batches:
                connection.execute(delete(_batches).where(_batches.c.id == batch))
                connection.execute(delete(_choices).where(_choices.c.batch == batch))

    def pruned_sends(self) -> list[Sent]:
        with self.store.transaction() as connection:
            return [Sent(*row) for row in connection.execute(select(_pruned_sends))]

    def begin_sending(self, worker: str) -> None:
        """Lets the rows that this process sends start, until it calls `end_sending` or dies."""
        with self.store.transaction() as connection:
            connection.execute(_senders.insert(), {"worker": worker})

    def end_sending(self, worker: str) -> None:
        with self.store.transaction() as connection:
            connection.execute(delete(_senders).where(_senders.c.worker == worker))

    def add_site(self, site: str) -> None:
        with self.store.transaction() as connection:
            connection.execute(self.store.upsert(_sites).on_conflict_do_nothing(), {"site": site})

    def take_turn(self, sender: str, site: str, seconds_apart: float) -> float | None:
        """Returns 0 if a row may start now, the seconds to wait before asking again, or None if its sender has stopped."""
        here = _sites.c.site == site
        seen = select(_workers.c.seen).where(_workers.c.id == sender, _senders.c.worker == _workers.c.id)
        with self.store.transaction() as connection:
            now, pace = self._now(connection), connection.execute(select(_sites, seen.label("seen")).where(here)).one()
            if (pace.seen or 0) < now - _HEARTBEAT_TIMEOUT_SECONDS:
                return None
            if (wait := max(pace.next_start, pace.paused_until) - now) > 0:
                return float(wait)
            if not (gap := max(seconds_apart, _gap(pace, now))):
                return 0
            first = update(_sites).where(here, _sites.c.next_start == pace.next_start)
            return 0 if connection.execute(first, {"next_start": now + gap}).rowcount else gap

    def slow_down(self, site: str, pause: float) -> None:
        """No row starts during the pause. After it they start further apart, twice as far for each pause in a row."""
        here = _sites.c.site == site
        with self.store.transaction() as connection:
            now, pace = self._now(connection), connection.execute(select(_sites).where(here).with_for_update()).one()
            gap = pace.gap if now < pace.paused_until else min(max(2 * _gap(pace, now), _SHORTEST_GAP), _LONGEST_GAP)
            paused_until = max(pace.paused_until, now + pause)
            connection.execute(update(_sites).where(here), {"paused_until": paused_until, "gap": gap})

    def beat(self, worker: str) -> list[str]:
        """Records this worker's heartbeat, and returns the workers whose heartbeats have stopped."""
        with self.store.transaction() as connection:
            now = self._now(connection)
            upsert = self.store.upsert(_workers).values(id=worker, seen=now)
            connection.execute(upsert.on_conflict_do_update(index_elements=["id"], set_={"seen": now}))
            silent = select(_workers).where(_workers.c.seen < now - 2 * SECONDS_BETWEEN_BEATS)
            if ended := [row.id for row in connection.execute(silent).all() if _has_ended_here(row.id)]:
                connection.execute(update(_workers).where(_workers.c.id.in_(ended)), {"seen": 0})
            return list(
                connection.scalars(select(_workers.c.id).where(_workers.c.seen < now - _HEARTBEAT_TIMEOUT_SECONDS))
            )

    def is_alive(self, worker: str) -> bool:
        with self.store.transaction() as connection:
            seen = connection.scalar(select(_workers.c.seen).where(_workers.c.id == worker)) or 0
            return seen > self._now(connection) - _HEARTBEAT_TIMEOUT_SECONDS and not _has_ended_here(worker)

    def leave(self, worker: str) -> None:
        with self.store.transaction() as connection:
            connection.execute(update(_workers).where(_workers.c.id == worker), {"seen": 0})

    def forget(self, dead: list[str]) -> None:
        with self.store.transaction() as connection:
            silent = _workers.c.seen < self._now(connection) - _HEARTBEAT_TIMEOUT_SECONDS
            connection.execute(delete(_workers).where(_workers.c.id.in_(dead), silent))

    def _now(self, connection: Connection) -> float:
        """Returns the time by a shared database's clock, since machines disagree about it."""
        if self.store.is_sqlite:
            return time.time()
        return float(connection.execute(select(func.extract("epoch", func.clock_timestamp()))).scalar_one())


def _has_ended_here(worker: str) -> bool:
    """Returns whether the worker was a process of this machine that has gone, so that its silence need not be awaited."""
    here = re.fullmatch(rf"{re.escape(socket.gethostname())}:(\d+):\w+", worker)
    return here is not None and not is_still_running(int(here[1]), time.time())


def _gap(pace: Any, now: float) -> float:
    return float(pace.gap) if now < pace.paused_until + _SECONDS_SLOWED else 0.0
