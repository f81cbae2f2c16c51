"""The navigator that needs no model."""

from __future__ import annotations

from surefoot.core.result import Conclusion, PlannedStep
from surefoot.navigators.protocol import Task


class Builtin:
    name = "builtin"

    async def pursue(self, task: Task) -> Conclusion:
        return Conclusion("stuck", "The goal was not understood.")

    async def plan(self, task: Task) -> list[PlannedStep]:
        return []
