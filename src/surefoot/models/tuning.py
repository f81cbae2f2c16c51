"""Translates the user's reasoning effort and temperature into the settings that each provider accepts for a call."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from surefoot.core.errors import ModelError
from surefoot.core.options import Effort

_GEMINI_3_OR_LATER = re.compile(r"gemini-(?![12]\.)")


@dataclass(frozen=True)
class Tuning:
    client: Model
    traits: Mapping[str, object]
    """This is pydantic-ai's profile of the model, updated with what its server has reported."""
    effort: Effort | None
    temperature: float | None = None
    cache: bool = False

    @property
    def uses_chat_completions(self) -> bool:
        return type(self.client).__name__ == "OpenAIChatModel"  # by name, as its module is slow to import

    @property
    def thinks(self) -> bool:
        if self._has("thinking_always_enabled"):
            return True
        if self.effort is None:
            return self._has("thinking_enabled_by_default")
        return self.effort != "none" and self._has("supports_thinking")

    def with_least_thinking(self) -> Tuning | None:
        """Returns a copy with thinking off, or as low as the model allows. Returns None if it is that low already."""
        return replace(self, effort="none") if self.thinks and self.effort != "none" else None

    def deterministic(self) -> Tuning:
        """Sets the temperature to 0, except where that can make a model loop: while it thinks, and in any Gemini 3."""
        may_loop = self.thinks or _GEMINI_3_OR_LATER.search(self.client.model_name)
        return self if may_loop else replace(self, temperature=0)

    def settings(self, params: ModelRequestParameters) -> ModelSettings:
        has_tools = bool(params.function_tools or params.output_tools)
        cannot_reason = (
            self.uses_chat_completions and has_tools and self._has("openai_chat_function_tools_require_reasoning_off")
        )
        if cannot_reason and self.thinks:
            if self.effort or self._has("thinking_always_enabled"):
                name = self.client.model_name
                raise ModelError(f"{name} cannot both reason and act over Chat Completions: use openai:{name}")
            return replace(self, effort="none").settings(params)
        settings = self._sampling()
        if self.cache:
            settings["cache"] = True
        if self.effort and self.client.system == "ollama":
            if self._has("supports_thinking"):
                is_least = self.effort == "none" and self._has("thinking_always_enabled")
                settings["extra_body"] = {"reasoning_effort": "low" if is_least else self.effort}
        elif self.effort:
            settings["thinking"] = self.effort != "none" and self.effort
        if self.uses_chat_completions and self.client.system == "openai" and params.output_tools:
            # llama-cpp-python constrains only a tool that is named.
            named = {"type": "function", "function": {"name": params.output_tools[0].name}}
            settings["extra_body"] = {"tool_choice": named}
        return settings

    def _sampling(self) -> ModelSettings:
        refuses = self._has("anthropic_disallows_sampling_settings") or (
            self.thinks and self._has("openai_supports_reasoning")
        )
        if self.temperature is None or refuses:
            return ModelSettings()
        if self.client.system == "anthropic":  # later versions of its API take no temperature
            return ModelSettings(temperature=self.temperature, extra_headers={"anthropic-version": "2023-06-01"})
        return ModelSettings(temperature=self.temperature)

    def _has(self, trait: str) -> bool:
        return bool(self.traits.get(trait))
