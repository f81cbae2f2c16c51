"""The hard limits of a run."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from surefoot.core.errors import LimitReached

_GRACE_SECONDS = 2.0
"""Steps watch the clock themselves. A run is cut off only if one has not noticed by this much later."""


@dataclass
class Budget:
    max_steps: float = math.inf
    timeout: float = math.inf
    steps: int = 0
    max_cost: float | None = None
    cost: float = 0.0
    started: float = field(default_factory=time.monotonic)
    _steps_are_paid: bool = False
    _pauses: int = 0
    _paused_at: float = 0.0
    _alarm: asyncio.Timeout | None = None

    @property
    def seconds_used(self) -> float:
        return (self._paused_at if self._pauses else time.monotonic()) - self.started

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.timeout - self.seconds_used)

    @property
    def is_out_of_steps(self) -> bool:
        return self.steps >= self.max_steps and not self._steps_are_paid

    @property
    def money_left(self) -> float:
        return math.inf if self.max_cost is None else self.max_cost - self.cost

    @property
    def is_paused(self) -> bool:
        return self._pauses > 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time that a person takes is not the run's."""
        if not self._pauses:
            self._paused_at = time.monotonic()
            self._set_alarm(None)
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self.started += time.monotonic() - self._paused_at
                self._set_alarm(self.seconds_left + _GRACE_SECONDS)

    @asynccontextmanager
    async def enforced(self) -> AsyncIterator[None]:
        """Raises `TimeoutError` out of whatever has not noticed that the time is up."""
        if self._alarm or self.timeout == math.inf:
            yield
            return
        try:
            async with asyncio.timeout(self.seconds_left + _GRACE_SECONDS) as self._alarm:
                yield
        finally:
            self._alarm = None

    def _set_alarm(self, seconds: float | None) -> None:
        if self._alarm and not self._alarm.expired():
            self._alarm.reschedule(None if seconds is None else asyncio.get_running_loop().time() + seconds)

    @contextmanager
    def steps_paid_for(self) -> Iterator[None]:
        """Steps that a line of a program has been charged for already."""
        before, self._steps_are_paid = self._steps_are_paid, True
        try:
            yield
        finally:
            self._steps_are_paid = before

    @contextmanager
    def counting_afresh(self) -> Iterator[None]:
        """For another pass of a program, whose steps are the same ones again."""
        before, self.steps, self._steps_are_paid = (self.steps, self._steps_are_paid), 0, False
        try:
            yield
        finally:
            self.steps, self._steps_are_paid = before

    def spend_step(self) -> None:
        if self.is_out_of_steps:
            raise LimitReached(f"the limit of {self.max_steps:g} steps was reached")
        if not self.seconds_left:
            raise LimitReached(f"the limit of {self.timeout:g} s was reached")
        self.steps += not self._steps_are_paid
