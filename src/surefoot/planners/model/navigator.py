"""One model of the crew. Nothing slow is imported until it has a turn."""

from __future__ import annotations

from dataclasses import dataclass, field

from surefoot.core.errors import ModelError
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.planners.model.replies import ReplyReader
from surefoot.programs.navigator import Task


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
        from surefoot.planners.model.attempts import Attempts
        from surefoot.planners.model.interpreter import ModelInterpreter
        from surefoot.planners.model.loop import ProgramLoop
        from surefoot.planners.model.reviewer import Reviewer

        assert task.draft
        driver, options = task.driver, task.options
        model = LanguageModel(self.name, options, driver.budget, task.usage)
        reviewer = Reviewer(LanguageModel(options.validator_model or self.name, options, driver.budget, task.usage))
        try:
            async with model.client, connected(driver), ModelInterpreter(task, model, task.draft.given) as looker:
                attempts = Attempts(task, model, looker, reviewer)
                with assisted(driver, model), attempts.guarding():
                    return await ProgramLoop(task, model, looker, attempts, self._reader, self.is_last).run()
        except ModelError as error:
            broke = self.is_last and not isinstance(error, NoAnswer)
            return Conclusion("error" if broke else "stuck", f"{str(error).rstrip('.')}.")

    async def plan(self, task: Task) -> list[PlannedStep]:
        """It has none until it has written its program."""
        return []
