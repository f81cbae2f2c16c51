"""What tokens cost. Prices come with the `genai-prices` package, and are never fetched."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from surefoot.models.providers import CHATGPT

if TYPE_CHECKING:
    from pydantic_ai.usage import RequestUsage

Prices = Mapping[str, tuple[float, float]]

_MILLION = 1_000_000


def cost_of(name: str, usage: RequestUsage, given: Prices) -> float | None:
    """In US dollars, or None if the price is not known. One that the user has given comes first."""
    from genai_prices import calc_price

    if name in given:
        going_in, coming_out = given[name]
        return (usage.input_tokens * going_in + usage.output_tokens * coming_out) / _MILLION
    provider, _, model = name.partition(":")
    if provider == CHATGPT:  # a plan has no price for a token
        return None
    try:
        return float(calc_price(usage, model, provider_id=provider.removesuffix("-chat")).total_price)
    except LookupError:
        return None


def has_price(name: str, given: Prices) -> bool:
    from pydantic_ai.usage import RequestUsage

    return cost_of(name, RequestUsage(input_tokens=1), given) is not None
