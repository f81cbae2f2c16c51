"""Running a model's programs: its points are in its own terms, and the pages that it meets are kept."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from surefoot.actions.registry import Action
from surefoot.actions.targets import element_at
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Point, Snapshot
from surefoot.models.client import LanguageModel
from surefoot.programs.execution import Call
from surefoot.programs.functions import Function
from surefoot.programs.interpreter import Interpreter
from surefoot.programs.navigator import Task

_PLACE = re.compile(r"[(\[]?\s*\d+(?:\.\d+)?(?:\s*,\s*\d+(?:\.\d+)?){1,3}\s*[)\]]?")
_MOST_PAGES_KEPT = 300


class ModelInterpreter(Interpreter):
    def __init__(self, task: Task, model: LanguageModel) -> None:
        super().__init__(replace(task.host, model=lambda: model))
        self._model, self._pages_kept = model, 0

    async def perform(self, function: Function, call: Call) -> Outcome:
        page, aimed = await self.driver.look(), dict(call.params)
        if self._pages_kept < _MOST_PAGES_KEPT:
            call.page, self._pages_kept = page, self._pages_kept + 1
        if function.action and function.action.is_built_in:
            for name in {"target", "to"} & aimed.keys():
                aimed[name] = self._aimed(function.action, aimed[name], page)
        return await super().perform(function, replace(call, params=aimed))

    def _aimed(self, action: Action, target: Any, page: Snapshot) -> Any:
        """A box stands for its centre, and a point for the field under it if the action needs a field."""
        numbers = [float(each) for each in re.findall(r"[\d.]+", str(target))] if _PLACE.fullmatch(str(target)) else []
        if not numbers or len(numbers) % 2 or any(each.name == target for each in page.controls):
            return target
        point = Point(*self._model.pointing.pixels(numbers, page.viewport.width, page.viewport.height))
        under = element_at(page, point) if action.effect == "sets" or action.wants == "file" else None
        return under.ref if under else f"{point.x:g},{point.y:g}"
