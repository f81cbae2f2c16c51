"""The tool loop: ask the model, run its calls in order, and tell it what came of them."""

from __future__ import annotations

import re

from pydantic_ai.messages import ModelResponse, ToolCallPart
from pydantic_ai.tools import ToolDefinition

from surefoot.actions.external.tools import outside_tools
from surefoot.core.errors import LimitReached
from surefoot.core.events import Event
from surefoot.core.result import Conclusion
from surefoot.core.text import clip
from surefoot.models.client import LanguageModel, NoAnswer, Rejected, TooLong
from surefoot.models.untrusted import fenced
from surefoot.navigators.model import layers, tools
from surefoot.navigators.model.dispatch import Dispatcher
from surefoot.navigators.model.history import History
from surefoot.navigators.model.layers import Sight
from surefoot.navigators.protocol import Task
from surefoot.perception.view import view

_TURNS_FOR_A_STEP = 2
"""Reading costs no step, so turns have a limit of their own."""
_MOST_SILENT_TURNS = 2
_TIGHT_VIEW_TOKENS = 500
_TIGHT_RESULT_CHARACTERS = 2_000


class ToolLoop:
    def __init__(self, task: Task, model: LanguageModel, is_last: bool) -> None:
        self._task, self._driver, self._model = task, task.driver, model
        self._vision = task.options.model_mode == "vision"
        self._history = History(task)
        self._bench = Dispatcher(task, self._history.memory, is_last)
        self._tools = tools.offered(task.options.enable, self._vision)
        self._turns = self._silent_turns = 0

    async def run(self) -> Conclusion | None:
        """None if the model turns out to be unable to call tools."""
        bench = self._bench
        try:
            while not (bench.conclusion or bench.progress.stalled or self._silent_turns >= _MOST_SILENT_TURNS):
                await self._turn()
        except Rejected as rejection:
            if bench.understood or "tool" not in str(rejection).lower():
                raise
        if bench.conclusion:
            return bench.conclusion
        if bench.understood:
            why = bench.progress.stalled or "it called no tool"
            last = f"; the last step: {self._driver.steps[-1].outcome.lines()[0]}" if self._driver.steps else ""
            return Conclusion("stuck", f"{self._model.name} was stopped because {why}{last}.")
        await self._driver.events.emit(Event("notice", f"{self._model.name} made no usable tool call: it gets choices"))
        return None

    async def _turn(self) -> None:
        memory, known = self._history.memory, self._history.memory.added
        memory.added = await self._task.listen() if self._task.listen else []
        if self._history.is_due_to_fold or memory.added != known:
            self._history.fold(await self._page())
        offered = [*self._tools, *await self._outside()]
        if limit := self._limit_near(offered):
            await self._last_turn(limit)
            return
        self._turns += 1
        response = await self._ask(offered)
        if not response.tool_calls:
            self._silent_turns += 1
            self._history.tell("Call a tool. If you have ended, call finish.", in_reply_to=response)
            return
        acted = len(self._driver.steps)
        results = await self._run(response.tool_calls)
        self._silent_turns = 0 if self._bench.understood else self._silent_turns + 1
        shows_page = self._vision and len(self._driver.steps) > acted and not self._bench.conclusion
        self._history.add(response, results, await self._page() if shows_page else None)

    async def _page(self) -> Sight:
        return await layers.read(self._driver, "screenshot" if self._vision else "view")

    async def _ask(self, offered: list[ToolDefinition]) -> ModelResponse:
        try:
            return await self._model.converse(self._history.messages, offered)
        except TooLong:
            page = await self._page() if self._vision else Sight(view(await self._driver.look(), _TIGHT_VIEW_TOKENS))
            self._history.fold(page, _TIGHT_RESULT_CHARACTERS)
        try:
            return await self._model.converse(self._history.messages, offered)
        except TooLong as error:
            raise NoAnswer(f"even a shortened history is too long for {error}") from None

    async def _run(self, calls: list[ToolCallPart]) -> list[tuple[ToolCallPart, Sight]]:
        results: list[tuple[ToolCallPart, Sight]] = []
        bench, budget, halt = self._bench, self._driver.budget, ""
        for call in calls:
            if not halt and budget.steps >= budget.max_steps and call.tool_name != "finish":
                halt = "no steps are left"
            if halt:
                results.append((call, Sight(f"not run: {halt}")))
                continue
            results.append((call, reply := await bench.answer(call)))
            if reply.surprise or bench.conclusion or bench.progress.stalled:
                halt = "read the result before this one first"
        return results

    async def _outside(self) -> list[ToolDefinition]:
        """Their names are made fit for every provider, and their descriptions are another's words."""
        found = {re.sub(r"[^\w-]", "_", each.name, flags=re.A)[:64]: each for each in await outside_tools(self._driver)}
        found = {name: each for name, each in found.items() if all(name != ours.name for ours in self._tools)}
        self._bench.outside = {name: each.name for name, each in found.items()}
        return [tools.tool(name, fenced(clip(each.description, 1000)), each.schema) for name, each in found.items()]

    def _limit_near(self, offered: list[ToolDefinition]) -> str:
        """The limit that leaves room for one more turn at most."""
        budget = self._driver.budget
        if budget.steps >= budget.max_steps or self._turns >= budget.max_steps * _TURNS_FOR_A_STEP:
            return f"{budget.max_steps:g} steps"
        if budget.seconds_left < 2 * self._model.slowest:
            return f"{budget.timeout:g} s"
        if not self._model.can_afford(self._history.messages, offered, calls=2):
            return f"${budget.max_cost:g}"
        return ""

    async def _last_turn(self, limit: str) -> None:
        """Kept for an answer. Whatever the model found is given back, even if it did not get to the end."""
        bench = self._bench
        self._history.tell(f"The limit of {limit} leaves only this turn. Call finish, with what you have found.")
        response = await self._ask([tools.own_tool("finish")])
        await self._run([each for each in response.tool_calls if each.tool_name == "finish"][:1])
        if not (said := bench.conclusion):
            raise LimitReached(f"the limit of {limit} was reached")
        if said.status == "stuck":
            reason = f"Stopped because the limit of {limit} was reached: {said.reason}"
            bench.conclusion = Conclusion("stuck", reason, said.answer, said.data)
