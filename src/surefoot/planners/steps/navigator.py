"""Carries out a goal made of plain steps, with no model, and explains where it stopped. Results call it `builtin`.

`task.saves` is true for a whole goal. If it is false, the steps are one line of a recipe, which judges them itself.
`is_last` means that no model follows to take over. `answered` has the calls that an interrupted run has already made.
A claim that `may_go_on` may leave typed values unsent, for a later command in the same page to finish.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

from surefoot.actions.driver import Driver
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.core.snapshot import Snapshot
from surefoot.grounding.rank import ground
from surefoot.perception.signature import held_by
from surefoot.planners.steps.compiler import Compiled, NotPlainSteps, PlainStep
from surefoot.planners.steps.interpreter import StepsInterpreter
from surefoot.programs.claims import completed
from surefoot.programs.navigator import Task
from surefoot.programs.source import Answered
from surefoot.skills.login import offers_log_out

_HOW_TO_SPELL = (
    'as in `open Orders, click Edit in the row SO-1098, set Notes to "call first" and save`. A value in lower case '
    "needs quotation marks, and so does a name with a comma or a word such as and"
)
_OR_A_MODEL = "choose a model with `surefoot model`, or give --model"
_SECONDS_A_STEP = 0.4


def needs_a_model(fault: NotPlainSteps) -> Conclusion:
    return Conclusion("stuck", f"{fault}, so it needs a model: {_OR_A_MODEL}. Or spell out each step, {_HOW_TO_SPELL}.")


class Builtin:
    name = "builtin"

    def __init__(
        self, compiled: Compiled, inputs: Mapping[str, str], *, is_last: bool, answered: Sequence[Answered] = ()
    ) -> None:
        self._compiled, self._inputs, self._is_last = compiled, inputs, is_last
        self.program = replace(compiled.program, answered=answered)

    async def pursue(self, task: Task) -> Conclusion:
        """Runs the steps. If it is called again, as after a CAPTCHA, it resumes at the step that stopped."""
        steps, host = self._compiled.steps, task.host if task.saves else replace(task.host, executions=[])
        async with StepsInterpreter(
            host, self._compiled, self._inputs, task.arbiter, announced=task.saves
        ) as interpreter:
            execution = await interpreter.run(self.program)
            self.program = replace(self.program, answered=execution.answered)
            if execution.stop:
                stop = Conclusion(execution.stop.status, execution.stop.reason)
                return self._stopped(stop, interpreter.left_after(execution), task)
            if doubt := await self._doubt(task):
                return self._stopped(Conclusion("stuck", doubt), steps[-1:], task)
            await interpreter.announce_plan(len(steps))
        claim = replace(execution.claim or Conclusion("done", ""), may_go_on=not self._compiled.is_to_be_saved)
        return await completed(claim, task.driver, "", task.options.output_schema if task.saves else None)

    def afresh(self) -> Builtin:
        """Returns a copy that begins at the first step, for a preview or a proof."""
        return Builtin(self._compiled, self._inputs, is_last=True)

    async def _doubt(self, task: Task) -> str:
        """Returns why the last step seems to have had no effect, or "". No later step would reveal that."""
        if not (task.saves and task.driver.steps):
            return ""
        last = task.driver.steps[-1].outcome
        # The data of `log_in` says whether it entered the password. A user who is already logged in needs no form.
        if last.action == "log_in" and not last.data and not offers_log_out(await task.driver.look()):
            return "there is no login form here"
        if last.action == "click" and last.no_effect:
            return f"{last.summary}, but the click had no effect"
        if _was_left_unsent(task.driver, await task.driver.look()):
            return (
                f"{last.summary} sent nothing, and the page says: {' '.join([*map(str, last.messages), *last.change])}"
            )
        return ""

    def _stopped(self, stop: Conclusion, left: Sequence[PlainStep], task: Task) -> Conclusion:
        done = self._compiled.steps[: len(self._compiled.steps) - len(left)]
        sentences = [
            f"Did: {_listed(done)}." if done else "",
            f"Stopped at `{_listed(left[:1])}`: {stop.reason.rstrip('.')}.",
            f"Not begun: {_listed(left[1:])}." if left[1:] else "",
            f"To go on from here, {_OR_A_MODEL}." if stop.status == "stuck" and self._is_last and task.saves else "",
        ]
        return replace(stop, reason=" ".join(filter(None, sentences)))

    async def plan(self, task: Task) -> list[PlannedStep]:
        """Returns the steps, with a confidence for each target that can be looked up on the start page."""
        page: Snapshot | None = await task.driver.look()
        fallback = "look in menus, tabs and later pages; then " + ("stop" if self._is_last else "hand over")
        plan = []
        for step in self._compiled.steps:
            words, call = task.driver.shown(step.words), task.driver.shown(step.call)
            plan.append(PlannedStep(words, call, _confidence(step, page) if page else None, fallback, _SECONDS_A_STEP))
            page = page if step.kind in ("set", "enter") else None
        return plan


def _was_left_unsent(driver: Driver, page: Snapshot) -> bool:
    """Returns whether a form's button sent no request and left the form filled in, as a validation error does."""
    step = driver.steps[-1]
    outcome, edits = step.outcome, driver.ledger.edits.all
    is_silent = not (outcome.requests or outcome.navigated or any(each.tone == "success" for each in outcome.messages))
    is_still_filled = bool(edits) and all((now := each.now_in(page)) and held_by(now) == each.value for each in edits)
    return any(each.commits for each in step.gestures()) and is_silent and is_still_filled and len(outcome.change) <= 1


def _listed(steps: Sequence[PlainStep]) -> str:
    return "; ".join(each.words for each in steps)


def _confidence(step: PlainStep, page: Snapshot) -> float | None:
    match ast.parse(step.call, mode="eval").body:
        case ast.Call(ast.Name("fill" | "select" | "check"), [ast.Constant(str(label)), *_]):
            matches = ground(label, page, "field")
        case ast.Call(ast.Name("click" | "hover" | "download"), [ast.Constant(str(words)), *_]):
            matches = ground(words, page, "clickable")
        case _:
            return None
    return round(matches[0].confidence, 2) if matches else 0.0
