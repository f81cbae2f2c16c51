"""Keeps the rows of batches on a durable queue, built on DBOS, which this process joins as a worker.

Each site has a queue. Each attempt at a row is a workflow with the id of its run, and is run at least once.
DBOS calls a waiting row ENQUEUED and a running one PENDING. Its `recovery_attempts` counts every start, the first too,
so 0 means that the row never began. A row that began and left no result may have written, so it needs a person.
"""

from __future__ import annotations

import contextlib
import contextvars
import logging
import secrets
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, ClassVar

from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, WorkflowStatus
from dbos import error as dbos_errors
from sqlalchemy import QueuePool, create_engine
from sqlalchemy.exc import SQLAlchemyError

from surefoot.agent.earlier_runs import this_process
from surefoot.batch.job import NOT_RUN, Attempt, Ending, Job
from surefoot.batch.passwords import HeldPasswords, masked_ending
from surefoot.batch.row_keys import is_of_the_first_release
from surefoot.batch.shared_state import SECONDS_BETWEEN_BEATS, SharedState
from surefoot.core.errors import StoreError, SurefootError
from surefoot.store.store import Store

log = logging.getLogger(__name__)
logging.getLogger("dbos").addHandler(logging.NullHandler())  # else it installs one that prints

POOL = "rows-1"
"""A process takes only the rows of its own pool. This is the one that workers share; its number is that of the format."""
UNDER_WAY = ("ENQUEUED", "PENDING", "DELAYED")
_SECONDS_BETWEEN_POLLS = 0.25
_SECONDS_TO_RECORD = 0.02
_MOST_TAKEOVERS = 5
IDS_IN_A_QUERY = 500

Perform = Callable[[str, Job], Ending]


class Queue:
    """Sends and receives rows inside `joined`. A process may join only one queue at a time."""

    _open: ClassVar[Queue]

    def __init__(self, shared: SharedState, pool: str = POOL) -> None:
        self.worker = f"{this_process()}:{secrets.token_hex(3)}"
        self._shared = shared
        self._pool = pool
        self.passwords = HeldPasswords()
        self._perform: Perform | None = None
        self._leaving = threading.Event()
        self._heart = threading.Thread(target=self._beat, name="heartbeat", daemon=True)

    @contextlib.contextmanager
    def joined(self, perform: Perform | None, sites: Collection[str] | None = None) -> Iterator[None]:
        """While inside, rows for these sites, or for any, are given to `perform`, each on a thread of its own."""
        Queue._open, self._perform = self, perform
        config = self._config()
        with contextlib.ExitStack() as leaving:
            if engine := config.get("system_database_engine"):
                leaving.callback(engine.dispose)
            self._shared.beat(self.worker)
            leaving.callback(self._leave)
            with explained():
                DBOS(config=config)
                if sites is not None:
                    DBOS.listen_queues(list(sites))
                DBOS.launch()
            self._heart.start()
            yield

    def _config(self) -> DBOSConfig:
        return {
            "name": "surefoot",
            "executor_id": self.worker,
            "application_version": self._pool,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
            "use_listen_notify": False,
            "sys_db_pool_size": 5,
            **_database(self._shared.store),  # type: ignore[typeddict-item]
        }

    def _leave(self) -> None:
        self._leaving.set()
        if self._heart.is_alive():
            self._heart.join()
        DBOS.destroy()
        with contextlib.suppress(StoreError):
            self._shared.leave(self.worker)

    def limit(self, site: str, at_once: int, per_worker: int | None) -> None:
        self._shared.add_site(site)
        with explained():
            DBOS.register_queue(
                site,
                global_concurrency=at_once,
                worker_concurrency=min(per_worker or at_once, at_once),
                polling_interval_sec=_SECONDS_BETWEEN_POLLS,
                on_conflict="always_update",
            )

    def send(self, run_id: str, job: Job) -> None:
        """Does nothing if this run has been sent before."""
        with explained():
            DBOS.enqueue_workflow_with_options(
                {"workflow_name": "row", "queue_name": job.site, "workflow_id": run_id, "app_version": self._pool},
                self.passwords.hidden_in(job),
            )

    def history(self, batch: str) -> list[Attempt]:
        """Returns every run that the batch has sent, oldest first."""
        with explained():
            return list(map(_attempt, DBOS.list_workflows(workflow_id_prefix=f"{batch}-", load_input=False)))

    def endings(self, run_ids: Collection[str], *, stopped: bool) -> dict[str, Ending]:
        """Returns the results of the runs that have ended. Once a batch has `stopped`, one that has not begun never will."""
        endings = {}
        with explained():
            for each in DBOS.list_workflows(workflow_ids=list(run_ids), load_input=False) if run_ids else ():
                if ending := _ending(each):
                    endings[each.workflow_id] = ending
                elif each.status == "ENQUEUED" and each.app_version != self._pool:  # that pool may be gone
                    DBOS.cancel_workflow(each.workflow_id)
                elif stopped and not each.recovery_attempts:
                    endings[each.workflow_id] = NOT_RUN
        return endings

    def held_by_me(self, run_id: str) -> bool:
        """Returns False once the run has been given to another worker, because this one seemed dead."""
        with explained():
            return bool(DBOS.list_workflows(workflow_ids=[run_id], **_held_by(self.worker)))

    def is_idle(self) -> bool:
        with explained():
            return not DBOS.list_workflows(limit=1, **_held_by(self.worker))

    def wake(self, site: str) -> None:
        """Looks for a row now, and not at the next poll."""
        with contextlib.suppress(dbos_errors.DBOSException):  # this process may be leaving, or may take no rows
            DBOS.wake_queue(site)

    def _beat(self) -> None:
        """Sends heartbeats, and requeues the rows of dead workers, which DBOS does not notice by itself."""
        while True:
            try:
                if dead := self._shared.beat(self.worker):
                    with explained():
                        DBOS.recover_workflows(dead)
                    self._shared.forget(dead)
            except SurefootError as error:
                log.warning("%s", error)
            if self._leaving.wait(SECONDS_BETWEEN_BEATS):
                return


class Records:
    """Reads and deletes the queue's records of all batches, without joining the queue."""

    def __init__(self, client: DBOSClient) -> None:
        self._client = client

    def listed(self, sites: Collection[str] = ()) -> list[Attempt]:
        """Returns the attempts at these sites, or at any, oldest first and without their endings."""
        found = self._client.list_workflows(
            name="row", queue_name=list(sites) or None, load_input=False, load_output=False
        )
        return [Attempt(each.workflow_id, (each.created_at or 0) / 1000) for each in found]

    def attempts(self, is_wanted: Callable[[Attempt], bool], sites: Collection[str] = ()) -> list[Attempt]:
        """Returns the wanted ones, oldest first. Those of the first release need their jobs to be identified."""
        wanted, found = list(filter(is_wanted, self.listed(sites))), list[Attempt]()
        for with_jobs in (True, False):
            for ids in in_parts([each.run_id for each in wanted if is_of_the_first_release(each.row) == with_jobs]):
                found += map(_attempt, self._client.list_workflows(workflow_ids=ids, load_input=with_jobs))
        return sorted(found, key=lambda each: (each.at, each.number))

    def delete(self, run_ids: list[str]) -> None:
        for ids in in_parts(run_ids):
            self._client.delete_workflows(ids)


@contextlib.contextmanager
def queue_records(store: Store) -> Iterator[Records]:
    database = _database(store)
    with explained(), contextlib.ExitStack() as leaving:
        if engine := database.get("system_database_engine"):
            leaving.callback(engine.dispose)
        client = DBOSClient(**database, serializer=DBOSPortableJSONSerializer(), retry_connection_errors=False)
        leaving.callback(client.destroy)
        client._sys_db.run_migrations()  # The public way takes no engine. It also makes a queue that is not there yet.
        yield Records(client)


def _database(store: Store) -> dict[str, Any]:
    if not store.is_sqlite:
        return {"system_database_url": store.address.render_as_string(hide_password=False)}
    path = Path(store.address.database or "").with_suffix(".queue.db")
    engine = create_engine("sqlite://", creator=lambda: _connect(path), poolclass=QueuePool, max_overflow=-1)
    return {"system_database_url": "sqlite:///queue", "system_database_engine": engine}


def in_parts(ids: list[str]) -> Iterator[list[str]]:
    return (ids[at : at + IDS_IN_A_QUERY] for at in range(0, len(ids), IDS_IN_A_QUERY))


@DBOS.workflow(name="row", max_recovery_attempts=_MOST_TAKEOVERS)
def _row(job: dict[str, Any]) -> dict[str, Any]:
    ending = _perform(job)
    # The site's next row is looked for once DBOS has had time to record that this one has ended.
    threading.Timer(_SECONDS_TO_RECORD, Queue._open.wake, [Queue._open.passwords.job_from(job).site]).start()
    return ending


@DBOS.step(name="run")
def _perform(stored: dict[str, Any]) -> dict[str, Any]:
    perform, run_id = Queue._open._perform, DBOS.workflow_id
    assert perform and run_id
    # The browser outlives this step, so it must not inherit the context in which DBOS keeps track of it.
    ending = contextvars.Context().run(perform, run_id, job := Queue._open.passwords.job_from(stored))
    return asdict(replace(masked_ending(ending, job.passwords), sheet=job.sheet))


def _attempt(workflow: WorkflowStatus) -> Attempt:
    job = workflow.input["args"][0] if workflow.input else {}
    return Attempt(workflow.workflow_id, (workflow.created_at or 0) / 1000, _ending(workflow), job)


def _ending(workflow: WorkflowStatus) -> Ending | None:
    if workflow.status in UNDER_WAY:
        return None
    if workflow.output:
        return Ending(**workflow.output)
    if workflow.status == "CANCELLED" and not workflow.recovery_attempts:
        return NOT_RUN
    why = workflow.error or "it was cut off, and not taken up again"
    return Ending("needs_human", f"Check the site: {why}.", workflow.workflow_id, wrote=True)


def _held_by(worker: str) -> dict[str, Any]:
    return {"executor_id": worker, "status": "PENDING", "load_input": False, "load_output": False}


def _connect(path: Path) -> sqlite3.Connection:
    """Opens the queue's file. A power cut may lose its last commits; the run's journal prevents a second write."""
    connection = sqlite3.connect(path, timeout=30, isolation_level="IMMEDIATE", check_same_thread=False)
    with contextlib.suppress(sqlite3.OperationalError):  # it does not wait for another process that is at it too
        connection.execute("PRAGMA journal_mode=WAL")
    connection.executescript("PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")
    return connection


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Turns a failure of the queue's database into a `StoreError`."""
    try:
        yield
    except (dbos_errors.DBOSException, SQLAlchemyError) as error:
        why = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise StoreError(f"the queue cannot be used: {why}") from None
