"""Loads pages in a few extra tabs at once, so that the waits for the server overlap. `walker` reads long lists with it."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence

from surefoot.actions.context import BaseDriver
from surefoot.actions.driver import Driver
from surefoot.browser.copies import fresh_tab
from surefoot.core.errors import BrowserError, PageError
from surefoot.extraction.rows import Table

TABS = 4

Reader = Callable[[BaseDriver, str], Awaitable[Table | None]]


class SideTabs:
    def __init__(self, read: Reader, drivers: Sequence[BaseDriver]) -> None:
        self._has_tabs = bool(drivers)
        self._read = read
        self._loads: dict[str, asyncio.Task[Table | None]] = {}
        self._idle = asyncio.Queue[BaseDriver]()
        for driver in drivers:
            driver.describes_new_pages = False
            self._idle.put_nowait(driver)

    async def list_at(self, url: str, upcoming: Iterable[str]) -> Table | None:
        """Returns the list at an address, or None if it cannot be read. The `upcoming` addresses load meanwhile."""
        if not self._has_tabs:
            return None
        for each in (url, *upcoming):
            if each not in self._loads:
                self._loads[each] = asyncio.create_task(self._load(each))
        return await self._loads[url]

    async def cancel(self) -> None:
        for load in self._loads.values():
            load.cancel()
        await asyncio.gather(*self._loads.values(), return_exceptions=True)

    async def _load(self, url: str) -> Table | None:
        driver = await self._idle.get()
        try:
            return await self._read(driver, url)
        except (PageError, BrowserError):
            return None
        finally:
            self._idle.put_nowait(driver)


@contextlib.asynccontextmanager
async def side_tabs(driver: BaseDriver, read: Reader) -> AsyncIterator[SideTabs]:
    """Opens tabs that have the driver's cookies, storage and guards, and that cannot write."""
    assert isinstance(driver, Driver)
    async with contextlib.AsyncExitStack() as stack:
        opening = (stack.enter_async_context(fresh_tab(driver.window)) for _ in range(TABS))
        opened = await asyncio.gather(*opening, return_exceptions=True)  # a hosted browser may limit its tabs
        tabs = SideTabs(read, [driver.for_a_pass(each) for each in opened if not isinstance(each, BaseException)])
        stack.push_async_callback(tabs.cancel)
        yield tabs
