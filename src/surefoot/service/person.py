"""Stands in for the person whom a run would ask, from the answers that are stored with its job.

An approval that has not been given is noted as `unanswered`, and the job then waits without a browser. For a login's
code, a CAPTCHA or a goal that a model is working out, the browser is kept open while the person is asked.

To ask is to set the job to `waiting` with a question, and to poll its row until an answer changes that status.
A plan is approved by its changes' labels. A program with no `change` blocks is approved step by step, and each such
approval serves once. A job `is_attended` if a person is watching it, and `leaving` is set when the process shuts down.
"""

from __future__ import annotations

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from surefoot.actions.driver import Driver
from surefoot.browser.settle import Moment, settle
from surefoot.core.approval import Approval, Decision
from surefoot.core.figures import on_one_line
from surefoot.perception.challenges import Challenge, challenge
from surefoot.perception.refs import REF
from surefoot.service.jobs import Job, Jobs
from surefoot.service.questions import Question
from surefoot.service.vault import Vault
from surefoot.store.memory import site_of
from surefoot.viewer.live import Live

SECONDS_TO_HOLD_A_BROWSER = 600.0
"""A code or a CAPTCHA is good only for the page that asked for it, and a model's draft only for its conversation."""
_SECONDS_BETWEEN_POLLS = 0.1
_SECONDS_TO_SETTLE = 10.0
_MOST_CODES = 3


class Person:
    def __init__(self, jobs: Jobs, vault: Vault, job: Job, leaving: threading.Event) -> None:
        self._jobs, self._vault, self._job, self._leaving = jobs, vault, job, leaving
        self._steps = list(job.answers.steps)
        self.drivers: list[Driver] = []
        """The first drives the window in which changes are made, and the others those of the preview and the proof."""
        self.live: Live | None = None
        self.unanswered: Question | None = None

    def question_of(self, approval: Approval) -> Question:
        hidden = self.drivers[0].credentials.masked
        return Question(
            kind="plan" if approval.changes else "step",
            text=hidden(on_one_line(f"The run would {REF.sub('', approval.summary)} at {site_of(approval.url)}.")),
            changes=list(map(self._as_listed, approval.changes)),
            fields={name: hidden(value) for name, value in approval.fields.items()},
        )

    def _as_listed(self, label: str) -> str:
        return self.drivers[0].credentials.named(label)

    async def confirm(self, approval: Approval) -> Decision:
        """A change that nobody has approved is never made, even if it has turned up since the plan was shown."""
        question = self.question_of(approval)
        if not (decision := self._decision(approval, question)) and self._job.origin == "goal":
            await self._ask(question)
            decision = self._decision(approval, question)
        if not decision:
            self.unanswered = self.unanswered or question
        return decision or None

    def _decision(self, approval: Approval, question: Question) -> Decision:
        if approval.changes:
            return [each for each in approval.changes if self._as_listed(each) in self._job.answers.approved]
        with contextlib.suppress(ValueError):
            self._steps.remove((question.text, question.fields))
            return True
        return False

    async def hand_over(self, request: str) -> bool:
        driver = next(each for each in reversed(self.drivers) if each.with_a_person)
        if not (found := challenge(await driver.look())):
            return True
        site = site_of(driver.window.tab.url)
        if found.kind == "a second factor":
            is_passed = await self._give_codes(driver, found, site)
        else:
            is_passed = await self._show_the_captcha(driver, site)
        if not is_passed:
            self.unanswered = Question(kind="person", text=f"{site} asks for {found.kind}, which needs a person.")
        return is_passed

    async def _give_codes(self, driver: Driver, found: Challenge, site: str) -> bool:
        for tries in range(_MOST_CODES):
            text = ("The site did not take that code. " if tries else "") + f"The login at {site} asks for a code."
            if not await self._ask(Question(kind="code", text=text)):
                return False
            if not (left := await _enter_code(driver, found, self._vault.decrypted(self._job.answers.code))):
                return True
            found = left
        return False

    async def _show_the_captcha(self, driver: Driver, site: str) -> bool:
        """The live page shows only the window in which changes are made."""
        if not (self._job.is_attended and self.live and driver is self.drivers[0]):
            return False
        text = f"{site} asks for a CAPTCHA. Finish it in the picture, and hand back."
        handed_back = asyncio.create_task(self.live.ask(text))
        try:
            await self._ask(Question(kind="person", text=text), until=handed_back.done)
            return handed_back.done() and handed_back.result() is True
        finally:
            handed_back.cancel()

    async def _ask(self, question: Question, until: Callable[[], bool] = lambda: False) -> bool:
        """Waits with the browser open. Returns whether an answer came."""
        jobs, running = self._jobs, self._job
        if not await asyncio.to_thread(
            jobs.change, running, status="waiting", reason=question.text, question=question, is_reported=False
        ):
            return False
        deadline = time.monotonic() + SECONDS_TO_HOLD_A_BROWSER
        while (now := await asyncio.to_thread(jobs.get, running.id)) and now.status == "waiting":
            gives_up = until() or now.is_stopping or self._leaving.is_set() or time.monotonic() > deadline
            waiting = replace(running, status="waiting")
            if now.worker != running.worker:  # another process has taken the job over
                return False
            # The change fails if an answer has just come, which the next look then finds.
            if gives_up and await asyncio.to_thread(jobs.change, waiting, status="running", question=None):
                return False
            await asyncio.sleep(_SECONDS_BETWEEN_POLLS)
        if not now or now.worker != running.worker:
            return False
        self._steps += now.answers.steps[len(running.answers.steps) :]
        self._job = now
        return True


async def _enter_code(driver: Driver, asked: Challenge, code: str) -> Challenge | None:
    """Types the code as a person would. Returns the challenge that is still there, if any."""
    window = driver.window

    async def left_after(since: Moment) -> Challenge | None:
        await settle(since, limit=_SECONDS_TO_SETTLE)
        now = challenge(await driver.look())
        return now if now and now.kind == asked.kind else None

    await window.tab.call(asked.element.node, "focus")
    await window.input.key("ControlOrMeta+a")
    since = Moment(window)
    await window.input.type(code)
    if not ((left := await left_after(since)) and left.element.value):  # some forms send themselves once they are full
        return left
    since = Moment(window)
    await window.input.key("Enter")
    return await left_after(since)
