"""The requests in flight, and which of them are worth waiting for."""

from __future__ import annotations

import time
from collections import Counter, deque
from dataclasses import dataclass

from playwright.async_api import Request, Response

from surefoot.policy.own_writes import OwnWrites

_SECONDS_TO_WAIT = {"document": 10.0, "script": 10.0, "stylesheet": 5.0, "fetch": 4.0, "xhr": 4.0}
"""A read that takes longer is taken for a long poll. Images, fonts and streams are never waited for."""


@dataclass(frozen=True)
class _Flight:
    started: float
    until: float


class Traffic:
    def __init__(self) -> None:
        self.acting = False
        """Whether an action is under way. What a page asks for between actions is its own polling."""
        self.started = 0
        """A count of the requests that actions have started."""
        self.json_answers: deque[Response] = deque(maxlen=20)
        self.own = OwnWrites()
        self._flights: dict[Request, _Flight] = {}
        self._unprompted: Counter[str] = Counter()

    def on_request(self, request: Request) -> None:
        seconds = _SECONDS_TO_WAIT.get(request.resource_type)
        if seconds is None:
            return
        address = f"{request.method} {request.url.partition('?')[0]}"
        if request.resource_type == "document":
            self._unprompted.clear()
        elif not self.acting:
            self._unprompted[address] += 1
        if self._unprompted[address] < 2:
            now = time.monotonic()
            self._flights[request] = _Flight(now, now + seconds)
            self.started += self.acting

    def on_response(self, response: Response) -> None:
        if response.request.resource_type in ("fetch", "xhr") and "json" in response.headers.get("content-type", ""):
            self.json_answers.append(response)

    def on_end(self, request: Request) -> None:
        self._flights.pop(request, None)

    def on_new_page(self) -> None:
        """A page that is left does not report the end of its requests."""
        self._flights.clear()
        self.own = OwnWrites()

    def busy_since(self, moment: float) -> bool:
        now = time.monotonic()
        return any(flight.started >= moment and flight.until > now for flight in self._flights.values())

    @property
    def in_flight(self) -> bool:
        """Whether anything is unanswered, however long it has taken."""
        return bool(self._flights)
