"""Reads a window's cookies and local storage, and restores them in another window, as a resumed run needs."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Iterable
from typing import Any, Literal, cast
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.document import script
from surefoot.browser.window import Window
from surefoot.core.errors import PageError

_SECONDS_TO_READ = 2


async def cookies_of(window: Window, urls: Iterable[str]) -> list[dict[str, Any]]:
    """Returns the cookies of these URLs' hosts only, since a profile holds many more. The user's own browser gives none."""
    hosts = {f".{urlsplit(each).hostname}" for each in urls}
    with contextlib.suppress(PlaywrightError):
        cookies = [] if window.borrowed else await window.context.cookies()
        return [
            dict(each) for each in cookies if any(host.endswith(f".{each['domain'].lstrip('.')}") for host in hosts)
        ]
    return []


async def local_storage_of(window: Window, *, even_if_borrowed: bool = False) -> dict[str, Any]:
    """Returns the open page's local storage, keyed by origin. By default, the user's own browser gives none."""
    tab, address = window.tab, urlsplit(window.tab.url)
    with contextlib.suppress(PageError, TimeoutError):
        if not ((window.borrowed and not even_if_borrowed) or tab.dialog or tab.loading):
            items = await asyncio.wait_for(tab.stored("localStorage"), _SECONDS_TO_READ)
            return {f"{address.scheme}://{address.netloc}": items}
    return {}


@contextlib.asynccontextmanager
async def storage_restored(
    window: Window, kept: dict[str, Any], which: Literal["localStorage", "sessionStorage"] = "localStorage"
) -> AsyncIterator[None]:
    """Restores storage before a page's scripts run. Otherwise they would start empty, and might save that state."""
    restore = script("main-world/restore-storage").rstrip().rstrip(";")
    async with contextlib.AsyncExitStack() as removing:
        if any(kept.values()):
            added = await window.tab.page.add_init_script(f"({restore})({json.dumps(kept)}, '{which}')")
            await removing.enter_async_context(added)
        yield


async def restore_cookies(window: Window, cookies: list[dict[str, Any]]) -> None:
    with contextlib.suppress(PlaywrightError):  # without them the site asks for a login, which is no worse
        await window.context.add_cookies(cast(Any, cookies))
