"""Restores a window's tabs and storage, so that a model's next attempt does not inherit what the last one stored.

`whole` is the cookies and every origin's storage. If it was saved, later cookies are dropped unless `keeps_cookies`.
`is_tainted` means that a write was blocked. The page may have stored that change to send later, so storage is reset.
"""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from typing import Any, cast

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import first_line_of
from surefoot.browser.cookies import local_storage_of
from surefoot.browser.reuse import Stored, stored_in
from surefoot.browser.tab import Tab
from surefoot.browser.window import Window
from surefoot.core.errors import BrowserError


@dataclass(frozen=True)
class Saved:
    tabs: list[Tab]
    whole: Stored | None
    local: dict[str, Any]
    """Holds the local storage of the page that was open, keyed by origin."""

    @classmethod
    async def of(cls, window: Window, *, whole: bool) -> Saved:
        """Saves the window's state. In a profile or the user's own browser, only the open page's storage is ours to restore."""
        stored = await stored_in(window) if whole and not window.borrowed else None
        return cls(list(window.tabs), stored, await local_storage_of(window, even_if_borrowed=True))


async def rewind(window: Window, saved: Saved, *, keeps_cookies: bool, is_tainted: bool) -> None:
    """Restores the state and leaves a blank page. A renewed cookie keeps its new value, since the old one may be void."""
    try:
        for tab in [each for each in window.tabs if each not in saved.tabs][: len(window.tabs) - 1]:
            await window.close_tab(tab)
        page = window.tab.page
        with contextlib.suppress(PlaywrightError):  # an error page has no storage
            if saved.whole is not None and not keeps_cookies:
                await page.session_storage.clear()
            for items in (each for origin, each in saved.local.items() if is_tainted and page.url.startswith(origin)):
                await page.local_storage.clear()
                for item in items:
                    await page.local_storage.set_item(item["name"], item["value"])
        await page.goto("about:blank")
        if saved.whole is not None and (is_tainted or not keeps_cookies):
            names = {(each["name"], each["domain"]) for each in saved.whole["cookies"]}
            now = await window.context.cookies()
            cookies = [each for each in now if keeps_cookies or (each["name"], each["domain"]) in names]
            await window.context.set_storage_state(saved.whole | {"cookies": cast(Any, cookies)})
    except PlaywrightError as error:
        raise BrowserError(f"the window could not be put back as it was: {first_line_of(error)}") from None
