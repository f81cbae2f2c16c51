"""The service's parts put together, and the work that it does by the clock."""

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
        self._queue, self._leaving, self._has_news = Queue(self._shared), threading.Event(), threading.Event()
        self._news_for_the_loop = asyncio.Event()
        self._scheduler, self._reporter = Scheduler(self.records, self.intake), Reporter(self.records, self.alerts)

    @contextlib.contextmanager
    def running(self, new_live: Callable[[str], Live]) -> Iterator[asyncio.AbstractEventLoop]:
        """Gives the loop on which runs are made.

        On the way out, the runs under way are finished. Those that are queued or waiting stay for the next start.
        """
        runner = Runner(self.records, self._queue.worker, self.config.browser, self._leaving, new_live)
        self._turns = turns = Turns(self.records.jobs, runner)
        self.records.jobs.on_change = partial(self._spread_the_news, runner.loop.loop)
        with contextlib.closing(runner.loop), contextlib.ExitStack() as leaving:
            self._refuse_a_second_server()
            leaving.enter_context(self._queue.joined(None, () if self.config.remote else [QUEUE]))
            leaving.callback(runner.close)
            turns.open(self.config.concurrency)
            duties = [
                (self._hand_on, _SECONDS_BETWEEN_POLLS, self._has_news),
                (self._read_the_folder, 0.5, None),
                (self.alerts.deliver, 0.5, None),
                (turns.recover, 5, None),
                (self._tidy, 60, None),
            ]
            for duty in duties:
                leaving.callback((thread := threading.Thread(target=self._repeat, args=duty)).join)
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
            news, job = self._news_for_the_loop, await asyncio.to_thread(self.decisions.job, run_id)
            if job.status not in ("queued", "running") or time.monotonic() >= deadline or self._leaving.is_set():
                return job
            with contextlib.suppress(TimeoutError):  # a worker's news comes only through the store
                await asyncio.wait_for(news.wait(), _SECONDS_BETWEEN_POLLS)

    def _spread_the_news(self, loop: asyncio.AbstractEventLoop) -> None:
        self._has_news.set()
        news, self._news_for_the_loop = self._news_for_the_loop, asyncio.Event()
        loop.call_soon_threadsafe(news.set)

    def _refuse_a_second_server(self) -> None:
        """Two would take each other's runs, with other guards."""
        state = State(self.records.store, "server")
        if (other := state.get("process")) and self._shared.is_alive(other):
            raise UsageError(
                f"another service, {other.rpartition(':')[0]}, uses the store {self.records.store.name}: "
                "stop it, or give this one its own SUREFOOT_HOME or SUREFOOT_STORE"
            )
        self._shared.beat(self._queue.worker)
        state.set("process", self._queue.worker)

    def _repeat(self, duty: Callable[[], None], seconds: float, early: threading.Event | None) -> None:
        last_error = ""
        while not self._leaving.is_set():
            try:
                duty()
                last_error = ""
            except Exception as error:  # the service must outlast a store that is out of reach for a while
                if str(error) != last_error:
                    log.error("%s", error, exc_info=not isinstance(error, SurefootError))
                last_error = str(error)
            if (early or self._leaving).wait(seconds) and early:
                early.clear()

    def _hand_on(self) -> None:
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
        self.decisions.release_paused()  # a password in a file or a keyring may have been changed
        self._turns.forget_finished()
        records.downloads.delete(records.jobs.prune(records.store.prune_cutoff()))
        records.store.prune_by_age()
        gc.collect()  # The command makes full collections rare, to start quickly, and each run leaves cycles behind.
