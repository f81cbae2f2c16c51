"""The one way to a language model: every call is limited, retried, counted and logged here."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import json
import logging
import math
import random
import time
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace

from pydantic_ai import exceptions as faults
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.instrumented import InstrumentationSettings
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from surefoot.core.budget import Budget
from surefoot.core.errors import LimitReached, ModelError
from surefoot.core.options import ModelOptions
from surefoot.core.result import Usage
from surefoot.core.settings import settings
from surefoot.core.text import clip
from surefoot.models import ollama, tokens
from surefoot.models.errors import NoAnswer, NoTools, Rejected, TooLong, described, lasting_error
from surefoot.models.pictures import pointing_of
from surefoot.models.prices import cost_of
from surefoot.models.providers import connect
from surefoot.models.schemas import Json, is_closed
from surefoot.models.tuning import Tuning

__all__ = ["LanguageModel", "NoAnswer", "NoTools", "Rejected", "TooLong"]

log = logging.getLogger(__name__)

SECONDS_BETWEEN_TRIES = (1.0, 3.0, 9.0)
SECONDS_FOR_A_CALL = 180.0
_MOST_OUTPUT = 8_192
_MOST_OUTPUT_WITH_THINKING = 20_000
"""More than most models can write in the time for a call."""
_ROOM_TO_THINK = 4_096
"""Thinking counts as output. With less room than this, it could leave none for the reply."""
_USUAL_OUTPUT = 512
_LEAST_OUTPUT = 256


@dataclass
class LanguageModel:
    name: str
    options: ModelOptions
    budget: Budget
    usage: Usage
    """Whose figures the calls are added to."""
    slowest: float = 0.0
    """The seconds that its longest call took."""
    _json_by_tool: bool = field(default=False, init=False)
    _window: float | None = field(default=None, init=False)
    _traits: Mapping[str, object] | None = field(default=None, init=False)
    _refuses_a_cap: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self.client = connect(self.name)
        self.pointing = pointing_of(self.name)
        self._json_by_tool = not self.client.profile.get("supports_json_schema_output", False)

    async def converse(self, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition]) -> ModelResponse:
        tuning = replace(await self._tuning(), temperature=self.options.temperature, cache=True)
        return await self._call(messages, ModelRequestParameters(function_tools=list(tools)), tuning)

    async def answer(self, system: str, question: str | Sequence[UserContent], schema: Json, tool: str = "") -> Json:
        """Asks one question, with the answer held to an object's schema as far as the service can.

        With `tool`, the answer is asked for as a call of a tool of that name, unless the server has no tools.
        """
        tuning = (await self._tuning()).steady()
        if tool:
            with contextlib.suppress(NoTools):
                return await self._answer_by_tool(system, question, schema, tool, tuning)
        if not self._json_by_tool and (self.client.system != "anthropic" or is_closed(schema)):
            shape = ModelRequestParameters(output_mode="native", output_object=OutputObjectDefinition(schema, "answer"))
            try:
                return self._object_in(await self._call(_asking(system, question), shape, tuning))
            except Rejected:  # some servers constrain only a tool's arguments, and Anthropic only small schemas
                self._json_by_tool = True
        return await self._answer_by_tool(system, question, schema, "answer", tuning)

    async def _tuning(self) -> Tuning:
        if self._traits is None:
            served = await ollama.thinking_traits(self.client.model_name) if self.client.system == "ollama" else {}
            self._traits = {**self.client.profile, **served}
        return Tuning(self.client, self._traits, self.options.effort)

    async def _answer_by_tool(
        self, system: str, question: str | Sequence[UserContent], schema: Json, name: str, tuning: Tuning
    ) -> Json:
        tool = ToolDefinition(name=name, parameters_json_schema=schema, kind="output", strict=False)
        shape = ModelRequestParameters(output_mode="tool", output_tools=[tool], allow_text_output=False)
        messages = _asking(f"{system}\nReply by calling the tool `{name}`.", question)
        return self._object_in(await self._call(messages, shape, tuning))

    def _object_in(self, response: ModelResponse) -> Json:
        said = next((each.args_as_json_str() for each in response.tool_calls), response.text or "")
        try:
            return dict(json.loads(said[said.find("{") : said.rfind("}") + 1]))
        except (ValueError, RecursionError):
            raise NoAnswer(f'{self.name} answered "{clip(said, 80)}", which is not the JSON asked for') from None

    async def context_window(self) -> float:
        """The tokens that a request and its reply may have together. Infinite if only a refusal can tell."""
        if self._window is None:
            served = await ollama.context_window(self.client.model_name) if self.client.system == "ollama" else None
            self._window = served or self.client.profile.get("context_window") or math.inf
        return self._window

    async def spare_tokens(self, messages: Sequence[ModelMessage], tools: Sequence[object]) -> float:
        """About how many tokens could be added to these, leaving room for a reply. Negative if they do not fit."""
        return await self.context_window() - _USUAL_OUTPUT - tokens.estimate(messages, tools, tokens.LIKELY)

    def can_afford(self, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition], calls: int) -> bool:
        return calls * self._cost(tokens.estimate(messages, tools), _LEAST_OUTPUT) <= self.budget.money_left

    async def _call(
        self, messages: Sequence[ModelMessage], shape: ModelRequestParameters, tuning: Tuning
    ) -> ModelResponse:
        if hook := self.options.on_messages:
            changed = hook(deepcopy(list(messages)))
            messages = (await changed if inspect.isawaitable(changed) else changed) or messages
        # Other servers refuse what does not fit. Ollama drops the oldest messages, and says nothing.
        if self.client.system == "ollama" and await self.spare_tokens(messages, _schemas_in(shape)) < 0:
            raise TooLong(f"{self.name}, whose context is {self._window:,} tokens: {ollama.MORE_CONTEXT}")
        async with self.client:
            response = await self._paid_for(messages, shape, tuning)
            if response.finish_reason == "length" and (terse := tuning.thinking_less()):
                response = await self._paid_for(messages, shape, terse)
        if response.finish_reason == "length":  # and a call that was cut short must not be run
            raise TooLong(f"{self.name}, whose reply was cut off after {response.usage.output_tokens:,} tokens")
        if response.finish_reason == "content_filter":
            raise NoAnswer(f"{self.name} refused to answer")
        return response

    async def _paid_for(
        self, messages: Sequence[ModelMessage], shape: ModelRequestParameters, tuning: Tuning
    ) -> ModelResponse:
        size = tokens.estimate(messages, _schemas_in(shape))
        room = self._room(size, _MOST_OUTPUT_WITH_THINKING if tuning.thinks else _MOST_OUTPUT)
        if room < _ROOM_TO_THINK:
            tuning = tuning.thinking_less() or tuning
        started = time.monotonic()
        response = await self._capped(messages, shape, tuning, room)
        self._count(response, size, time.monotonic() - started)
        return response

    async def _capped(
        self, messages: Sequence[ModelMessage], shape: ModelRequestParameters, tuning: Tuning, room: int
    ) -> ModelResponse:
        """Asks for a reply of at most `room` tokens.

        Servers such as vLLM refuse a cap that is more than their window has left. With no cap they give what is left,
        which is then less than `room`. Only a refusal shows that, so under a limit on cost the cap is tried every time.
        """
        if not self._refuses_a_cap or self.budget.max_cost is not None:
            try:
                return await self._persist(messages, shape, tuning.settings(shape) | ModelSettings(max_tokens=room))
            except TooLong:
                if not tuning.speaks_chat:
                    raise
        response = await self._persist(messages, shape, tuning.settings(shape))
        self._refuses_a_cap = True
        return response

    async def _persist(
        self, messages: Sequence[ModelMessage], shape: ModelRequestParameters, tuning: ModelSettings
    ) -> ModelResponse:
        """The SDKs' own retries are off: they differ, wait past the run's end, and retry a quota that is spent."""
        pauses = iter(SECONDS_BETWEEN_TRIES)
        tracing = settings().otel and InstrumentationSettings(include_content=False)
        while True:
            if not self.budget.seconds_left:
                raise LimitReached(f"the limit of {self.budget.timeout:g} s was reached")
            limits = ModelSettings(max_retries=0, request_timeout=min(SECONDS_FOR_A_CALL, self.budget.seconds_left))
            try:
                return await model_request(
                    self.client,
                    messages,
                    model_settings=tuning | limits,
                    model_request_parameters=shape,
                    instrument=tracing,
                )
            except (faults.AgentRunError, faults.UserError) as fault:
                if self.budget.seconds_left:
                    await asyncio.sleep(self._pause_after(fault, next(pauses, math.inf)))

    def _pause_after(self, fault: Exception, usual: float) -> float:
        """How long to wait before trying again. Raises if that would not help."""
        if error := lasting_error(self.name, fault):
            raise error from None
        said, status = described(self.name, fault), getattr(fault, "status_code", None)
        pause = max(usual * random.uniform(1, 1.25), getattr(fault, "retry_after", None) or 0)
        if pause >= self.budget.seconds_left:
            raise ModelError(said) from None
        log.warning("%s; trying again in %.0f s", said, pause, extra={"model": self.name, "status": status})
        return pause

    def _room(self, size: int, most: int) -> int:
        """The longest reply that the money left can pay for, so that no call can pass the limit."""
        if self.budget.max_cost is None:
            return most
        room = bisect_right(range(1, most + 1), self.budget.money_left, key=lambda each: self._cost(size, each))
        if room < _LEAST_OUTPUT:
            raise LimitReached(f"another call could pass the limit of ${self.budget.max_cost:g}")
        return room

    def _cost(self, going_in: int, coming_out: int) -> float:
        usage = RequestUsage(input_tokens=going_in, output_tokens=coming_out)
        return cost_of(self.name, usage, self.options.prices) or 0.0

    def _count(self, response: ModelResponse, size: int, seconds: float) -> None:
        used = response.usage
        cost = cost_of(self.name, used, self.options.prices) or 0.0
        if not used.input_tokens:  # a server that does not count must not lift the limit
            cost = self._cost(size, tokens.estimate([response], ()))
        figures = {
            "model_calls": 1,
            "input_tokens": used.input_tokens,
            "output_tokens": used.output_tokens,
            "cached_tokens": used.cache_read_tokens,
            "cost_usd": cost,
        }
        for figure, more in figures.items():
            setattr(self.usage, figure, getattr(self.usage, figure) + more)
        self.budget.cost += cost
        self.slowest = max(self.slowest, seconds)
        log.info("%s answered in %.1f s", self.name, seconds, extra={"model": self.name, "seconds": seconds, **figures})


def _asking(system: str, question: str | Sequence[UserContent]) -> list[ModelMessage]:
    return [ModelRequest([SystemPromptPart(system), UserPromptPart(question)])]


def _schemas_in(shape: ModelRequestParameters) -> list[object]:
    return [*shape.function_tools, *shape.output_tools, *filter(None, [shape.output_object])]
