"""Opens throwaway copies of a window, so that a preview of a program's changes cannot alter the real cookies and storage."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import first_line_of
from surefoot.browser.cookies import storage_restored
from surefoot.browser.reuse import Stored, stored_in
from surefoot.browser.side_tab import side_window
from surefoot.browser.window import Window
from surefoot.core.errors import BrowserError, PageError


@dataclass(frozen=True)
class Login:
    """Holds a window's storage as it was just after a login."""

    stored: Stored
    session: dict[str, Any]

    @classmethod
    async def of(cls, window: Window) -> Login:
        return cls(await stored_in(window), await _session_storage_of(window))


@contextlib.asynccontextmanager
async def copy_of(window: Window) -> AsyncIterator[Window]:
    """Yields a window with a copy of this one's cookies and storage, and discards it afterwards."""
    try:
        context = await window.new_context(await stored_in(window))
        copy = await Window.around(await context.new_page(), window.interceptor, touch=window.input.touch)
    except PlaywrightError as error:
        raise BrowserError(f"the browser could not open a window for the preview: {first_line_of(error)}") from None
    try:
        async with _configured_like(window, copy):
            yield copy
    finally:
        await copy.close()


@contextlib.asynccontextmanager
async def fresh_tab(window: Window) -> AsyncIterator[Window]:
    """Yields a new tab that shares the window's cookies and storage."""
    async with side_window(window) as beside, _configured_like(window, beside):
        yield beside


@contextlib.asynccontextmanager
async def _configured_like(window: Window, other: Window) -> AsyncIterator[None]:
    other.rules, other.credentials = window.rules, window.credentials
    with TemporaryDirectory(prefix="surefoot-") as folder:
        other.download_folder = Path(folder)
        async with storage_restored(other, await _session_storage_of(window), "sessionStorage"):
            yield


async def hand_back(copy: Window, login: Login | None, window: Window) -> None:
    """Gives the window the login that was made in its copy, and any of its own cookies that the site has since renewed.

    Other cookies that the preview gained are left behind. A `borrowed` window shares its storage with a profile or the
    user's own browser, so that storage is never replaced.
    """
    with contextlib.suppress(PlaywrightError):  # then the site asks for the login again, which is no worse
        kept = [*await window.context.cookies(), *(login.stored["cookies"] if login else ())]
        names = {(each["name"], each["domain"]) for each in kept}
        cookies = [each for each in await copy.context.cookies() if (each["name"], each["domain"]) in names]
        if login and not window.borrowed and login.stored.get("origins"):
            await window.context.set_storage_state(login.stored)
        await window.context.add_cookies(cast(Any, cookies))
        for item in login.session.get(_origin(window), ()) if login else ():
            await window.tab.page.session_storage.set_item(item["name"], item["value"])


async def _session_storage_of(window: Window) -> dict[str, Any]:
    with contextlib.suppress(PageError):
        if window.tab.url.startswith("http") and not (window.tab.dialog or window.tab.loading):
            return {_origin(window): await window.tab.stored("sessionStorage")}
    return {}


def _origin(window: Window) -> str:
    return "{}://{}".format(*urlsplit(window.tab.url))
