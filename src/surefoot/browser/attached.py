"""Attaches to a browser that the user owns, through a page of their Playwright or a new tab beside theirs."""

from __future__ import annotations

import asyncio
import contextlib
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Frame, Page
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import send
from surefoot.browser.interceptor import Interceptor
from surefoot.browser.window import Window
from surefoot.core.errors import UsageError


async def borrow(page: Page) -> Window:
    if not isinstance(page, Page):
        raise UsageError(
            f"attach takes a page of playwright.async_api, not {type(page).__module__}.{type(page).__name__}"
        )
    browser = page.context.browser
    if page.is_closed() or not browser or browser.browser_type.name != "chromium":
        raise UsageError("attach takes an open page of Chromium, Chrome or Edge")
    window = await Window.around(page, await open_interceptor(browser, is_the_users=True), borrowed=True)
    for frame in page.frames:
        await _intercept(frame)
    return window


async def _intercept(frame: Frame) -> None:
    """Toggles the frame's interception. Until then, a document that loaded before we attached bypasses the interceptor."""
    with contextlib.suppress(PlaywrightError):  # only a frame in a process of its own has a session
        session = await frame.page.context.new_cdp_session(frame)
        await session.send("Fetch.enable", {"patterns": [{"urlPattern": "none:"}]})
        await session.send("Fetch.disable")
        await session.detach()


async def give_back(window: Window) -> None:
    await window.close()
    await window.interceptor.close()
    with contextlib.suppress(PlaywrightError):
        await window.interceptor.session.detach()


async def open_interceptor(
    browser: Browser, proxy_login: tuple[str, str] | None = None, *, is_the_users: bool
) -> Interceptor:
    interceptor = Interceptor(await browser.new_browser_cdp_session(), proxy_login, is_the_users)
    await interceptor.open()
    return interceptor


async def follow_downloads(interceptor: Interceptor) -> None:
    """Leaves downloads to the browser's own settings, and tells each window where its files were saved."""
    endings: dict[str, asyncio.Future[dict[str, Any]]] = {}

    async def note(window: Window, name: str, ending: asyncio.Future[dict[str, Any]]) -> None:
        if (last := await ending)["state"] == "completed":
            window.note_download(Path(last.get("filePath") or name))
        else:
            window.failed_downloads.append(f"the download of {name} failed")

    def on_begin(event: dict[str, Any]) -> None:
        for window in interceptor.owners:
            if isinstance(window, Window) and window.owns(event["frameId"], None):
                endings[event["guid"]] = ending = asyncio.get_running_loop().create_future()
                window.arriving.start(note(window, event["suggestedFilename"], ending))

    def on_progress(event: dict[str, Any]) -> None:
        if event["state"] != "inProgress" and (ending := endings.pop(event["guid"], None)) and not ending.done():
            ending.set_result(event)

    interceptor.session.on("Browser.downloadWillBegin", on_begin)
    interceptor.session.on("Browser.downloadProgress", on_progress)
    await send(interceptor.session, "Browser.setDownloadBehavior", behavior="default", eventsEnabled=True)
