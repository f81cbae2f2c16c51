"""Reads a tab's console and request logs. Playwright keeps the latest entries, so they cost nothing until read."""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Request

from surefoot.browser.tab import Tab

_SCRIPT_REQUESTS = ("xhr", "fetch")
_TEXTUAL = ("text/", "json", "xml")
_SECONDS_FOR_A_BODY = 2.0


@dataclass(frozen=True, slots=True)
class ConsoleMessage:
    level: str
    """It is `error`, `warning`, `log` and so on, or `uncaught` for an exception that no script caught."""
    text: str
    source: str = ""

    def __str__(self) -> str:
        return f"{self.level}: {self.text}" + (self.source and f" ({self.source})")


@dataclass(frozen=True, slots=True)
class LoggedRequest:
    method: str
    url: str
    status: int | None
    failure: str = ""
    sent: str = ""
    body: str = ""
    """Holds the response's text for a script's request or an error, if the browser still has it."""

    def __str__(self) -> str:
        details = (f"  {name}: {text}" for name, text in (("sent", self.sent), ("body", self.body)) if text)
        return "\n".join([f"{self.method} {self.url} -> {self.status or self.failure or 'no answer yet'}", *details])


async def console_of(tab: Tab, everything: bool) -> list[ConsoleMessage]:
    """Returns errors and warnings, or with `everything` the messages of every level."""
    logged = [
        ConsoleMessage(each.type, each.text, each.location["url"])
        for each in await tab.attempt(tab.page.console_messages(filter="all"))
        if everything or each.type in ("error", "warning", "assert")
    ]
    thrown = await tab.attempt(tab.page.page_errors(filter="all"))
    return logged + [ConsoleMessage("uncaught", (each.stack or each.message).strip()) for each in thrown]


async def requests_of(tab: Tab, everything: bool) -> list[LoggedRequest]:
    """Returns page loads, scripts' requests and failures, or with `everything` also images, styles and the rest."""
    requests = await tab.attempt(tab.page.requests())
    relevant = (each for each in requests if everything or _is_relevant(each))
    return list(await asyncio.gather(*map(_logged, relevant)))


def _is_relevant(request: Request) -> bool:
    return request.resource_type in ("document", *_SCRIPT_REQUESTS) or _has_failed(request)


def _has_failed(request: Request) -> bool:
    response = request.existing_response
    return response.status >= 400 if response else bool(request.failure)


async def _logged(request: Request) -> LoggedRequest:
    response, body = request.existing_response, b""
    is_wanted = request.resource_type in _SCRIPT_REQUESTS or _has_failed(request)
    if response and is_wanted and any(each in response.headers.get("content-type", "") for each in _TEXTUAL):
        with contextlib.suppress(PlaywrightError, TimeoutError):  # its page has been left, or it is a stream
            body = await asyncio.wait_for(response.body(), _SECONDS_FOR_A_BODY)
    return LoggedRequest(
        request.method,
        request.url,
        response.status if response else None,
        (request.failure or "").removeprefix("net::"),
        (request.post_data_buffer or b"").decode(errors="replace"),
        body.decode(errors="replace"),
    )
