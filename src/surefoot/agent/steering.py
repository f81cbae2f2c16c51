"""Lets a person pause, step, stop, instruct or take over a run. Each takes effect between steps, never during an action.

A person's commands only set flags. The run calls `hold_step` before each step, and waits in `_hold` while it is paused.
An added instruction goes to a model that is listening, or else becomes a further goal once this one is done. If the
person sends a form during a takeover, the run's own steps for that form are skipped, so that it is not sent twice.
`SentForm` stands in for those steps with outcomes of its own, and `Corrections` keeps the run from overwriting values
that the person has set. A navigator is whatever decides the steps, such as a recipe or a model.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.driver import Driver
from surefoot.actions.guards.base import Guard
from surefoot.agent.corrections import Corrections
from surefoot.agent.sent_forms import Held, SentForm
from surefoot.agent.takeover import Takeover
from surefoot.core.errors import LimitReached, Refused, UsageError
from surefoot.core.events import Event
from surefoot.core.outcome import Outcome, Step
from surefoot.core.result import Conclusion
from surefoot.perception.context import described

STOPPED = "a person said so"


class Steering(Guard):
    """Steers each of a page's runs in turn. Any thread may call the methods that are not async."""

    def __init__(self) -> None:
        self.paused = False
        self.holding = False
        """This is true once a pause has taken effect."""
        self.next: Held | None = None
        self.last_read: Step | None = None
        self.holds_data = False
        """This is true while the data of `last_read` has not reached its program, and so may still be edited."""
        self.takeover: Takeover | None = None
        self.warning = ""
        """This explains why the run has paused by itself."""
        self.interfered = False
        """This is true if a person has changed what the run does. No recipe is learned from such a run."""
        self.instructions: list[str] = []
        """No navigator has taken these yet."""
        self.said: list[str] = []
        """These are the person's messages for a model."""
        self.stopped = False
        self.by_hand = False
        """This is true while a person has asked to take over."""
        self._listening_actor = ""
        self._lets_one_step_by = False
        self._stays_on_page = False
        self._sent_form: SentForm | None = None
        self._wake: Callable[[], object] = lambda: None

    def pause(self) -> None:
        self.paused, self._lets_one_step_by = True, False

    def resume(self) -> None:
        self.paused = self.by_hand = False
        self._wake()

    def step(self) -> None:
        """Continues until the next step is about to be taken."""
        self.paused, self._lets_one_step_by, self.by_hand = True, True, False
        self._wake()

    def take_over(self) -> None:
        """Gives the browser to the person as soon as the run has paused."""
        if not self.by_hand:
            self.by_hand, self._lets_one_step_by = True, False
            self._wake()

    def hand_back(self, *, stay: bool = False) -> None:
        """Ends a takeover. A paused run stays paused. With `stay`, it continues on the page that the person left open."""
        self.by_hand, self._stays_on_page = False, stay
        self._wake()

    def stop(self) -> None:
        self.stopped = True
        self._wake()

    def instruct(self, text: str) -> None:
        if not text.strip():
            raise UsageError("the instruction is empty")
        self.instructions.append(text.strip())

    @contextlib.contextmanager
    def on(self, driver: Driver) -> Iterator[None]:
        """Attaches to one run. Instructions that are left over are noted and dropped, so that the next run gets none."""
        self._driver, self.interfered, self.stopped = driver, False, False
        self._listening_actor, self.said, self._corrections = "", [], Corrections(driver)
        self.last_read = self._sent_form = None
        unsubscribe = driver.events.subscribe(self._hear)
        try:
            with driver.watched_by(self):
                yield
        finally:
            unsubscribe()
            driver.notes.extend(driver.secrets.redact(f"Not carried out: {each}") for each in self.instructions)
            self.instructions = []

    async def _hear(self, event: Event) -> None:
        if event.kind == "navigator":  # before it first looks, or spends anything
            await self._hold()
        elif event.kind in ("success", "failure") and event.step:
            await self._corrections.protect_edited_field(event.step)
            if event.step in self._driver.steps[-1:]:
                await self._after(event.step)

    async def listen(self, takes_up: bool) -> list[str]:
        """Returns all that has been added to the goal. A model that listens takes no step until it `takes_up` what is new."""
        self._listening_actor = self._driver.actor
        while self.instructions and takes_up:
            self.said.append(await self._next_instruction())
        return [*self.said, *map(self._driver.secrets.redact, self.instructions)]

    async def pursue_instructions(
        self, first: Conclusion, pursue: Callable[[str], Awaitable[Conclusion]]
    ) -> Conclusion:
        """Pursues each remaining instruction as a further goal, once the present one is done."""
        conclusion = first
        while conclusion.status == "done":
            with contextlib.suppress(LimitReached):  # there is nothing left to stop
                await self._hold()
            if self.stopped or not self.instructions:
                break
            self._listening_actor, self.said = "", []
            later = await pursue(added := await self._next_instruction())
            conclusion = replace(
                later,
                reason=f'{conclusion.reason} Then, for "{added}": {later.reason}',
                answer=conclusion.answer if later.answer is None else later.answer,
                data=conclusion.data if later.data is None else later.data,
            )
        return conclusion

    def with_corrections(self, conclusion: Conclusion) -> Conclusion:
        """Adds the corrections to the reason. A run that is stuck after a person's write cannot know what is left to do."""
        ledger, reason = self._driver.ledger, f"{conclusion.reason} {self._corrections.summary}".strip()
        credited_to_steps = {write for step in self._driver.steps for write in step.outcome.writes}
        sent = [each for each in ledger.sent_by_hand if each.fate == "accepted" and each not in credited_to_steps]
        if conclusion.status != "stuck" or not sent:
            return replace(conclusion, reason=reason)
        listed = "; ".join(f"{ledger.sendings[each].cause.label} ({each})" for each in sent)
        lead = f"This went through: {listed}. The run could not go on from there, so check what is left."
        return replace(conclusion, status="needs_human", reason=f"{lead} {reason}")

    async def change(self, values: dict[str, Any], name: str, text: str) -> None:
        """Replaces one of the paused step's `values` with a person's text."""
        was, values[name] = values[name], text
        self._corrections.edit(name, was, text)
        self.said.append(self._driver.secrets.redact(f'I have changed "{was}" to "{text}". Leave it so.'))
        await self.report_change(f'A person changed "{was}" to "{text}".')

    async def report_change(self, what: str) -> None:
        """Reports a person's change among the run's steps."""
        self.interfered = True
        await self._driver.events.emit(Event("notice", self._driver.shown(what)))

    async def _next_instruction(self) -> str:
        taken = self._driver.secrets.redact(self.instructions.pop(0))
        await self.report_change(f"A person added: {taken}")
        return taken

    def for_a_pass(self) -> Guard:
        return _InAPass(self._hold)

    async def hold_step(self, step: Step, params: dict[str, Any]) -> Outcome | None:
        """Waits while the run is paused. Returns an outcome if the step is to be skipped, and None to take it."""
        if isinstance(params.get("fields"), dict):  # an edit must not reach the record of what the program asked for
            params["fields"] = dict(params["fields"])
        self.next, self._lets_one_step_by = (step, params), False  # no step is let through before it has been shown
        try:
            await self._hold()
            while self._sent_form and not self._driver.is_only_looking:
                if outcome := await self._stand_in(self._sent_form, self.next):
                    return outcome
        finally:
            self.next, self._lets_one_step_by = None, False
        if self.instructions and step.by == self._listening_actor:
            raise Refused("stale", "the user has added an instruction since this was decided")
        return None

    async def _stand_in(self, form: SentForm, held: Held) -> Outcome | None:
        """Returns the outcome of a step that the sent form replaces. If that is unclear, it pauses for the person to decide."""
        outcome = form.stand_in_for(held, await self._driver.look())
        self._sent_form = form if outcome and not outcome.writes else None  # it is used up by the step that sends it
        if outcome:
            return outcome
        self._corrections.release()
        pressed = f"person has pressed {described(form.press.element)}"
        if form.has_stood_in:  # some of the run's steps for it were skipped, and this one does not fit it
            raise Refused("needs_human", f"a {pressed}, and it cannot be told whether this step is still needed")
        if form.is_in_the_way_of(held):
            await self._pause_with_warning(
                f"A {pressed}, and the run may send that form again. Stop if it is finished."
            )
            await self._hold()
        return None

    async def _pause_with_warning(self, why: str) -> None:
        self.pause()
        self.warning = self._driver.shown(why)
        await self.report_change(why)

    async def check_step(self, ctx: StepContext) -> None:
        """Keeps a compound step that began before Stop from committing after it."""
        if self.stopped and ctx.step.commits:
            raise LimitReached(STOPPED)
        if not self.takeover:  # a takeover's own steps only restore the page
            self._corrections.before(ctx)

    async def _after(self, step: Step) -> None:
        self._corrections.after(step)
        if step.outcome.ok and step.outcome.data:
            self.last_read, self.holds_data = step, True
            try:
                await self._hold()
            finally:
                self.holds_data = False

    async def _hold(self) -> None:
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(woken.set)
        try:
            while (self.paused or self.by_hand) and not (self._lets_one_step_by or self.stopped):
                self.holding = True
                woken.clear()
                if self.by_hand:
                    await self._lend_the_browser(woken)
                else:
                    with self._driver.budget.paused():
                        await woken.wait()
        finally:
            self.holding, self.warning, self._wake = False, "", lambda: None
        if self.stopped:
            raise LimitReached(STOPPED)

    async def _lend_the_browser(self, handed_back: asyncio.Event) -> None:
        self.takeover = takeover = Takeover(self._driver, self._corrections, self.next)
        self._stays_on_page, self.warning = False, ""
        try:
            await self.report_change("A person took over.")
            with self._driver.budget.paused():
                await takeover.follow_until(handed_back)
            lost = "" if self.stopped else await takeover.end(stays=self._stays_on_page)
        finally:
            self.takeover = None
        self._sent_form = takeover.sent_form or self._sent_form
        changes = takeover.fields_set.values()
        self.said += (f"{each} Leave it so." for each in changes)
        self.said += (f"I have sent {each} myself." for each in takeover.writes if not each.is_aside)
        await self.report_change(
            " ".join([*changes, f"The run has the browser again, at {self._driver.window.tab.url}."])
        )
        if lost:
            await self._pause_with_warning(
                f"The run's page could not be brought back whole: {lost}. Take over to mend it."
            )


class _InAPass(Guard):
    """Applies Pause, Take over and Stop to a preview or a proof. Its steps are not shown, so Step takes them all."""

    def __init__(self, hold: Callable[[], Awaitable[None]]) -> None:
        self._hold = hold

    def for_a_pass(self) -> Guard:
        return self

    async def hold_step(self, step: Step, params: dict[str, Any]) -> None:
        await self._hold()
