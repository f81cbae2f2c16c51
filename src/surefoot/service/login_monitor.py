"""Follows a run to learn whether it has logged in, had its password refused, or lost its login on the way."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable

from surefoot.actions.driver import Driver
from surefoot.browser.reuse import Stored, stored_in
from surefoot.core.errors import SurefootError
from surefoot.core.events import Event
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Snapshot
from surefoot.perception.challenges import challenge
from surefoot.perception.page_state import login_form
from surefoot.safety.evidence import ASKS_FOR_A_LOGIN
from surefoot.skills.login import asks_for_login


class LoginMonitor:
    """It listens to the drivers of all of a run's passes, since the login may be made in the preview."""

    def __init__(self, on_login: Callable[[Stored], Awaitable[None]]) -> None:
        self._on_login = on_login
        self._attempt: Step | None = None
        """The step that has sent a login, until the login's pages have been left."""
        self._logins_seen: dict[Driver, int] = {}
        self._last: Driver | None = None
        self.has_logged_in = False

    async def hear(self, driver: Driver, event: Event) -> None:
        step, self._last = event.step, driver
        if not step or event.depth or event.kind not in ("start", "success", "failure"):
            return
        is_basic_auth = step.action == "log_in" and step.outcome.data is True and not driver.gate.logins
        if driver.gate.logins > self._logins_seen.setdefault(driver, 0) or is_basic_auth:
            self._attempt, self._logins_seen[driver] = step, driver.gate.logins
        if event.kind != "failure":
            await self.note_page(driver)

    async def note_page(self, driver: Driver) -> None:
        """Keeps the login as soon as it is made, before the run has left anything of its own in the cookies."""
        if not self._attempt or driver.window.tab.asks_for_credentials:
            return
        with contextlib.suppress(SurefootError):
            page = await driver.look()
            if not (asks_for_login(page) or challenge(page) or (page.http_status or 0) >= 400):
                self._attempt, self.has_logged_in = None, True
                await self._on_login(await stored_in(driver.window))

    @property
    def was_refused(self) -> bool:
        """Whether a password was sent, and the site still asks for one. A site that is down has refused nothing."""
        if not (self._attempt and self._last):
            return False
        page = self._last.snapshotter.latest
        return self._last.window.tab.asks_for_credentials or (
            page is not None
            and (page.http_status or 0) < 500
            and (_wants_a_password(page) or page.http_status in (401, 403))
        )

    @property
    def is_logged_out(self) -> bool:
        """Whether the run ended at a login that it had not tried, or had a write turned away for want of one."""
        if self._attempt or not self._last:
            return False
        drivers = self._logins_seen or [self._last]
        pages = [
            page
            for each in drivers
            if each is self._last or not each.gate.only_reads
            if (page := each.snapshotter.latest)
        ]
        writes = (write for each in drivers for write in each.ledger.standing)
        return any(asks_for_login(each) or each.http_status == 401 for each in pages) or any(
            each.remark == ASKS_FOR_A_LOGIN for each in writes
        )


def _wants_a_password(page: Snapshot) -> bool:
    form = login_form(page)
    return form is not None and form.password is not None and asks_for_login(page)
