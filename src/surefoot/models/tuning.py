"""The settings of one call, in a form that its provider takes."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from surefoot.core.errors import ModelError
from surefoot.core.options import Effort


@dataclass(frozen=True)
class Tuning:
    client: Model
    effort: Effort | None
    temperature: float | None
    cache: bool = False

    @property
    def thinks(self) -> bool:
        if self._is("thinking_always_enabled"):
            return True
        if self.effort is None:
            return self._is("thinking_enabled_by_default")
        return self.effort != "none" and self._is("supports_thinking")

    def thinking_less(self) -> Tuning | None:
        """With thinking off, or as low as the model allows. None if it is so already."""
        return replace(self, effort="none") if self.thinks and self.effort != "none" else None

    def settings(self, shape: ModelRequestParameters) -> ModelSettings:
        speaks_chat = type(self.client).__name__ == "OpenAIChatModel"  # by name, as its module is slow to import
        has_tools = bool(shape.function_tools or shape.output_tools)
        if speaks_chat and has_tools and self.thinks and self._is("openai_chat_function_tools_require_reasoning_off"):
            if self.effort or self._is("thinking_always_enabled"):
                name = self.client.model_name
                raise ModelError(f"{name} cannot both reason and act over Chat Completions: use openai:{name}")
            return replace(self, effort="none").settings(shape)
        settings = self._sampling()
        if self.cache:
            settings["cache"] = True
        if self.effort:
            settings["thinking"] = self.effort != "none" and self.effort
        if speaks_chat and self.client.system == "openai" and shape.output_tools:
            # llama-cpp-python constrains only a tool that is named.
            named = {"type": "function", "function": {"name": shape.output_tools[0].name}}
            settings["extra_body"] = {"tool_choice": named}
        return settings

    def _sampling(self) -> ModelSettings:
        refuses = self._is("anthropic_disallows_sampling_settings") or (
            self.thinks and self._is("openai_supports_reasoning")
        )
        if self.temperature is None or refuses:
            return ModelSettings()
        if self.client.system == "anthropic":  # later versions of its API take no temperature
            return ModelSettings(temperature=self.temperature, extra_headers={"anthropic-version": "2023-06-01"})
        return ModelSettings(temperature=self.temperature)

    def _is(self, trait: str) -> bool:
        return bool(self.client.profile.get(trait))
