"""Runs a recipe's program, sending each recorded call through `Replay` to check its target and its effect.

`seen` holds each call's recording, by its line and column. `perform` runs an action: it skips a needless login, fills
in the records that this run has picked, and replays the call. If a changed site made it run differently, its steps go
into `healed`. `serve` runs the other functions. A `Halt` from either stops the program.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from typing import Any

from surefoot.actions.gestures.conditions import holds as check_holds
from surefoot.actions.registry import registry
from surefoot.core.errors import UsageError
from surefoot.core.options import Check
from surefoot.core.outcome import Outcome, Step
from surefoot.core.result import Conclusion
from surefoot.programs.execution import Call, Execution, Stop
from surefoot.programs.functions import Function, function_of, of_action
from surefoot.programs.interpreter import Interpreter
from surefoot.programs.literals import quoted
from surefoot.programs.navigator import Task
from surefoot.programs.sandbox import Fault
from surefoot.programs.source import Program
from surefoot.recipes.calls import Place
from surefoot.recipes.effects import missing_effect
from surefoot.recipes.format import Recipe, Seen
from surefoot.recipes.lists import ListCheck
from surefoot.recipes.login import RecordedLogin
from surefoot.recipes.picks import Picks, has_picks
from surefoot.recipes.replay import Halt, Replay
from surefoot.recipes.values import SLOT, filled

Healed = dict[Place, tuple[str, Sequence[Step]]]


def do(words: str) -> None:
    """A step in words. One that is not a plain step needs a model each time. As in a goal, {NAME} is an input or a secret."""


def holds(check: str) -> None:
    """Whether a check, written as for --expect, is true."""


def recipe_functions() -> dict[str, Function]:
    """Returns the functions that only a recipe may call, plus the opt-in actions, which refuse if they are not enabled."""
    actions = [of_action(each) for each in registry if each.opt_in or each.name in ("assert", "if")]
    return {each.name: each for each in (*actions, function_of(do), function_of(holds))}


def program_of(recipe: Recipe, values: Mapping[str, str]) -> Program:
    """Returns the recipe's program, with each `secret(...)` redirected if this run gives it as an input or another secret."""
    code = recipe.program
    for name in values.keys() & recipe.secret_names:
        other = SLOT.fullmatch(values[name])
        for written in (quoted(name), repr(name)):
            code = code.replace(f"secret({written})", f"secret({other[1]!r})" if other else f"inputs[{written}]")
    return Program(code, "the recipe")


class RecipeInterpreter(Interpreter):
    def __init__(
        self, task: Task, values: Mapping[str, str], seen: Mapping[Place, Seen], healed: Healed, lists: ListCheck
    ) -> None:
        super().__init__(task.host, inputs={**task.options.variables, **values})
        self._task, self._values, self._seen, self._healed = task, values, seen, healed
        self._lists = lists
        self._picks = Picks(ast.Module([], []))
        self._login = RecordedLogin(task.driver, seen)
        self._writes = [write for each in seen.values() if each.effect for write in each.effect.writes]
        self.found: Conclusion | None = None
        """This is the result of the last `extract` or question."""
        self.has_written = self.has_handed_over_the_goal = self.lacks_what_it_named = False

    async def functions(self) -> dict[str, Function]:
        return recipe_functions() | await super().functions()

    async def run(self, program: Program) -> Execution:
        self._picks = Picks(program.tree)
        execution = await super().run(program)
        if not execution.stop:
            try:
                await self._login.end()
            except Halt as halt:
                execution.stop = Stop(halt.conclusion.reason, 0, halt.conclusion.status)
        return execution

    async def perform(self, function: Function, call: Call) -> Outcome:
        place, first = (call.line, call.column), len(self.driver.steps)
        seen, call = self._seen.get(place), self.with_the_schema(call)
        try:
            if await self._login.leaves_out(place, call.function):
                return Outcome(call.function, "no login is asked for")
            if seen and has_picks(seen.plain()):
                seen = self._picks.bound(seen, (await self.driver.look()).title)
            if not seen and call.function != "assert_":
                outcome = await super().perform(function, call)
            else:
                replay = Replay(self._task, function, call, seen or Seen(call=""), self._writes)
                with self.driver.logging_in(bool(seen and seen.login and not (seen.effect and seen.effect.writes))):
                    outcome = await replay.take()
                if replay.healed:
                    self._healed[place] = call.function, self.driver.steps[first:]
            if call.function == "rows" and outcome.ok and (difference := await self._lists.difference(self.driver)):
                raise Halt("stuck", difference)
        except Halt as halt:
            self.lacks_what_it_named = halt.is_our_fault  # the recipe no longer fits; the site did not refuse
            self.stop(halt.conclusion.reason, call, halt.conclusion.status)
        finally:
            self._note_writes(first, seen)
        self._picks.note(call, outcome)
        if call.function == "extract" and outcome.ok:
            data = outcome.data
            self.found = Conclusion("done", "", *((data, None) if isinstance(data, str) else (None, data)))
        return outcome

    async def serve(self, call: Call) -> Any:
        if call.function not in ("do", "holds"):
            return await super().serve(call)
        first, seen = len(self.driver.steps), self._seen.get((call.line, call.column))
        try:
            await self._login.end()
            if call.function == "holds":
                return await check_holds(self.driver, Check.of(call.params["check"]))
            return await self._run_worded_step(str(call.params["words"]), seen)
        except UsageError as error:
            raise Fault(str(error)) from None
        except Halt as halt:
            self.stop(halt.conclusion.reason, call, halt.conclusion.status)
        finally:
            self._note_writes(first, seen)

    async def _run_worded_step(self, wording: str, seen: Seen | None) -> str | None:
        task, first, words = self._task, len(self.driver.steps), filled(wording, self._values)
        dated = SLOT.sub(lambda slot: filled(slot[0], self._values) if slot[2] else slot[0], wording)
        conclusion = await task.delegate(dated, self._values)
        if conclusion.status != "done":
            self.has_handed_over_the_goal = words == task.goal  # the planners have then tried the whole goal
            raise Halt(conclusion.status, conclusion.reason)
        outcomes = [each.outcome for each in self.driver.steps[first:]]
        if seen and seen.effect and (missing := missing_effect(seen.effect, outcomes, lenient=False)):
            raise Halt("stuck", f'"{words}" was carried out, but {missing}')
        if conclusion.answer is not None or conclusion.data is not None:
            self.found = conclusion
        return conclusion.answer

    def _note_writes(self, first: int, seen: Seen | None) -> None:
        sent = (write for each in self.driver.steps[first:] for write in each.outcome.writes)
        is_the_job = not (seen and (seen.optional or seen.login))
        self.has_written |= is_the_job and any(each.fate != "refused" and not each.is_aside for each in sent)
