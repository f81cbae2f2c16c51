"""Tracks the steps, time and money that a run has used, and enforces the user's limits on them."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from surefoot.core.errors import LimitReached

_GRACE_SECONDS = 2.0
"""Steps check the time limit themselves. A run is cancelled only if it overruns by this much."""


@dataclass
class Budget:
    max_steps: float = math.inf
    timeout: float = math.inf
    steps: int = 0
    max_cost: float | None = None
    cost: float = 0.0
    started: float = field(default_factory=time.monotonic)
    _steps_are_prepaid: bool = False
    _pauses: int = 0
    _paused_at: float = 0.0
    _deadline: asyncio.Timeout | None = None

    @property
    def seconds_used(self) -> float:
        return (self._paused_at if self._pauses else time.monotonic()) - self.started

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.timeout - self.seconds_used)

    @property
    def is_out_of_steps(self) -> bool:
        return self.steps >= self.max_steps and not self._steps_are_prepaid

    @property
    def money_left(self) -> float:
        return math.inf if self.max_cost is None else self.max_cost - self.cost

    @property
    def is_paused(self) -> bool:
        return self._pauses > 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stops the clock, so that waiting for a person does not count against the timeout."""
        if not self._pauses:
            self._paused_at = time.monotonic()
            self._set_deadline(None)
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self.started += time.monotonic() - self._paused_at
                self._set_deadline(self.seconds_left + _GRACE_SECONDS)

    @asynccontextmanager
    async def enforced(self) -> AsyncIterator[None]:
        """Cancels the enclosed code with `TimeoutError` if it overruns the timeout."""
        if self._deadline or self.timeout == math.inf:
            yield
            return
        try:
            async with asyncio.timeout(self.seconds_left + _GRACE_SECONDS) as self._deadline:
                yield
        finally:
            self._deadline = None

    def _set_deadline(self, seconds: float | None) -> None:
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(None if seconds is None else asyncio.get_running_loop().time() + seconds)

    @contextmanager
    def steps_not_counted(self) -> Iterator[None]:
        """Stops counting steps, because the program's line that takes them has already been counted."""
        before, self._steps_are_prepaid = self._steps_are_prepaid, True
        try:
            yield
        finally:
            self._steps_are_prepaid = before

    @contextmanager
    def separate_step_count(self) -> Iterator[None]:
        """Counts from zero for a while, because another pass of a program repeats the same steps."""
        before, self.steps, self._steps_are_prepaid = (self.steps, self._steps_are_prepaid), 0, False
        try:
            yield
        finally:
            self.steps, self._steps_are_prepaid = before

    def spend_step(self) -> None:
        """Counts one step. Raises `LimitReached` if no steps or no time are left."""
        if self.is_out_of_steps:
            raise LimitReached(f"the limit of {self.max_steps:g} steps was reached")
        if not self.seconds_left:
            raise LimitReached(f"the limit of {self.timeout:g} s was reached")
        self.steps += not self._steps_are_prepaid
