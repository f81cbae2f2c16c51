"""The options that choose and limit language models."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from surefoot.core.errors import UsageError


@dataclass(kw_only=True)
class ModelFlags:
    model: list[str] = field(default_factory=list)
    """PROVIDER:NAME of a language model. Each takes over when the one before is stuck."""
    model_mode: Literal["tools", "vision", "choice"] = "tools"
    """`vision` shows a model screenshots only; `choice` gives a small one a short list of steps."""
    grounding_model: str | None = None
    """The model that picks an element when words alone do not."""
    extraction_model: str | None = None
    """The model that reads data which has no clear structure."""
    validator_model: str | None = None
    """A model that checks each claim of success against the evidence."""
    max_cost: float | None = None
    """The most to spend on models, in US dollars."""
    price: list[str] = field(default_factory=list)
    """MODEL=IN,OUT: dollars for a million tokens, where the price is not known."""
    temperature: float | None = None
    """The temperature of the models that navigate."""
    instructions: str = ""
    """Words to add to the models' prompt."""

    def model_options(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "model_mode": self.model_mode,
            "grounding_model": self.grounding_model,
            "extraction_model": self.extraction_model,
            "validator_model": self.validator_model,
            "max_cost": self.max_cost,
            "prices": dict(map(_price, self.price)),
            "temperature": self.temperature,
            "instructions": self.instructions,
        }


def _price(written: str) -> tuple[str, list[str]]:
    model, _, dollars = written.rpartition("=")
    if not model or dollars.count(",") != 1:
        raise UsageError(f"--price takes MODEL=IN,OUT, such as ollama:qwen3=0,0, not '{written}'")
    return model, dollars.split(",")
