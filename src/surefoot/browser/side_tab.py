"""Opens extra tabs that share a window's cookies and rules, without changing its current tab."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator
from typing import Any

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import first_line_of, send
from surefoot.browser.tab import Tab
from surefoot.browser.window import Window
from surefoot.core.errors import BrowserError, PageError


@contextlib.asynccontextmanager
async def side_window(beside: Window) -> AsyncIterator[Window]:
    """Yields a `Window` for a new tab. It is `borrowed`, so closing it leaves the shared browser context open."""
    try:
        window = await Window.around(await beside.context.new_page(), beside.interceptor, borrowed=True)
    except PlaywrightError as error:
        raise BrowserError(f"the browser could not open a tab: {first_line_of(error)}") from None
    window.rules, window.loaded_before_attach = beside.rules, False  # the tab is new, so we have missed no request
    try:
        yield window
    finally:
        for tab in list(window.tabs):
            with contextlib.suppress(PlaywrightError):
                await window.close_tab(tab)
        await window.close()


async def call_isolated(tab: Tab, function: str, argument: Any) -> Any:
    """Calls a function's source in the tab's page, in a world that the page's own scripts cannot reach."""
    world = await send(tab.session, "Page.createIsolatedWorld", frameId=tab.frame_id, worldName="surefoot apart")
    call = send(
        tab.session,
        "Runtime.callFunctionOn",
        functionDeclaration=function,
        executionContextId=world["executionContextId"],
        arguments=[{"value": argument}],
        awaitPromise=True,
        returnByValue=True,
    )
    reply = await tab.attempt(call)
    if thrown := reply.get("exceptionDetails"):
        raise PageError(thrown.get("exception", {}).get("description", thrown["text"]).splitlines()[0])
    return reply["result"].get("value")
