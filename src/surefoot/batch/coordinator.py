"""Drives a batch: sends its rows to the queue, collects their results, retries them, and decides when to stop.

Rows go one at a time until one has succeeded, or up to three if the recipe learned so far fits few rows. The others
replay that recipe, if there is one. After that only a few are queued at a time, so a batch stops soon after its command
does, however that ends.

An `Ending` is a row's result. It has a `setback` if the row was not at fault: a "passing" one, such as a rate limit, is
retried at once, and a "fatal" one stops the batch. A row that wrote to the site is never run again. The option "crew"
lists who may decide a run's steps, such as a recipe or a model.
"""

from __future__ import annotations

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from surefoot.batch.history import as_kept, as_resumed
from surefoot.batch.job import NOT_RUN, Attempt, Ending, Job
from surefoot.batch.plan import Plan
from surefoot.batch.queue import Queue
from surefoot.batch.shared_state import SharedState
from surefoot.recipes.files import parsed
from surefoot.recipes.format import Recipe

_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_WHILE_STARTING = 0.05
_ROWS_AHEAD = 3
"""This many rows are queued for each that may run at once."""
_MOST_ROWS_TO_LEARN_FROM = 3
"""A row with an empty cell, or with the same value twice, teaches a recipe that fits few others."""
_MOST_RETRIES = 8


@dataclass(frozen=True)
class Limits:
    concurrency: int = 4
    per_worker: int | None = None
    rows_a_minute: float | None = None
    budget_usd: float | None = None
    max_failures: int = 10


class Coordinator:
    def __init__(
        self, batch: str, plan: Plan, limits: Limits, shared: SharedState, queue: Queue, preview: str = ""
    ) -> None:
        """`preview` is the id under which rows are sent that are only to be previewed."""
        self._batch = batch
        self._preview = preview
        self._plan = plan
        self._limits = limits
        self._shared = shared
        self._queue = queue
        self._waiting = deque[str]()
        self._sent: dict[str, str] = {}
        """This maps each unfinished run's id to its row."""
        self._tries = Counter[str]()
        self._failed_tries = Counter[str]()
        self._skipped: Mapping[str, Ending] = {}
        self._failures_in_a_row = 0
        self._rows_to_learn_from = _MOST_ROWS_TO_LEARN_FROM if plan.learns and not preview else 0
        self._has_succeeded = False
        self._recipe: Recipe | None = None
        self._replaying: set[str] = set()
        """The latest attempt at these rows was given the recipe that the batch has learned."""
        self._replanned: set[str] = set()
        """The recipe got stuck on these rows, so they are planned afresh."""
        self.endings = dict.fromkeys(plan.jobs, NOT_RUN)
        self.counts = Counter[str]()
        self.cost_usd = 0.0
        self.model_calls = 0
        self.stopped = ""
        """This explains why the batch was stopped, if it was."""

    def load_history(self, *, retry: bool, skipped: Mapping[str, Ending] = {}) -> None:
        """Sorts the rows into those that are finished, those still under way, those to skip, and those to run."""
        latest: dict[str, Attempt] = {}
        for each in self._queue.history(self._batch):
            row = self._plan.row_of(each)
            if each.ending and each.ending.sheet in self._plan.versions and not self._preview:
                self._spend(each.ending)
            if each.number > self._tries[row]:
                self._tries[row], latest[row] = each.number, each
        for row in self._plan.jobs:
            last = latest.get(row)
            if last and not (last.ending or self._preview):
                self._sent[last.run_id] = row
            elif last and last.ending and self._is_kept(ending := as_resumed(last.ending, self._shared.store), retry):
                self._close(row, as_kept(ending, last.at))
            elif row in skipped:
                self._close(row, skipped[row])
            else:
                self._waiting.append(row)
        self._skipped = skipped

    @property
    def has_run_before(self) -> bool:
        return any(self._tries[row] for row in self._plan.jobs)

    def _is_kept(self, ending: Ending, retry: bool) -> bool:
        """Returns whether an earlier result is kept. One that wrote is kept even after the sheet is edited, so none is doubled."""
        is_final = ending.status == "done" or not (retry or ending.setback)
        is_of_this_version = ending.sheet in self._plan.versions
        return ending.wrote or (is_final and is_of_this_version)

    def run(self, interrupted: threading.Event, on_ending: Callable[[str, Ending], None]) -> None:
        limits = self._limits
        for site in self._plan.sites:
            self._queue.limit(site, limits.concurrency, limits.per_worker)
        self._shared.begin_sending(self._queue.worker)
        try:
            while self._sent or (self._waiting and not self.stopped):
                if interrupted.is_set():
                    self._stop("it was interrupted")
                if limits.budget_usd is not None and self.cost_usd and self.cost_usd >= limits.budget_usd:
                    self._stop(f"its budget of ${limits.budget_usd:g} is spent")
                self._feed()
                time.sleep(_SECONDS_WHILE_STARTING if self._is_starting else _SECONDS_BETWEEN_LOOKS)
                self._gather(on_ending)
        finally:
            self._shared.end_sending(self._queue.worker)

    @property
    def _is_starting(self) -> bool:
        """Returns whether rows still go one at a time, so that a wrong password is tried once and a recipe is learned once."""
        return bool(self._rows_to_learn_from) or not self._has_succeeded

    def _feed(self) -> None:
        at_once = self._limits.concurrency
        most_queued = 1 if self._is_starting else _ROWS_AHEAD * at_once
        while self._waiting and len(self._sent) < most_queued and not self.stopped:
            row = self._waiting.popleft()
            self._tries[row] += 1
            run_id, job = f"{self._preview or self._batch}-{row}-{self._tries[row]}", self._job(row)
            self._queue.send(run_id, job)
            self._sent[run_id] = row
            if len(self._sent) <= at_once:
                self._queue.wake(job.site)

    def _job(self, row: str) -> Job:
        job, limits = self._plan.jobs[row], self._limits
        may_save_the_recipe = self._is_starting if job.program else self._rows_to_learn_from > 0
        options: dict[str, Any] = job.options | ({} if may_save_the_recipe else {"save": None})
        if limits.budget_usd is not None:
            left = max(limits.budget_usd - self.cost_usd, 0)
            options["max_cost"] = left if options.get("max_cost") is None else min(left, options["max_cost"])
        if row in self._replanned:
            options["crew"] = [each for each in options["crew"] if each != "recipe"]
        elif self._recipe and not job.recipe and not self._rows_to_learn_from:
            job = job.following(self._recipe)
            if job.recipe:
                self._replaying.add(row)
        apart = 60 / limits.rows_a_minute if limits.rows_a_minute else 0
        sender, sheet, learning = self._queue.worker, self._plan.versions[0], self._rows_to_learn_from > 0
        return replace(job, options=options, sender=sender, sheet=sheet, learning=learning, seconds_apart=apart)

    def _should_retry(self, row: str, ending: Ending) -> bool:
        """Retries after a passing setback, and once without the batch's recipe if that got stuck on this row."""
        if ending.status != "not_run":
            self._failed_tries[row] += 1
        if ending.wrote or self._failed_tries[row] >= _MOST_RETRIES:
            return False
        options = self._plan.jobs[row].options
        can_plan = set(options["crew"]) != {"recipe"} and not options["strict"]
        recipe_got_stuck = ending.status == "stuck" and not ending.setback and row in self._replaying
        if recipe_got_stuck and can_plan and row not in self._replanned:
            self._replanned.add(row)
            return True
        return ending.setback == "passing"

    def _gather(self, on_ending: Callable[[str, Ending], None]) -> None:
        for run_id, ending in self._queue.endings(self._sent, stopped=bool(self.stopped)).items():
            row = self._sent.pop(run_id)
            self._spend(ending)
            if row in self._skipped and not ending.wrote:  # another batch has sent it since it was queued
                self._close(row, self._skipped[row])
                continue
            if self._should_retry(row, ending):
                self._waiting.appendleft(row)
                continue
            self._failures_in_a_row = 0 if ending.status == "done" else self._failures_in_a_row + 1
            self._has_succeeded |= ending.status == "done"
            shown = replace(ending, status="previewed") if self._preview and ending.status == "done" else ending
            self._close(row, shown)
            on_ending(row, shown)
            if ending.setback == "fatal":
                self._stop(f"no row could go on: {ending.reason}")
            elif self._failures_in_a_row > self._limits.max_failures:
                self._stop(f"{self._failures_in_a_row} rows in a row went wrong; the last: {ending.reason}")

    def _spend(self, ending: Ending) -> None:
        self.cost_usd += ending.cost_usd
        self.model_calls += ending.model_calls

    def _close(self, row: str, ending: Ending) -> None:
        self.endings[row] = ending
        self.counts[ending.status] += 1
        if ending.status == "done":
            self._learn(self._plan.jobs[row], ending)

    def _learn(self, job: Job, ending: Ending) -> None:
        if ending.recipe and "recipe" in job.options["crew"]:
            self._recipe = parsed(ending.recipe, "the batch's recipe")
        # A recipe's `fixed` variables are right for one value only. If a column is among them, another row may teach more.
        fits_few_rows = self._recipe and self._recipe.fixed.keys() & job.columns
        self._rows_to_learn_from = max(self._rows_to_learn_from - 1, 0) if fits_few_rows else 0

    def _stop(self, why: str) -> None:
        if not self.stopped:
            self.stopped = why
            self._shared.end_sending(self._queue.worker)
