"""Converts a recipe of format 1, which is a list of steps, to a program. No other module knows that format.

A step there mixes what to do with what was recorded when it was learned: its target's description, its effect, and the
values that its form sent. The first becomes a call in the program. The second becomes the call's `Seen` entry, by which
a replay finds the target again and checks the result.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import ConfigDict, Discriminator, Field, Tag, model_validator

from surefoot.core.errors import UsageError
from surefoot.core.options import Check
from surefoot.programs.literals import quoted
from surefoot.recipes.format import QUOTE_IT, Effect, Heading, Part, Recipe, Seen, Target, is_a_bare_slot
from surefoot.recipes.values import slots_in, values_of
from surefoot.recipes.writing import Line, Writer, recipe_of


class _Act(Part):
    """Holds one action, with its parameters as extra fields."""

    model_config = ConfigDict(extra="allow")
    action: str
    target: Target | str | None = None
    to: Target | str | None = None
    intent: str = ""
    optional: bool = False
    login: bool = False
    sends: dict[str, str | bool] = Field(default={})
    effect: Effect | None = None

    def as_line(self) -> Line:
        """Returns the step as a call. In format 1, `fill` leaves its suggestions open for the next step to click."""
        fields, parameters = self.plain(), self.model_extra or {}
        in_words = {name: each for name in ("target", "to") if isinstance(each := fields.get(name), str)}
        recorded = {name: each for name, each in fields.items() if name not in ("action", *parameters, *in_words)}
        return Line(self.action, in_words | ({"pick": False} if self.action == "fill" else {}) | parameters, recorded)


class _Words(Part):
    do: str = Field(min_length=1)
    effect: Effect | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"do": given} if isinstance(given, str) else given


class _Branch(Part):
    check: Check = Field(alias="if")
    then: tuple[_Step, ...]
    otherwise: tuple[_Step, ...] = ()


def _kind_of(step: Any) -> str | None:
    if isinstance(step, dict):
        return next((key for key in ("action", "if", "do") if key in step), None)
    return "do" if isinstance(step, str) else None


_Step = Annotated[
    Annotated[_Act, Tag("action")] | Annotated[_Branch, Tag("if")] | Annotated[_Words, Tag("do")],
    Discriminator(
        _kind_of, custom_error_type="step", custom_error_message="a step is plain words, or has `action`, `do` or `if`"
    ),
]


class _File(Heading):
    steps: tuple[_Step, ...] = Field(min_length=1)


def imported(given: Any, name: str) -> Recipe:
    """Returns the recipe. Raises `ValidationError` for a wrong shape, and `UsageError` for an undeclared variable."""
    file = _File.model_validate(given)
    writer, entries = Writer.of(file), []
    known = {*file.variables, *file.fixed, *file.secrets, *slots_in(file.goal)}

    def call_for(step: _Act | _Words) -> str:
        if isinstance(step, _Words):
            entry, texts = Seen(call=f"do({quoted(step.do)})", effect=step.effect), [step.do]
        else:
            entry, texts = writer.entry(line := step.as_line()), values_of(line.arguments)
            if any(map(is_a_bare_slot, line.arguments.values())):  # an unquoted {NAME}, which YAML reads as a mapping
                raise UsageError(f"{name}: the step `{entry.call}` is wrong{QUOTE_IT}")
        if strangers := slots_in(texts) - known:
            raise UsageError(
                f"{name}: the step `{entry.call}` uses {{{min(strangers)}}}, which is not among its variables or secrets"
            )
        entries.append(entry)
        return entry.call

    def code_for(steps: Sequence[_Step]) -> Iterator[str]:
        for step in steps:
            if not isinstance(step, _Branch):
                yield call_for(step)
                continue
            yield f"if holds({writer.value(str(step.check))}):"
            yield from (f"    {each}" for each in [*code_for(step.then)] or ["pass"])
            if step.otherwise:
                yield from ("else:", *(f"    {each}" for each in code_for(step.otherwise)))

    return recipe_of(file, [*code_for(file.steps)], entries)
