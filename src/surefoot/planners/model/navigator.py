"""One model of the crew. Nothing slow is imported until it has a turn."""

from __future__ import annotations

from dataclasses import dataclass, field

from surefoot.core.errors import ModelError
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.planners.model.replies import ReplyReader
from surefoot.programs.navigator import Task

_PLAN = "List the steps that would carry out the goal in a web browser, a short sentence for each. "
_STEPS = {
    "type": "object",
    "properties": {"steps": {"type": "array", "items": {"type": "string"}}},
    "required": ["steps"],
}
_SECONDS_FOR_A_STEP = 0.5


@dataclass
class ModelNavigator:
    name: str
    is_last: bool
    """Whether no model follows. If one does, this one's troubles are handed on and do not end the run."""
    _reader: ReplyReader = field(default_factory=ReplyReader, init=False)
    """It lasts for the run, in which the model may be given several goals or steps."""

    async def pursue(self, task: Task) -> Conclusion:
        from surefoot.actions.external.mcp_servers import connected
        from surefoot.actions.model_fallbacks import assisted
        from surefoot.models.client import LanguageModel, NoAnswer
        from surefoot.planners.model.interpreter import ModelInterpreter
        from surefoot.planners.model.loop import ProgramLoop

        driver = task.driver
        model = LanguageModel(self.name, task.options, driver.budget, task.usage)
        try:
            async with model.client, connected(driver), ModelInterpreter(task, model) as interpreter:
                with assisted(driver, model):
                    return await ProgramLoop(task, model, interpreter, self._reader, self.is_last).run()
        except ModelError as error:
            broke = self.is_last and not isinstance(error, NoAnswer)
            return Conclusion("error" if broke else "stuck", f"{str(error).rstrip('.')}.")

    async def plan(self, task: Task) -> list[PlannedStep]:
        from surefoot.models.client import LanguageModel, NoAnswer
        from surefoot.models.untrusted import EXPLANATION, fenced
        from surefoot.perception.view import view

        model = LanguageModel(self.name, task.options, task.driver.budget, task.usage)
        question = f"Goal: {task.goal}\n{fenced(view(await task.driver.look()))}"
        try:
            steps = (await model.answer(_PLAN + EXPLANATION, question, _STEPS)).get("steps")
        except NoAnswer:
            return []
        seconds = model.slowest + _SECONDS_FOR_A_STEP
        listed = map(str, steps if isinstance(steps, list) else ())
        return [PlannedStep(each, each, None, "the model decides as it goes", seconds) for each in listed]
