"""Runs one program in up to three passes: a preview, the real run and a proof.

The preview skips the `change` blocks, and lists them as the plan. It is made only for a dry run, or if a person must
approve the plan, or the plan may be over the limit on changes. The proof skips the blocks again, and any that it still
reaches was not kept by the site. Both run in a tab of their own that cannot write. A run that is resumed after it
reached a block has no preview, and first tries to prove any block left unsettled.

An `Intent` is the entry for one block in the run's ledger. A block's guard is the `if` that decides whether it is reached.
Its `heading`, the source of its label, identifies it in a revised program. Its marks are its history, in which "read"
says that a proof has ended and its findings follow. `blocks.review` has a model's program reviewed, and may refuse it.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from surefoot.actions.driver import Driver
from surefoot.actions.guards.approval import approved_by_a_person
from surefoot.agent.human_handoff import handling_challenges
from surefoot.browser.copies import Login, copy_of, fresh_tab, hand_back
from surefoot.core.approval import Approval
from surefoot.core.changes import summary
from surefoot.core.errors import LimitReached, PageError, Refused
from surefoot.core.events import Event
from surefoot.core.outcome import short_url
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.perception.challenges import challenge
from surefoot.perception.page_state import login_form
from surefoot.policy.hosts import is_same_site
from surefoot.policy.requests import without_tokens
from surefoot.programs.blocks import Blocks, counted
from surefoot.programs.drafts import Draft, untried_guards
from surefoot.programs.execution import Execution
from surefoot.programs.navigator import Scripted, Task
from surefoot.programs.structure import most_changes
from surefoot.safety.intents import Intent
from surefoot.safety.verdict import changes_in, unsettled

HOW_TO_SETTLE = (
    "Check the site, then give `surefoot resume` --fate accepted if it went through, or --fate refused if it did not."
)
_SECONDS_TO_CATCH_UP = (1.0, 3.0)
_UNTRIED = "it was found missing, and the guard that has been written since may never let anything through"


async def open_start(driver: Driver, start: str) -> Conclusion | None:
    """Opens the start page, and returns why the run cannot begin, if so. A login or CAPTCHA may come with a 401 or 403."""
    opened = (await driver.step("navigate", {"url": start}, counted=False)).outcome
    if opened.ok:
        return None
    page = await driver.look()
    asks = any(each.is_password for each in page.fields) or challenge(page) is not None
    if driver.window.tab.asks_for_credentials or (asks and page.http_status in (401, 403, 429, 503)):
        return None
    return Conclusion("failed", opened.problem or opened.summary)


@dataclass(frozen=True)
class PassResult:
    """Holds the result of a preview or a proof."""

    reached: list[Intent]
    stop: Conclusion | None
    """This explains why the pass did not run to its end."""
    fault: str = ""
    """This says why the pages cannot be trusted: a load failed, or the site asked for a login."""
    has_caught: bool = False
    """This is true if a call failed, even in a `try`. That may be the only reason why a block was not reached."""

    @property
    def labels(self) -> list[str]:
        return [label for each in self.reached for label in each.labels]

    @property
    def size(self) -> str:
        return counted(len(self.labels)) + (" or more" if self.stop else "")

    @property
    def why_it_proves_nothing(self) -> str:
        return self.fault or (self.stop.reason if self.stop and not self.reached else "")

    @property
    def is_hopeless(self) -> bool:
        """Returns whether it failed or needed a person before any block, as at a refused login, which a retry could lock."""
        return self.stop is not None and self.stop.status != "stuck" and not self.reached


@dataclass
class Passes:
    """Wraps what runs a program. With no `start` URL there is no proof, and a preview only if asked for."""

    navigator: Scripted
    start: str | None
    blocks: Blocks
    read_only_task: Callable[[Task, Driver], Task]
    on_unapproved: Callable[[Approval], None]
    """This is called with the plan if it is over its limit, or if nobody is there to approve it."""
    usual_limit: int | None = None
    """This is a recipe's own limit on its changes. A person who approves the plan may exceed it."""
    draft: Draft | None = None
    """This is set for a model's attempt, which may yet be revised, and so is proved only if it runs to its end."""
    has_begun: bool = False
    """Once this is true, the program goes straight on, with no preview."""

    def __post_init__(self) -> None:
        self.name = self.navigator.name

    async def plan(self, task: Task) -> list[PlannedStep]:
        return await self.navigator.plan(task)

    async def pursue(self, task: Task) -> Conclusion:
        gate, asked = task.driver.gate, task.driver.gate.limit
        gate.limit = self._limit(task) if asked is None else asked
        try:
            if not self.navigator.program.has_blocks:
                return await self.navigator.pursue(task)
            return await self._in_passes(replace(task, blocks=self.blocks))
        finally:
            gate.limit = asked

    def _limit(self, task: Task) -> int | None:
        asked = task.options.max_changes
        return self.usual_limit if asked is None and not task.driver.rules.confirm else asked

    async def _in_passes(self, task: Task) -> Conclusion:
        self._task, ledger = task, task.driver.ledger
        self.blocks.prove = self._prove if self.start else None
        is_first, self.has_begun = not self.has_begun, True
        is_resumed = not self.draft and any(each.is_a_block for each in ledger.intents)
        if is_first and (stop := await (self._settle_interrupted_block() if is_resumed else self._make_the_plan())):
            return stop
        conclusion = await self.navigator.pursue(task)
        own = ledger.intents[self.draft.first_intent if self.draft else 0 :]
        made = [each for each in own if each.is_provable and each.is_finished]
        if self.start and made and (conclusion.status == "done" or not self.draft):
            await self._prove(made)
        had_nothing_to_do = conclusion.status == "done" and not changes_in(ledger)
        return replace(conclusion, reason=summary([])) if had_nothing_to_do else conclusion

    async def _make_the_plan(self) -> Conclusion | None:
        """Previews the changes and has them approved, where that is needed. Returns a conclusion if none may be made."""
        task = self._task
        driver, limit = task.driver, task.driver.gate.limit
        may_be_over = limit is not None and most_changes(self.navigator.program.tree) > limit
        if not self.start and task.options.max_changes is None:  # a recipe's own limit does not ask for a preview
            may_be_over = False
        if driver.rules.read_only or not (driver.rules.confirm or may_be_over):
            return None
        preview = await self.preview(task)
        if preview.is_hopeless:
            return preview.stop
        try:
            await self._approve(preview, limit)
        except Refused as refusal:
            driver.ledger.intents += preview.reached
            if needs_human := refusal.kind == "needs_human":
                self.on_unapproved(_plan_of(preview, driver))
            return Conclusion("needs_human" if needs_human else "failed", f"Nothing was changed: {refusal}.")
        if not self.start:
            return None
        if "#" in self.start:  # going there again would load nothing
            await driver.step("reload", {}, counted=False)
        return await open_start(driver, self.start)

    async def _approve(self, preview: PassResult, limit: int | None) -> None:
        driver, labels = self._task.driver, preview.labels
        if limit is not None and len(labels) > limit:
            how = f"check the plan, and give --max-changes {len(labels)} or --confirm to make them"
            raise Refused("needs_human", f"{preview.size} planned, and the limit is {limit:,}; {how}")
        kept = labels
        if self.blocks.review and labels:
            await self.blocks.review(labels)
        if set(labels) <= (self.blocks.approved | self.blocks.struck):  # each was approved or struck out earlier
            return
        if driver.rules.confirm:
            kept = await approved_by_a_person(driver, _plan_of(preview, driver))
        self.blocks.approved, self.blocks.struck = set(kept), set(labels) - set(kept)

    async def _settle_interrupted_block(self) -> Conclusion | None:
        """Uses a proof to find out whether the site kept the block in which the run was interrupted."""
        ledger = self._task.driver.ledger
        if self.start and (provable := [each for each in unsettled(ledger) if each.is_provable]):
            await self._prove(provable)
            for intent in provable:
                is_kept_once = intent.is_proved and not any(map(ledger.may_be_doubled, intent.writes))
                if is_kept_once or (intent.latest("missing") and not intent.is_proved):
                    ledger.settle(intent, is_kept=intent.is_proved, why="as a proof has found")
        if left := unsettled(ledger):
            return Conclusion("needs_human", f"No proof can tell what became of {left[0].labels[0]}. {HOW_TO_SETTLE}")
        return None

    async def dry_run(self, task: Task) -> Conclusion:
        preview, has_blocks = await self.preview(task), self.navigator.program.has_blocks
        task.driver.ledger.intents += preview.reached
        if preview.stop and not preview.reached:
            return replace(preview.stop, reason=f"Nothing was changed, and the preview stopped. {preview.stop.reason}")
        if not preview.reached:
            return Conclusion("done", summary([]))
        if not has_blocks:
            return Conclusion("done", "Would make this change first. With no change blocks, a preview ends there.")
        if preview.stop:
            why = f"The list is incomplete, since the preview could not go on with its blocks skipped. {preview.stop.reason}"
            return Conclusion("done", f"Would make {preview.size}. {why}")
        told, limit = f"Would make {preview.size}.", self._limit(task)
        if limit is not None and len(preview.labels) > limit:
            told += f" That is over the limit of {limit:,}, so give --max-changes {len(preview.labels)} to make them."
        return Conclusion("done", told)

    async def preview(self, task: Task) -> PassResult:
        """Lists the changes in a copy of the browser's storage, of which only a login is kept."""
        driver, login, logins = task.driver, None, 0
        await driver.events.emit(Event("pass", "preview"))
        async with copy_of(driver.window) as copy:
            previewer = driver.for_a_pass(copy)

            async def keep_the_login(event: Event) -> None:
                nonlocal login, logins
                if event.kind == "success" and not event.depth and previewer.gate.logins > logins:
                    login, logins = await Login.of(copy), previewer.gate.logins

            previewer.events.subscribe(keep_the_login)
            try:
                return await self._read(task, previewer, self.start or driver.window.tab.url)
            finally:
                await hand_back(copy, login, driver.window)

    async def _prove(self, made: Sequence[Intent]) -> None:
        """Proves all the changes in one pass, and marks each as proved, missing or unproved.

        A guard that a model has rewritten, and that has let nothing through since, may skip its block whatever the site
        holds. Such an untried guard can show that a change is missing, but never that it was kept.
        """
        driver, labels = self._task.driver, {label for each in made for label in each.labels}
        untried = untried_guards(self.navigator.program, self._task.executions) if self.draft else set()
        if not (made := [each for each in made if not (each.heading in untried and each.is_proved)]):
            return
        doubted = [each for each in made if each.heading in untried and _was_found_missing(each)]
        await driver.events.emit(Event("pass", "proof"))
        for intent in made:
            intent.mark("unproved", "it was cut short")  # this stands if the run ends during the proof
        proof = await self._proof_with_retries(labels)
        fault, missing = proof.why_it_proves_nothing, labels.intersection(proof.labels)
        ran_cleanly = not (fault or proof.stop or proof.has_caught)
        for intent in made:
            why = fault or (_UNTRIED if intent in doubted else "")
            intent.mark("unproved" if why else "read", why)
            for label in intent.labels:
                if label in missing:
                    intent.mark("missing", label)
                elif ran_cleanly and intent.heading not in untried:
                    intent.mark("proved", label)
            for write in intent.writes if intent.is_proved else ():
                if driver.ledger.is_open_to_proof(write):
                    driver.ledger.note(write, "kept", "a proof has found it kept")

    async def _proof_with_retries(self, labels: set[str]) -> PassResult:
        """Tries again if a change is missing or a page is broken, since the site may be catching up."""
        assert self.start
        driver = self._task.driver
        for pause in (*_SECONDS_TO_CATCH_UP, None):
            async with fresh_tab(driver.window) as tab:
                proof = await self._read(self._task, driver.for_a_pass(tab), self.start)
            is_clear = labels.isdisjoint(proof.labels) and not proof.why_it_proves_nothing
            if is_clear or pause is None or driver.budget.seconds_left < 2 * pause:
                break
            if proof.is_hopeless and not proof.fault:
                break
            await asyncio.sleep(pause)
        return proof

    async def _read(self, task: Task, driver: Driver, start: str) -> PassResult:
        """Runs the program from `start` with its blocks skipped, and returns those that it reached."""
        task = self.read_only_task(task, driver)
        navigator = self.navigator.afresh()
        with driver.budget.separate_step_count(), driver.acting_as(self.name):
            try:
                if stop := await open_start(driver, start):
                    return PassResult([], stop, stop.reason)
                conclusion = await handling_challenges(driver, task.goal, lambda: navigator.pursue(task))
            except PageError as error:
                return PassResult(driver.ledger.intents, Conclusion("stuck", str(error)), str(error))
        own = [each for each in task.executions if each.by == self.name][-1:]
        has_ended = conclusion.status != "needs_human" and all(map(_has_ended, own))
        reached = driver.ledger.intents
        if driver.gate.held and not navigator.program.has_blocks:  # its first write, held back, stands for a block
            reached = [Intent((driver.gate.held[0],))]
            reached[0].mark("skipped")
        has_caught = any(call.error for each in task.executions for call in each.calls)
        return PassResult(reached, None if has_ended else conclusion, await _fault(driver), has_caught)


def _plan_of(preview: PassResult, driver: Driver) -> Approval:
    return Approval(f"make {preview.size}", driver.shown(driver.window.tab.url), changes=tuple(preview.labels))


def _was_found_missing(intent: Intent) -> bool:
    return (mark := intent.latest("entered", "missing")) is not None and mark.stage == "missing"


def _has_ended(execution: Execution) -> bool:
    return not execution.stop and (not execution.claim or execution.claim.status == "done")


async def _fault(driver: Driver) -> str:
    """Returns why the pass proves nothing, if so. A broken page or a login shows no record that needs changing either."""
    has_read_a_list = any(each.action == "rows" for each in driver.steps)  # which checks its own requests
    for step in driver.steps:
        has_failed_to_load = step.outcome.problem and step.action in ("navigate", "reload", "rows")
        if has_failed_to_load or (step.outcome.http_status or 0) >= 500:
            return step.outcome.problem or step.outcome.summary
    for failure in driver.window.traffic.server_errors.values():
        if is_same_site(failure.url, driver.window.tab.url) and not has_read_a_list:
            return f"{failure.method} {driver.shown(without_tokens(short_url(failure.url)))} {failure.why}"
    with contextlib.suppress(PageError, LimitReached):
        if (form := login_form(await driver.look())) and form.password:
            return "the site asks for a login"
    return ""
