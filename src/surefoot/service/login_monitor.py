"""Follows a run to learn whether it has logged in, had its password refused, or lost its login on the way.

The service saves a login for later runs, and pauses an account whose password was refused, lest the site lock it.
Each pass (preview, real run, proof) has a driver. Its gate counts the `logins` sent, and `only_reads` in a preview
or proof. A tab `asks_for_credentials` under HTTP authentication, and a challenge is a CAPTCHA or a second factor.
"""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable

from surefoot.actions.driver import Driver
from surefoot.browser.reuse import Stored, stored_in
from surefoot.core.errors import SurefootError
from surefoot.core.events import Event
from surefoot.core.snapshot import Snapshot
from surefoot.perception.challenges import challenge
from surefoot.safety.evidence import ASKS_FOR_A_LOGIN
from surefoot.skills.login import asks_for_login, wants_a_password


class LoginMonitor:
    """It listens to the drivers of all of a run's passes, since the login may be made in the preview."""

    def __init__(self, on_login: Callable[[Stored], Awaitable[None]]) -> None:
        self._on_login = on_login
        self._is_trying = False
        """True from the sending of a login until its pages have been left."""
        self._logins_seen: dict[Driver, int] = {}
        self._pages: dict[Driver, Snapshot] = {}
        """The page on which each pass was last seen. The window of a preview or a proof is closed by the run's end."""
        self._last: Driver | None = None
        self._asks_for_credentials = False
        self.has_logged_in = False

    async def hear(self, driver: Driver, event: Event) -> None:
        if not (step := event.step) or event.depth or event.kind not in ("start", "success", "failure"):
            return
        gave_a_password = step.action == "log_in" and step.outcome.data is True
        self._is_trying |= gave_a_password or driver.gate.logins > self._logins_seen.get(driver, 0)
        self._last, self._logins_seen[driver] = driver, driver.gate.logins
        if self._is_trying or (driver.gate.only_reads and (step.outcome.navigated or event.kind == "failure")):
            await self.look(driver)

    async def look(self, driver: Driver) -> None:
        """Keeps a login as soon as it is made, before the run has left anything of its own in the cookies."""
        with contextlib.suppress(SurefootError):
            self._pages[driver] = page = await driver.look()
            if not (self._is_trying and driver is self._last):
                return
            self._asks_for_credentials = driver.window.tab.asks_for_credentials
            if not (
                self._asks_for_credentials or asks_for_login(page) or challenge(page) or (page.http_status or 0) >= 400
            ):
                self._is_trying, self.has_logged_in = False, True
                await self._on_login(await stored_in(driver.window))

    @property
    def was_refused(self) -> bool:
        """Returns whether a password was sent, and the site still asks for one. A site that is down has refused nothing."""
        if not (self._is_trying and self._last and (page := self._pages.get(self._last))):
            return False
        is_barred = self._asks_for_credentials or (page.http_status in (401, 403) and not challenge(page))
        return is_barred or ((page.http_status or 0) < 500 and wants_a_password(page))

    @property
    def is_logged_out(self) -> bool:
        """Returns whether the run ended at a login that it had not tried, or had a write turned away for want of one."""
        drivers = [each for each in self._logins_seen if each is self._last or not each.gate.only_reads]
        pages = filter(None, map(self._pages.get, drivers))
        return not self._is_trying and (
            any(asks_for_login(each) or each.http_status == 401 for each in pages)
            or any(write.remark == ASKS_FOR_A_LOGIN for each in drivers for write in each.ledger.standing)
        )
