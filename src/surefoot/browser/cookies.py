"""A window's cookies, to be carried into another."""

from __future__ import annotations

import contextlib
from typing import Any, cast

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.window import Window


async def cookies_of(window: Window) -> list[dict[str, Any]]:
    """None are taken from a browser that is the user's own."""
    with contextlib.suppress(PlaywrightError):
        return [] if window.borrowed else [dict(each) for each in await window.context.cookies()]
    return []


async def restore_cookies(window: Window, cookies: list[dict[str, Any]]) -> None:
    with contextlib.suppress(PlaywrightError):  # without them the site asks for a login, which is no worse
        await window.context.add_cookies(cast(Any, cookies))
