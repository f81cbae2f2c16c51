"""The one way to a language model: every call is limited, retried, counted and logged here."""

from __future__ import annotations

import asyncio
import inspect
import json
import logging
import math
import random
import re
import time
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from pydantic_ai import exceptions as faults
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    BinaryContent,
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
from surefoot.models.prices import cost_of
from surefoot.models.providers import connect
from surefoot.models.schemas import Json

log = logging.getLogger(__name__)

SECONDS_BETWEEN_TRIES = (1.0, 3.0, 9.0)
SECONDS_FOR_A_CALL = 180.0
_MOST_OUTPUT = 8_192
_LEAST_OUTPUT = 256
_TOKENS_FOR_A_PICTURE = 2_500
_BYTES_A_TOKEN = 2
"""Fewer than any page has been seen to need, so that a cost is overestimated."""
_PASSING_STATUSES = (408, 409, 429, *range(500, 600))
_FOR_THE_USER = (faults.ModelQuotaExceededError, faults.ModelAuthenticationError)
# Servers that only copy a provider's format say this in words of their own.
_TOO_LONG = re.compile(r"context (?:length|size|window)|too many tokens|prompt is too long", re.I)


class TooLong(ModelError):
    """The messages do not fit the model's context."""


class Rejected(ModelError):
    """The service would not take the request in this form."""


class NoAnswer(ModelError):
    """The service works, but the model refused or said nothing usable."""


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

    def __post_init__(self) -> None:
        self.client = connect(self.name)
        self._json_by_tool = not self.client.profile.get("supports_json_schema_output", False)

    async def converse(self, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition]) -> ModelResponse:
        tuning = self._at(self.options.temperature) | ModelSettings(cache=True)
        return await self._call(messages, ModelRequestParameters(function_tools=list(tools)), tuning)

    async def answer(self, system: str, question: str | Sequence[UserContent], schema: Json) -> Json:
        """One question at temperature 0, with the answer held to an object's schema as far as the service can."""
        messages = [ModelRequest([SystemPromptPart(system), UserPromptPart(question)])]
        if not self._json_by_tool:
            shape = ModelRequestParameters(output_mode="native", output_object=OutputObjectDefinition(schema, "answer"))
            try:
                return self._object_in(await self._call(messages, shape, self._at(0)))
            except Rejected:  # some servers constrain only a tool's arguments
                self._json_by_tool = True
        tool = ToolDefinition(name="answer", parameters_json_schema=schema, kind="output")
        shape = ModelRequestParameters(output_mode="tool", output_tools=[tool], allow_text_output=False)
        tuning = self._at(0)
        if self.name.startswith("openai-chat:"):  # llama-cpp-python constrains only a tool that is named
            tuning["extra_body"] = {"tool_choice": {"type": "function", "function": {"name": tool.name}}}
        return self._object_in(await self._call(messages, shape, tuning))

    def _at(self, temperature: float | None) -> ModelSettings:
        if temperature is None or self.client.profile.get("anthropic_disallows_sampling_settings"):
            return ModelSettings()
        if self.client.system == "anthropic":  # later versions of its API take no temperature
            return ModelSettings(temperature=temperature, extra_headers={"anthropic-version": "2023-06-01"})
        return ModelSettings(temperature=temperature)

    def _object_in(self, response: ModelResponse) -> Json:
        if response.finish_reason == "length":
            raise TooLong(f"{self.name} ran out of room for its answer")
        said = next((each.args_as_json_str() for each in response.tool_calls), response.text or "")
        try:
            return dict(json.loads(said[said.find("{") : said.rfind("}") + 1]))
        except ValueError:
            raise NoAnswer(f'{self.name} answered "{clip(said, 80)}", which is not the JSON asked for') from None

    def can_afford(self, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition], calls: int) -> bool:
        return calls * self._cost(_size_of(messages, tools), _LEAST_OUTPUT) <= self.budget.money_left

    async def _call(
        self, messages: Sequence[ModelMessage], shape: ModelRequestParameters, tuning: ModelSettings
    ) -> ModelResponse:
        if hook := self.options.on_messages:
            changed = hook(deepcopy(list(messages)))
            messages = (await changed if inspect.isawaitable(changed) else changed) or messages
        size = _size_of(messages, [shape.function_tools, shape.output_tools, shape.output_object])
        started = time.monotonic()
        async with self.client:
            response = await self._persist(messages, shape, tuning | ModelSettings(max_tokens=self._room(size)))
        self._count(response, size, time.monotonic() - started)
        if response.finish_reason == "content_filter":
            raise NoAnswer(f"{self.name} refused to answer")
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
        said = f"{self.name}: {_gist(fault)}"
        status = getattr(fault, "status_code", None)
        if isinstance(fault, faults.ModelContextWindowExceededError) or status == 413 or _TOO_LONG.search(said):
            raise TooLong(said) from None
        if isinstance(fault, faults.ContentFilterError):
            raise NoAnswer(f"{self.name} refused to answer") from None
        if isinstance(fault, faults.UserError) or (status in (400, 422) and not isinstance(fault, _FOR_THE_USER)):
            raise Rejected(said) from None
        if "response_format" in str(fault):  # llama-cpp-python answers a format that it lacks with a 500
            raise Rejected(said) from None
        pause = max(usual * random.uniform(1, 1.25), getattr(fault, "retry_after", None) or 0)
        may_pass = status is None or status in _PASSING_STATUSES
        if not may_pass or isinstance(fault, _FOR_THE_USER) or pause >= self.budget.seconds_left:
            raise ModelError(said) from None
        log.warning("%s; trying again in %.0f s", said, pause, extra={"model": self.name, "status": status})
        return pause

    def _room(self, size: int) -> int:
        """The longest answer that the money left can pay for, so that no call can pass the limit."""
        room = _MOST_OUTPUT
        while self._cost(size, room) > self.budget.money_left:
            if (room := room // 2) < _LEAST_OUTPUT:
                raise LimitReached(f"another call could pass the limit of ${self.budget.max_cost:g}")
        return room

    def _cost(self, going_in: int, coming_out: int) -> float:
        usage = RequestUsage(input_tokens=going_in, output_tokens=coming_out)
        return cost_of(self.name, usage, self.options.prices) or 0.0

    def _count(self, response: ModelResponse, size: int, seconds: float) -> None:
        used = response.usage
        cost = cost_of(self.name, used, self.options.prices) or 0.0
        if not used.input_tokens:  # a server that does not count must not lift the limit
            cost = self._cost(size, _size_of([response], ()))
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


def _gist(fault: Exception) -> str:
    said = getattr(fault, "body", None) or str(fault)
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    status = getattr(fault, "status_code", None)
    return clip(" ".join(f"{f'answered {status}: ' if status else ''}{said}".split()), 300)


def _size_of(messages: Sequence[ModelMessage], tools: Sequence[object]) -> int:
    """An estimate of the tokens, on the high side."""
    return sum(
        _TOKENS_FOR_A_PICTURE if isinstance(each, BinaryContent) else len(str(each).encode()) // _BYTES_A_TOKEN + 10
        for each in (*_contents(messages), *tools)
    )


def _contents(messages: Sequence[ModelMessage]) -> Iterator[object]:
    for message in messages:
        for part in message.parts:
            content = getattr(part, "content", None) or getattr(part, "args", "")
            yield from content if isinstance(content, list) else [content]
