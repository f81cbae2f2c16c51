"""Puts together the parts of `surefoot serve`, and repeats its background duties, each on a thread of its own.

A chore is a recipe in the served folder, and a job is one requested run of it. A job runs in turns, each of which lasts
until it ends or must wait for a person. Turns go through a queue in the store, to this process or to a worker elsewhere.
A sheet gives a series of jobs, one for each row.
"""

from __future__ import annotations

import asyncio
import contextlib
import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from surefoot.batch.queue import Queue
from surefoot.batch.shared_state import SharedState
from surefoot.core.errors import SurefootError, UsageError
from surefoot.core.result import Result
from surefoot.service.alerts import Alerts
from surefoot.service.decisions import Decisions
from surefoot.service.intake import Intake
from surefoot.service.jobs import Job
from surefoot.service.library import Library
from surefoot.service.queue import QUEUE, Turns
from surefoot.service.records import Records
from surefoot.service.reporter import Reporter
from surefoot.service.runner import Runner
from surefoot.service.schedules import Scheduler
from surefoot.service.state import State
from surefoot.store.store import Store
from surefoot.viewer.live import Live

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_POLLS = 0.25
_MOST_FAILED_ROWS = 5


@dataclass(frozen=True)
class Config:
    folder: Path
    address: str
    """Where people reach the service, for the links in alerts."""
    options: dict[str, Any] = field(default_factory=dict)
    """The options of every run, as JSON."""
    secrets: list[str] = field(default_factory=list)
    browser: dict[str, Any] = field(default_factory=dict)
    alerts: list[str] = field(default_factory=list)
    concurrency: int = 2
    remote: bool = False
    """Whether all runs but those that a person watches are left to workers."""


class Service:
    def __init__(self, config: Config, store: Store) -> None:
        self.config, self.records = config, Records(store)
        self.library = Library(config.folder, config.secrets, self.records.typed_secrets)
        self.intake = Intake(self.records, self.library, config.options)
        self.decisions = Decisions(self.records, self.intake)
        self.alerts = Alerts(config.alerts, config.address, store, self.records.vault)
        self._shared = SharedState(store)
        self._queue, self._leaving, self._a_job_changed = Queue(self._shared), threading.Event(), threading.Event()
        self._next_change = asyncio.Event()
        self._scheduler, self._reporter = Scheduler(self.records, self.intake), Reporter(self.records, self.alerts)

    @contextlib.contextmanager
    def running(self, new_live: Callable[[str], Live]) -> Iterator[asyncio.AbstractEventLoop]:
        """Gives the loop on which runs are made.

        On the way out, the runs under way are finished. Those that are queued or waiting stay for the next start.
        """
        runner = Runner(self.records, self._queue.worker, self.config.browser, self._leaving, new_live)
        self._turns = turns = Turns(self.records.jobs, runner)
        self.records.jobs.on_change = partial(self._wake_waiters, runner.loop.loop)
        with contextlib.closing(runner.loop), contextlib.ExitStack() as leaving:
            self._refuse_a_second_server()
            # The queue is shared with `surefoot batch`. This process performs none of its rows, and takes only turns.
            leaving.enter_context(self._queue.joined(perform=None, sites=() if self.config.remote else [QUEUE]))
            leaving.callback(runner.close)
            turns.open(self.config.concurrency)
            duties = [
                partial(
                    self._repeat, self._send_and_report, seconds=_SECONDS_BETWEEN_POLLS, sooner_on=self._a_job_changed
                ),
                partial(self._repeat, self._read_the_folder, seconds=0.5),
                partial(self._repeat, self.alerts.deliver, seconds=0.5),
                partial(self._repeat, turns.recover, seconds=5),
                partial(self._repeat, self._tidy, seconds=60),
            ]
            for duty in duties:
                leaving.callback((thread := threading.Thread(target=duty)).join)
                thread.start()
            leaving.callback(self._leaving.set)
            yield runner.loop.loop

    def result_of(self, job: Job) -> dict[str, Any]:
        """Returns the run as `--json` prints it, with the job's own status. A run under way has its steps so far."""
        runs = self.records.store.runs
        run, result = runs.get(job.id), Result(job.id, "error", "").to_json()
        if run and run.result and not job.is_with_a_runner:
            result = run.result
        elif run:
            changes = [each for _, each in sorted(runs.change_rows(job.id).items())]
            result["changes"] = [{name: each[name] for name in ("label", "status", "writes")} for each in changes]
            result["steps"] = [each | {"picture": None} for each in runs.step_entries(job.id).values()]
        own = {"status": job.status, "reason": job.reason, "recipe": job.chore, "variables": job.inputs}
        return result | own | {"dry_run": job.dry_run, "question": job.question and job.question.model_dump()}

    async def at_rest(self, run_id: str, seconds: float) -> Job:
        """Returns the job once it has ended or waits for a person, or when the time is up."""
        deadline = time.monotonic() + seconds
        while True:
            change, job = self._next_change, await asyncio.to_thread(self.decisions.job, run_id)
            if job.status not in ("queued", "running") or time.monotonic() >= deadline or self._leaving.is_set():
                return job
            with contextlib.suppress(TimeoutError):  # a change that a worker makes sets no event here
                await asyncio.wait_for(change.wait(), _SECONDS_BETWEEN_POLLS)

    def _wake_waiters(self, loop: asyncio.AbstractEventLoop) -> None:
        self._a_job_changed.set()
        change, self._next_change = self._next_change, asyncio.Event()
        loop.call_soon_threadsafe(change.set)

    def _refuse_a_second_server(self) -> None:
        """Two services on one store would share its queue, so a run could land in one started with other settings."""
        state = State(self.records.store, "server")
        if (other := state.get("process")) and self._shared.is_alive(other):
            raise UsageError(
                f"another service, {other.rpartition(':')[0]}, uses the store {self.records.store.name}: "
                "stop it, or give this one its own SUREFOOT_HOME or SUREFOOT_STORE"
            )
        self._shared.beat(self._queue.worker)
        state.set("process", self._queue.worker)

    def _repeat(self, duty: Callable[[], None], seconds: float, sooner_on: threading.Event | None = None) -> None:
        last_error = ""
        while not self._leaving.is_set():
            try:
                duty()
                last_error = ""
            except Exception as error:  # the service must outlast a store that is out of reach for a while
                if str(error) != last_error:
                    log.error("%s", error, exc_info=not isinstance(error, SurefootError))
                last_error = str(error)
            if (sooner_on or self._leaving).wait(seconds) and sooner_on:
                sooner_on.clear()

    def _send_and_report(self) -> None:
        """Queues the turns that are due, and sends the alerts for jobs that have ended or begun to wait."""
        jobs = self.records.jobs
        self._turns.send()
        chores = self.library.chores() if (unreported := jobs.unreported()) else {}
        for job in unreported:
            try:
                self._reporter.report(job, chores.get(job.chore))
            except UsageError as error:  # one job that cannot be read must not silence the others
                log.error("the run %s could not be reported: %s", job.id, error)
            if job.origin == "sheet" and job.has_ended:
                self._go_on_with_the_sheet(job)
            jobs.mark_reported(job)

    def _go_on_with_the_sheet(self, row: Job) -> None:
        """Lets the sheet's next row run. If its last few rows have all failed, the rest are dropped."""
        statuses = self.records.jobs.statuses_of_series(row.series)
        ended = sum(count for status, count in statuses.items() if status != "queued")
        latest = self.records.jobs.of_series(row.series, _MOST_FAILED_ROWS, skip=max(0, ended - _MOST_FAILED_ROWS))
        if sum(each.has_ended and each.status != "done" for each in latest) == _MOST_FAILED_ROWS:
            self.records.jobs.drop_rows(
                row.series, f"The sheet was stopped, since {_MOST_FAILED_ROWS} rows in a row failed."
            )
        self._turns.release_next_row(row.series)

    def _read_the_folder(self) -> None:
        if not self.config.folder.is_dir():
            raise UsageError(f"the folder {self.config.folder} has gone")
        chores = self.library.chores()
        self._reporter.report_files(chores)
        self._scheduler.start_what_is_due(chores, time.time())

    def _tidy(self) -> None:
        records = self.records
        # Jobs wait after a site refuses their password. One that is kept in a file or a keyring may have been corrected.
        self.decisions.requeue_jobs_of_paused_accounts()
        self._turns.forget_finished()
        records.downloads.delete(records.jobs.prune(records.store.prune_cutoff()))
        records.store.prune_by_age()
        gc.collect()  # The command makes full collections rare, to start quickly, and each run leaves cycles behind.
