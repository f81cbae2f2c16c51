"""The hard limits of a run."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, field

from surefoot.core.errors import LimitReached


@dataclass
class Budget:
    max_steps: float = math.inf
    timeout: float = math.inf
    steps: int = 0
    max_cost: float | None = None
    cost: float = 0.0
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds_used(self) -> float:
        return time.monotonic() - self.started

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.timeout - self.seconds_used)

    @property
    def money_left(self) -> float:
        return math.inf if self.max_cost is None else self.max_cost - self.cost

    def spend_step(self) -> None:
        if self.steps >= self.max_steps:
            raise LimitReached(f"the limit of {self.max_steps:g} steps was reached")
        if not self.seconds_left:
            raise LimitReached(f"the limit of {self.timeout:g} s was reached")
        self.steps += 1
