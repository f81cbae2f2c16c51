"""A login that a person makes by hand in a browser's window, for `surefoot login`."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

from surefoot.api.browser import Browser
from surefoot.api.internal import window_of
from surefoot.browser.cookies import cookies_of, local_storage_of
from surefoot.browser.reuse import Stored, stored_in
from surefoot.browser.window import Window
from surefoot.core.errors import SurefootError, UsageError
from surefoot.perception.snapshotter import Snapshotter
from surefoot.policy.hosts import is_same_site
from surefoot.skills.login import asks_for_login

_SECONDS_BETWEEN_LOOKS = 0.3


class HandLogin:
    def __init__(self, url: str, browser: dict[str, Any]) -> None:
        self._url, self._browser = url, browser
        self._login: Stored | None = None

    async def watch(self, on_open: Callable[[], None]) -> None:
        """Keeps reading the login until the window is closed, since nothing can be read after that."""
        async with Browser(**self._browser) as browser:
            window = window_of(await browser.open(self._url))
            snapshotter, seen = Snapshotter(window), None
            on_open()
            while not all(each.closed for each in window.tabs):
                with contextlib.suppress(SurefootError):
                    if asks_for_login(await snapshotter.look()):
                        self._login = seen = None
                    elif (now := await _glance(window)) != seen:
                        self._login, seen = self._of_the_site(await stored_in(window)), now
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    def login(self) -> Stored:
        if not (self._login and (self._login["cookies"] or self._login["origins"])):
            raise UsageError("no login was kept: the site still asked for one, or had stored nothing in the browser")
        return self._login

    def _of_the_site(self, stored: Stored) -> Stored:
        """A browser that was already running holds its user's other logins too."""
        if not (self._browser.get("cdp") or self._browser.get("profile")):
            return stored
        return {
            "cookies": [
                each for each in stored["cookies"] if is_same_site(f"https://{each['domain'].lstrip('.')}", self._url)
            ],
            "origins": [each for each in stored["origins"] if is_same_site(each["origin"], self._url)],
        }


async def _glance(window: Window) -> object:
    """Reading all storage may open a tab, which would disturb the person, so it is done only when this has changed."""
    return window.tab.url, await cookies_of(window, {window.tab.url}), await local_storage_of(window)
