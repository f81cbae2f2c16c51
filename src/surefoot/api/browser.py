"""Provides the API's two sources of pages: `Browser` starts a browser, and `attach` wraps a Playwright page."""

from __future__ import annotations

import asyncio
import contextlib
from importlib import import_module
from typing import TYPE_CHECKING, Self, Unpack

from surefoot.api.keywords import BrowserKeywords, PageKeywords
from surefoot.api.loop_thread import LoopThread
from surefoot.browser.attached import borrow, give_back
from surefoot.browser.engine import Engine
from surefoot.core.errors import PageError
from surefoot.core.options import BrowserOptions
from surefoot.policy.address_secrets import by_names
from surefoot.policy.addresses import full_url

if TYPE_CHECKING:
    import playwright.async_api

    from surefoot.api.page import Page
    from surefoot.api.sync import SyncPage


class Browser:
    """Opens pages. Use it with `async with`, or with a plain `with` in synchronous code.

    The browser's process starts when the first page is opened.
    """

    def __init__(self, **options: Unpack[BrowserKeywords]) -> None:
        self._options = BrowserOptions.of(options)
        self._engine: Engine | None = None
        self._starting = asyncio.Lock()
        self._pages: list[Page] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __enter__(self) -> SyncBrowser:
        self._loop = LoopThread()
        return SyncBrowser(self, self._loop)

    def __exit__(self, *_: object) -> None:
        with contextlib.closing(self._loop):
            self._loop.wait_for(self.close())

    async def open(self, url: str | None = None, **options: Unpack[PageKeywords]) -> Page:
        """Returns a new page, which has its own cookies unless a profile or a running browser is used.

        The options are those of `run`, and apply to all that the page does. An unreachable URL raises `PageError`.
        """
        address = url and full_url(url)
        engine = await self._started()
        from surefoot.api.page import Page

        page = Page(await engine.new_window(), engine.close_window)
        self._pages = [*(each for each in self._pages if not each.closed), page]
        async with contextlib.AsyncExitStack() as undo:
            undo.push_async_callback(page.close)
            page._hold_options(options, address)
            outcome = address and await page.do("navigate", url=by_names(address))
            if outcome and not outcome.ok and not outcome.http_status:
                raise PageError(outcome.problem or outcome.summary)
            undo.pop_all()
        return page

    async def _started(self) -> Engine:
        async with self._starting:
            if not self._engine:
                # Most of Surefoot is imported here, while the browser starts.
                importing = asyncio.get_running_loop().run_in_executor(None, import_module, "surefoot.api.page")
                self._engine = await Engine.start(self._options)
                await importing
            return self._engine

    async def close(self) -> None:
        engine, self._engine = self._engine, None
        async with contextlib.AsyncExitStack() as closing:
            if engine:
                closing.push_async_callback(engine.close)
            for page in reversed(self._pages):
                closing.push_async_callback(page.close)


class SyncBrowser:
    """Opens pages for synchronous code. `with Browser()` returns one."""

    def __init__(self, browser: Browser, loop: LoopThread) -> None:
        self._browser = browser
        self._loop = loop

    def open(self, url: str | None = None, **options: Unpack[PageKeywords]) -> SyncPage:
        page = self._loop.wait_for(self._browser.open(url, **options))
        from surefoot.api.sync import SyncPage

        return SyncPage(page, self._loop)


async def attach(page: playwright.async_api.Page, **options: Unpack[PageKeywords]) -> Page:
    """Wraps a Chromium page from Playwright's async API. Closing the wrapper leaves that page open."""
    from surefoot.api.page import Page

    attached = Page(await borrow(page), give_back)
    try:
        attached._hold_options(options)
    except BaseException:
        await attached.close()
        raise
    return attached
