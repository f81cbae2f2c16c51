"""Reads the data that a page does not display: its metadata, and the JSON that it has fetched."""

from __future__ import annotations

import contextlib

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.tab import Tab
from surefoot.browser.window import Window


async def metadata(tab: Tab) -> str:
    return str(await tab.attempt((await tab.top()).call("metadata")))


async def fetched_json(window: Window) -> list[tuple[str, str]]:
    """Returns the URL and body of each JSON response that the current page has received, newest first."""
    answers = []
    for response in reversed(list(window.traffic.json_answers)):
        with contextlib.suppress(PlaywrightError):  # the browser drops the bodies of a page that has been left
            if response.frame.page is window.tab.page and response.request.timing["responseEnd"] >= 0:
                answers.append((response.url, await response.text()))
    return answers
