"""Keeps a browser open between runs and lends its pages to them, for batches and `surefoot serve`."""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import dataclass, replace
from typing import Any

from surefoot.api.browser import Browser
from surefoot.api.internal import window_of
from surefoot.api.page import Page
from surefoot.browser.reuse import Stored, leave_the_site, put_back, stored_in
from surefoot.core.errors import BrowserError, SurefootError

_RUNS_FOR_A_PAGE = 200
"""A page keeps a little of all that it has loaded, so it is replaced now and then."""
_SECONDS_BEFORE_PARKING = 3.0


@dataclass(eq=False)
class Lease:
    """Holds a page that is lent for one run."""

    page: Page
    blank: Stored
    """These were its cookies and storage when it was opened."""
    account: str = ""
    """A page is lent again only for the same account, since its HTTP cache may hold that account's pages."""
    runs: int = 0
    login: Stored | None = None
    """These are its cookies and storage once logged in, whether lent with it or found during the run."""
    is_sound: bool = False
    """A run sets this if it leaves the page fit for another."""


class WarmPages:
    def __init__(self, options: dict[str, Any], most_idle: int | None = None) -> None:
        self._browser = Browser(**options)
        self._most_idle = most_idle
        self._opening = asyncio.Lock()
        self._idle: list[Lease] = []
        self._parking: set[asyncio.Task[None]] = set()

    async def take(self, login: Stored | None, url: str, account: str = "") -> Lease:
        """Returns a page that holds this login and nothing else, ready to go to the address."""
        while lease := next((each for each in reversed(self._idle) if each.account == account), None):
            self._idle.remove(lease)
            with contextlib.suppress(SurefootError):
                return await _made_ready(lease, login, url)
            await _close(lease.page)
        page = await self._new_page()
        return await _made_ready(Lease(page, await stored_in(window_of(page)), account), login, url)

    async def _new_page(self) -> Page:
        """Opens a page, and restarts the browser if it has crashed."""
        async with self._opening:
            with contextlib.suppress(BrowserError):
                return await self._browser.open()
            with contextlib.suppress(SurefootError):
                await self._browser.close()
            return await self._browser.open()

    async def give_back(self, lease: Lease) -> None:
        if not (lease.is_sound and lease.runs < _RUNS_FOR_A_PAGE and len(window_of(lease.page).tabs) == 1):
            await _close(lease.page)
            return
        self._idle.append(lease)
        self._parking.add(parking := asyncio.create_task(self._park_if_unused(lease)))
        parking.add_done_callback(self._parking.discard)
        if self._most_idle is not None and len(self._idle) > self._most_idle:
            await _close(self._idle.pop(0).page)

    async def _park_if_unused(self, lease: Lease) -> None:
        """A site's page that stayed open for hours would go on polling, and could save something by a timer."""
        await asyncio.sleep(_SECONDS_BEFORE_PARKING)
        if lease in self._idle:
            self._idle.remove(lease)
            try:
                await leave_the_site(window_of(lease.page))
                self._idle.append(lease)
            except SurefootError:
                await _close(lease.page)

    async def close(self) -> None:
        for each in self._parking:
            each.cancel()
        await self._browser.close()


async def _made_ready(lease: Lease, login: Stored | None, url: str) -> Lease:
    if not window_of(lease.page).borrowed:  # the cookies of a profile are not ours to change
        await put_back(window_of(lease.page), login or lease.blank, url)
    return replace(lease, runs=lease.runs + 1, login=login, is_sound=False)


async def _close(page: Page) -> None:
    with contextlib.suppress(SurefootError):
        await page.close()
