"""Sets a language model to work on a goal. The model libraries are slow to import, so they load only when it starts."""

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
    """If another model follows, this one's errors hand the task over and do not end the run."""
    _reader: ReplyReader = field(default_factory=ReplyReader, init=False)
    """It lasts for the whole run, in which the model may be given several goals or steps."""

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
            async with model.client, connected(driver), ModelInterpreter(task, model, task.draft.given) as interpreter:
                attempts = Attempts(task, model, interpreter, reviewer)
                with assisted(driver, model), attempts.guarding():
                    return await ProgramLoop(task, model, interpreter, attempts, self._reader, self.is_last).run()
        except ModelError as error:
            is_fatal = self.is_last and not isinstance(error, NoAnswer)
            return Conclusion("error" if is_fatal else "stuck", f"{str(error).rstrip('.')}.")

    async def plan(self, task: Task) -> list[PlannedStep]:
        """Returns no steps, since a model has no plan until it has written its program."""
        return []
