"""What a recipe is. Files and the store hold this, so it may only ever grow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator

from surefoot.core.options import Check

VERSION = 1


class _Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class Target(_Part):
    """Several ways to know an element."""

    role: str
    name: str = ""
    """Its label. Left out for whatever stands in this column of the record."""
    record: tuple[str, ...] = ()
    """Cells that its row or card must have, exactly."""
    column: str = ""
    section: str = ""
    """The dialog, form or heading that tells it from others of the same name."""
    attributes: dict[str, str] = {}
    position: tuple[int, int] | None = None
    """Which of how many, where nothing else tells look-alikes apart."""
    holds: str | None = None
    """What the field must hold beforehand, where the new value was built on the old."""

    def __str__(self) -> str:
        record = " | ".join(each for each in self.record if each != self.name)
        return " ".join(filter(None, (self.role, self.name and f'"{self.name}"', record and f'in row "{record}"')))


class Effect(_Part):
    """What the step was seen to do, and must do again. In addresses and messages, * stands for what varies."""

    writes: tuple[str, ...] = ()
    """Each as METHOD /path."""
    url: str = ""
    says: str = ""
    download: bool = False
    state: Literal["expanded", "collapsed"] | None = None
    """What the target becomes. If it is so already, the step is left out."""
    changes: bool = False
    """Something on the page changes."""


class Act(_Part):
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
    sends: dict[str, str | bool] = {}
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


class Words(_Part):
    """A step in plain words, which the rest of the crew works out each time."""

    do: str = Field(min_length=1)
    effect: Effect | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"do": given} if isinstance(given, str) else given

    def __str__(self) -> str:
        return self.do


class Branch(_Part):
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


class Recipe(_Part):
    """A chore that Surefoot can replay. {NAME} stands for a variable or a secret."""

    surefoot: int
    """The version of this format."""
    goal: str = ""
    url: str
    """Where it starts."""
    variables: dict[str, str | None] = {}
    """Each with the value used when none is given."""
    fixed: dict[str, str] = {}
    """Variables of the goal for which the steps are right only with this value."""
    secrets: tuple[str, ...] = ()
    steps: tuple[RecipeStep, ...] = Field(min_length=1)

    def plain(self) -> dict[str, Any]:
        return super().plain() | {"steps": [each.plain() for each in self.steps]}


def every_step(steps: Sequence[RecipeStep]) -> Iterator[Act | Words]:
    for step in steps:
        if isinstance(step, Branch):
            yield from every_step((*step.then, *step.otherwise))
        else:
            yield step


def json_schema() -> dict[str, Any]:
    """For editors. Steps in words and checks may also be written as plain text."""
    schema = Recipe.model_json_schema()
    for name in ("Words", "Check"):
        schema["$defs"][name] = {"anyOf": [{"type": "string"}, schema["$defs"][name]]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
