"""A person's hand on a run. It takes hold between steps, so no action is ever cut in half."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from surefoot.actions.driver import Driver
from surefoot.actions.guards.base import Guard
from surefoot.core.errors import LimitReached, Refused, UsageError
from surefoot.core.events import Event
from surefoot.core.outcome import Step, Write
from surefoot.core.result import Conclusion
from surefoot.policy.requests import Request


class Steering(Guard):
    """It belongs to a page, and serves each of its runs in turn. Any thread may call the methods that are not async."""

    binds_people = True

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
        self._listener = ""
        self._steps_allowed = 0
        self._by_hand = False
        self._sent_by_hand: set[str] = set()
        self._wake: Callable[[], object] = lambda: None

    def pause(self) -> None:
        self.paused, self._steps_allowed = True, 0

    def resume(self) -> None:
        self.paused = self._by_hand = False
        self._wake()

    def step(self) -> None:
        self.paused, self._steps_allowed, self._by_hand = True, 1, False
        self._wake()

    def take_over(self) -> None:
        """Once the run is at rest, the browser is the person's until `resume`."""
        self.paused, self._steps_allowed, self._by_hand = True, 0, True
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
        self._listener, self.said, self._sent_by_hand = "", [], set()
        unsubscribe = driver.events.subscribe(self._hear)
        try:
            with driver.watched_by(self):
                yield
        finally:
            unsubscribe()
            driver.notes.extend(driver.secrets.redact(f"Not carried out: {each}") for each in self.instructions)
            self.instructions = []

    async def _hear(self, event: Event) -> None:
        """It also holds before a navigator first looks, and while what a step has read can still be changed."""
        has_read = event.kind == "success" and event.step and event.step.outcome.data and not event.depth
        if event.kind == "navigator" or has_read:
            await self._hold()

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

    async def own_up(self, what: str) -> None:
        """What a person changes is told among the steps."""
        self.interfered = True
        await self._driver.events.emit(Event("notice", self._driver.secrets.redact(what)))

    async def check_request(self, request: Request, write: Write | None) -> None:
        if self._driver.with_a_person and request.is_write:
            self._sent_by_hand.add(request.fingerprint)
        elif write and write.fingerprint in self._sent_by_hand:
            raise Refused("repeat", f"a person has sent the same {write.method} to {write.url} already")

    async def _next_instruction(self) -> str:
        taken = self._driver.secrets.redact(self.instructions.pop(0))
        await self.own_up(f"A person added: {taken}")
        return taken

    async def hold_step(self, step: Step, params: dict[str, Any]) -> None:
        self.next = (step, params)
        try:
            await self._hold()
        finally:
            self.next = None
        if self.instructions and step.by == self._listener:
            raise Refused("stale", "the user has added an instruction since this was decided")
        self._steps_allowed = 0

    async def _hold(self) -> None:
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        driver, worked_by_hand = self._driver, False
        self._wake = lambda: loop.call_soon_threadsafe(woken.set)
        try:
            while self.paused and not (self._steps_allowed or self.stopped):
                self.holding = True
                worked_by_hand |= self._by_hand
                with driver.budget.paused(), driver.handed_to_a_person(self._by_hand):
                    await woken.wait()
                woken.clear()
        finally:
            self.holding, self._wake = False, lambda: None
        if worked_by_hand:
            await self.own_up(f"A person took over, and handed back at {driver.window.tab.url}")
        if self.stopped:
            raise LimitReached("a person said so")
