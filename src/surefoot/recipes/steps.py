"""A chore as a list of steps: what is made of a run with no program, and what format 1 holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import ConfigDict, Discriminator, Field, Tag, model_validator

from surefoot.core.options import Check
from surefoot.recipes.format import Effect, Heading, Part, Target


class Act(Part):
    """One action of the registry, with its parameters beside it."""

    model_config = ConfigDict(extra="allow")
    action: str
    target: Target | str | None = None
    to: Target | str | None = None
    intent: str = ""
    optional: bool = False
    """Left out when its target is absent."""
    login: bool = False
    """Left out, with the login steps around it, when no login is asked for."""
    sends: dict[str, str | bool] = Field(default={})
    """What the form's fields must hold before this step may send it."""
    effect: Effect | None = None

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    def plain(self) -> dict[str, Any]:
        told = super().plain()
        return {name: told[name] for name in ("action", "target", "to", *self.params) if name in told} | told

    def __str__(self) -> str:
        given = (f'"{each}"' if isinstance(each, str) else f"{name}={each}" for name, each in self.params.items())
        return " ".join([self.action, *(str(each) for each in (self.target, self.to) if each), *given])


class Words(Part):
    """A step in plain words, which the rest of the crew works out each time."""

    do: str = Field(min_length=1)
    effect: Effect | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"do": given} if isinstance(given, str) else given

    def __str__(self) -> str:
        return self.do


class Branch(Part):
    """Steps that depend on a check of the page."""

    check: Check = Field(alias="if")
    then: tuple[RecipeStep, ...]
    otherwise: tuple[RecipeStep, ...] = ()

    def plain(self) -> dict[str, Any]:
        branches = {
            name: [each.plain() for each in steps] for name in ("then", "otherwise") if (steps := getattr(self, name))
        }
        return {"if": str(self.check), "then": [], **branches}

    def __str__(self) -> str:
        return f"if {self.check}"


def _kind_of(step: Any) -> str | None:
    if isinstance(step, dict):
        return next((key for key in ("action", "if", "do") if key in step), None)
    kinds: dict[type, str] = {Act: "action", Branch: "if", Words: "do", str: "do"}
    return kinds.get(type(step))


RecipeStep = Annotated[
    Annotated[Act, Tag("action")] | Annotated[Branch, Tag("if")] | Annotated[Words, Tag("do")],
    Discriminator(
        _kind_of, custom_error_type="step", custom_error_message="a step is plain words, or has `action`, `do` or `if`"
    ),
]


class StepList(Heading):
    steps: tuple[RecipeStep, ...] = Field(min_length=1)


def every_step(steps: Sequence[RecipeStep]) -> Iterator[Act | Words]:
    for step in steps:
        if isinstance(step, Branch):
            yield from every_step((*step.then, *step.otherwise))
        else:
            yield step
