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
class Seat:
    """A page, lent for one row."""

    page: Page
    blank: Stored
    """What it held when it was opened."""
    rows: int = 0
    login: Stored | None = None
    """What it holds once logged in: lent with it, or found during the row. None when that is no longer known."""
    is_sound: bool = False
    """Set by a row that left it fit for another."""


class Pages:
    def __init__(self, options: dict[str, Any]) -> None:
        self._browser = Browser(**options)
        self._opening = asyncio.Lock()
        self._idle: list[Seat] = []
        self._logins: dict[Hashable, Stored | None] = {}
        self._first_in: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextlib.asynccontextmanager
    async def lend(self, account: Hashable, url: str, *, logged_out: bool) -> AsyncIterator[Seat]:
        """The first row of an account goes alone, so that the others need not log in."""
        async with contextlib.AsyncExitStack() as alone:
            await alone.enter_async_context(self._first_in[account])
            if account in self._logins:
                await alone.aclose()
            lent = None if logged_out else self._logins.get(account)
            seat = await self._seat(lent, url)
            try:
                yield seat
            finally:
                if seat.login is not lent or account not in self._logins:
                    self._note_login(account, lent, seat.login)
                await self._take_back(seat)

    def _note_login(self, account: Hashable, lent: Stored | None, found: Stored | None) -> None:
        if found or not lent:
            self._logins[account] = found
        elif self._logins.get(account) is lent:  # it has expired, and nobody has logged in since
            del self._logins[account]

    async def _seat(self, login: Stored | None, url: str) -> Seat:
        while self._idle:
            seat = self._idle.pop()
            with contextlib.suppress(SurefootError):
                return await self._made_ready(seat, login, url)
            await _close(seat.page)
        page = await self._new_page()
        return await self._made_ready(Seat(page, await stored_in(window_of(page))), login, url)

    async def _new_page(self) -> Page:
        """A worker outlives a browser that has crashed."""
        async with self._opening:
            with contextlib.suppress(BrowserError):
                return await self._browser.open()
            with contextlib.suppress(SurefootError):
                await self._browser.close()
            return await self._browser.open()

    async def _made_ready(self, seat: Seat, login: Stored | None, url: str) -> Seat:
        if not window_of(seat.page).borrowed:  # the cookies of a profile are not ours to change
            await put_back(window_of(seat.page), login or seat.blank, url)
        return Seat(seat.page, seat.blank, seat.rows + 1, login)

    async def _take_back(self, seat: Seat) -> None:
        if seat.is_sound and seat.rows < _ROWS_FOR_A_PAGE and len(window_of(seat.page).tabs) == 1:
            self._idle.append(seat)
        else:
            await _close(seat.page)

    async def close(self) -> None:
        await self._browser.close()


async def _close(page: Page) -> None:
    with contextlib.suppress(SurefootError):
        await page.close()
