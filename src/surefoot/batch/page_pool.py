"""A worker's warm browsers, and the logins that its rows share. A login never leaves the process."""

from __future__ import annotations

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Hashable
from dataclasses import dataclass
from typing import Any

from surefoot.api.browser import Browser
from surefoot.api.internal import window_of
from surefoot.api.page import Page
from surefoot.browser.reuse import Stored, put_back, stored_in
from surefoot.core.errors import BrowserError, SurefootError

_ROWS_FOR_A_PAGE = 200
"""A page keeps a little of all that it has loaded, so it is replaced now and then."""


@dataclass
class Lease:
    """A page, lent for one row."""

    page: Page
    blank: Stored
    """What it held when it was opened."""
    rows: int = 0
    login: Stored | None = None
    """What it holds once logged in: lent with it, or found during the row. None when that is no longer known."""
    is_sound: bool = False
    """Set by a row that left it fit for another."""


class PagePool:
    def __init__(self, options: dict[str, Any]) -> None:
        self._browser = Browser(**options)
        self._opening = asyncio.Lock()
        self._idle: list[Lease] = []
        self._logins: dict[Hashable, Stored | None] = {}
        self._first_in: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextlib.asynccontextmanager
    async def lend(self, account: Hashable, url: str, *, logged_out: bool) -> AsyncIterator[Lease]:
        """The first row of an account goes alone, so that the others need not log in."""
        async with contextlib.AsyncExitStack() as alone:
            await alone.enter_async_context(self._first_in[account])
            if account in self._logins:
                await alone.aclose()
            lent = None if logged_out else self._logins.get(account)
            lease = await self._lease(lent, url)
            try:
                yield lease
            finally:
                if lease.login is not lent or account not in self._logins:
                    self._note_login(account, lent, lease.login)
                await self._take_back(lease)

    def _note_login(self, account: Hashable, lent: Stored | None, found: Stored | None) -> None:
        if found or not lent:
            self._logins[account] = found
        elif self._logins.get(account) is lent:  # it has expired, and nobody has logged in since
            del self._logins[account]

    async def _lease(self, login: Stored | None, url: str) -> Lease:
        while self._idle:
            lease = self._idle.pop()
            with contextlib.suppress(SurefootError):
                return await self._made_ready(lease, login, url)
            await _close(lease.page)
        page = await self._new_page()
        return await self._made_ready(Lease(page, await stored_in(window_of(page))), login, url)

    async def _new_page(self) -> Page:
        """A worker outlives a browser that has crashed."""
        async with self._opening:
            with contextlib.suppress(BrowserError):
                return await self._browser.open()
            with contextlib.suppress(SurefootError):
                await self._browser.close()
            return await self._browser.open()

    async def _made_ready(self, lease: Lease, login: Stored | None, url: str) -> Lease:
        if not window_of(lease.page).borrowed:  # the cookies of a profile are not ours to change
            await put_back(window_of(lease.page), login or lease.blank, url)
        return Lease(lease.page, lease.blank, lease.rows + 1, login)

    async def _take_back(self, lease: Lease) -> None:
        if lease.is_sound and lease.rows < _ROWS_FOR_A_PAGE and len(window_of(lease.page).tabs) == 1:
            self._idle.append(lease)
        else:
            await _close(lease.page)

    async def close(self) -> None:
        await self._browser.close()


async def _close(page: Page) -> None:
    with contextlib.suppress(SurefootError):
        await page.close()
