"""Defines `LanguageModel`, through which every model call goes. It enforces the run's limits, retries, and counts usage."""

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

from pydantic_ai import exceptions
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
from surefoot.models.errors import NoAnswer, NoTools, Rejected, TooLong, describe_failure, permanent_error
from surefoot.models.pictures import coordinate_format_of
from surefoot.models.prices import cost_of
from surefoot.models.providers import connect
from surefoot.models.schemas import Json, is_closed
from surefoot.models.tuning import Tuning

__all__ = ["LanguageModel", "NoAnswer", "NoTools", "Rejected", "TooLong"]

log = logging.getLogger(__name__)

RETRY_DELAYS = (1.0, 3.0, 9.0)
CALL_TIMEOUT = 180.0
_MAX_OUTPUT = 8_192
_MAX_OUTPUT_WITH_THINKING = 20_000
"""This is more than most models can write before a call times out."""
_MIN_OUTPUT_FOR_THINKING = 4_096
"""Thinking counts as output, so under a lower cap it could leave no tokens for the reply."""
_USUAL_OUTPUT = 512
_MIN_OUTPUT = 256


@dataclass
class LanguageModel:
    name: str
    options: ModelOptions
    budget: Budget
    usage: Usage
    """Each call's tokens and cost are added to this."""
    slowest: float = 0.0
    """This is the duration of the longest call so far, in seconds."""
    _json_by_tool: bool = field(default=False, init=False)
    _window: float | None = field(default=None, init=False)
    _traits: Mapping[str, object] | None = field(default=None, init=False)
    _rejects_max_tokens: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self.client = connect(self.name)
        self.pointing = coordinate_format_of(self.name)
        self._json_by_tool = not self.client.profile.get("supports_json_schema_output", False)

    async def converse(self, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition]) -> ModelResponse:
        """Sends a conversation, and returns the model's next response, which may call the tools."""
        tuning = replace(await self._tuning(), temperature=self.options.temperature, cache=True)
        return await self._call(messages, ModelRequestParameters(function_tools=list(tools)), tuning)

    async def answer(self, system: str, question: str | Sequence[UserContent], schema: Json, tool: str = "") -> Json:
        """Asks one question, and returns a JSON object that follows the schema as far as the service enforces it.

        With `tool`, the answer is requested as a call to a tool of that name, unless the server does not support tools.
        """
        tuning = (await self._tuning()).deterministic()
        if tool:
            with contextlib.suppress(NoTools):
                return await self._answer_by_tool(system, question, schema, tool, tuning)
        if not self._json_by_tool and (self.client.system != "anthropic" or is_closed(schema)):
            params = ModelRequestParameters(
                output_mode="native", output_object=OutputObjectDefinition(schema, "answer")
            )
            try:
                return self._parse_json(await self._call(_messages_for(system, question), params, tuning))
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
        params = ModelRequestParameters(output_mode="tool", output_tools=[tool], allow_text_output=False)
        messages = _messages_for(f"{system}\nReply by calling the tool `{name}`.", question)
        return self._parse_json(await self._call(messages, params, tuning))

    def _parse_json(self, response: ModelResponse) -> Json:
        text = next((each.args_as_json_str() for each in response.tool_calls), response.text or "")
        try:
            return dict(json.loads(text[text.find("{") : text.rfind("}") + 1]))
        except (ValueError, RecursionError):
            raise NoAnswer(f'{self.name} answered "{clip(text, 80)}", which is not the JSON asked for') from None

    async def context_window(self) -> float:
        """Returns how many tokens a request and its reply may have together, or infinity if that is unknown."""
        if self._window is None:
            served = await ollama.context_window(self.client.model_name) if self.client.system == "ollama" else None
            self._window = served or self.client.profile.get("context_window") or math.inf
        return self._window

    async def spare_tokens(self, messages: Sequence[ModelMessage], tools: Sequence[object]) -> float:
        """Estimates how many more tokens would fit, leaving room for a reply. It is negative if these do not fit."""
        return await self.context_window() - _USUAL_OUTPUT - tokens.estimate(messages, tools, tokens.LIKELY)

    def can_afford(self, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition], calls: int) -> bool:
        return calls * self._cost(tokens.estimate(messages, tools), _MIN_OUTPUT) <= self.budget.money_left

    async def _call(
        self, messages: Sequence[ModelMessage], params: ModelRequestParameters, tuning: Tuning
    ) -> ModelResponse:
        if hook := self.options.on_messages:
            changed = hook(deepcopy(list(messages)))
            messages = (await changed if inspect.isawaitable(changed) else changed) or messages
        # Other servers refuse what does not fit. Ollama silently drops the oldest messages.
        if self.client.system == "ollama" and await self.spare_tokens(messages, _schemas_in(params)) < 0:
            raise TooLong(f"{self.name}, whose context is {self._window:,} tokens: {ollama.MORE_CONTEXT}")
        async with self.client:
            response = await self._request_within_budget(messages, params, tuning)
            if response.finish_reason == "length" and (terse := tuning.with_least_thinking()):
                response = await self._request_within_budget(messages, params, terse)
        if response.finish_reason == "length":  # a truncated tool call must not be run
            raise TooLong(f"{self.name}, whose reply was cut off after {response.usage.output_tokens:,} tokens")
        if response.finish_reason == "content_filter":
            raise NoAnswer(f"{self.name} refused to answer")
        return response

    async def _request_within_budget(
        self, messages: Sequence[ModelMessage], params: ModelRequestParameters, tuning: Tuning
    ) -> ModelResponse:
        """Sends a request whose reply is capped at what the budget can pay for, and records its usage."""
        input_tokens = tokens.estimate(messages, _schemas_in(params))
        max_tokens = self._affordable_output(input_tokens, _MAX_OUTPUT_WITH_THINKING if tuning.thinks else _MAX_OUTPUT)
        if max_tokens < _MIN_OUTPUT_FOR_THINKING:
            tuning = tuning.with_least_thinking() or tuning
        started = time.monotonic()
        response = await self._request_capped(messages, params, tuning, max_tokens)
        self._record_usage(response, input_tokens, time.monotonic() - started)
        return response

    async def _request_capped(
        self, messages: Sequence[ModelMessage], params: ModelRequestParameters, tuning: Tuning, max_tokens: int
    ) -> ModelResponse:
        """Requests a reply of at most `max_tokens`, and retries with no cap if the server rejects the cap.

        Servers such as vLLM reject a cap above what is left of their context window. Uncapped, they stop at the
        window's end, which is then below the cap. Only a rejection shows that, so under a cost limit the cap is always
        tried first.
        """
        if not self._rejects_max_tokens or self.budget.max_cost is not None:
            capped = tuning.settings(params) | ModelSettings(max_tokens=max_tokens)
            try:
                return await self._request_with_retries(messages, params, capped)
            except TooLong:
                if not tuning.uses_chat_completions:
                    raise
        response = await self._request_with_retries(messages, params, tuning.settings(params))
        self._rejects_max_tokens = True
        return response

    async def _request_with_retries(
        self, messages: Sequence[ModelMessage], params: ModelRequestParameters, model_settings: ModelSettings
    ) -> ModelResponse:
        """Sends a request, with retries. The SDKs' own retries are off: they wait past the timeout and retry a spent quota."""
        delays = iter(RETRY_DELAYS)
        tracing = settings().otel and InstrumentationSettings(include_content=False)
        while True:
            if not self.budget.seconds_left:
                raise LimitReached(f"the limit of {self.budget.timeout:g} s was reached")
            limits = ModelSettings(max_retries=0, request_timeout=min(CALL_TIMEOUT, self.budget.seconds_left))
            try:
                return await model_request(
                    self.client,
                    messages,
                    model_settings=model_settings | limits,
                    model_request_parameters=params,
                    instrument=tracing,
                )
            except (exceptions.AgentRunError, exceptions.UserError) as failure:
                if self.budget.seconds_left:
                    await asyncio.sleep(self._retry_delay(failure, next(delays, math.inf)))

    def _retry_delay(self, failure: Exception, backoff: float) -> float:
        """Returns the seconds to wait before a retry. Raises if a retry would not help."""
        if error := permanent_error(self.name, failure):
            raise error from None
        message, status = describe_failure(self.name, failure), getattr(failure, "status_code", None)
        pause = max(backoff * random.uniform(1, 1.25), getattr(failure, "retry_after", None) or 0)
        if pause >= self.budget.seconds_left:
            raise ModelError(message) from None
        log.warning("%s; trying again in %.0f s", message, pause, extra={"model": self.name, "status": status})
        return pause

    def _affordable_output(self, input_tokens: int, ceiling: int) -> int:
        """Returns the longest reply that the remaining money pays for, so that no call can exceed the cost limit."""
        if self.budget.max_cost is None:
            return ceiling
        lengths = range(1, ceiling + 1)
        max_tokens = bisect_right(lengths, self.budget.money_left, key=lambda each: self._cost(input_tokens, each))
        if max_tokens < _MIN_OUTPUT:
            raise LimitReached(f"another call could exceed the limit of ${self.budget.max_cost:g}")
        return max_tokens

    def _cost(self, input_tokens: int, output_tokens: int) -> float:
        usage = RequestUsage(input_tokens=input_tokens, output_tokens=output_tokens)
        return cost_of(self.name, usage, self.options.prices) or 0.0

    def _record_usage(self, response: ModelResponse, estimated_input: int, seconds: float) -> None:
        used = response.usage
        cost = cost_of(self.name, used, self.options.prices) or 0.0
        if not used.input_tokens:  # the cost limit must hold even if the server reports no usage
            cost = self._cost(estimated_input, tokens.estimate([response], ()))
        counts = {
            "model_calls": 1,
            "input_tokens": used.input_tokens,
            "output_tokens": used.output_tokens,
            "cached_tokens": used.cache_read_tokens,
            "cost_usd": cost,
        }
        for name, amount in counts.items():
            setattr(self.usage, name, getattr(self.usage, name) + amount)
        self.budget.cost += cost
        self.slowest = max(self.slowest, seconds)
        log.info("%s answered in %.1f s", self.name, seconds, extra={"model": self.name, "seconds": seconds, **counts})


def _messages_for(system: str, question: str | Sequence[UserContent]) -> list[ModelMessage]:
    return [ModelRequest([SystemPromptPart(system), UserPromptPart(question)])]


def _schemas_in(params: ModelRequestParameters) -> list[object]:
    return [*params.function_tools, *params.output_tools, *filter(None, [params.output_object])]
