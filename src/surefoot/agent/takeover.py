"""Follows what a person sets and sends while they control the browser, and afterwards restores the run's own page.

The page is polled. A field that the person changes is protected from the run, and each press is treated as a step, so
that its writes (requests that change something) are recorded. If the person has only looked elsewhere, handing back
reopens the run's page (`_home`), refills its fields, and points the paused step (`held`) at the same elements again.
"""

from __future__ import annotations

import asyncio
import contextlib
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.driver import Driver
from surefoot.actions.outcomes import account
from surefoot.actions.registry import registry
from surefoot.actions.targets import element_at
from surefoot.agent.corrections import Corrections
from surefoot.agent.sent_forms import Held, SentForm, find_again
from surefoot.browser.settle import Moment, settle
from surefoot.core.errors import PageError
from surefoot.core.events import Event
from surefoot.core.outcome import Outcome, Step, Write, short_url
from surefoot.core.snapshot import Element, Node, Point, Snapshot
from surefoot.core.text import clip
from surefoot.perception.context import described, form_of, identity
from surefoot.perception.page_state import login_form
from surefoot.perception.records import key_of
from surefoot.perception.signature import held_by
from surefoot.policy.secrets import MASK

_SECONDS_BETWEEN_LOOKS = 0.25
_SECONDS_TO_SETTLE = 10.0


class Takeover:
    def __init__(self, driver: Driver, corrections: Corrections, held: Held | None) -> None:
        self._driver, self._corrections, self._held = driver, corrections, held
        self._tab = driver.window.tab
        self._url, self._was_posted = self._tab.url, self._tab.posted
        self._entry = 0
        self._home: Snapshot | None = None
        """This is the run's page as it was just before the person left it."""
        self._has_left = False
        self._writes_before, self._unsent_before = len(driver.ledger.writes), list(driver.ledger.edits.unsent)
        self._seen: dict[Node, Element] = {}
        self._had_focus: set[Node] = set()
        self._one_at_a_time = asyncio.Lock()
        self._reported_writes: set[Write] = set()
        self.fields_set: dict[Node, str] = {}
        """This maps each field to a sentence about what the person did to it."""
        self.sent_form: SentForm | None = None
        """This is the last form that the site accepted from the person."""

    @property
    def writes(self) -> list[Write]:
        return self._driver.ledger.writes[self._writes_before :]

    @property
    def _has_sent(self) -> bool:
        """Returns whether the person has written or logged in. Going back after that could make the run do it twice."""
        return any(each.fate != "refused" and not each.is_draft for each in self.writes)

    @property
    def way_back(self) -> str:
        """Returns the URL that handing back would return to, or nothing if it would stay."""
        tab = self._driver.window.tab
        is_away = tab is not self._tab or tab.url != self._url
        return self._driver.shown(short_url(self._url)) if is_away and not self._has_sent else ""

    async def follow_until(self, handed_back: asyncio.Event) -> None:
        driver = self._driver
        await driver.window.inspect_with(driver.admit, driver.rules.scope)  # the run may not have taken a step yet
        with contextlib.suppress(PageError):
            self._entry = await self._tab.history_entry()
        await self._look()
        with driver.handed_to_a_person():
            try:
                while not handed_back.is_set():
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(handed_back.wait(), _SECONDS_BETWEEN_LOOKS)
                    await self._look()
                if (press := driver.pressed_by_hand) and not press.after:
                    await self._settle(press.since)  # its request may not have left yet
                if page := await self._look():
                    self._keep_fields(page)
            finally:
                driver.pressed_by_hand = None
        for write in (each for each in self.writes if each not in self._reported_writes and not each.is_aside):
            await self._tell(f"A person sent {write}.")

    async def aim(self, at: Point | None) -> None:
        """Notes which control the person is about to press, with a click at this point or with a key."""
        page, driver = await self._look(), self._driver
        driver.pressed_by_hand = None
        if not page:
            return
        self._keep_fields(page)
        if not (control := element_at(page, at) if at else _pressed_by_a_key(page)):
            return
        step = Step("user", "click", {}, Outcome("click", f"clicked {described(control)}"), page.url, identity(control))
        record = " | ".join(key_of(control))
        label = f'a person\'s click on "{clip(control.name, 60)}"' + (record and f" for {clip(record, 80)}")
        press = StepContext(driver, registry["click"], step, page, Moment(driver.window), label=label, aimed_at=control)
        if not (self._held and self._form_of(press).is_the_runs(self._held)):
            press.block = None  # it is the person's own change, and no part of the run's open `change` block
        driver.pressed_by_hand = press

    def _form_of(self, press: StepContext) -> SentForm:
        return SentForm(press, self._corrections, self._unsent_before)

    async def _look(self) -> Snapshot | None:
        async with self._one_at_a_time:
            try:
                if (press := self._driver.pressed_by_hand) and press.outcome.writes and not press.after:
                    await self._account_for(press)
                page = await self._driver.look(fresh=True)
            except PageError:
                return None
            home = self._home or page
            self._has_left |= (page.url, page.root.node) != (home.url, home.root.node)
            self._home = home if self._has_left else page
            for field in page.fields:
                self._seen.setdefault(field.node, field)
                if field.has("focused"):
                    self._had_focus.add(field.node)
            return page

    def _keep_fields(self, page: Snapshot) -> None:
        """Protects the fields that the person has changed. One that never had the focus was changed by the page."""
        for field in (each for each in page.fields if each.node in self._had_focus):
            if held_by(field) != held_by(before := self._seen[field.node]):
                self._driver.ledger.edits.note(before, page)
                self._seen[field.node], self.fields_set[field.node] = field, self._corrections.keep(field, page)

    async def _account_for(self, press: StepContext) -> None:
        """Works out the outcome of a person's click. A refusal that the person sees does not count against the run."""
        await self._settle(press.since)
        press.step.commits = any(not each.is_draft for each in press.outcome.writes)
        account(press, await self._driver.look(fresh=True))
        outcome, login = press.outcome, login_form(press.before)
        for write in outcome.writes:
            is_a_login = write.fate == "unknown" and login and login.password
            if write.fate == "refused" or is_a_login:
                self._driver.ledger.note(write, "aside")
        if any(not (each.is_aside or each.is_draft) for each in outcome.writes):
            self.sent_form = self._form_of(press)
        self._reported_writes.update(outcome.writes)
        await self._tell("A person " + "; ".join(outcome.lines()))

    async def _settle(self, since: Moment) -> None:
        with contextlib.suppress(PageError):
            await settle(since, limit=_SECONDS_TO_SETTLE, writing=self._driver.ledger.awaiting_answer)

    async def _tell(self, text: str) -> None:
        await self._driver.events.emit(Event("notice", self._driver.shown(text)))

    async def end(self, *, stays: bool) -> str:
        """Brings the run's page back, if the person has only looked elsewhere. Returns what could not be brought back."""
        try:
            fault = await self._come_back() if self._has_left and not (stays or self._has_sent) else ""
            page, edits = await self._driver.look(), self._driver.ledger.edits
        except PageError as error:
            return str(error)
        edits.unsent = [each for each in edits.unsent if each in self._unsent_before or each.now_in(page)]
        return fault

    async def _come_back(self) -> str:
        driver, tab, home = self._driver, self._tab, self._home
        assert home
        if tab.closed:
            return "its tab has been closed"
        await driver.window.switch_to(tab)
        if tab.url != self._url:
            if self._was_posted:
                return "it was the response to a form, which is not sent again"
            since = Moment(driver.window)
            await tab.return_to(self._entry, self._url)
            await self._settle(since)
        if (page := await driver.look(fresh=True)).url != home.url:
            return f"its address now leads to {short_url(page.url)}"
        lost = [each for each in home.fields if not await self._restore(each, home)]
        page = await driver.look()
        lost += self._retarget(self._held[1], home, page) if self._held else ()
        return "; ".join(f"{described(each)} is not as it was" for each in lost)

    async def _restore(self, field: Element, home: Snapshot) -> bool:
        """Returns whether a field that had been set holds that again. A browser restores only some by itself."""
        driver = self._driver
        edits = [each for each in driver.ledger.edits.all if each.now_in(home) is field]
        if not (edits or (field.is_password and field.value)):
            return True
        now, value = find_again(field, await driver.look()), held_by(field)
        can_be_typed = value != MASK and not field.is_file  # a password's value is masked
        if now and can_be_typed and held_by(now) != value and now.node not in self.fields_set:
            with driver.only_looking():
                await driver.step("fill", {"target": now, "text": value}, counted=False)
            now = find_again(field, await driver.look())
        if not now:
            return False
        self._corrections.move(field.ref, now.ref)
        for edit in edits:
            edit.field = now
        return held_by(now) == value or now.node in self.fields_set

    def _retarget(self, params: dict[str, Any], home: Snapshot, page: Snapshot) -> list[Element]:
        """Gives the held step the new refs of its elements, and returns those that have gone."""
        named = {name: each for each in home.elements for name in params if each.ref and params[name] == each.ref}
        found = {name: now for name, each in named.items() if (now := find_again(each, page))}
        params |= {name: self._driver.snapshotter.refs.of(each) for name, each in found.items()}
        return [each for name, each in named.items() if name not in found]


def _pressed_by_a_key(page: Snapshot) -> Element | None:
    """Returns the focused control, or for a field, the first button that submits its form."""
    focused = next((each for each in page.controls if each.has("focused")), None)
    form = form_of(focused) if focused and focused.is_field else None
    return next((each for each in form.walk() if each.has("submits")), focused) if form else focused
