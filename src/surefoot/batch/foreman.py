"""Seeing a batch through: feeding its rows to the queue, gathering their endings, and knowing when to stop.

Only a few rows are on the queue at a time. So a batch stops soon after its command does, however that ends.
"""

from __future__ import annotations

import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from surefoot.batch.board import Board
from surefoot.batch.job import NOT_RUN, Ending
from surefoot.batch.plan import Plan, digest
from surefoot.batch.queue import Queue

_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_WHILE_LEARNING = 0.05
_ROWS_AHEAD = 3
"""How many rows are on the queue for each that may run at once."""
_MOST_SETBACKS = 8


@dataclass(frozen=True)
class Limits:
    concurrency: int = 4
    per_worker: int | None = None
    rows_a_minute: float | None = None
    budget_usd: float | None = None
    max_failures: int = 10


class Foreman:
    def __init__(self, batch: str, plan: Plan, limits: Limits, board: Board, queue: Queue) -> None:
        self._batch = batch
        self._plan = plan
        self._limits = limits
        self._board = board
        self._queue = queue
        self._sheet = digest(sorted(plan.jobs))
        self._waiting = deque[str]()
        self._sent: dict[str, str] = {}
        """The row of each run that has not ended."""
        self._tries = Counter[str]()
        self._setbacks = Counter[str]()
        self._streak = 0
        self._learning = plan.one_goal
        self.endings = dict.fromkeys(plan.jobs, NOT_RUN)
        self.counts = Counter[str]()
        self.cost_usd = 0.0
        self.model_calls = 0
        self.stopped = ""
        """Why, if it was."""

    def take_stock(self, *, retry: bool) -> None:
        """Sorts the rows into those that are finished, those still under way, and those to run."""
        latest: dict[str, tuple[str, Ending | None]] = {}
        for run_id, ending in self._queue.history(self._batch).items():
            _, row, attempt = run_id.split("-")
            if ending and ending.sheet == self._sheet:
                self._spend(ending)
            if int(attempt) > self._tries[row]:
                self._tries[row], latest[row] = int(attempt), (run_id, ending)
        for row in self._plan.jobs:
            run_id, ending = latest.get(row, ("", None))
            if run_id and not ending:
                self._sent[run_id] = row
            elif ending and self._stands(ending, retry):
                self._close(row, ending)
            else:
                self._waiting.append(row)

    @property
    def has_run_before(self) -> bool:
        return any(self._tries[row] for row in self._plan.jobs)

    def _stands(self, ending: Ending, retry: bool) -> bool:
        """What the site has taken stands even if the sheet has been edited since, so mending a row doubles no other."""
        is_final = ending.status == "done" or not (retry or ending.setback)
        return ending.wrote or (is_final and ending.sheet == self._sheet)

    def see_through(self, interrupted: threading.Event, on_ending: Callable[[str, Ending], None]) -> None:
        limits = self._limits
        for site in self._plan.sites:
            self._queue.limit(site, limits.concurrency, limits.per_worker)
        self._shift = self._board.begin_shift(self._batch)
        try:
            while self._sent or (self._waiting and not self.stopped):
                if interrupted.is_set():
                    self._stop("it was interrupted")
                if limits.budget_usd is not None and self.cost_usd and self.cost_usd >= limits.budget_usd:
                    self._stop(f"its budget of ${limits.budget_usd:g} is spent")
                self._feed()
                time.sleep(_SECONDS_WHILE_LEARNING if self._learning else _SECONDS_BETWEEN_LOOKS)
                self._gather(on_ending)
        finally:
            self._board.end_shift(self._shift)

    def _feed(self) -> None:
        limits = self._limits
        room = 1 if self._learning else _ROWS_AHEAD * limits.concurrency
        while self._waiting and len(self._sent) < room and not self.stopped:
            row = self._waiting.popleft()
            self._tries[row] += 1
            run_id, job = f"{self._batch}-{row}-{self._tries[row]}", self._plan.jobs[row]
            job = replace(
                job,
                shift=self._shift,
                sheet=self._sheet,
                learning=self._learning,
                seconds_apart=60 / limits.rows_a_minute if limits.rows_a_minute else 0,
                options=job.options | self._cost_limit(job.options.get("max_cost")),
            )
            self._queue.send(run_id, job)
            self._sent[run_id] = row
            if len(self._sent) <= limits.concurrency:
                self._queue.wake(job.site)

    def _cost_limit(self, for_a_row: float | None) -> dict[str, float]:
        if self._limits.budget_usd is None:
            return {}
        left = max(self._limits.budget_usd - self.cost_usd, 0)
        return {"max_cost": left if for_a_row is None else min(left, for_a_row)}

    def _gather(self, on_ending: Callable[[str, Ending], None]) -> None:
        for run_id, ending in self._queue.endings(self._sent, stopped=bool(self.stopped)).items():
            row = self._sent.pop(run_id)
            self._spend(ending)
            if ending.status == "not_run" and not self.stopped and not self._board.is_on(self._shift):
                self._stop("another command has taken it over")
            self._setbacks[row] += ending.status != "not_run"
            if ending.setback == "passing" and not ending.wrote and self._setbacks[row] < _MOST_SETBACKS:
                self._waiting.appendleft(row)
                continue
            self._close(row, ending)
            on_ending(row, ending)
            self._streak = 0 if ending.status == "done" else self._streak + 1
            if ending.setback == "fatal":
                self._stop(f"no row could go on: {ending.reason}")
            elif self._streak > self._limits.max_failures:
                self._stop(f"{self._streak} rows in a row went wrong; the last: {ending.reason}")

    def _spend(self, ending: Ending) -> None:
        self.cost_usd += ending.cost_usd
        self.model_calls += ending.model_calls

    def _close(self, row: str, ending: Ending) -> None:
        self.endings[row] = ending
        self.counts[ending.status] += 1
        self._learning &= ending.status != "done"

    def _stop(self, why: str) -> None:
        if not self.stopped:
            self.stopped = why
            self._board.end_shift(self._shift)
