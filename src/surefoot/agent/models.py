"""The models of a run, checked before a browser starts."""

from __future__ import annotations

from surefoot.actions.registry import registry
from surefoot.actions.tools import named_servers
from surefoot.core.errors import UsageError
from surefoot.core.options import RunOptions
from surefoot.core.settings import settings
from surefoot.models.prices import has_price
from surefoot.models.providers import check
from surefoot.navigators.model.navigator import ModelNavigator


def model_navigators(options: RunOptions) -> list[ModelNavigator]:
    """Raises `UsageError`, with the fix, if a model that the options name could not work or be held to the limit."""
    default = [each.strip() for each in (settings().model or "").split(",") if each.strip()]
    names = list(options.model or default) if "model" in options.crew else []
    if not names and set(options.crew) == {"model"}:
        raise UsageError(
            "the crew is only a model, and none is named: give --model PROVIDER:NAME or set SUREFOOT_MODEL"
        )
    helpers = [options.grounding_model, options.extraction_model] if names else []
    for name in filter(None, (*names, *helpers, options.validator_model)):
        check(name)
        if options.max_cost is not None and not has_price(name, options.prices):
            raise UsageError(
                f"--max-cost cannot be kept, as the price of {name} is not known: give --price {name}=IN,OUT"
            )
    if names:
        named_servers()
    _check_enabled(options)
    return [ModelNavigator(name, is_last=at == len(names)) for at, name in enumerate(names, 1)]


def _check_enabled(options: RunOptions) -> None:
    for name in options.enable:
        closed = sorted(each.name for each in registry if each.opt_in)
        if name not in closed:
            raise UsageError(f"--enable {name}: the actions that can be switched on are {', '.join(closed) or 'none'}")
