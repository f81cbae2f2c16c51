"""Keeps an MCP client from repeating a write by retrying a call whose result it never received."""

from __future__ import annotations

import time
from collections import deque
from typing import Any

from surefoot.core.errors import Refused
from surefoot.mcp.calls import Call

_CLIENT_TIMEOUT_SECONDS = 55.0
"""Some clients stop listening after a minute, and do not say so."""
_MAX_MISSED = 20


class Retries:
    def __init__(self) -> None:
        self._missed: deque[Call] = deque(maxlen=_MAX_MISSED)
        """These calls sent a write, and the client may not have received their result."""
        self._unreported: Call | None = None
        self._last_answer: tuple[Call, float] | None = None

    def note_answer(self, call: Call, asked_at: float) -> None:
        self._last_answer = call, time.monotonic()
        if time.monotonic() - asked_at > _CLIENT_TIMEOUT_SECONDS and call.writes:
            self._missed.append(call)

    def note_abandoned(self, call: Call) -> None:
        if call.writes:
            self._missed.append(call)
            self._unreported = call

    def take_warning(self) -> str:
        """Returns, only once, a sentence that says what an abandoned call sent."""
        call, self._unreported = self._unreported, None
        return f"The result of an earlier {call.request[0]} did not reach you. It sent {call.sent}." if call else ""

    def check(self, request: tuple[str, dict[str, Any]], asked_at: float, again: bool) -> None:
        """Refuses a call that repeats a missed one, or that was made before the client was warned of one."""
        if again:
            self._missed = deque((each for each in self._missed if each.request != request), maxlen=_MAX_MISSED)
            return
        if self._last_answer:
            last, answered_at = self._last_answer
            if asked_at < answered_at and last.request == request and last.writes:
                self._missed.append(last)
        same = next((each for each in reversed(self._missed) if each.request == request), None)
        if why := self.take_warning() or (same and f"The same call was made before, and sent {same.sent}."):
            raise Refused(
                "repeat", f"nothing was done. {why} Look at the page, or ask the user; again=true goes ahead."
            )
