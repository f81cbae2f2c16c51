"""Watches the run of one row of a batch for what concerns the other rows: a login to share, its expiry, or a 429.

The `lease` is the row's page, and its `login` is the cookies and storage that rows share. A login is saved there once a
password has been typed and the form has gone, unless the form was given one of `own_values`, the row's own cells.
A login that was lent with the page has expired if the site asks for one again.
"""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from urllib.parse import urlsplit

from surefoot.actions.driver import Driver
from surefoot.actions.recovery import retry_delay
from surefoot.batch.warm_pages import Lease
from surefoot.browser.responses import Reply, watching_responses
from surefoot.browser.reuse import stored_in
from surefoot.core.events import Event, Events
from surefoot.core.outcome import Step
from surefoot.perception.page_state import login_form
from surefoot.policy.secrets import MASK
from surefoot.safety.evidence import ASKS_FOR_A_LOGIN

_SECONDS_TO_PAUSE = 5.0
"""This applies after a 429 with no Retry-After."""


class RowMonitor(Events):
    """Serves as the run's event bus, and acts on each event after the journal and the other listeners have."""

    driver: Callable[[], Driver]

    def __init__(
        self,
        lease: Lease,
        site: str,
        own_values: Collection[str],
        before_write: Callable[[], Awaitable[None]],
        slow_down: Callable[[float], None],
    ) -> None:
        super().__init__()
        self._lease = lease
        self._site = site
        self._own_values = own_values
        self._before_write = before_write
        self._slow_down = slow_down
        self.listening = contextlib.ExitStack()
        self._was_lent = lease.login is not None
        self.is_personal = False
        """This is true if the row logs in to an account of its own."""
        self.logging_in = False
        """This is true from the typing of a password until the login's pages have been left."""
        self.expired = False
        self.told_to_wait = False
        self.last_pass = ""

    def follow_pass(self, driver: Driver) -> None:
        """Watches the tab of a preview or a proof. A proof's has the row's own cookies, so its login is not shared."""
        self.listening.enter_context(watching_responses(driver.window, self.hear_reply))
        if self.last_pass == "preview":
            driver.events.subscribe(partial(self._follow_login, driver))

    def hear_reply(self, reply: Reply) -> None:
        if urlsplit(reply.url).netloc == self._site:
            if reply.status == 429:
                self.told_to_wait = True
                self._slow_down(retry_delay(reply.retry_after, _SECONDS_TO_PAUSE))
            self.expired |= reply.status == 401 and self._was_lent

    async def emit(self, event: Event) -> None:
        await super().emit(event)
        if event.kind == "write":
            await self._before_write()
        elif event.kind == "pass":
            self.last_pass = event.text
        elif event.kind in ("success", "failure") and event.step and event.step.outcome.writes and self._was_lent:
            self._note_expiry(event.step)
        await self._follow_login(self.driver(), event)

    async def finish(self, *, done: bool) -> None:
        if not (done and not self.logging_in):
            await self._note_page(self.driver(), ())
        if self.expired and not done:
            self._lease.login = None

    async def _follow_login(self, driver: Driver, event: Event) -> None:
        step = event.step
        if event.kind == "start" and step and step.action != "navigate":
            typed = [step.params.get("text"), *step.params.get("fields", {}).values()]
            await self._note_page(driver, [str(each) for each in typed if each])
        elif event.kind == "success" and step and step.action == "log_in" and self.logging_in:
            await self._note_page(driver, ())  # a preview may take no further step

    async def _note_page(self, driver: Driver, typed: Collection[str]) -> None:
        page = await driver.look()
        secret = any(each == MASK or driver.secrets.named_in(each) for each in typed)
        if login_form(page):
            self.expired |= self._was_lent
            self.logging_in |= secret
            self.is_personal |= not secret and any(each in self._own_values for each in typed)
        elif self.logging_in and not secret and urlsplit(page.url).netloc == self._site:
            self.logging_in = False
            # Now, before the row has left anything of its own in the cookies. A row's own account is not shared.
            self._lease.login = None if self.is_personal else await stored_in(driver.window)

    def _note_expiry(self, step: Step) -> None:
        self.expired |= any(each.fate == "refused" and each.remark == ASKS_FOR_A_LOGIN for each in step.outcome.writes)
