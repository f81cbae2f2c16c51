"""Sends one HTTP request from outside any page, with the window's cookies."""

from __future__ import annotations

from typing import NamedTuple

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import first_line_of
from surefoot.browser.window import Window
from surefoot.core.errors import PageError
from surefoot.policy.requests import Request


class Fetched(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


async def fetch(window: Window, request: Request, headers: dict[str, str], seconds: float) -> Fetched:
    """Follows no redirect, so that the caller can check each URL."""
    try:
        answer = await window.context.request.fetch(
            request.url,
            method=request.method,
            headers=headers,
            data=request.body.encode(errors="replace") or None,
            max_redirects=0,
            timeout=max(seconds * 1000, 1),
        )
        fetched = Fetched(answer.status, answer.headers, await answer.body())
        await answer.dispose()
    except PlaywrightError as error:
        raise PageError(f"{request.url} could not be reached ({first_line_of(error)})") from None
    return fetched
