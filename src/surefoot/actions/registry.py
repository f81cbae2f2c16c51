"""Keeps the registry of built-in actions, skills (actions made of other actions) and the user's own actions."""

from __future__ import annotations

import asyncio
import difflib
import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated, Any, Literal, TypeVar, get_type_hints, overload

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from surefoot.core.errors import PageError, Refused, SurefootError, UsageError
from surefoot.core.options import explain
from surefoot.grounding.rank import Wanted

Handler = TypeVar("Handler", bound=Callable[..., Any])

Named = str | Callable[..., Any]
"""This is an action's name, or a skill's function, which means that skill even if a user's action has its name."""

Target = Annotated[str, Field(min_length=1)]
"""A target is a ref (`@e12`), words, `css=...`, `xpath=...`, or a point (`120,48`)."""

Effect = Literal[
    "acts",
    "sets",  # brings something to a state, so doing it twice is doing it once
    "reads",  # changes nothing, so there is nothing to settle
    "free",  # reads, and costs no step
]

_BUILT_IN = ("memory", "external", "external.tools")


@cache
def _load_built_in() -> None:
    """Imports the built-in actions on first use, since they import this module to register themselves."""
    gestures = import_module("surefoot.actions.gestures")
    for module in (*(f"gestures.{each.name}" for each in pkgutil.iter_modules(gestures.__path__)), *_BUILT_IN):
        if find_spec(f"surefoot.actions.{module}"):
            import_module(f"surefoot.actions.{module}")


@dataclass(frozen=True)
class Action:
    name: str
    description: str
    handler: Callable[..., Any]
    effect: Effect = "acts"
    wants: Wanted = "clickable"
    """The words of a `target` are matched against this kind of element."""
    opt_in: bool = False
    """Only the user may call it unless the run's `enable` names it. This protects JavaScript, commands and files."""

    @property
    def is_built_in(self) -> bool:
        return self.handler.__module__.startswith("surefoot.")

    @property
    def changes_things(self) -> bool:
        return self.effect in ("acts", "sets")

    @cached_property
    def _parameters(self) -> dict[str, tuple[Any, Any]]:
        hints = get_type_hints(self.handler, include_extras=True)
        return {
            name: (hints.get(name, Any), ... if each.default is each.empty else each.default)
            for name, each in inspect.signature(self.handler).parameters.items()
            if name != "ctx"
        }

    @cached_property
    def _own_schema(self) -> type[BaseModel] | None:
        kinds = [kind for kind, _ in self._parameters.values()]
        is_one_model = len(kinds) == 1 and inspect.isclass(kinds[0]) and issubclass(kinds[0], BaseModel)
        return kinds[0] if is_one_model and not self.is_built_in else None

    @cached_property
    def schema(self) -> type[BaseModel]:
        """Returns a model of the handler's parameters, or its one pydantic model, with an optional `intent` added."""
        fields: dict[str, Any] = {"intent": (str | None, None)}
        if self._own_schema:
            return create_model(self.name, __base__=self._own_schema, **fields)
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        fields = {**self._parameters, **fields}
        return create_model(self.name, __config__=config, **fields)

    def validate(self, given: Mapping[str, Any]) -> BaseModel:
        try:
            return self.schema.model_validate(given)
        except ValidationError as error:
            raise Refused("invalid", f"{self.name}: {explain(error)}") from None

    async def call(self, ctx: object, params: BaseModel) -> Any:
        arguments = {name: params if self._own_schema else getattr(params, name) for name in self._parameters}
        if "ctx" in inspect.signature(self.handler).parameters:
            arguments["ctx"] = ctx
        try:
            if inspect.iscoroutinefunction(self.handler):
                return await self.handler(**arguments)
            return await asyncio.to_thread(self.handler, **arguments)
        except Exception as error:
            if self.is_built_in or isinstance(error, SurefootError):
                raise
            raise PageError(f"{self.name} raised {type(error).__name__}: {error}") from error


class Registry:
    def __init__(self) -> None:
        self._actions: dict[str, Action] = {}
        self._skills: dict[Callable[..., Any], Action] = {}

    def add(self, new: Action) -> None:
        known = self._actions.get(new.name)
        if known and known.is_built_in and known.handler is not new.handler:
            raise UsageError(f"'{new.name}' is the name of a built-in action")
        self._actions[new.name] = new

    def add_skill(self, new: Action) -> None:
        """Registers a skill. A user's action of the same name takes precedence, so that a new skill breaks no program."""
        self._skills[new.handler] = new

    def remove(self, name: str) -> None:
        del self._actions[name]

    def _all(self) -> dict[str, Action]:
        _load_built_in()
        return {each.name: each for each in self._skills.values()} | self._actions

    def built_in(self) -> list[Action]:
        """Returns Surefoot's own actions, including any skill whose name a user's action has taken."""
        return [*self._skills.values(), *(each for each in self if each.is_built_in)]

    def named(self, action: Action) -> Named:
        return action.handler if action.handler in self._skills else action.name

    def __iter__(self) -> Iterator[Action]:
        return iter(list(self._all().values()))

    def __getitem__(self, name: Named) -> Action:
        if not isinstance(name, str):
            return self._skills[name]
        if found := self._actions.get(name) or self._all().get(name):
            return found
        nearest = difflib.get_close_matches(name, self._all(), n=1)
        raise Refused(
            "invalid", f"there is no action '{name}'" + (f"; did you mean '{nearest[0]}'?" if nearest else "")
        )


registry = Registry()


def built_in(
    name: str | None = None, *, effect: Effect = "acts", wants: Wanted = "clickable", opt_in: bool = False
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        registry.add(Action(name or handler.__name__, inspect.getdoc(handler) or "", handler, effect, wants, opt_in))
        return handler

    return register


def skill(*, effect: Effect = "acts", wants: Wanted = "clickable") -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        registry.add_skill(Action(handler.__name__, inspect.getdoc(handler) or "", handler, effect, wants))
        return handler

    return register


@overload
def action(handler: Handler, /) -> Handler: ...
@overload
def action(*, name: str | None = None, description: str | None = None) -> Callable[[Handler], Handler]: ...
def action(handler: Any = None, /, *, name: str | None = None, description: str | None = None) -> Any:
    """Adds a function, sync or async, to the actions that every navigator and surface can use.

    Its parameters, or its one pydantic model, are the schema; its docstring is the description; what it returns is
    the outcome's `data`. A parameter named `ctx` gets an `ActionContext`, through which an async function can act.
    """

    def register(handler: Handler) -> Handler:
        if "ctx" in inspect.signature(handler).parameters and not inspect.iscoroutinefunction(handler):
            raise UsageError(f"{handler.__name__} takes ctx, so it must be `async def`: `ctx.do` has to be awaited")
        list(registry)  # the built-in actions claim their names first
        registry.add(Action(name or handler.__name__, description or inspect.getdoc(handler) or "", handler))
        return handler

    return register(handler) if handler else register
