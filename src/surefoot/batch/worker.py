"""Runs the rows of a batch that the queue gives to this process, each on a page from a pool.

The queue gives a row again if its worker seems to have died. So a row is not run if its journal, the stored record of
its writes, shows that it has written, and a run stops before any write once its row has been given to another.

A row that failed through no fault of its own gets a `setback`: "passing" has it retried at once, "lasting" leaves it for
the next command, and "fatal" stops the batch.

A `learning` job is to teach the recipe for the other rows. A run has a `draft` if a model worked on its program, and a
`chosen` recipe if it was given one to replay. A login is personal if its user comes from the row's own cells.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from surefoot.agent.run import Run
from surefoot.api.internal import run_without_history
from surefoot.api.loop_thread import LoopThread
from surefoot.batch.empty_cells import EmptyCells
from surefoot.batch.job import NOT_RUN, Ending, Job, accepted_writes
from surefoot.batch.page_pool import PagePool
from surefoot.batch.passwords import lacks_its_passwords
from surefoot.batch.queue import Queue
from surefoot.batch.row_monitor import RowMonitor
from surefoot.batch.shared_state import SharedState
from surefoot.batch.warm_pages import Lease
from surefoot.core.errors import LimitReached, SurefootError, UsageError

log = logging.getLogger(__name__)

_LONGEST_WAIT = 1.0
_SECONDS_BETWEEN_LOOKS = 0.05


class Worker:
    def __init__(
        self,
        shared: SharedState,
        queue: Queue,
        browser: dict[str, Any],
        own_options: dict[str, Any] | None = None,
        on_ending: Callable[[Ending], None] | None = None,
    ) -> None:
        """`browser` and `own_options` are what cannot go through the queue: a profile, a proxy, a callback."""
        self._shared = shared
        self._queue = queue
        self._browser = browser
        self._own_options = own_options or {}
        self._on_ending = on_ending
        self._pages: dict[str, PagePool] = {}
        self._holders: dict[str, object] = {}
        """This holds a token for the latest taking of each run, since the queue may give one to this process twice."""
        self._leaving = threading.Event()

    @contextlib.contextmanager
    def working(self, sites: Collection[str] | None = None) -> Iterator[None]:
        """Takes rows from the queue while inside. On exit, it finishes those that have begun."""
        self._loop = LoopThread()
        with contextlib.closing(self._loop), contextlib.ExitStack() as leaving:
            leaving.callback(lambda: self._loop.wait_for(self._close()))
            with self._queue.joined(self._perform, sites):
                try:
                    yield
                finally:
                    self._leaving.set()
                    while self._holders or not self._queue.is_idle():
                        time.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _close(self) -> None:
        for pages in self._pages.values():
            await pages.close()

    def _perform(self, run_id: str, job: Job) -> Ending:
        holder = self._holders[run_id] = object()
        try:
            ending = self._earlier_result(run_id) or self._wait_for_turn(job) or self._run(run_id, job, holder)
        finally:
            if self._holders.get(run_id) is holder:
                del self._holders[run_id]
        if self._on_ending:
            self._on_ending(ending)
        return ending

    def _earlier_result(self, run_id: str) -> Ending | None:
        """Returns the row's result if a worker that has since died got too far for the row to be run again."""
        if not (run := self._shared.store.runs.get(run_id)):
            return None
        sent = accepted_writes(self._shared.store.runs.write_entries(run_id).values())
        if run.result and run.status == "done":
            return Ending.of(run.result, wrote=bool(sent))
        if sent:
            reason = f"It was cut off after sending {'; '.join(sent)}. Check the site: it will not be sent again."
            return Ending("needs_human", reason, run_id, wrote=True)
        return None

    def _wait_for_turn(self, job: Job) -> Ending | None:
        """Waits until the site's rate limit lets the row start. Returns `NOT_RUN` if it is not to start at all."""
        while not (self._leaving.is_set() or lacks_its_passwords(job)):
            wait = self._shared.take_turn(job.sender, job.site, job.seconds_apart)
            if wait is None:  # the command that sent the row has stopped
                break
            if not wait:
                return None
            self._leaving.wait(min(wait, _LONGEST_WAIT))
        return NOT_RUN

    def _run(self, run_id: str, job: Job, holder: object) -> Ending:
        async def before_write() -> None:
            """The write is in the journal by now, so whoever takes the row over after this will see it."""
            if self._holders.get(run_id) is not holder or not await asyncio.to_thread(self._queue.held_by_me, run_id):
                raise LimitReached("another worker has taken this row over")

        try:
            return self._loop.wait_for(self._on_a_page(run_id, job, before_write))
        except Exception as error:
            if not isinstance(error, SurefootError):
                log.exception("the run %s broke", run_id)
            reason = f"On the worker {self._queue.worker}: {error}"
            broke = Ending("error", reason, setback="fatal" if isinstance(error, UsageError) else "lasting")
            return self._earlier_result(run_id) or broke

    async def _on_a_page(self, run_id: str, job: Job, before_write: Callable[[], Any]) -> Ending:
        brief = job.brief(**self._own_options)
        kind = json.dumps(job.browser, sort_keys=True)
        if kind not in self._pages:
            self._pages[kind] = PagePool(self._browser | job.browser)
        account = (job.sender, job.site, job.account)
        async with self._pages[kind].lend(account, brief.start or "", logged_out=job.learning) as lease:
            own_values = [brief.options.variables[each] for each in job.columns]
            monitor = RowMonitor(lease, job.site, own_values, before_write, partial(self._shared.slow_down, job.site))
            return await self._carry_out(Run(brief, monitor, run_id), job, lease, monitor)

    async def _carry_out(self, run: Run, job: Job, lease: Lease, monitor: RowMonitor) -> Ending:
        run.learning.is_wanted |= job.learning
        run.journal.prunes = False
        run.guards = [empty_cells := EmptyCells(job.empty_cells, job.on_empty)]
        monitor.driver, run.on_pass = lambda: run.driver, monitor.follow_pass
        with monitor.listening:
            result = await run_without_history(run, lease.page)
        lease.is_sound = done = result.status == "done"
        with contextlib.suppress(SurefootError):
            await monitor.finish(done=done)
        sent = accepted_writes(entry | asdict(write) for write, entry in run.journal.writes.items())
        ending = Ending.of(result.to_json(), wrote=bool(sent))
        if done and run.brief.options.dry_run and job.columns and run.learning.draft:
            why = "Only a model can work this goal out, so there is no program to preview until a row has been done."
            return replace(ending, status="stuck", reason=why, setback="fatal")
        if done:
            why_not = run.learning.why_not if job.learning else ""
            return replace(ending, recipe=_recipe_to_share(run, job), not_learned_because=why_not)
        if untold := [each for each in sent if each not in ending.reason]:
            ending = replace(ending, reason=f"{ending.reason} Sent before that: {'; '.join(untold)}.")
        if empty_cells.has_stopped:
            return replace(ending, status="needs_human", setback="lasting")
        shared_login_failed = monitor.logging_in and not monitor.is_personal
        if shared_login_failed and not monitor.told_to_wait:
            return replace(ending, setback="fatal")  # more tries with this password could only lock the account
        if monitor.told_to_wait or monitor.expired:  # the site answered 429, or the login ran out
            return replace(ending, setback="passing")
        return replace(ending, setback="lasting") if result.status == "error" or not result.steps else ending


def _recipe_to_share(run: Run, job: Job) -> dict[str, Any] | None:
    """Returns a new or repaired recipe for the other rows. One with this row's values written in is no use to them."""
    recipe, followed = run.learning.recipe, run.brief.chosen
    if not recipe or not (job.learning or followed):
        return None
    is_repair = followed and followed.recipe != recipe and followed.recipe.plain() == job.recipe
    return recipe.plain() if is_repair or not followed else None
