"""Provides the navigator that replays a recipe and updates it where the site has changed.

A navigator is one way of pursuing a goal: a recipe, plain steps or a model. A replay that is `stuck` goes back to the start
page for the next navigator, unless that is ruled out (`_is_final`). `seen` holds each call's recorded target and effect,
and `answered` the results of the calls already made, with which a stopped program resumes.

Healing finds a call's target again during a replay, and `repaired` is the recipe with those finds. Mending is a model's
rewrite of the program. A mended program that has no `change` blocks is held to the writes that the original sent.
"""

from __future__ import annotations

import ast
import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from surefoot.actions.external.mcp_servers import connected
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion, PlannedStep
from surefoot.programs.claims import completed
from surefoot.programs.execution import Execution
from surefoot.programs.navigator import Task
from surefoot.programs.source import Answered, Program
from surefoot.recipes.calls import calls_in, function_of, names_read, place_of, seen_by_place
from surefoot.recipes.format import Recipe
from surefoot.recipes.healing import as_recorded
from surefoot.recipes.interpreter import Healed, RecipeInterpreter, program_of
from surefoot.recipes.lists import ListCheck
from surefoot.recipes.repairs import repaired
from surefoot.recipes.replay_guards import KnownWrites
from surefoot.recipes.values import bound
from surefoot.skills.looking import seek

_SECONDS_PER_STEP = 0.3
_MIN_CHANGE_LIMIT, _CHANGE_LIMIT_FACTOR = 10, 5
_STAY_ON_THE_PAGE = ("fill", "select", "check")


class Replayer:
    """Replays one recipe. If the user asked for it (`is_chosen`), no other navigator restarts the goal when it fails."""

    name = "recipe"

    def __init__(
        self, recipe: Recipe, values: Mapping[str, str], *, is_chosen: bool, answered: Sequence[Answered] = ()
    ) -> None:
        self.recipe = recipe
        self.values = values
        self.is_chosen = is_chosen
        self.repaired = recipe
        self.gives_way = False
        """This is True if plain steps can restart the goal, should the recipe stop before it has written anything."""
        self.execution: Execution | None = None
        self._is_a_repair = False
        self.verdict: Conclusion | None = None
        self.is_at_fault = False
        """This is True if the replay stopped because the recipe no longer fits, and not because the site refused."""
        self.abandoned: list[Step] = []
        """These steps were given up when the replay returned to the start page for the next navigator."""
        self.program = replace(program_of(recipe, values), answered=answered, retraces=bool(answered))
        self.seen = seen_by_place(self.program, bound(recipe, values))
        self._healed: Healed = {}
        self._recorded_effects = [each.effect for each in self.seen.values() if each.effect]
        self._has_written = bool(answered)

    async def pursue(self, task: Task) -> Conclusion:
        """Runs the recipe. A second call resumes at the call where the first stopped."""
        self.verdict, driver = None, task.driver
        writes = Counter(each.call for each in self.seen.values() if each.effect and each.effect.writes)
        driver.ledger.times_allowed = max([1, *writes.values()])  # The site has accepted each of them before.
        driver.gate.reads.rulings |= self.recipe.requests
        start = (await driver.look()).url
        lists = ListCheck(self.recipe, self.values)
        only_known_writes = KnownWrites([write for each in self._recorded_effects for write in each.writes])
        async with (
            connected(driver),
            RecipeInterpreter(task, self.values, self.seen, self._healed, lists) as interpreter,
        ):
            is_a_repair_without_blocks = self._is_a_repair and not self.program.has_blocks
            with driver.guarded_by(only_known_writes) if is_a_repair_without_blocks else contextlib.nullcontext():
                self.execution = execution = await interpreter.run(self.program)
        self.program = replace(self.program, answered=execution.answered, retraces=False)
        self._has_written |= interpreter.has_written
        self.is_chosen |= interpreter.has_handed_over_the_goal
        if execution.stop:
            self.is_at_fault = execution.stop.status == "stuck" or interpreter.lacks_what_it_named
            self.verdict = await self._stop(task, execution, start)
            return self.verdict
        self.repaired = repaired(self.recipe, self._healed, self.values)
        self.verdict = await self._claim(task, execution.claim or Conclusion("done", ""), interpreter.found)
        return self.verdict

    def usual_limit(self, most_made: int) -> int:
        """Returns the default for --max-changes. A recipe that stores no count of changes is judged by its writing calls."""
        writing = sum(bool(each.effect and each.effect.writes) for each in self.recipe.seen)
        return max(_MIN_CHANGE_LIMIT, _CHANGE_LIMIT_FACTOR * max(most_made, self.recipe.changes or writing))

    def afresh(self) -> Replayer:
        return Replayer(self.repaired, self.values, is_chosen=True)

    def mended(self, program: Program, values: Mapping[str, str]) -> Replayer:
        """Returns a replayer for a model's repair, without what was recorded of the failed line and of the lists."""
        stopped_at = self.execution.stop.line if self.execution and self.execution.stop else 0
        seen = seen_by_place(Program(self.recipe.program), self.recipe.seen)
        kept = tuple(each for (line, _), each in seen.items() if line != stopped_at)
        inputs_read, secrets_read = names_read(program.tree)
        new = inputs_read - self.values.keys()
        fixed = self.recipe.fixed | {name: each for name, each in values.items() if name in new}
        secrets = (*self.recipe.secrets, *sorted(secrets_read - {*self.recipe.secret_names}))
        changes = {"program": program.code, "lists": (), "fixed": fixed, "secrets": secrets}
        recipe = self.recipe.model_copy(update=changes | {"seen": kept})
        repair = Replayer(recipe, {**values}, is_chosen=True)
        repair._is_a_repair, repair._recorded_effects = True, self._recorded_effects
        return repair

    async def _claim(self, task: Task, claim: Conclusion, found: Conclusion | None) -> Conclusion:
        """Completes a claim of `done`. If it has no result, it takes `found`, the last `extract` or question's."""
        if claim.status != "done":
            return claim
        if found and claim.answer is None and claim.data is None:
            claim = found
        if task.options.output_schema is not None and claim.data is None:
            self.is_at_fault = True
            return Conclusion("stuck", "The recipe reads no data for the schema.", is_final=self._is_final(task))
        return await completed(replace(claim, may_go_on=True), task.driver, "", task.options.output_schema)

    def _is_final(self, task: Task) -> bool:
        """Returns True if no other navigator may start over, as after a write, which it could repeat. A model may still repair."""
        has_written = self._has_written or bool(task.driver.ledger.sent_by_hand)
        return self.is_chosen or has_written or task.options.strict or not self.gives_way

    async def _stop(self, task: Task, execution: Execution, start: str) -> Conclusion:
        assert execution.stop
        if execution.stop.status != "stuck":
            return Conclusion(execution.stop.status, f"{execution.stop.reason.rstrip('.')}.")
        reason = execution.stopped.replace("Stopped", "The recipe stopped", 1)
        if self._is_final(task):
            return Conclusion("stuck", reason, is_final=True)
        driver = task.driver
        if (await driver.look()).dialog:
            await seek(driver, "dialog", accept=False)
        if driver.steps or (await driver.look()).url != start:
            await driver.step("navigate", {"url": start}, counted=False)
            if "#" in start:  # that alone loads nothing
                await driver.step("reload", {}, counted=False)
        self.abandoned, self.program = list(driver.steps), replace(self.program, answered=())
        return Conclusion("stuck", f"{reason} It has gone back to the start.")

    async def plan(self, task: Task) -> list[PlannedStep]:
        """Lists the statements for a dry run. Targets are looked for only until a statement may leave this page."""
        page, plan, in_view = await task.driver.look(), [], True
        fallback = "stop" if task.options.strict else "look for it under another name; then have a model mend it"
        for statement in self.program.tree.body:
            seen = next((self.seen.get(place_of(each)) for each in calls_in(statement)), None)
            confidence = float(bool(as_recorded(seen.target, page))) if in_view and seen and seen.target else None
            line = ast.get_source_segment(self.program.code, statement) or ""
            plan.append(PlannedStep((seen and seen.intent) or line, line, confidence, fallback, _SECONDS_PER_STEP))
            in_view = in_view and function_of(statement) in _STAY_ON_THE_PAGE
        return plan
