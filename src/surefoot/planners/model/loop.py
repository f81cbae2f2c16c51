"""The model's loop: ask for a program, run it, and tell the model what came of it."""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import replace

from pydantic_ai.messages import ModelResponse, ToolCallPart

from surefoot.core.errors import LimitReached, ModelError, UsageError
from surefoot.core.events import Event
from surefoot.core.result import Conclusion
from surefoot.models.client import LanguageModel, NoAnswer, NoTools, TooLong
from surefoot.models.untrusted import fenced
from surefoot.perception.view import view
from surefoot.planners.model.claims import Claims
from surefoot.planners.model.history import History
from surefoot.planners.model.progress import Progress
from surefoot.planners.model.replies import IN_A_BLOCK, ReplyReader
from surefoot.planners.model.tool import code_of, draft_of, exec_tool
from surefoot.programs import layers
from surefoot.programs.execution import Execution, step_lines
from surefoot.programs.interpreter import Interpreter
from surefoot.programs.layers import Sight
from surefoot.programs.navigator import Task
from surefoot.programs.reference import reference, tools_reference
from surefoot.programs.source import Program

_TURNS_FOR_A_STEP = 2
"""Reading costs no step, so turns have a limit of their own."""
_LONGEST_PRINTED = 16_000
_SECONDS_TO_FINISH = 5
_MOST_SILENT_TURNS = 3
_TIGHT_VIEW_TOKENS = 500
_TIGHT_RESULT_CHARACTERS = 2_000


class ProgramLoop:
    def __init__(
        self, task: Task, model: LanguageModel, interpreter: Interpreter, reader: ReplyReader, is_last: bool
    ) -> None:
        self._task, self._driver, self._model, self._interpreter = task, task.driver, model, interpreter
        self._reader = reader
        self._vision = task.options.model_mode == "vision"
        self._tools = [exec_tool(takes_a_recipe=task.review is not None)]
        self._claims = Claims(task, is_last)
        self._progress = Progress(task.driver)
        self._conclusion: Conclusion | None = None
        self._turns = self._silent_turns = 0
        self._page_told = self._tools_told = ""

    async def run(self) -> Conclusion:
        functions = reference(await self._interpreter.functions())
        self._history = History(self._task, functions, self._interpreter.answers, self._model.pointing.explanation)
        while not (self._conclusion or self._progress.stalled or self._silent_turns >= _MOST_SILENT_TURNS):
            try:
                await self._turn()
            except NoTools as error:
                if self._reader.has_called_a_tool or not self._tools:
                    raise
                self._tools = []
                self._history.go_without_tools()
                await self._driver.events.emit(Event("notice", f"going on without tools, because of {error}"))
        if self._conclusion:
            if self._conclusion.status == "done":
                await self._ask_for_a_recipe()
            return self._conclusion
        why = self._progress.stalled or f"{_MOST_SILENT_TURNS} replies in a row held no program"
        last = f"; the last step: {self._driver.steps[-1].outcome.lines()[0]}" if self._driver.steps else ""
        return Conclusion("stuck", f"{self._model.name} was stopped because {why}{last}.")

    async def _turn(self) -> None:
        history = self._history
        added = await self._task.listen() if self._task.listen else []
        if history.is_due_to_fold or added != history.added or await self._spare_tokens() < 0:
            history.added = added
            history.fold(await self._page(afresh=True))
            if await self._spare_tokens() < 0:
                await self._fold_tightly()
        if limit := self._limit_near():
            await self._last_turn(limit)
            return
        self._turns += 1
        response = await self._ask()
        if not (calls := self._reader.calls_in(response)):
            self._silent_turns += 1
            history.tell(self._reminder(), in_reply_to=response)
            return
        self._silent_turns = 0
        results = await self._answer(calls)
        history.add(response, results, Sight("") if self._conclusion else await self._page())

    def _reminder(self) -> str:
        if self._reader.has_called_a_tool:
            how = "Call exec"
        else:
            how = f"{'Call exec or, if you cannot, give' if self._tools else 'Give'} the program {IN_A_BLOCK}"
        return f"Nothing ran. {how}. If you have ended, run done() or fail(reason)."

    async def _ask_for_a_recipe(self) -> None:
        """One more call, if what it has written cannot be kept; a second, if mending that shows another fault.

        The chore is done, whatever comes of this.
        """
        task, budget = self._task, self._driver.budget
        if not (task.review and self._history.is_answered and (fault := await task.review())):
            return
        self._history.tell(
            f"That is done. But it cannot be run again as it stands: {fenced(fault)} Give as code the whole chore, "
            "from the first page, as one program that takes the steps that worked, and reads from the page whatever "
            "depends on the day. It is only rehearsed. Use judge, which needs a model each time, only where code cannot do."
        )
        with contextlib.suppress(ModelError, LimitReached, UsageError, TimeoutError):
            async with asyncio.timeout(budget.seconds_left - _SECONDS_TO_FINISH):
                response = await self._draft()
                calls = self._reader.calls_in(response)
                if calls and (other := await task.review()) not in ("", fault):
                    told = Sight(f"Nothing was run. It still cannot be kept: {fenced(other)} Give all of it again.")
                    self._history.add(response, [(call, told) for call in calls], Sight(""))
                    await self._draft()

    async def _draft(self) -> ModelResponse:
        response = await self._model.converse(
            self._history.messages, self._tools, force="exec" if self._tools else None
        )
        for call in self._reader.calls_in(response)[-1:]:
            self._task.executions[-1].draft = draft_of(call) or code_of(call)
        return response

    async def _page(self, afresh: bool = False) -> Sight:
        """The one view of a turn, fenced, with any tools from outside that are new."""
        if afresh:
            self._page_told = self._tools_told = ""
            self._interpreter.forget_views()
        whole = view(await self._driver.look())
        self._claims.shown.append(whole)
        if whole == self._page_told and not self._vision:
            sight = Sight("The page is as it was.")
        else:
            sight = await layers.read(
                self._driver, "screenshot" if self._vision else "view", seen=self._interpreter.views
            )
            sight = replace(sight, text=f"The page: {fenced(sight.text)}")
        text = sight.text
        tools = tools_reference(await self._interpreter.functions())
        if tools and tools != self._tools_told:
            text += f"\nMore functions: {tools}"
        self._page_told, self._tools_told = whole, tools
        return replace(sight, text=text)

    async def _ask(self) -> ModelResponse:
        try:
            return await self._model.converse(self._history.messages, self._tools)
        except TooLong:
            await self._fold_tightly()
        try:
            return await self._model.converse(self._history.messages, self._tools)
        except TooLong as error:
            raise NoAnswer(f"even a shortened history is too long for {error}") from None

    async def _spare_tokens(self) -> float:
        return await self._model.spare_tokens(self._history.messages, self._tools)

    async def _fold_tightly(self) -> None:
        self._interpreter.forget_views()
        tight = Sight(f"The page: {fenced(view(await self._driver.look(), _TIGHT_VIEW_TOKENS))}")
        self._history.fold(await self._page(afresh=True) if self._vision else tight, _TIGHT_RESULT_CHARACTERS)

    async def _answer(self, calls: list[ToolCallPart]) -> list[tuple[ToolCallPart, Sight]]:
        """Several calls in one turn run in order, until one fails."""
        results: list[tuple[ToolCallPart, Sight]] = []
        has_failed = False
        for call in calls:
            if has_failed or self._conclusion:
                results.append((call, Sight("not run, since the call before it failed")))
                continue
            try:
                execution = await self._execute(Program(code_of(call)))
            except UsageError as error:
                await self._progress.note(call.args_as_json_str(), ())
                results.append((call, Sight(f"nothing ran: {error}")))
                has_failed = True
                continue
            execution.draft = draft_of(call)
            doubt = await self._conclude(execution)
            has_failed = bool(execution.stop or doubt)
            results.append((call, self._told(execution, doubt)))
        return results

    async def _execute(self, program: Program) -> Execution:
        execution = await self._interpreter.run(program)
        learned = tuple(filter(None, (execution.printed, *execution.pictures)))
        await self._progress.note(program.code, [each.outcome for each in execution.steps], learned)
        return execution

    async def _conclude(self, execution: Execution) -> str:
        """Gives the doubt, if the program claimed `done` and the model is to hear why that was not accepted."""
        self._claims.shown += [*step_lines(execution.steps), execution.printed]
        if execution.stop and execution.stop.status == "needs_human":
            self._conclusion = Conclusion("needs_human", execution.stopped)
        elif execution.claim:
            weighed = await self._claims.weigh(execution.claim)
            if isinstance(weighed, str):
                return weighed
            self._conclusion = weighed
        return ""

    def _told(self, execution: Execution, doubt: str) -> Sight:
        # The step that stopped the program is told once, with its line.
        failed = execution.calls[-1].steps[-1:] if execution.stop and execution.calls else []
        steps = [each for each in execution.steps if not (each in failed and each.outcome.refusal)]
        prints, room = [], _LONGEST_PRINTED
        for at, printed in execution.prints:
            if room >= 0:
                cut = f"\n... cut, of {len(execution.printed):,} characters: print less" if len(printed) > room else ""
                prints.append((at - execution.first_step, printed[:room] + cut))
            room -= len(printed)
        said = "\n".join(filter(None, [*step_lines(steps, prints), execution.stopped]))
        text = "\n".join(filter(None, (said and fenced(said), doubt)))
        return Sight(text or "ran", execution.pictures[-1] if execution.pictures else None)

    def _limit_near(self) -> str:
        """The limit that leaves room for one more turn at most."""
        budget = self._driver.budget
        if budget.steps >= budget.max_steps or self._turns >= budget.max_steps * _TURNS_FOR_A_STEP:
            return f"{budget.max_steps:g} steps"
        if budget.seconds_left < 2 * self._model.slowest:
            return f"{budget.timeout:g} s"
        if not self._model.can_afford(self._history.messages, self._tools, calls=2):
            return f"${budget.max_cost:g}"
        return ""

    async def _last_turn(self, limit: str) -> None:
        """Kept for an answer. Whatever the model found is given back, even if it did not get to the end."""
        self._history.tell(
            f"The limit of {limit} leaves only this turn. Take no step: run done(), "
            "or fail(reason, answer=what you have found)."
        )
        calls = self._reader.calls_in(await self._ask())
        with self._driver.budget.no_more_steps():
            await self._answer(calls[-1:])
        if not (said := self._conclusion):
            raise LimitReached(f"the limit of {limit} was reached")
        if said.status == "stuck":
            self._conclusion = replace(said, reason=f"Stopped because the limit of {limit} was reached: {said.reason}")
