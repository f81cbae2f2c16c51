"""Lends browser pages to a worker's rows, and shares each account's login among them. A login never leaves the process."""

from __future__ import annotations

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Hashable
from typing import Any

from surefoot.batch.warm_pages import Lease, WarmPages
from surefoot.browser.reuse import Stored


class PagePool:
    def __init__(self, options: dict[str, Any]) -> None:
        self._pages = WarmPages(options)
        self._logins: dict[Hashable, Stored | None] = {}
        self._first_login_lock: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextlib.asynccontextmanager
    async def lend(self, account: Hashable, url: str, *, logged_out: bool) -> AsyncIterator[Lease]:
        """Lends a page. The first row of an account runs alone, so that the others need not log in."""
        async with contextlib.AsyncExitStack() as alone:
            await alone.enter_async_context(self._first_login_lock[account])
            if account in self._logins:
                await alone.aclose()
            lent = None if logged_out else self._logins.get(account)
            lease = await self._pages.take(lent, url)
            try:
                yield lease
            finally:
                if lease.login is not lent or account not in self._logins:
                    self._note_login(account, lent, lease.login)
                await self._pages.give_back(lease)

    def _note_login(self, account: Hashable, lent: Stored | None, found: Stored | None) -> None:
        if found or not lent:
            self._logins[account] = found
        elif self._logins.get(account) is lent:  # it has expired, and nobody has logged in since
            del self._logins[account]

    async def close(self) -> None:
        await self._pages.close()
