"""Generates a recipe's program from recorded calls, each paired with a `Seen` entry for its element and effect."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from surefoot.actions.registry import registry
from surefoot.programs.functions import identifier, of_action
from surefoot.programs.literals import joined, quoted
from surefoot.recipes.format import VERSION, Heading, Recipe, Seen, Target
from surefoot.recipes.values import SLOT

Plain = dict[str, Any]

_POSITIONAL = 2


@dataclass(frozen=True)
class Line:
    """Holds a call that is to be written. In its strings, {NAME} stands for an input or a secret."""

    function: str
    arguments: Plain
    seen: Plain = field(default_factory=dict)
    """These are the fields of `Seen`. A target that is given here need not be among the arguments."""

    @property
    def target(self) -> Plain:
        return dict(self.seen.get("target", {}))


def words_for(target: Target) -> str:
    return target.name or target.column or next(iter(target.record), target.role)


def recipe_of(heading: Heading, code: Iterable[str], entries: Iterable[Seen]) -> Recipe:
    """Builds the recipe. An empty entry is kept only so that identical calls still match their entries in order."""
    entries = list(entries)
    telling = {each.call for each in entries if len(each.plain()) > 1}
    return Recipe.model_validate(
        {name: getattr(heading, name) for name in Heading.model_fields}
        | {"surefoot": VERSION, "program": "".join(f"{each}\n" for each in code)}
        | {"seen": [each for each in entries if each.call in telling]}
    )


@dataclass(frozen=True)
class Writer:
    inputs: Collection[str]
    secrets: Collection[str]

    @classmethod
    def of(cls, recipe: Heading) -> Writer:
        return cls({*recipe.variables, *recipe.fixed}, recipe.secret_names)

    def entry(self, line: Line) -> Seen:
        """Returns the line's `Seen` entry, whose `call` is its source, such as `click("Delete", row="Bob")`.

        If the action takes `row=`, that gets another cell of the target's row or card, preferably one with a {NAME}.
        """
        seen = Seen.model_validate(line.seen | {"call": ""})
        given = {name: words_for(each) for name in ("target", "to") if (each := getattr(seen, name))} | line.arguments
        action = next((each for each in registry if each.name == line.function), None)
        order = list(of_action(action).signature.parameters) if action else []
        record = seen.target.record if seen.target and "row" in order else ()
        if cells := [each for each in record if each != given["target"]]:
            given["row"] = next((each for each in cells if SLOT.search(each)), cells[0])
        arguments = []
        for name in order[:_POSITIONAL]:
            if name not in given or isinstance(given[name], bool):
                break
            arguments.append(self.value(given.pop(name)))
        arguments += (f"{identifier(name)}={self.value(each)}" for name, each in given.items())
        return seen.model_copy(update={"call": f"{identifier(line.function)}({', '.join(arguments)})"})

    def value(self, given: Any) -> str:
        match given:
            case str():
                return self._text(given)
            case dict():
                return "{" + ", ".join(f"{quoted(str(key))}: {self.value(each)}" for key, each in given.items()) + "}"
            case list() | tuple():
                return f"[{', '.join(map(self.value, given))}]"
        return ast.unparse(ast.Constant(given if given is None or isinstance(given, int | float) else str(given)))

    def _text(self, text: str) -> str:
        """Returns source for a text with {NAME} slots. {NAME|%d/%m/%Y} formats a date, unless the input is empty."""
        parts, at = [], 0
        for slot in SLOT.finditer(text):
            name, form = quoted(slot[1]), slot[2]
            if slot[1] in self.inputs:
                value = f"inputs[{name}]"
                value = f"({value} and date({value}).strftime({quoted(form)}))" if form else value
            elif slot[1] in self.secrets:
                value = f"secret({name})"
            else:
                continue
            parts += [quoted(text[at : slot.start()]), value]
            at = slot.end()
        return joined([*parts, quoted(text[at:])])
