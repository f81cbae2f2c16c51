"""Answering a model's tool calls, one at a time."""

from __future__ import annotations

import asyncio
import inspect
import json
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai.messages import ToolCallPart

from surefoot.actions.registry import registry
from surefoot.core.errors import PageError, Refused
from surefoot.core.events import Event
from surefoot.core.options import explain
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion
from surefoot.core.text import clip
from surefoot.extraction.choose import Unfit
from surefoot.extraction.schema import json_schema, validated
from surefoot.models.untrusted import fenced
from surefoot.navigators.model import acting, claims, layers, tools
from surefoot.navigators.model.history import Memory
from surefoot.navigators.model.layers import Sight
from surefoot.navigators.model.progress import Progress
from surefoot.navigators.protocol import Task


@dataclass(frozen=True)
class Reply(Sight):
    surprise: bool = False


class Dispatcher:
    def __init__(self, task: Task, memory: Memory, is_last: bool) -> None:
        self._task, self._driver, self._memory, self._is_last = task, task.driver, memory, is_last
        self._vision = task.options.model_mode == "vision"
        self._schema = task.options.output_schema if task.saves else None
        self._data: Any = None
        self._sent_back = False
        self._read: list[str] = []
        self.progress = Progress(task.driver)
        self.outside: dict[str, str] = {}
        """The names under which tools from outside were offered, and their own."""
        self.understood = False
        """Whether any call has been a usable one."""
        self.conclusion: Conclusion | None = None

    async def answer(self, call: ToolCallPart) -> Reply:
        label = clip(f"{call.tool_name} {call.args_as_json_str()}", 200)
        try:
            reply = await self._dispatch(label, *acting.unpacked(call.tool_name, _arguments_of(call)))
        except (Refused, PageError) as refusal:
            self.progress.note_result(label, None)
            return Reply(fenced(f"not done: {refusal}"), surprise=True)
        self.understood = True
        return reply

    async def _dispatch(self, label: str, name: str, params: dict[str, Any]) -> Reply:
        if name in self.outside:
            return await self._act(label, "call_tool", {"name": self.outside[name], "arguments": params})
        if name == "help":
            return self._reading(label, Sight(tools.manual(registry[str(params.get("action"))])))
        if name not in tools.OWN:
            return await self._act(label, name, params)
        try:
            asked = tools.OWN[name].model_validate(params)
        except ValidationError as error:
            raise Refused("invalid", f"{name}: {explain(error)}") from None
        match asked:
            case tools.Look(layer=layer, target=target):
                layer = "screenshot" if self._vision and layer not in layers.PICTURES else layer
                return self._reading(label, await layers.read(self._driver, layer, target))
            case tools.Find(text=text):
                return self._reading(label, Sight(await layers.find(self._driver, text)))
            case tools.Extract():
                return await self._act(label, name, asked.model_dump(exclude_defaults=True) | self._shaped)
            case tools.Plan():
                return await self._plan(label, asked)
            case tools.Ask(question=question):
                return await self._ask(question)
            case tools.Finish():
                return await self._finish(asked)
        return await self._act(label, name, params)

    @property
    def _shaped(self) -> dict[str, Any]:
        return {} if self._schema is None else {"schema": json_schema(self._schema)}

    def _reading(self, label: str, sight: Sight) -> Reply:
        self.progress.note_result(label, sight)
        self._read.append(sight.text)
        return Reply(fenced(sight.text), sight.picture)

    async def _act(self, label: str, name: str, params: dict[str, Any]) -> Reply:
        action = registry[name]
        expected = None if "expect" in action.schema.model_fields else params.pop("expect", None)
        try:
            outcome = await acting.carry_out(self._driver, name, params)
        except Refused as refusal:
            hint = f". {tools.manual(action)}" if refusal.kind == "invalid" else ""
            raise Refused(refusal.kind, f"{refusal}{hint}") from None
        await self.progress.note_action(label, outcome)
        self._heed(outcome)
        text = fenced(acting.told(outcome, with_change=not self._vision))
        if expected and outcome.ok and not await acting.came_true(self._driver, str(expected), outcome):
            return Reply(f'{text}\nYou expected "{expected}", and the page does not show it.', surprise=True)
        return Reply(text, surprise=acting.is_surprise(outcome, foreseen=bool(expected)))

    def _heed(self, outcome: Outcome) -> None:
        self._read.append(acting.told(outcome, with_change=True))
        if outcome.refusal == "needs_human":
            self.conclusion = Conclusion("needs_human", outcome.summary)
        if outcome.action == "extract" and outcome.ok and (self._shaped or not isinstance(outcome.data, str)):
            self._data = outcome.data

    async def _plan(self, label: str, plan: tools.Plan) -> Reply:
        memory = self._memory
        memory.sub_goals, memory.done = plan.steps or memory.sub_goals, plan.done
        self.progress.note_result(label, memory.plan)
        await self._driver.events.emit(Event("plan", memory.plan))
        return Reply(next((f"next: {each}" for each in memory.sub_goals[memory.done :]), "nothing is left"))

    async def _ask(self, question: str) -> Reply:
        answer, callback = None, self._task.options.on_question
        if callback:
            with self._driver.budget.paused():
                answer = await asyncio.to_thread(callback, question)
                answer = await answer if inspect.isawaitable(answer) else answer
        if not answer:
            self.conclusion = Conclusion("needs_human", f"The model asks: {question}")
            return Reply("no answer")
        answer = self._driver.secrets.redact(str(answer))
        self._memory.answers.append(f"{question} {answer}")
        self.progress.note_result(f"ask {question}", answer)
        return Reply(answer, surprise=True)

    async def _finish(self, said: tools.Finish) -> Reply:
        """A claim that fails goes back once. One that fails again is handed on, if there is anyone to take it."""
        claim = Conclusion(said.status, said.reason, said.answer or None, self._data)
        if said.answer and said.status != "done" and not self._is_last:
            self._driver.notes.append(f"Found so far: {said.answer}")
        is_quoted = bool(said.quote) and await self._was_shown(said.quote or "")
        if claim.status != "done":
            has_grounds = claims.site_said_no(self._task) or (is_quoted and self._is_last)
            self.conclusion = claim if has_grounds else replace(claim, status="stuck")
            return Reply("ended")
        if said.quote and not is_quoted:
            verdict = replace(claim, status="stuck", reason=f'The site never said "{clip(said.quote, 100)}".')
        else:
            verdict = await self._checked(claim, is_quoted)
        if verdict.status in ("stuck", "failed") and not self._sent_back:
            self._sent_back = True
            return Reply(f"Not accepted: {fenced(verdict.reason)} Put it right, or say what is true.", surprise=True)
        site_refused = any(each.fate == "refused" for each in self._driver.ledger.writes)
        hands_on = verdict.status == "failed" and not (self._is_last or site_refused)
        self.conclusion = replace(verdict, status="stuck") if hands_on else verdict
        if verdict.status == "done" and self._memory.sub_goals:
            await self._plan("", tools.Plan(done=len(self._memory.sub_goals)))
        return Reply("ended")

    async def _was_shown(self, quote: str) -> bool:
        earlier = [line for each in self._driver.steps for line in each.outcome.lines()]
        return claims.shows(" ".join(self._read + earlier), quote) or await acting.came_true(
            self._driver, quote, Outcome("")
        )

    async def _checked(self, claim: Conclusion, is_quoted: bool) -> Conclusion:
        try:
            claim = await self._with_data(claim)
        except Unfit as unfit:
            return replace(claim, status="stuck", reason=f"The data was not read: {unfit}.")
        if not (doubt := claims.doubt_about(claim, self._task, is_quoted)):
            return await self._task.verify(claim)
        verdict = await self._task.verify(claim) if claims.site_said_no(self._task) else claim
        return replace(claim, status="stuck", reason=doubt) if verdict.status == "done" else verdict

    async def _with_data(self, claim: Conclusion) -> Conclusion:
        """Data in the user's schema: what the model wrote out, or else the last that it read, or else the page's."""
        if self._schema is None:
            return claim
        if (claim.answer or "").lstrip().startswith(("[", "{")):
            try:
                claim = replace(claim, answer=None, data=json.loads(claim.answer or ""))
            except ValueError as error:
                raise Unfit(f"the answer is not JSON ({error})") from None
        elif claim.data is None:
            outcome = (
                await self._driver.step("extract", {"what": self._task.goal} | self._shaped, counted=False)
            ).outcome
            if not outcome.ok:
                raise Unfit(outcome.problem or outcome.summary)
            claim = replace(claim, data=outcome.data)
        return replace(claim, data=validated(claim.data, self._schema))


def _arguments_of(call: ToolCallPart) -> dict[str, Any]:
    try:
        return dict(call.args_as_dict(raise_if_invalid=True))
    except (ValueError, AssertionError):
        raise Refused("invalid", f"the arguments of {call.tool_name} are not a JSON object") from None
