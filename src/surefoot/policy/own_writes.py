"""What a page sends on its own account: polls, long polls, and its whole state after any click."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable

from surefoot.policy.requests import Request

_FIELDS_OF_A_WHOLE_STATE = 30
_MOST_KEPT = 200


class OwnWrites:
    """It holds for one page, and is made anew for the next."""

    def __init__(self) -> None:
        self.page_was_worked = False
        self._between_steps: Counter[str] = Counter()
        self._sent_on_loading: set[str] = set()
        self._answered_at: dict[str, float] = {}
        self._states: dict[str, Request] = {}

    def note(self, request: Request, between_steps: bool) -> Callable[[], None]:
        """For one that no step has caused. Returns what to call when it ends."""
        for kept in (self._between_steps, self._sent_on_loading, self._answered_at, self._states):
            if len(kept) > _MOST_KEPT:  # a page that stays open may send for ever
                kept.clear()
        self._between_steps[request.fingerprint] += between_steps or not self.page_was_worked
        if not self.page_was_worked:
            self._sent_on_loading.add(request.channel)
            self.note_sent(request)
        channel = request.channel
        self._answered_at[channel] = math.inf
        return lambda: self._answered_at.update({channel: time.monotonic()})

    def note_sent(self, request: Request) -> None:
        if self.carries_state(request):
            self._states[request.channel] = request

    def is_poll(self, request: Request) -> bool:
        """Whether the page has sent the same more than once with no step to prompt it."""
        return self._between_steps[request.fingerprint] > 1 and not self.carries_news(request)

    def renews_long_poll(self, request: Request, step_began: float) -> bool:
        """Whether it follows one of the page's own that was held open until the step had begun."""
        return step_began <= self._answered_at.get(request.channel, math.inf) < math.inf and request.method == "POST"

    def carries_state(self, request: Request) -> bool:
        """Whether the page sent the like as it loaded; or it is a PUT of more than any form holds."""
        is_large = request.method == "PUT" and len(request.fields) >= _FIELDS_OF_A_WHOLE_STATE
        return (
            request.kind != "Document"
            and bool(request.fields)
            and (is_large or request.channel in self._sent_on_loading)
        )

    def carries_news(self, request: Request) -> bool:
        return request.channel in self._states and not self.is_unchanged_state(request)

    def is_unchanged_state(self, request: Request) -> bool:
        last = self._states.get(request.channel)
        return last is not None and last.fingerprint == request.fingerprint

    def news_in(self, state: Request) -> dict[str, str]:
        """Its fields; of a whole state, only those that differ from the last."""
        last = self._states.get(state.channel)
        return {name: value for name, value in state.fields.items() if not last or last.fields.get(name) != value}
