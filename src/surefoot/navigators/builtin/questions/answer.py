"""Answering the part of a goal that asks."""

from __future__ import annotations

from surefoot.core.result import Conclusion
from surefoot.navigators.builtin.pilot import Pilot


async def answer(pilot: Pilot, question: str) -> Conclusion:
    raise pilot.stuck(f'"{question}" could not be answered from the page')
