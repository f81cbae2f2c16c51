"""Checks the models that the options name, and connects each to its job. No model client is imported until it is used."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from surefoot.actions.context import Arbiter, Fallbacks, StepContext
from surefoot.actions.external.mcp_servers import named_servers
from surefoot.core.budget import Budget
from surefoot.core.errors import UsageError
from surefoot.core.options import ModelOptions, RunOptions
from surefoot.core.outcome import Ruling
from surefoot.core.result import Usage
from surefoot.core.settings import settings
from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding.rank import Match
from surefoot.models.prices import has_price
from surefoot.models.providers import check
from surefoot.planners.model.navigator import ModelNavigator
from surefoot.safety.reads import Referee

if TYPE_CHECKING:
    from surefoot.models.client import LanguageModel


def model_navigators(options: RunOptions) -> list[ModelNavigator]:
    """Raises `UsageError`, with the fix, if a model that the options name could not work or be held to the limit."""
    names = _named(options) if "model" in options.crew else []
    if not names and set(options.crew) == {"model"}:
        how = "give --model PROVIDER:NAME, or run `surefoot model`"
        raise UsageError(f"the crew is only a model, and none is named: {how}")
    helpers = [options.grounding_model, options.extraction_model] if names else []
    for name in filter(None, (*names, *helpers, options.validator_model)):
        _check_model(name, options)
    if names:
        named_servers()
    return [ModelNavigator(name, is_last=at == len(names)) for at, name in enumerate(names, 1)]


def judging_model(options: ModelOptions, budget: Budget, usage: Usage) -> Callable[[], LanguageModel] | None:
    """Returns a function that connects to the first and cheapest model, for a program's `judge`."""
    name = next(iter(_named(options)), "")
    return cache(partial(_connect, name, options, budget, usage)) if name else None


def fallbacks_outside_a_run(options: ModelOptions) -> Fallbacks:
    """Lets an `extract` outside any run fall back on a model, if one is named."""
    name = options.extraction_model or next(iter(_named(options)), "")

    async def read(ctx: StepContext, what: str, target: str | None, schema: Any) -> Any:
        from surefoot.actions.model_fallbacks import read_with

        return await read_with(_connect(name, options, ctx.driver.budget, Usage()), ctx, what, target, schema)

    return Fallbacks(reader=read if name else None)


def arbiter_for(name: str | None, options: ModelOptions, budget: Budget, usage: Usage) -> Arbiter | None:
    """Lets a model say which control a user's words mean, where they are no control's name."""

    async def pick(words: str, page: Snapshot, matches: list[Match]) -> Element | None:
        from surefoot.actions.model_fallbacks import pick_with

        assert name
        return await pick_with(_connect(name, options, budget, usage), words, page, matches)

    return pick if name else None


def referee_for(options: RunOptions, budget: Budget, usage: Usage) -> Referee | None:
    """Lets the first model say what a kind of unsafe request does."""
    model = judging_model(options, budget, usage) if "model" in options.crew else None

    async def rule(kind: str) -> Ruling | None:
        from surefoot.actions.model_fallbacks import classify_request

        assert model
        return await classify_request(model(), kind)

    return rule if model else None


def grounding_model(options: ModelOptions) -> str | None:
    return options.grounding_model or next(iter(_named(options)), None)


def _named(options: ModelOptions) -> list[str]:
    return list(options.model) or (settings().model or "").replace(",", " ").split()


def _connect(name: str, options: ModelOptions, budget: Budget, usage: Usage) -> LanguageModel:
    from surefoot.models.client import LanguageModel

    _check_model(name, options)
    return LanguageModel(name, options, budget, usage.navigators.setdefault(name, Usage()))


def _check_model(name: str, options: ModelOptions) -> None:
    check(name)
    if options.max_cost is not None and not has_price(name, options.prices):
        raise UsageError(f"--max-cost cannot be kept, as the price of {name} is not known: give --price {name}=IN,OUT")
