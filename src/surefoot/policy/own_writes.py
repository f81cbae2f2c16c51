"""Tracks the unsafe requests that a page sends by itself, so that they are not mistaken for a step's writes.

These are polls, long polls, and state syncs, in which a page sends its whole state after any click. Requests are
grouped by `Request.channel`: the same endpoint and fields, with any values.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable

from surefoot.policy.requests import Request

_MIN_STATE_FIELDS = 30
_MAX_REMEMBERED = 200


class OwnWrites:
    """Tracks one page. A new one is made after each navigation."""

    def __init__(self) -> None:
        self.has_had_input = False
        self._between_steps: Counter[str] = Counter()
        self._sent_on_loading: set[str] = set()
        self._answered_at: dict[str, float] = {}
        self._states: dict[str, Request] = {}

    def note(self, request: Request, between_steps: bool) -> Callable[[], None]:
        """Records a request that no step caused. Returns a callback to call when the request ends."""
        for kept in (self._between_steps, self._sent_on_loading, self._answered_at, self._states):
            if len(kept) > _MAX_REMEMBERED:  # a page that stays open may send for ever
                kept.clear()
        self._between_steps[request.fingerprint] += between_steps or not self.has_had_input
        if not self.has_had_input:
            self._sent_on_loading.add(request.channel)
            self.note_sent(request)
        channel = request.channel
        self._answered_at[channel] = math.inf
        return lambda: self._answered_at.update({channel: time.monotonic()})

    def note_sent(self, request: Request) -> None:
        """Remembers a state sync, so that the next one can be compared with it."""
        if self.is_state_sync(request):
            self._states[request.channel] = request

    def is_poll(self, request: Request) -> bool:
        """Returns whether the page has sent this same request more than once with no step to cause it."""
        return self._between_steps[request.fingerprint] > 1 and not self.is_changed_state(request)

    def renews_long_poll(self, request: Request, step_began: float) -> bool:
        """Returns whether the request follows one of the page's own that was still open when the step began."""
        return step_began <= self._answered_at.get(request.channel, math.inf) < math.inf and request.method == "POST"

    def is_state_sync(self, request: Request) -> bool:
        """Returns whether this is a state sync: the page sent one like it on loading, or it is a PUT larger than any form."""
        is_large = request.method == "PUT" and len(request.fields) >= _MIN_STATE_FIELDS
        return (
            request.kind != "Document"
            and bool(request.fields)
            and (is_large or request.channel in self._sent_on_loading)
        )

    def is_changed_state(self, request: Request) -> bool:
        """Returns whether this is a state sync that differs from the previous one."""
        return request.channel in self._states and not self.is_unchanged_state(request)

    def is_unchanged_state(self, request: Request) -> bool:
        last = self._states.get(request.channel)
        return last is not None and last.fingerprint == request.fingerprint

    def changed_fields(self, state: Request) -> dict[str, str]:
        """Returns the request's fields. For a state sync, it returns only those that differ from the previous one."""
        last = self._states.get(state.channel)
        return {name: value for name, value in state.fields.items() if not last or last.fields.get(name) != value}
