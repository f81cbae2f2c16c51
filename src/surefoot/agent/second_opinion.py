"""Has the `--validator-model`, which sees only the goal and the evidence, check a navigator's claim of success.

A navigator is whatever decides the steps: here, plain steps or a model. The validator is asked only about a whole goal
that has passed the run's own checks. If it is not convinced, or gives no answer, `done` becomes `stuck`.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from pydantic_core import to_json

from surefoot.core.result import Conclusion, PlannedStep
from surefoot.core.text import clip
from surefoot.perception.view import view
from surefoot.programs.navigator import Navigator, Task

_JUDGE = "Judge whether the evidence shows that every part of the goal was achieved in a web browser. "
_VERDICT = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "achieved": {"type": "boolean"}},
    "required": ["reason", "achieved"],
}
_LONGEST_DATA = 4_000


@dataclass
class Validated:
    """Wraps a navigator, so that its claims count only if the validator agrees."""

    navigator: Navigator
    validator: str

    def __post_init__(self) -> None:
        self.name = self.navigator.name

    async def pursue(self, task: Task) -> Conclusion:
        judged: Conclusion | None = None

        async def verify(claim: Conclusion) -> Conclusion:
            nonlocal judged
            judged = await task.verify(claim)
            is_a_whole_goal = task.saves  # one step among others, such as "set Price to 5", saves nothing to judge
            if judged.status == "done" and is_a_whole_goal:
                judged = await self._judge(judged, task)
            return judged

        claim = await self.navigator.pursue(replace(task, verify=verify))
        has_verified_itself = claim is judged  # a model does, so that it can try again
        return claim if has_verified_itself else await verify(claim)

    async def plan(self, task: Task) -> list[PlannedStep]:
        return await self.navigator.plan(task)

    async def _judge(self, claim: Conclusion, task: Task) -> Conclusion:
        from surefoot.actions.model_fallbacks import account_of
        from surefoot.models.client import LanguageModel, NoAnswer
        from surefoot.models.untrusted import EXPLANATION, fenced

        given = to_json({"answer": claim.answer, "data": claim.data}, fallback=str).decode()
        evidence = [account_of(task.driver), view(await task.driver.look()), clip(given, _LONGEST_DATA)]
        question = "Goal: {}\nWhat happened: {}\nThe page now: {}\nGiven back: {}".format(
            task.goal, *(fenced(task.driver.credentials.for_a_model(each)) for each in evidence)
        )
        model = LanguageModel(self.validator, task.options, task.driver.budget, task.usage)
        try:
            verdict = await model.answer(_JUDGE + EXPLANATION, question, _VERDICT)
        except NoAnswer as error:
            verdict = {"reason": str(error)}
        if verdict.get("achieved") is True:
            return claim
        return replace(claim, status="stuck", reason=f"The validator was not convinced: {verdict.get('reason')}")


def unwrapped(navigator: Navigator) -> Navigator:
    return navigator.navigator if isinstance(navigator, Validated) else navigator
