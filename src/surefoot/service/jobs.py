"""Jobs: the runs that the service has been asked for. This table is the truth, and the queue is rebuilt from it.

A job has the id of its run. Each change of its status is conditional on the job being as its caller last saw it, so two
processes, or a person's two clicks, never both succeed.

A turn is one time on the queue. A job gets another after a person's answer, or if the queue has lost it.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import to_jsonable_python
from sqlalchemy import ColumnElement, Select, delete, func, select, update
from sqlalchemy.exc import IntegrityError

from surefoot.agent.run import new_run_id
from surefoot.service.questions import Answers, Question
from surefoot.service.tables import downloads, jobs
from surefoot.store.store import Store

UNFINISHED = ("queued", "running", "waiting")
HELD_BACK = -1
"""The turn of a sheet's row until the row before it has ended."""

Origin = Literal["schedule", "api", "mcp", "page", "sheet", "goal"]


@dataclass(frozen=True, kw_only=True)
class Job:
    id: str = field(default_factory=new_run_id)
    chore: str
    """Empty while a goal is being learned."""
    origin: Origin
    status: str = "queued"
    """One of `UNFINISHED`, or the status of its result."""
    reason: str = ""
    created: float = field(default_factory=time.time)
    updated: float = field(default_factory=time.time)
    inputs: dict[str, str] = field(default_factory=dict)
    """As they may be shown, with passwords masked."""
    dry_run: bool = False
    fingerprint: str = ""
    """This is the same for two jobs with the same chore and inputs."""
    lane: str = ""
    """Jobs in one lane run one at a time, in order. Chores with the same site and secrets share a lane."""
    idempotency_key: str | None = None
    series: str = ""
    """The schedule or the sheet that it belongs to."""
    line: int = 0
    """Its line in its sheet."""
    turn: int = 0
    worker: str | None = None
    """The process that has a browser open for it."""
    is_sent: bool = False
    """Whether the queue has this turn, or is not to have it yet."""
    is_attended: bool = False
    """Whether a person is watching this turn, which then runs at once, in the server's own process."""
    is_stopping: bool = False
    is_reported: bool = True
    """This is false from when the job ends or begins to wait until the service has sent any alert for that."""
    question: Question | None = None
    answers: Answers = field(default_factory=Answers)
    outcome: dict[str, Any] = field(default_factory=dict)
    """This has what the result does not say, such as the recipe that was learned, or that a person ended the job."""
    request: str | dict[str, Any] = field(default_factory=dict)
    """A `RunRequest`, which is encrypted if it holds a password. Lists of jobs leave it out."""

    @property
    def has_ended(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def is_with_a_runner(self) -> bool:
        """Whether its turn is queued or under way, which includes waiting with a browser open."""
        return (self.status == "queued" and self.turn != HELD_BACK) or self.worker is not None


_LISTED = select(*(each for each in jobs.c if each is not jobs.c.request))


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.on_change: Callable[[], None] = lambda: None
        """Is called, on any thread, after this process has changed a job."""

    def add(self, new: Sequence[Job]) -> None:
        """Adds all or none. One whose idempotency key is taken is left out."""
        insert = self._store.upsert(jobs).on_conflict_do_nothing(index_elements=["idempotency_key"])
        with self._store.transaction(durable=True) as connection:
            connection.execute(insert, [to_jsonable_python(vars(each)) for each in new])
        self.on_change()

    def change(self, seen: Job, **columns: Any) -> bool:
        """Returns False, and changes nothing, if the job has moved on or another run of its chore holds a browser."""
        is_as_seen = (jobs.c.turn == seen.turn, jobs.c.status == seen.status, jobs.c.worker == seen.worker)
        statement = update(jobs).where(jobs.c.id == seen.id, *is_as_seen)
        with self._store.transaction() as connection:
            try:
                changed = connection.execute(statement, to_jsonable_python(columns) | {"updated": time.time()})
            except IntegrityError:
                connection.rollback()
                return False
        self.on_change()
        return bool(changed.rowcount)

    def requeue(self, seen: Job, **columns: Any) -> bool:
        """Gives the job another turn."""
        next_turn = {
            "status": "queued",
            "reason": "",
            "turn": seen.turn + 1,
            "worker": None,
            "question": None,
            "is_sent": False,
        }
        return self.change(seen, **next_turn, **columns)

    def mark(self, seen: Job, **flags: bool) -> None:
        """Sets flags that hold for the whole of a turn, whatever its status is by now."""
        with self._store.transaction() as connection:
            connection.execute(update(jobs).where(jobs.c.id == seen.id, jobs.c.turn == seen.turn), flags)

    def mark_reported(self, seen: Job) -> None:
        """A job that has changed since is left to be reported again."""
        with self._store.transaction() as connection:
            unchanged = update(jobs).where(jobs.c.id == seen.id, jobs.c.updated == seen.updated)
            connection.execute(unchanged, {"is_reported": True})

    def drop_rows(self, series: str, reason: str) -> None:
        """Ends the rows of a sheet that are still held back."""
        held_back = update(jobs).where(jobs.c.series == series, jobs.c.status == "queued", jobs.c.turn == HELD_BACK)
        ended = {"status": "failed", "reason": reason, "outcome": {"by_a_person": True}, "request": {}}
        with self._store.transaction() as connection:
            connection.execute(held_back, ended | {"updated": time.time()})

    def prune(self, before: float) -> list[str]:
        """Deletes the jobs that ended before that time, with their downloads. Returns their ids."""
        is_old = (jobs.c.created < before, jobs.c.updated < before, jobs.c.status.not_in(UNFINISHED))
        with self._store.transaction() as connection:
            connection.execute(delete(downloads).where(downloads.c.run_id.in_(select(jobs.c.id).where(*is_old))))
            return list(connection.scalars(delete(jobs).where(*is_old).returning(jobs.c.id)))

    # Reading

    def get(self, job_id: str) -> Job | None:
        return next(iter(self._read(select(jobs).where(jobs.c.id == job_id))), None)

    def with_key(self, idempotency_key: str) -> Job | None:
        return next(iter(self._read(_LISTED.where(jobs.c.idempotency_key == idempotency_key))), None)

    def newest(self, most: int, *, before: float | None = None, **equal: str | None) -> list[Job]:
        """Returns the newest jobs whose columns have these values. A value of None is no condition."""
        query = _LISTED.where(*(jobs.c[name] == each for name, each in equal.items() if each is not None))
        query = query if before is None else query.where(jobs.c.created < before)
        return self._read(query.order_by(jobs.c.created.desc()).limit(most))

    def unfinished(self) -> list[Job]:
        """Returns them oldest first, without the rows that are held back."""
        return self._read(_LISTED.where(jobs.c.status.in_(UNFINISHED), jobs.c.turn != HELD_BACK).order_by("created"))

    def unsent(self) -> list[Job]:
        return self._read(_LISTED.where(jobs.c.is_sent == False).order_by(jobs.c.created))  # noqa: E712

    def unreported(self) -> list[Job]:
        return self._read(select(jobs).where(jobs.c.is_reported == False).order_by(jobs.c.updated))  # noqa: E712

    def of_series(self, series: str, most: int, statuses: Collection[str] = (), skip: int = 0) -> list[Job]:
        """Returns them in the order of their lines."""
        query = _LISTED.where(jobs.c.series == series, *([jobs.c.status.in_(statuses)] if statuses else []))
        return self._read(query.order_by(jobs.c.line).limit(most).offset(skip))

    def series_held_back(self) -> list[str]:
        query = select(jobs.c.series).where(jobs.c.status == "queued", jobs.c.turn == HELD_BACK).distinct()
        with self._store.transaction() as connection:
            return list(connection.scalars(query))

    def statuses_of_series(self, series: str) -> dict[str, int]:
        query = select(jobs.c.status, func.count()).where(jobs.c.series == series).group_by(jobs.c.status)
        with self._store.transaction() as connection:
            return dict(connection.execute(query).all())

    def count(self, *statuses: str, of_sheets: bool | None = None) -> int:
        conditions: list[ColumnElement[bool]] = [jobs.c.status.in_(statuses)]
        if of_sheets is not None:
            conditions.append(jobs.c.origin == "sheet" if of_sheets else jobs.c.origin != "sheet")
        with self._store.transaction() as connection:
            return connection.scalar(select(func.count()).where(*conditions)) or 0

    def _read(self, query: Select[Any]) -> list[Job]:
        with self._store.transaction() as connection:
            rows = [dict(row) for row in connection.execute(query).mappings()]
        for row in rows:
            row["question"], row["answers"] = row["question"] and Question(**row["question"]), Answers(**row["answers"])
        return [Job(**row) for row in rows]
