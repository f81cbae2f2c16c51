"""A window's cookies, to be carried into another."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import Any, cast
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.window import Window


async def cookies_of(window: Window, urls: Iterable[str]) -> list[dict[str, Any]]:
    """Only those of these pages' hosts, since a profile holds many more; and none from a browser that is the user's own."""
    hosts = {f".{urlsplit(each).hostname}" for each in urls}
    with contextlib.suppress(PlaywrightError):
        cookies = [] if window.borrowed else await window.context.cookies()
        return [
            dict(each) for each in cookies if any(host.endswith(f".{each['domain'].lstrip('.')}") for host in hosts)
        ]
    return []


async def restore_cookies(window: Window, cookies: list[dict[str, Any]]) -> None:
    with contextlib.suppress(PlaywrightError):  # without them the site asks for a login, which is no worse
        await window.context.add_cookies(cast(Any, cookies))
