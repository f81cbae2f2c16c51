"""Reports the redirects and HTTP errors that a tab receives."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import urljoin

from playwright.async_api import Response

from surefoot.browser.window import Window


@dataclass(frozen=True)
class Reply:
    method: str
    url: str
    status: int
    location: str
    retry_after: str | None


@contextlib.contextmanager
def watching_responses(window: Window, listener: Callable[[Reply], None]) -> Iterator[None]:
    def on_response(response: Response) -> None:
        if response.status >= 300:
            headers, url = response.headers, response.url
            location = urljoin(url, headers["location"]) if "location" in headers else ""
            listener(Reply(response.request.method, url, response.status, location, headers.get("retry-after")))

    page = window.tab.page
    page.on("response", on_response)
    try:
        yield
    finally:
        page.remove_listener("response", on_response)
