"""Tracks a window's requests: which are in flight and worth waiting for, which are polling, and which have failed.

An endpoint is a method and a URL without its query. One requested twice between actions is polling, and is not awaited.
"""

from __future__ import annotations

import asyncio
import contextlib
import math
import re
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession, Request, Response
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import Background, send
from surefoot.policy.own_writes import OwnWrites

_SECONDS_TO_WAIT = {"document": 10.0, "script": 10.0, "stylesheet": 5.0, "fetch": 4.0, "xhr": 4.0}
"""A request that takes longer counts as a long poll. Images, fonts and streams are never waited for."""
_BY_SCRIPT = ("fetch", "xhr")
_MOST_KEPT = 200
_SECONDS_FOR_A_BODY = 1.0


@dataclass
class _Pending:
    started: float
    until: float
    is_answered: bool = False
    is_a_stream: bool = False


@dataclass(frozen=True)
class Failure:
    """Describes a script's request that got an error status or no response."""

    method: str
    url: str
    why: str
    at: float


def _address(request: Request) -> str:
    return f"{request.method} {request.url.partition('?')[0]}"


class Resends:
    """Detects the browser's silent retry of a request, which happens when a reused connection breaks. No event reports it, but
    the attempt that was answered then starts later than the request was first sent.
    """

    def __init__(self, session: CDPSession, background: Background) -> None:
        self._session = session
        self._background = background
        self._watched: dict[str, Callable[[], None]] = {}
        self._first_sent: dict[str, float] = {}
        session.on("Network.requestWillBeSentExtraInfo", self._on_sent)
        session.on("Network.responseReceived", lambda event: self._on_end(event["requestId"], event["response"]))
        session.on("Network.loadingFailed", lambda event: self._on_end(event["requestId"], {}))
        session.on("Network.requestWillBeSent", self._on_redirect)

    def watch(self, network_id: str, on_resent: Callable[[], None]) -> None:
        """Watches one request. Network events cost time, so they are enabled only while a request is watched."""
        if not self._watched:  # not awaited: a page that is being left answers nothing
            self._background.start(send(self._session, "Network.enable", maxTotalBufferSize=0))
        self._watched[network_id] = on_resent

    def _on_sent(self, event: dict[str, Any]) -> None:
        if event["requestId"] in self._watched:
            self._first_sent.setdefault(event["requestId"], time.monotonic())

    def _on_redirect(self, event: dict[str, Any]) -> None:
        if "redirectResponse" in event:
            self._on_end(event["requestId"], event["redirectResponse"])

    def _on_end(self, network_id: str, response: dict[str, Any]) -> None:
        if not (on_resent := self._watched.pop(network_id, None)):
            return
        if not self._watched:
            self._background.start(send(self._session, "Network.disable"))
        first_sent, timing = self._first_sent.pop(network_id, math.inf), response.get("timing")
        # The clocks agree only if the browser runs on this machine. Otherwise this test is never true.
        if timing and 0 < (first_sent - timing["requestTime"]) * 1000 < timing["sendStart"]:
            on_resent()


class Traffic:
    def __init__(self) -> None:
        self.acting = False
        """It is true during an action. Requests between actions are the page's own polling."""
        self.started = 0
        """Counts the requests that actions have started."""
        self.json_answers: deque[Response] = deque(maxlen=20)
        self.has_streams = False
        """It is true if the page has opened a socket, an event stream or a worker, which can update it at any time."""
        self.own = OwnWrites()
        self.failures: dict[str, Failure] = {}
        """Maps each endpoint whose last request failed to its first failure since it last succeeded."""
        self.server_errors: dict[str, Failure] = {}
        """Holds the same for 5xx and 429 responses only, and is kept across pages."""
        self._pending: dict[Request, _Pending] = {}
        self._ended: dict[str, tuple[float, float]] = {}  # when each endpoint's last finished request began and ended
        self._idle_requests: Counter[str] = Counter()
        self._expected: dict[asyncio.Future[Response], str] = {}

    def on_request(self, request: Request) -> None:
        seconds = _SECONDS_TO_WAIT.get(request.resource_type)
        self.has_streams |= request.resource_type == "eventsource"
        if seconds is None:
            return
        address = _address(request)
        if request.resource_type == "document":
            self._idle_requests.clear()
        elif not self.acting:
            self._idle_requests[address] += 1
        if self._idle_requests[address] < 2:
            now = time.monotonic()
            self._pending[request] = _Pending(now, now + seconds)
            self.started += self.acting

    def restart_timeout(self, url: str) -> None:
        """Restarts the timeout of a request that we had paused."""
        for request, pending in self._pending.items():
            if request.url == url and not pending.is_answered:
                pending.until = time.monotonic() + _SECONDS_TO_WAIT[request.resource_type]

    def polls(self, url: str) -> bool:
        """Returns whether the page has requested the URL more than once between actions."""
        return self._idle_requests[f"GET {url.partition('?')[0]}"] > 1

    @contextlib.contextmanager
    def expecting(self, url: str) -> Iterator[Callable[[], Awaitable[str]]]:
        """Yields a function that returns the body of the next response from the URL, or "" if it does not finish soon."""
        coming: asyncio.Future[Response] = asyncio.get_running_loop().create_future()

        async def body() -> str:
            with contextlib.suppress(TimeoutError, PlaywrightError):
                async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                    return (await (await coming).body()).decode(errors="replace")
            return ""

        self._expected[coming] = url
        try:
            yield body
        finally:
            del self._expected[coming]

    def on_response(self, response: Response) -> None:
        request = response.request
        if waiting := [each for each, url in self._expected.items() if url == response.url and not each.done()]:
            waiting[0].set_result(response)
        if request.resource_type not in _BY_SCRIPT:
            return
        if "json" in response.headers.get("content-type", ""):
            self.json_answers.append(response)
        if pending := self._pending.get(request):
            pending.is_answered = True
            pending.is_a_stream = not re.search(r"[/+](json|html|xml)\b", response.headers.get("content-type", ""))
        if response.status >= 400:
            self._note_failure(request, f"answered {response.status}")
        else:
            self.failures.pop(_address(request), None)
            self.server_errors.pop(_address(request), None)
        if response.status >= 500 or response.status == 429:
            self.server_errors[_address(request)] = self.failures[_address(request)]

    def _note_failure(self, request: Request, why: str) -> None:
        self.failures.setdefault(_address(request), Failure(request.method, request.url, why, time.monotonic()))

    def on_stream(self, _: object) -> None:
        self.has_streams = True

    def on_end(self, request: Request) -> None:
        if not (pending := self._pending.pop(request, None)) or request.resource_type not in _BY_SCRIPT:
            return
        for kept in (self._ended, self.failures, self.server_errors):
            if len(kept) > _MOST_KEPT:  # a page that stays open may send for ever
                del kept[next(iter(kept))]
        self._ended[_address(request)] = pending.started, time.monotonic()
        if request.failure and not pending.is_answered:
            self._note_failure(request, f"failed ({request.failure})")

    def on_new_page(self) -> None:
        """Forgets the old page's requests, whose end the browser will not report."""
        self._pending.clear()
        self.failures.clear()
        self.has_streams = False
        self.own = OwnWrites()

    def busy_since(self, moment: float) -> bool:
        now = time.monotonic()
        return any(pending.started >= moment and pending.until > now for pending in self._pending.values())

    def unanswered_since(self, moment: float) -> list[str]:
        """Returns the URLs of scripts' requests since that moment that are still pending, except renewed long polls."""

        def is_renewed(request: Request) -> bool:
            # It follows a request to the same endpoint, which had been open for over a second at that moment.
            began, ended = self._ended.get(_address(request), (math.inf, math.inf))
            return began < moment - 1 and moment < ended

        asked = (
            each for each, pending in self._pending.items() if pending.started >= moment and not pending.is_a_stream
        )
        return [each.url for each in asked if each.resource_type in _BY_SCRIPT and not is_renewed(each)]

    @property
    def in_flight(self) -> bool:
        return bool(self._pending)
