"""Runs a model's programs. It converts the model's screen coordinates to targets, and records the pages that it visits.

Up to a limit, the page before a call is kept as `call.page`, from which the site map learns what that call opened.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from surefoot.actions.registry import Action
from surefoot.actions.targets import element_at
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.core.snapshot import Point, Snapshot
from surefoot.models.client import LanguageModel
from surefoot.perception.folding import Seen
from surefoot.programs.execution import Call
from surefoot.programs.functions import Function
from surefoot.programs.interpreter import Interpreter
from surefoot.programs.navigator import Task
from surefoot.programs.runner import plan_of
from surefoot.programs.source import Program, Vocabulary

_COORDINATES = re.compile(r"[(\[]?\s*\d+(?:\.\d+)?(?:\s*,\s*\d+(?:\.\d+)?){1,3}\s*[)\]]?")
_MOST_PAGES_KEPT = 60


class ModelInterpreter(Interpreter):
    def __init__(self, task: Task, model: LanguageModel, inputs: Mapping[str, str]) -> None:
        super().__init__(replace(task.host, model=lambda: model), inputs=dict(inputs))
        self._model, self._pages_kept = model, 0

    async def check(self, program: Program, inputs: Mapping[str, str], more: Mapping[str, Function]) -> None:
        """Raises `UsageError` for errors found before the program runs. `more` are the functions of a mended recipe."""
        secrets = [each.name for each in self.driver.secrets]
        self._inputs |= inputs  # a look may use the names that the last attempt gave
        program.check(Vocabulary({**more, **await self.functions()}, inputs, [*secrets, *inputs]))

    async def perform(self, function: Function, call: Call) -> Outcome:
        page, params = await self.driver.look(), dict(call.params)
        if self._pages_kept < _MOST_PAGES_KEPT:
            call.page, self._pages_kept = page, self._pages_kept + 1
        if function.action and function.action.is_built_in:
            for name in {"target", "to"} & params.keys():
                params[name] = self._resolve_point(function.action, params[name], page)
        return await super().perform(function, replace(call, params=params))

    def _resolve_point(self, action: Action, target: Any, page: Snapshot) -> Any:
        """Converts a point, or a box's centre, to pixels, or to the field under it if the action needs a field."""
        # Each model has its own scale (`pointing`). A control's name, such as "1,250", is not taken for a point.
        numbers = (
            [float(each) for each in re.findall(r"[\d.]+", str(target))] if _COORDINATES.fullmatch(str(target)) else []
        )
        if not numbers or len(numbers) % 2 or any(each.name == target for each in page.controls):
            return target
        point = Point(*self._model.pointing.pixels(numbers, page.viewport.width, page.viewport.height))
        under = element_at(page, point) if action.effect == "sets" or action.wants == "file" else None
        return under.ref if under else f"{point.x:g},{point.y:g}"


@dataclass
class AttemptRunner:
    """Wraps one attempt as a navigator, so that it can be previewed and proved like any other program."""

    program: Program
    inputs: Mapping[str, str]
    model: LanguageModel
    views: Seen

    def __post_init__(self) -> None:
        self.name = self.model.name

    async def pursue(self, task: Task) -> Conclusion:
        async with ModelInterpreter(task, self.model, self.inputs) as interpreter:
            interpreter.views = self.views
            execution = await interpreter.run(self.program)
        if execution.stop:
            return Conclusion(execution.stop.status, execution.stopped)
        return execution.claim or Conclusion("done", "")

    def afresh(self) -> AttemptRunner:
        return AttemptRunner(Program(self.program.code), self.inputs, self.model, Seen())

    async def plan(self, task: Task) -> list[PlannedStep]:
        return plan_of(self.program)
