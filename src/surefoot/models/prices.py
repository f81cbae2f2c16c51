"""Computes the cost of a model call. Prices ship with the `genai-prices` package, and are never fetched."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from surefoot.models.providers import CHATGPT

if TYPE_CHECKING:
    from pydantic_ai.usage import RequestUsage

Prices = Mapping[str, tuple[float, float]]

_MILLION = 1_000_000


def cost_of(name: str, usage: RequestUsage, given: Prices) -> float | None:
    """Returns the cost in US dollars, or None if the price is unknown. A price that the user has given takes precedence."""
    from genai_prices import calc_price

    if name in given:
        input_price, output_price = given[name]
        return (usage.input_tokens * input_price + usage.output_tokens * output_price) / _MILLION
    provider, _, model = name.partition(":")
    if provider == CHATGPT:  # a subscription has no price per token
        return None
    try:
        return float(calc_price(usage, model, provider_id=provider.removesuffix("-chat")).total_price)
    except LookupError:
        return None


def has_price(name: str, given: Prices) -> bool:
    from pydantic_ai.usage import RequestUsage

    return cost_of(name, RequestUsage(input_tokens=1), given) is not None
