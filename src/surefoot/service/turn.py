"""Takes one turn of a job, which is a requested run of a chore. A turn lasts until the run ends or needs a person.

The run gets a page that is already open, with the login that is kept for its account. If its journal, the stored record
of its writes, shows that it has written, it is resumed, and otherwise it begins afresh. If the login runs out, the turn
logs in again and goes on, if the recipe's login can be run alone. If the password is refused, the account is paused, so
that the site does not lock it.

`Chosen` is the recipe with its inputs, and is None while a goal is being learned. A `Brief` is all that a run is given.
`Person` answers the run's questions from what has been approved so far, and keeps the first that it cannot answer.
`account.login` is the recipe's opening lines, if they can be run alone to log in. `lease.login` is the cookies and
storage of a login that was made. A `Lease` is a page on loan, and it `is_sound` if its run ended as `done`.

A run makes up to three passes (preview, changes and proof), each with a `Driver` of its own. A driver's `ledger` lists
the writes that were sent. The `standing` ones are part of the chore, those that are `aside` are cookie consent and the
like, and its `intents` are the changes that they belong to.
"""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.agent.earlier_runs import FINAL_STATUSES
from surefoot.agent.recipe_files import Chosen
from surefoot.agent.resume import Resumed
from surefoot.agent.run import Run
from surefoot.agent.steering import STOPPED
from surefoot.api.internal import run_without_history, window_of
from surefoot.batch.empty_cells import EmptyCells
from surefoot.batch.job import accepted_writes
from surefoot.batch.warm_pages import Lease, WarmPages
from surefoot.browser.reuse import Stored, stored_in
from surefoot.core.errors import LimitReached, StoreError, SurefootError
from surefoot.core.events import Event
from surefoot.core.result import Result
from surefoot.service.accounts import Account, account_of, renewed
from surefoot.service.jobs import Job
from surefoot.service.login_monitor import LoginMonitor
from surefoot.service.person import Person
from surefoot.service.questions import Question
from surefoot.service.records import Records
from surefoot.service.requests import RunRequest
from surefoot.store.memory import site_of
from surefoot.viewer.live import Live

_SECONDS_BETWEEN_POLLS = 0.5
_MOST_LOGINS_IN_VAIN = 2


@dataclass(frozen=True)
class Ending:
    """How a turn ended. With a `question`, the job waits."""

    status: str
    reason: str
    question: Question | None = None
    has_written: bool = False
    outcome: dict[str, Any] = field(default_factory=dict)
    """`paused` names an account, `recipe` is what the run has learned or repaired, and `by_a_person` marks a stop."""


def journalled_ending(records: Records, job: Job, otherwise: Ending | None = None) -> Ending | None:
    """Returns the run's own ending if it has one for good. The site has what it wrote, whatever has gone wrong since."""
    stored = records.store.runs.get(job.id)
    ending = Ending(stored.status, stored.reason) if stored and stored.status in FINAL_STATUSES else otherwise
    return ending and replace(ending, has_written=_has_written(records, job.id))


def _has_written(records: Records, run_id: str) -> bool:
    return bool(accepted_writes(records.store.runs.write_entries(run_id).values()))


class Turn:
    def __init__(
        self, records: Records, pages: WarmPages, job: Job, leaving: threading.Event, live: Callable[[], Live] | None
    ) -> None:
        self._records, self._pages, self._job, self._new_live = records, pages, job, live
        self._request = RunRequest(**records.vault.decrypted(job.request))
        self._person = Person(records.jobs, records.vault, job, leaving)
        self._is_stopping = job.is_stopping
        self._run: Run | None = None

    async def take(self) -> Ending:
        records, job = self._records, self._job
        if ending := await asyncio.to_thread(journalled_ending, records, job):  # its process died just after the run
            return ending
        self._chosen = await asyncio.to_thread(self._recipe)
        brief = await self._brief(self._chosen)
        self._account = account = (
            account_of(self._chosen)
            if self._chosen
            else Account(site_of(brief.start or ""), keeps_a_login=not (brief.secrets or brief.credentials))
        )
        if await asyncio.to_thread(records.accounts.is_paused, account, brief.secrets):
            text = f"The login of {account} was refused. So that the account is not locked, its chores are paused."
            return Ending("needs_human", text, Question(kind="account", text=text))
        watching = asyncio.create_task(self._watch_for_a_stop())
        try:
            return await self._with_logins(brief)
        finally:
            watching.cancel()

    def _recipe(self) -> Chosen | None:
        """A repair that an earlier run has made is used, so that no model is paid for it twice."""
        records, chore = self._records, self._job.chore
        if chosen := self._request.chosen(chore):
            self._request = replace(self._request, typed_secrets=records.typed_secrets.of(chore, chosen.recipe))
        repair = records.repair_of(chore, self._request.recipe)
        return replace(self._request, recipe=repair).chosen(chore) if repair else chosen

    async def _brief(self, chosen: Chosen | None, **options: Any) -> Brief:
        person, answers = self._person, self._job.answers
        asks = self._request.options.get("confirm") or answers.has_approvals or not chosen or chosen.recipe.confirm
        own: dict[str, Any] = {"confirm": person.confirm if asks else False, "hand_over": person.hand_over}
        own |= {"max_changes": None} if answers.has_approvals else {}  # the approved plan is the limit
        own |= {"watcher": self._new_live()} if self._new_live else {}
        return await asyncio.to_thread(partial(self._request.brief, chosen, **own | options))

    async def _with_logins(self, brief: Brief) -> Ending:
        """Runs the chore. Each time its login runs out, it logs in again and goes on, for as long as that gets it further."""
        account, logins_in_vain, changes_made = self._account, 0, 0
        # A person who is watching the run cannot see the preview's window, so the login is made on the page first.
        logs_in_first = self._job.is_attended
        while True:
            async with self._page(brief.start or "") as lease:
                had_a_login = lease.login is not None
                if logs_in_first and account.login and (failure := await self._log_in(account.login, lease)):
                    return failure
                run = await asyncio.to_thread(self._begun_or_resumed, brief)
                result, monitor = await self._carry_out(run, lease)
            ending = self._ending(run, result, monitor)
            if not self._has_lost_its_login(ending, monitor, began_logged_in=had_a_login or logs_in_first):
                return ending
            # The count begins again whenever the run has got further, by having more changes than last time.
            logins_in_vain = 1 if len(result.changes) > changes_made else logins_in_vain + 1
            changes_made = len(result.changes)
            await run.journal.reopen_logged_out()
            if not account.login or logins_in_vain > _MOST_LOGINS_IN_VAIN or _needs_checking(run):
                return await self._logged_out(run, ending)
            if logins_in_vain == _MOST_LOGINS_IN_VAIN:  # the start page may not show that the kept login is dead
                await asyncio.to_thread(self._records.accounts.keep_login, account, None)
            brief, logs_in_first = await self._brief(self._chosen), True

    def _has_lost_its_login(self, ending: Ending, monitor: LoginMonitor, began_logged_in: bool) -> bool:
        """Returns whether a run that had a login was asked for one again, by a page or in answer to a write."""
        if ending.question or self._is_stopping or not monitor.is_logged_out:
            return False
        if ending.status == "done":  # a program that finds nothing to do on a login page has not done the chore
            return began_logged_in and not (monitor.has_logged_in or ending.has_written or self._account.login)
        return began_logged_in or monitor.has_logged_in

    async def _logged_out(self, run: Run, ending: Ending) -> Ending:
        how = "" if self._account.login else f" Log in again with `surefoot login {run.brief.start}`."
        reason = f"The login at {self._account.site} has run out.{how}" + (
            f" {ending.reason}" if ending.has_written else ""
        )
        await run.journal.record(status="needs_human", reason=reason)
        return replace(ending, status="needs_human", reason=reason)

    @contextlib.asynccontextmanager
    async def _page(self, start: str) -> AsyncIterator[Lease]:
        accounts, account = self._records.accounts, self._account
        lease = await self._pages.take(await asyncio.to_thread(accounts.login, account), start, accounts.key(account))
        window_of(lease.page).download_folder = self._records.downloads.folder(self._job.id)
        try:
            yield lease
            if lease.is_sound and lease.login:
                with contextlib.suppress(SurefootError):  # the chore is done, and the next run can log in again
                    await self._keep_login(lease, renewed(lease.login, await stored_in(window_of(lease.page))))
        finally:
            await self._pages.give_back(lease)

    async def _keep_login(self, lease: Lease, login: Stored) -> None:
        if self._chosen and self._account.keeps_a_login and login != lease.login:
            lease.login = login
            await asyncio.to_thread(self._records.accounts.keep_login, self._account, login)

    async def _log_in(self, login: Chosen, lease: Lease) -> Ending | None:
        """Runs only the recipe's login, as a run of its own. Returns how the turn ends if that fails."""
        brief = await self._brief(login, confirm=False, dry_run=False)
        await asyncio.to_thread(self._discard, run_id := f"{self._job.id}-login")
        result, monitor = await self._carry_out(run := Run(brief, run_id=run_id), lease)
        await asyncio.to_thread(self._discard, run_id)
        return None if result.status == "done" else replace(self._ending(run, result, monitor), has_written=False)

    def _begun_or_resumed(self, brief: Brief) -> Run:
        """A run that has written is resumed from its journal, so that no change is made twice. Any other begins afresh."""
        runs, job = self._records.store.runs, self._job
        run = Run(brief, run_id=job.id)
        if _has_written(self._records, job.id):
            runs.record(job.id, status="interrupted")  # its process has died, or else will be refused its next write
            run = Resumed(job.id, fate=job.answers.fate, again=run)
        else:
            self._discard(job.id)
            self._records.downloads.delete([job.id])
            run.journal.blocks.struck = set(job.answers.struck)  # the changes that a person left out of the plan
        run.runs_once_at_a_time = True
        run.learning.is_wanted |= not self._chosen
        run.guards = [EmptyCells(self._request.empty_cells, self._request.on_empty)]  # a sheet's blanks wipe no field
        return run

    def _discard(self, run_id: str) -> None:
        runs = self._records.store.runs
        if (stored := runs.get(run_id)) and run_id == self._job.id and _has_written(self._records, run_id):
            raise StoreError(f"another process has just written for the run {run_id}")
        if stored and not runs.discard(stored):
            raise StoreError(f"another process is still working on the run {run_id}")

    async def _carry_out(self, run: Run, lease: Lease) -> tuple[Result, LoginMonitor]:
        """Runs it, following the login in its preview, changes and proof. A stop never cuts a change in half."""
        person, monitor = self._person, LoginMonitor(partial(self._keep_login, lease))
        self._run, person.drivers, person.live = run, [], run.brief.options.watcher

        async def hear(driver: Driver, event: Event) -> None:
            if begins_a_change := (event.kind, event.text) == ("change", "begun"):
                await self._look_for_a_stop()
            begins_a_step_outside_a_change = event.kind == "start" and not (event.depth or driver.block)
            if self._is_stopping and (begins_a_change or begins_a_step_outside_a_change):
                raise LimitReached(STOPPED)
            await monitor.hear(driver, event)

        def follow(driver: Driver) -> None:
            if driver not in person.drivers:
                person.drivers.append(driver)
                driver.events.subscribe(partial(hear, driver))

        # Old runs are not deleted after every run, and a run that fails keeps a picture of its last page.
        run.on_pass, run.journal.prunes, run.journal.pictures_a_failure = follow, False, True
        result = await run_without_history(run, lease.page)
        await monitor.look(run.driver)
        if monitor.was_refused and result.status != "done":
            await asyncio.to_thread(self._records.accounts.pause, self._account, run.brief.secrets)
        elif monitor.has_logged_in:
            await asyncio.to_thread(self._records.accounts.unpause, self._account)
        lease.is_sound = result.status == "done"
        return result, monitor

    def _ending(self, run: Run, result: Result, monitor: LoginMonitor) -> Ending:
        ending = Ending(result.status, result.reason, has_written=bool(run.driver.ledger.standing))
        if result.status == "done":
            recipe = run.learning.recipe
            is_new = recipe and not (self._chosen and recipe == self._chosen.recipe)
            return replace(ending, outcome={"recipe": recipe.plain()} if recipe and is_new else {})
        if self._is_stopping or run.steering.stopped:
            reason = "A person refused it." if self._person.unanswered else result.reason
            status = "failed" if self._person.unanswered else result.status
            return replace(ending, status=status, reason=reason, outcome={"by_a_person": True})
        if monitor.was_refused:
            pause = f"So that {self._account} is not locked, its chores are paused until the password is changed."
            reason = f"{result.reason.rstrip('.')}. {pause}"
            return replace(ending, reason=reason, outcome={"paused": str(self._account)})
        question = self._person.unanswered or (self._person.question_of(run.unapproved) if run.unapproved else None)
        return replace(ending, question=question) if result.status in ("needs_human", "stuck") else ending

    async def _watch_for_a_stop(self) -> None:
        while not self._is_stopping:
            await asyncio.sleep(_SECONDS_BETWEEN_POLLS)
            with contextlib.suppress(StoreError):
                await self._look_for_a_stop()
        if self._run and self._run.steering.holding:  # a paused run takes no step at which it could notice the stop
            self._run.steering.stop()

    async def _look_for_a_stop(self) -> None:
        """A run also stops if its job has gone to another process, which took this one for dead."""
        now = await asyncio.to_thread(self._records.jobs.get, self._job.id)
        self._is_stopping |= not now or now.is_stopping or now.worker != self._job.worker


def _needs_checking(run: Run) -> bool:
    """Returns whether it has a change whose fate only a person can find out."""
    unprovable = (each for each in run.driver.ledger.intents if not each.is_provable)
    return any(write.fate == "unknown" and not write.is_aside for each in unprovable for write in each.writes)
