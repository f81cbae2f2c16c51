"""Implements `Page.loop`, which polls the page, without acting, until every check is true."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from surefoot.actions.driver import Driver
from surefoot.actions.gestures.conditions import holds
from surefoot.core.errors import UsageError
from surefoot.core.events import Event
from surefoot.core.options import Check
from surefoot.perception.view import change

_MOST_LINES_OF_CHANGE = 5


@dataclass(frozen=True, slots=True)
class LoopStep:
    step: int
    seconds: float
    """Counts from the first poll."""
    url: str
    title: str
    checks: dict[str, bool]
    change: list[str]
    """Holds the first lines of what changed since the previous poll."""

    def __str__(self) -> str:
        verdicts = ", ".join(f"{check} is {str(verdict).lower()}" for check, verdict in self.checks.items())
        return "\n   ".join([f"{self.step}. at {self.seconds:.1f} s: {verdicts}", *self.change])


@dataclass(frozen=True, slots=True)
class LoopResult:
    status: Literal["goal_achieved", "max_steps_reached"]
    trace: list[LoopStep]

    def __str__(self) -> str:
        """Shows the first poll, the last, and those that saw a change."""
        shown = (look for look in self.trace if look.change or look.step in (1, len(self.trace)))
        return "\n".join([*map(str, shown), self.status])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


async def loop(driver: Driver, expect: Sequence[Check], interval: float, max_steps: int) -> LoopResult:
    if not expect:
        raise UsageError("expect: say what to wait for, such as text_contains=Done")
    if not 0 <= interval < math.inf:
        raise UsageError("interval: give a number of seconds, 0 or more")
    started, trace, before = time.monotonic(), [], None
    for step in range(1, max_steps + 1):
        await asyncio.sleep(interval if before else 0)
        checks = {str(check): await holds(driver, check) for check in expect}
        page = await driver.look()
        changed = change(before or page, page)[:_MOST_LINES_OF_CHANGE]
        trace.append(LoopStep(step, round(time.monotonic() - started, 2), page.url, page.title, checks, changed))
        if all(checks.values()):
            return LoopResult("goal_achieved", trace)
        await driver.events.emit(Event("notice", f"look {step} of {max_steps}: not yet"))
        before = page
    return LoopResult("max_steps_reached", trace)
