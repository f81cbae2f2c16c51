"""The navigator that needs no model."""

from __future__ import annotations

import logging
from dataclasses import replace

from surefoot.actions.driver import Driver
from surefoot.core.errors import LimitReached
from surefoot.core.options import RunOptions
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.core.snapshot import Snapshot
from surefoot.grounding.rank import ground
from surefoot.perception.context import described
from surefoot.perception.page_state import login_form
from surefoot.perception.refs import REF
from surefoot.planners.builtin.executor import Executor, Stop
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.moves import Situation
from surefoot.planners.builtin.reading import Reading, preview
from surefoot.planners.builtin.runner import GoalRunner
from surefoot.programs.navigator import Task

_SECONDS = {"click": 0.5, "select": 0.4, "wait": 5.0}
_SECONDS_OTHERWISE = 0.2
_FALLBACK = "wait, open folded parts, scroll and page; then hand over"
_ADD_A_MODEL = "A model may manage it: choose one with `surefoot model`, or give --model."


class Builtin:
    name = "builtin"

    async def pursue(self, task: Task) -> Conclusion:
        runner = await _runner_for(task)
        conclusion = await _conclusion_of(runner)
        if conclusion.status != "stuck":
            return conclusion
        checklist, user = runner.checklist, runner.executor.now.user
        done = [*([f"log in as {user}"] if user else []), *map(str, checklist.done)]
        told = [
            f"Did: {'; '.join(done)}." if done else "",
            f"Stopped because {conclusion.reason.rstrip('.')}.",
            f"Left: {'; '.join(map(str, checklist.left))}."
            if checklist.left and (checklist.done or not task.model_follows)
            else "",
            _ADD_A_MODEL if task.saves and not task.model_follows else "",
        ]
        return replace(conclusion, reason=" ".join(filter(None, told)))

    async def plan(self, task: Task) -> list[PlannedStep]:
        """Clauses are read against the start page for as long as it would still be the page in view."""
        runner = await _runner_for(task)
        now, clauses, login = runner.executor.now, runner.checklist.left, runner.login
        if login:
            confidence = 1.0 if login_form(now.page) else None
            first = PlannedStep("log in", f"log in as {login.user}", confidence, "follow a link to the login page", 1.0)
            return [first, *(_planned(each, None, in_view=False) for each in clauses)]
        return [_planned(*each) for each in preview(clauses, now)]


def _planned(clause: Clause, reading: Reading | None, in_view: bool) -> PlannedStep:
    if not reading:
        return PlannedStep(str(clause), str(clause), 0.0 if in_view else None, _FALLBACK, _SECONDS["click"])
    move = reading.move
    confidence = round(move.confidence * (0.5 if move.doubt else 1), 2)
    seconds = _SECONDS.get(move.action, _SECONDS_OTHERWISE)
    return PlannedStep(str(clause), str(move), confidence, str(move.otherwise or _FALLBACK), seconds)


async def take_steps(words: str, driver: Driver, options: RunOptions) -> tuple[Conclusion, list[str]]:
    """Hand-driven steps, done only as they are said. With how it ended come what might work, and what was not tried."""

    async def nobody(_: str) -> Conclusion:
        return Conclusion("stuck", "that takes more than a step: give it to `run` as a goal")

    async def as_claimed(claim: Conclusion) -> Conclusion:
        return claim

    runner = await _runner_for(Task(words, driver, options, nobody, as_claimed, saves=False, literal=True))
    try:
        conclusion = await _conclusion_of(runner)
    except LimitReached as limit:
        conclusion = Conclusion("stuck", str(limit))
    left, advice = runner.checklist.left, []
    is_a_mystery = all(step.outcome.ok for step in driver.steps) and not REF.search(conclusion.reason)
    if conclusion.status == "stuck" and left and is_a_mystery:
        advice.append(_advice(left[0], driver, await driver.look()))
    if left[1:]:
        advice.append(f"not tried: {'; '.join(map(str, left[1:]))}")
    return conclusion, advice


def _advice(clause: Clause, driver: Driver, page: Snapshot) -> str:
    """For a step that was not understood."""
    if page.dialog:
        return f"a dialog is open: {page.dialog}; accept or dismiss it first"
    if clause.verb == "upload" and not driver.files:
        return "only a file that the user has given (--file) can be uploaded"
    if not clause.verb:
        return "a step begins with a verb such as click, fill, select, tick, press or scroll; a question or a goal is for run"
    nearest = [each.element for each in ground(clause.rest, page, meaning=False) if each.element.interactive][:3]
    return f"the nearest: {', '.join(map(described, nearest))}" if nearest else "observe or find gives refs to use"


async def _conclusion_of(runner: GoalRunner) -> Conclusion:
    try:
        return await runner.follow()
    except Stop as stop:
        return stop.conclusion
    except (LookupError, ValueError) as fault:  # a page or a wording that it cannot cope with is the next one's to try
        logging.getLogger(__name__).debug("the goal could not be followed", exc_info=True)
        return Conclusion("stuck", f'of a fault of its own at "{runner.executor.intent}": {fault!r}')


async def _runner_for(task: Task) -> GoalRunner:
    driver = task.driver
    return GoalRunner(
        Executor(
            task, Situation(await driver.look(), tuple(each.name for each in driver.files), len(driver.window.tabs))
        )
    )
