"""A client that gave up on a call may make it again, not knowing that the first has already sent something."""

from __future__ import annotations

import time
from collections import deque
from typing import Any

from surefoot.core.errors import Refused
from surefoot.mcp.calls import Call

_SECONDS_OF_PATIENCE = 55.0
"""Some clients stop listening after a minute, and do not say so."""
_MOST_KEPT = 20


class Retries:
    def __init__(self) -> None:
        self._missed: deque[Call] = deque(maxlen=_MOST_KEPT)
        """Calls that sent something, and whose result the client may not have had."""
        self._untold: Call | None = None
        self._last_answer: tuple[Call, float] | None = None

    def note_answer(self, call: Call, asked_at: float) -> None:
        self._last_answer = call, time.monotonic()
        if time.monotonic() - asked_at > _SECONDS_OF_PATIENCE and call.writes:
            self._missed.append(call)

    def note_abandoned(self, call: Call) -> None:
        if call.writes:
            self._missed.append(call)
            self._untold = call

    def news(self) -> str:
        """What an abandoned call had sent. It is told once."""
        call, self._untold = self._untold, None
        return f"The result of an earlier {call.request[0]} did not reach you. It sent {call.sent}." if call else ""

    def check(self, request: tuple[str, dict[str, Any]], asked_at: float, again: bool) -> None:
        """Refuses a call that may write, if it repeats such a call or was decided on before hearing of one."""
        if again:
            self._missed = deque((each for each in self._missed if each.request != request), maxlen=_MOST_KEPT)
            return
        if self._last_answer:
            last, answered_at = self._last_answer
            if asked_at < answered_at and last.request == request and last.writes:
                self._missed.append(last)
        same = next((each for each in reversed(self._missed) if each.request == request), None)
        if why := self.news() or (same and f"The same call was made before, and sent {same.sent}."):
            raise Refused(
                "repeat", f"nothing was done. {why} Look at the page, or ask the user; again=true goes ahead."
            )
