"""Hands jobs' turns to runners through DBOS, a durable queue that also takes over from a process that has died.

A job is a requested run of a chore, and a turn is a stretch of it that lasts until it ends or must wait for a person.
Jobs in one lane run in order. An attended turn, which a person is watching, skips the queue and runs here at once.
A queued turn is a DBOS workflow, and `is_sent` keeps it from being handed over again. Here a series is a sheet's jobs,
whose later rows wait as `HELD_BACK`. `explained` turns a failure of the queue's database into a `StoreError`.
"""

from __future__ import annotations

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from dbos import DBOS

from surefoot.batch.queue import IDS_IN_A_QUERY, POOL, UNDER_WAY, explained, in_parts
from surefoot.service.jobs import HELD_BACK, UNFINISHED, Job, Jobs
from surefoot.service.records import Records
from surefoot.service.runner import Runner
from surefoot.store.store import Store

QUEUE = "service turns"
_SECONDS_BETWEEN_POLLS = 0.25
_SECONDS_TO_RECORD = 0.02
_MOST_TAKEOVERS = 20


class Turns:
    """Queues and recovers turns. A process has one at a time, and must also have joined the queue of batches."""

    current: ClassVar[Turns]

    def __init__(self, jobs: Jobs, runner: Runner) -> None:
        Turns.current = self
        self._jobs, self.runner = jobs, runner
        self._sending = threading.Lock()

    def open(self, at_once: int) -> None:
        """`at_once` is how many turns each process may take at a time."""
        with explained():
            DBOS.register_queue(
                QUEUE,
                worker_concurrency=at_once,
                partition_concurrency=1,
                polling_interval_sec=_SECONDS_BETWEEN_POLLS,
                on_conflict="always_update",
            )

    def send(self) -> None:
        """Puts the turns that are due on the queue. Only the server does this, and doing it twice is harmless."""
        with self._sending, explained():
            for job in (due := self._jobs.unsent()):
                if job.is_attended:
                    threading.Thread(target=self.runner.take_turn, args=(job.id, job.turn)).start()
                else:
                    place = {"queue_name": QUEUE, "queue_partition_key": job.lane, "app_version": POOL}
                    options = {"workflow_name": "turn", "workflow_id": _workflow_id(job), **place}
                    DBOS.enqueue_workflow_with_options(options, job.id, job.turn)  # type: ignore[arg-type]
                self._jobs.mark(job, is_sent=True)
        if due:
            wake()

    def release_next_row(self, series: str) -> None:
        """A sheet's rows go one at a time, so that a long sheet keeps no other run waiting."""
        unfinished = [job for status in UNFINISHED for job in self._jobs.of_series(series, 1, [status])]
        if unfinished and all(each.turn == HELD_BACK for each in unfinished):
            self._jobs.requeue(unfinished[0])

    def recover(self) -> None:
        """Gives another turn to each job that the queue has lost, to a power cut or to a store that was out of reach."""
        for series in self._jobs.series_held_back():
            self.release_next_row(series)
        with self._sending, explained():
            sent = {
                _workflow_id(each): each for each in self._jobs.unfinished() if each.is_with_a_runner and each.is_sent
            }
            statuses: dict[str, str] = {}
            for ids in in_parts(list(sent)):
                found = DBOS.list_workflows(workflow_ids=ids, load_input=False, load_output=False)
                statuses |= {each.workflow_id: each.status for each in found}
        for workflow_id, job in sent.items():
            if statuses.get(workflow_id) == "MAX_RECOVERY_ATTEMPTS_EXCEEDED":
                reason = f"Its process died {_MOST_TAKEOVERS} times while working on it. Check the site."
                self._jobs.change(
                    job, status="needs_human", reason=reason, worker=None, question=None, is_reported=False
                )
            elif job.is_attended and job.id not in self.runner.under_way:
                self._jobs.mark(job, is_sent=False)
            elif not job.is_attended and statuses.get(workflow_id) not in UNDER_WAY:
                self._jobs.requeue(job)

    def forget_finished(self) -> None:
        """Deletes finished workflows from DBOS, since the jobs' own table has all that is worth keeping."""
        with explained():
            finished = ["SUCCESS", "ERROR", "CANCELLED"]
            found = DBOS.list_workflows(
                name="turn", status=finished, limit=IDS_IN_A_QUERY, load_input=False, load_output=False
            )
            DBOS.delete_workflows([each.workflow_id for each in found])


@contextlib.contextmanager
def taking_turns(
    store: Store, worker: str, browser: dict[str, Any], leaving: threading.Event, on_ending: Callable[[Job], None]
) -> Iterator[None]:
    """Gives a worker's process a runner, so that it takes turns once it has joined the queue."""
    records = Records(store)
    runner = Runner(records, worker, browser, leaving)
    runner.on_ending = on_ending
    Turns(records.jobs, runner)
    with contextlib.closing(runner.loop), contextlib.closing(runner):
        yield


def wake() -> None:
    """Looks for a turn now, and not at the next poll."""
    with contextlib.suppress(Exception):  # this process may be leaving, or may take no turns
        DBOS.wake_queue(QUEUE)


def _workflow_id(job: Job) -> str:
    """Begins with the job's time, since DBOS breaks ties by id, and an old SQLite times turns only to the second."""
    return f"{job.created:.6f} {job.id} {job.turn}"


@DBOS.workflow(name="turn", max_recovery_attempts=_MOST_TAKEOVERS)
def _turn(job_id: str, turn: int) -> None:
    # The browser outlives this workflow, so it must not inherit the context in which DBOS keeps track of it.
    contextvars.Context().run(Turns.current.runner.take_turn, job_id, turn)
    threading.Timer(_SECONDS_TO_RECORD, wake).start()
