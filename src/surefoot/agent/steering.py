"""A person's hand on a run. It takes hold between steps, so no action is ever cut in half."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.driver import Driver
from surefoot.actions.guards.base import Guard
from surefoot.core.errors import LimitReached, PageError, Refused, UsageError
from surefoot.core.events import Event
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Element, Node, Snapshot
from surefoot.core.text import clip
from surefoot.perception.context import form_of
from surefoot.perception.signature import held_by

STOPPED = "a person said so"
_SECONDS_BETWEEN_LOOKS = 0.25


class Steering(Guard):
    """It belongs to a page, and serves each of its runs in turn. Any thread may call the methods that are not async."""

    def __init__(self) -> None:
        self.paused = False
        self.holding = False
        """Whether the run has come to rest."""
        self.next: tuple[Step, dict[str, Any]] | None = None
        """The step that is held, and its parameters, which may still be changed."""
        self.interfered = False
        """Whether a person has changed what this run does. Such a run is no recipe for its goal."""
        self.instructions: list[str] = []
        """Those that no navigator has taken up yet."""
        self.said: list[str] = []
        """What a navigator that understands free words has been told, or is to be."""
        self.stopped = False
        self.by_hand = False
        """Whether a person has asked for the browser."""
        self._listener = ""
        self._may_go_on = False
        self._changed_texts: set[str] = set()
        self._changed_fields: list[str] = []
        self._wake: Callable[[], object] = lambda: None

    def pause(self) -> None:
        self.paused, self._may_go_on = True, False

    def resume(self) -> None:
        self.paused = self.by_hand = False
        self._wake()

    def step(self) -> None:
        """Goes on until the next step is about to be taken."""
        self.paused, self._may_go_on, self.by_hand = True, True, False
        self._wake()

    def take_over(self) -> None:
        """Once the run is at rest, the browser is the person's."""
        if not self.by_hand:
            self.by_hand, self._may_go_on = True, False
            self._wake()

    def hand_back(self) -> None:
        """A run that was paused stays so."""
        self.by_hand = False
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
        """For the length of one run. An instruction that is left over must not spring on the next."""
        self._driver, self.interfered, self.stopped = driver, False, False
        self._listener, self.said, self._corrections = "", [], Corrections(driver)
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
        elif event.kind in ("success", "failure") and event.step and not event.depth:
            await self._after(event.step)

    async def listen(self) -> list[str]:
        """For a navigator that can take up an instruction in the middle of a goal: all that has been added so far."""
        self._listener = self._driver.actor
        while self.instructions:
            self.said.append(await self._next_instruction())
        return list(self.said)

    async def see_through(self, first: Conclusion, pursue: Callable[[str], Awaitable[Conclusion]]) -> Conclusion:
        """What no navigator took up on the way is a further goal, once the present one is done."""
        conclusion = first
        while conclusion.status == "done":
            with contextlib.suppress(LimitReached):  # there is nothing left to stop
                await self._hold()
            if self.stopped or not self.instructions:
                break
            self._listener, self.said = "", []
            later = await pursue(added := await self._next_instruction())
            conclusion = replace(
                later,
                reason=f'{conclusion.reason} Then, for "{added}": {later.reason}',
                answer=conclusion.answer if later.answer is None else later.answer,
                data=conclusion.data if later.data is None else later.data,
            )
        return conclusion

    def with_corrections(self, conclusion: Conclusion) -> Conclusion:
        return replace(conclusion, reason=f"{conclusion.reason} {self._corrections.summary}".strip())

    async def change(self, values: dict[str, Any], name: str, text: str) -> None:
        """Puts a person's text in the place of one of the held step's `values`."""
        was, values[name] = values[name], text
        self._changed_texts.add(text)
        self.said.append(self._driver.secrets.redact(f'I have changed "{was}" to "{text}". Leave it so.'))
        await self.own_up(f'A person changed "{was}" to "{text}".')

    async def own_up(self, what: str) -> None:
        """What a person changes is told among the steps."""
        self.interfered = True
        await self._driver.events.emit(Event("notice", self._driver.secrets.redact(what)))

    async def _next_instruction(self) -> str:
        taken = self._driver.secrets.redact(self.instructions.pop(0))
        await self.own_up(f"A person added: {taken}")
        return taken

    async def hold_step(self, step: Step, params: dict[str, Any]) -> None:
        self.next, self._may_go_on = (step, params), False  # no step is let through before it has been shown
        try:
            await self._hold()
        finally:
            self.next, self._may_go_on = None, False
        if self.instructions and step.by == self._listener:
            raise Refused("stale", "the user has added an instruction since this was decided")

    async def check_step(self, ctx: StepContext) -> None:
        """A step made of steps may have begun before Stop, but does not commit after it."""
        if self.stopped and ctx.step.commits:
            raise LimitReached(STOPPED)
        if ctx.worked and self._changed_texts.intersection(map(str, ctx.step.params.values())):
            self._changed_fields.append(ctx.worked.ref)

    async def _after(self, step: Step) -> None:
        for ref in self._changed_fields if step.outcome.ok else ():
            await self._corrections.keep(ref)
        self._changed_texts, self._changed_fields = set(), []
        if any(each.fate == "accepted" and not (each.is_draft or each.is_aside) for each in step.outcome.writes):
            self._corrections.release()
        if step.outcome.ok and step.outcome.data:  # while what it has read can still be changed
            await self._hold()

    async def _hold(self) -> None:
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(woken.set)
        try:
            while (self.paused or self.by_hand) and not (self._may_go_on or self.stopped):
                self.holding = True
                with self._driver.budget.paused():
                    await (self._lend_the_browser(woken) if self.by_hand else woken.wait())
                woken.clear()
        finally:
            self.holding, self._wake = False, lambda: None
        if self.stopped:
            raise LimitReached(STOPPED)

    async def _lend_the_browser(self, handed_back: asyncio.Event) -> None:
        with self._driver.handed_to_a_person():
            changes = await self._corrections.watch_until(handed_back)
        self.said += (f"{each} Leave it so." for each in changes)
        await self.own_up(
            " ".join([f"A person took over, and handed back at {self._driver.window.tab.url}.", *changes])
        )


class Corrections:
    """The fields that a person has set during a run. Until the next commit, no step sets them again."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._first_seen: dict[Node, Element] = {}
        self._had_focus: set[Node] = set()
        self._told: dict[str, str] = {}

    @property
    def summary(self) -> str:
        return " ".join(self._told.values())

    async def watch_until(self, handed_back: asyncio.Event) -> list[str]:
        """Keeps the fields that a person changes meanwhile, and says which. One that never had the focus, the page has changed."""
        self._first_seen, self._had_focus = {}, set()
        page = await self._look()
        while not handed_back.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(handed_back.wait(), _SECONDS_BETWEEN_LOOKS)
            page = await self._look()
        if not page:
            return []
        worked = (each for each in page.fields if each.node in self._had_focus)
        changed = [each for each in worked if held_by(each) != held_by(self._first_seen[each.node])]
        for field in changed:
            self._driver.ledger.edits.note(self._first_seen[field.node], page)
        return [self._keep(each, page) for each in changed]

    async def keep(self, ref: str) -> None:
        """A step has set this field to a person's value."""
        page = await self._driver.look()
        if field := next((each for each in page.fields if each.ref == ref), None):
            self._keep(field, page)

    def release(self) -> None:
        """The same fields may be about another record now."""
        self._driver.set_by_a_person.clear()

    async def _look(self) -> Snapshot | None:
        try:
            page = await self._driver.look(fresh=True)
        except PageError:
            return None
        for field in page.fields:
            self._first_seen.setdefault(field.node, field)
            if field.has("focused"):
                self._had_focus.add(field.node)
        return page

    def _keep(self, field: Element, page: Snapshot) -> str:
        self._driver.set_by_a_person |= {each.ref for each in page.fields if each is field or _are_rivals(each, field)}
        value, name = held_by(field), field.name or "a field"
        if isinstance(value, bool):
            what = f"turned {name} {'on' if value else 'off'}"
        else:
            what = f"set {name}" if field.is_password else f'set {name} to "{clip(value, 100)}"'
        self._told[field.ref] = f"A person {what}."
        return self._told[field.ref]


def _are_rivals(one: Element, other: Element) -> bool:
    """Choosing one radio button of a group undoes the choice of another."""

    def group(radio: Element) -> object:
        return radio.closest("radiogroup") or (form_of(radio), radio.attributes.get("name") or radio.parent)

    return one.role == other.role == "radio" and group(one) == group(other)
