"""Collects what a run's report shows besides its steps: the notices between them, and screenshots."""

from __future__ import annotations

import asyncio
import base64
import contextlib
from typing import Any

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.guards.base import Guard
from surefoot.core.events import Event
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Box, Element, Point
from surefoot.perception.step_picture import step_picture

_SECONDS_FOR_A_PICTURE = 5.0


class Timeline(Guard):
    """Listens for notices. As a guard, it takes a picture of each step once the target is known, and refuses nothing."""

    def __init__(self) -> None:
        self._said: list[str] = []
        self._said_before: dict[Step, list[str]] = {}
        self._pictures: dict[Step | None, str] = {}

    def hear(self, event: Event) -> None:
        if event.kind == "notice":
            self._said.append(event.text)

    def of(self, step: Step) -> dict[str, Any]:
        """Returns what is stored with the step's own JSON. The first call fixes which notices came before it."""
        if step not in self._said_before:
            self._said_before[step], self._said = self._said, []
        return {
            "notices": self._said_before[step],
            "picture": self._pictures.get(step),
            "children": [child.to_json() for child in step.children],
        }

    def ending(self) -> dict[str, Any]:
        return {"notices": self._said, "picture": self._pictures.get(None)}

    async def check_step(self, ctx: StepContext) -> None:
        if ctx.step in ctx.driver.steps[-1:]:  # child steps and uncounted steps are not listed, and get no picture
            await self.take_picture(ctx.driver, ctx.step, ctx.aimed_at)

    async def take_picture(
        self, driver: BaseDriver, step: Step | None = None, target: Element | Point | None = None
    ) -> None:
        """Takes a picture of a step, or with no step, of the final page. A failure is ignored."""
        with contextlib.suppress(Exception):  # a fault that has ended the run may well strike here again
            async with asyncio.timeout(_SECONDS_FOR_A_PICTURE):
                tab = driver.window.tab
                if isinstance(target, Element) and target.has("offscreen"):
                    await tab.call(target.node, "reveal")
                png, page = await driver.picture(), await driver.look()
                now = page.by_node.get(target.node) if isinstance(target, Element) else None
                box = Box(*target, 0, 0) if isinstance(target, Point) else now.box if now else None
                picture = await asyncio.to_thread(step_picture, png, page, box)
                self._pictures[step] = base64.b64encode(picture).decode()
