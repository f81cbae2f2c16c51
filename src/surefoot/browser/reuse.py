"""Resets a window between runs, so that each starts from the state just after the login."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import StorageState

from surefoot.browser.cdp import first_line_of
from surefoot.browser.window import Window
from surefoot.core.errors import BrowserError

Stored = StorageState
"""Holds a window's cookies, local storage and IndexedDB."""


async def stored_in(window: Window) -> Stored:
    with _as_browser_error():
        return await window.context.storage_state(indexed_db=True)


async def put_back(window: Window, stored: Stored, next_url: str) -> None:
    """Restores the cookies and storage. That is slow, so it is skipped if they are unchanged."""
    page = window.tab.page
    with _as_browser_error():
        if page.url.startswith("http"):
            await page.session_storage.clear()
        changed = _contents(await stored_in(window)) != _contents(stored)
        is_new = page.url == "about:blank"
        if not is_new and (changed or "#" in next_url):  # a move to a fragment would leave the page's scripts running
            await page.goto("about:blank")
        if changed or (is_new and stored.get("origins")):
            await window.context.set_storage_state(stored)


async def leave_the_site(window: Window) -> None:
    """Ends the page's scripts and its session storage, and keeps the browser's cache."""
    page = window.tab.page
    with _as_browser_error():
        if page.url.startswith("http"):
            await page.session_storage.clear()
        await page.goto("about:blank")


def _contents(stored: Stored) -> tuple[Any, ...]:
    origins = {each["origin"]: (_pairs(each["localStorage"]), each.get("indexedDB")) for each in stored["origins"]}
    cookies = {(each["domain"], each["path"], each["name"], each["value"]) for each in stored["cookies"]}
    return cookies, {origin: held for origin, held in origins.items() if any(held)}


def _pairs(items: list[Any]) -> set[tuple[str, str]]:
    return {(each["name"], each["value"]) for each in items}


@contextlib.contextmanager
def _as_browser_error() -> Iterator[None]:
    try:
        yield
    except PlaywrightError as error:
        raise BrowserError(f"the window's cookies and storage are out of reach: {first_line_of(error)}") from None
