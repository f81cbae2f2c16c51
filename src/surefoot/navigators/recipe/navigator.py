"""The navigator that replays a recipe, and repairs it where the site has changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from surefoot.actions.gestures.conditions import holds
from surefoot.core.events import Event
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.core.snapshot import Snapshot
from surefoot.navigators.protocol import Task
from surefoot.navigators.recipe.distil import repair
from surefoot.navigators.recipe.effects import shortfall
from surefoot.navigators.recipe.format import Act, Branch, Recipe, RecipeStep, Target, Words, every_step
from surefoot.navigators.recipe.healing import as_recorded
from surefoot.navigators.recipe.replay import Halt, Replay
from surefoot.navigators.recipe.seeking import aside, wait_for_change
from surefoot.navigators.recipe.values import bound
from surefoot.perception.page_state import is_loading, login_form

_SECONDS_A_STEP = 0.3


class Replayer:
    """`is_chosen` says that the user asked for this recipe. Then nobody else takes the goal from the start if it fails."""

    name = "recipe"

    def __init__(self, recipe: Recipe, values: Mapping[str, str], *, is_chosen: bool) -> None:
        self.recipe = recipe
        self.values = values
        self.is_chosen = is_chosen
        self.steps = bound(recipe, values).steps
        self.position = 0
        """How many of the steps are behind it."""
        self.is_between_steps = True
        self.repaired = recipe
        self.verdict: Conclusion | None = None
        self.is_at_fault = False
        self.abandoned: list[Step] = []
        """Steps that led nowhere, if it has gone back to the start for the next navigator."""
        self._writes = [write for each in every_step(self.steps) if each.effect for write in each.effect.writes]
        self._answer = Conclusion("done", "")
        self._logs_in: bool | None = None
        self._has_written = False

    async def pursue(self, task: Task) -> Conclusion:
        """A second call carries on from the step at which the first stopped."""
        self.verdict, ledger = None, task.driver.ledger
        if not self.recipe.goal:  # with no goal to say "twice", the steps say it
            ledger.times_allowed = max([ledger.times_allowed, *Counter(self._writes).values()])
        start, kept = (await task.driver.look()).url, list(self.recipe.steps[: self.position])
        try:
            while self.position < len(self.steps):
                await self._show_progress(task)
                kept += await self._take(task, self.steps[self.position], self.recipe.steps[self.position])
                self.position += 1
            await self._end_login(task)
            if task.options.output_schema is not None and self._answer.data is None:
                raise Halt("stuck", "it reads no data for the schema")
        except Halt as halt:
            self.is_at_fault, self.verdict = halt.is_our_fault, await self._stop(task, halt.conclusion, start)
            return self.verdict
        await self._show_progress(task)
        self.repaired = self.recipe.model_copy(update={"steps": tuple(kept)})
        said = next((each.text for step in task.driver.steps[-1:] for each in step.outcome.messages), "")
        reason = f'The page says "{said}"' if said else "Every step of the recipe had its effect."
        self.verdict = replace(self._answer, reason=self._answer.reason or reason)
        return self.verdict

    async def _show_progress(self, task: Task) -> None:
        lines = (f"[{'x' if at < self.position else ' '}] {each}" for at, each in enumerate(self.recipe.steps))
        self.is_between_steps = True
        await task.driver.events.emit(Event("plan", "\n".join(lines)))
        self.is_between_steps = False

    async def _take(self, task: Task, step: RecipeStep, written: RecipeStep) -> Sequence[RecipeStep]:
        """Returns what should stand in the recipe in place of the step as `written`."""
        if not (isinstance(step, Act) and (step.login or step.optional)):
            await self._end_login(task)
        if isinstance(step, Branch) and isinstance(written, Branch):
            side = "then" if await holds(task.driver, step.check) else "otherwise"
            pairs = zip(getattr(step, side), getattr(written, side), strict=True)
            kept = [each for pair in pairs for each in await self._take(task, *pair)]
            return [written.model_copy(update={side: tuple(kept)})]
        first = len(task.driver.steps)
        try:
            if isinstance(step, Words):
                await self._in_words(task, step)
            elif isinstance(step, Act) and isinstance(written, Act):
                return await self._as_recorded(task, step, written)
        finally:
            is_the_job = not (isinstance(step, Act) and (step.optional or step.login))
            sent = (write for each in task.driver.steps[first:] for write in each.outcome.writes)
            self._has_written |= is_the_job and any(each.fate != "refused" for each in sent)
        return [written]

    async def _as_recorded(self, task: Task, step: Act, written: Act) -> Sequence[RecipeStep]:
        if step.login and self._logs_in is None:
            self._logs_in = await self._is_asked_to_log_in(task, step)
        if step.login and (not self._logs_in or _is_a_link_to(step, await task.driver.look())):
            return [written]
        replay = Replay(task, step, self._writes)
        await replay.take()
        if step.action == "extract" and replay.steps:
            data = replay.steps[-1].outcome.data
            self._answer = Conclusion("done", "", *((data, None) if isinstance(data, str) else (None, data)))
        return repair(written, replay.steps, self.values) if replay.healed else [written]

    async def _is_asked_to_log_in(self, task: Task, first: Act) -> bool:
        """Where the login is all that is left, it is the point, and is left out only for one who is plainly logged in."""
        page, left = await task.driver.look(), self.steps[self.position :]
        if all(isinstance(each, Act) and (each.login or each.optional) for each in left):
            return not _offers_logging_out(page) or any(each.effect and each.effect.writes for each in every_step(left))
        if not page.controls or is_loading(page):
            await wait_for_change(task.driver)
            page = await task.driver.look()
        has_its_link = first.action == "click" and isinstance(first.target, Target) and as_recorded(first.target, page)
        return bool(login_form(page) or has_its_link) and not _offers_logging_out(page)

    async def _end_login(self, task: Task) -> None:
        """A second try with the same password could only lock the account, so a refusal ends the run."""
        logged_in, self._logs_in = self._logs_in, None
        if not (logged_in and _has_a_password_form(await task.driver.look())):
            return
        outcomes = [task.driver.steps[-1].outcome]
        if not outcomes[0].messages:
            outcomes.append(await aside(task.driver, "wait", seconds=3))
        if _has_a_password_form(await task.driver.look()):
            said = " ".join(message.text for each in outcomes for message in each.messages[:2])
            raise Halt("failed", f'The login was refused: "{said}"' if said else "The login did not go through.")

    async def _in_words(self, task: Task, step: Words) -> None:
        first, is_the_goal = len(task.driver.steps), step.do == task.goal
        conclusion = await task.delegate(task.goal if is_the_goal else step.do)
        if conclusion.status != "done":
            self.is_chosen |= is_the_goal and len(self.steps) == 1  # the crew has had its turn at the whole goal
            raise Halt(conclusion.status, conclusion.reason)
        outcomes = [each.outcome for each in task.driver.steps[first:]]
        if step.effect and (missing := shortfall(step.effect, outcomes, lenient=False)):
            raise Halt("stuck", f'"{step}" was carried out, but {missing}')
        if conclusion.answer is not None or conclusion.data is not None:
            self._answer = conclusion

    async def _stop(self, task: Task, conclusion: Conclusion, start: str) -> Conclusion:
        """Once something has been written, starting over could write it again."""
        if conclusion.status != "stuck":
            return conclusion
        at = f"step {min(self.position + 1, len(self.steps))} of {len(self.steps)}"
        reason = f"The recipe stopped at {at}: {conclusion.reason.rstrip('.')}."
        if self.is_chosen or self._has_written or task.options.strict:
            return Conclusion("stuck", reason, is_final=True)
        driver = task.driver
        if (await driver.look()).dialog:
            await aside(driver, "dialog", accept=False)
        if driver.steps or (await driver.look()).url != start:
            await aside(driver, "navigate", url=start)
            if "#" in start:  # that alone loads nothing
                await aside(driver, "reload")
        self.abandoned, self.position = list(driver.steps), 0
        return Conclusion("stuck", f"{reason} Nothing was written, and this is the start page again.")

    async def plan(self, task: Task) -> list[PlannedStep]:
        page, plan, in_view = await task.driver.look(), [], True
        for step, written in zip(self.steps, self.recipe.steps, strict=True):
            target = step.target if isinstance(step, Act) else None
            confidence = (
                float(as_recorded(target, page) is not None) if in_view and isinstance(target, Target) else None
            )
            fallback = "stop" if task.options.strict else "look for it under another name; then hand the step over"
            shown = written if isinstance(step, Act) and step.login else step
            plan.append(
                PlannedStep(
                    getattr(shown, "intent", "") or str(shown), str(shown), confidence, fallback, _SECONDS_A_STEP
                )
            )
            in_view = in_view and isinstance(step, Act) and step.action in ("fill", "select", "check")
        return plan


def _has_a_password_form(page: Snapshot) -> bool:
    form = login_form(page)
    return form is not None and form.password is not None and not _offers_logging_out(page)


def _offers_logging_out(page: Snapshot) -> bool:
    return any(lexicon("page")["log_out"].begins(each.name) for each in page.controls)


def _is_a_link_to(step: Act, page: Snapshot) -> bool:
    """Whether the step only leads to a login form that is in view already, and still blank."""
    form = login_form(page)
    is_blank = form is not None and not any(each and each.value for each in (form.user, form.password))
    return step.action == "click" and is_blank
