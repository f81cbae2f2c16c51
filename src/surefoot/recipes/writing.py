"""Writing a list of steps out as a program."""

from __future__ import annotations

import ast
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from surefoot.actions.registry import registry
from surefoot.programs.functions import identifier, of_action
from surefoot.recipes.format import VERSION, Heading, Recipe, Seen, Target
from surefoot.recipes.steps import Act, Branch, RecipeStep, StepList, Words
from surefoot.recipes.values import SLOT

_POSITIONAL = 2


def as_recipe(listed: StepList) -> Recipe:
    writer = Writer.of(listed)
    program = "".join(f"{each}\n" for each in writer.lines(listed.steps))
    heading = {name: getattr(listed, name) for name in Heading.model_fields}
    return Recipe.model_validate(heading | {"surefoot": VERSION, "program": program, "seen": writer.entries()})


def quoted(text: str) -> str:
    """Every text is written by this, so nothing that a page said can become code."""
    written = json.dumps(text, ensure_ascii=False)
    return written if written.isprintable() else ascii(text)


def words_for(target: Target) -> str:
    return target.name or target.column or next(iter(target.record), target.role)


@dataclass
class Writer:
    inputs: Collection[str]
    secrets: Collection[str]
    seen: list[Seen] = field(default_factory=list)

    @classmethod
    def of(cls, recipe: Heading) -> Writer:
        return cls({*recipe.variables, *recipe.fixed}, recipe.secrets)

    def entries(self) -> tuple[Seen, ...]:
        telling = {each.call for each in self.seen if len(each.plain()) > 1}
        return tuple(each for each in self.seen if each.call in telling)

    def lines(self, steps: Sequence[RecipeStep]) -> Iterator[str]:
        for step in steps:
            if isinstance(step, Branch):
                yield f"if holds({self.value(str(step.check))}):"
                yield from (f"    {each}" for each in [*self.lines(step.then)] or ["pass"])
                if step.otherwise:
                    yield from ("else:", *(f"    {each}" for each in self.lines(step.otherwise)))
            else:
                self.seen.append(self.entry(step))
                yield self.seen[-1].call

    def entry(self, step: Act | Words) -> Seen:
        if isinstance(step, Words):
            return Seen(call=f"do({quoted(step.do)})", effect=step.effect)
        aims = {name: each for name in ("target", "to") if (each := getattr(step, name))}
        given = {
            name: words_for(each) if isinstance(each, Target) else each for name, each in aims.items()
        } | step.params
        action = next((each for each in registry if each.name == step.action), None)
        order = list(of_action(action).signature.parameters) if action else []
        if isinstance(step.target, Target) and step.target.record and "row" in order:
            cells = [each for each in step.target.record if each != given["target"]]
            given |= {"row": next((each for each in cells if SLOT.search(each)), cells[0])} if cells else {}
        arguments = []
        for name in order[:_POSITIONAL]:
            if name not in given or isinstance(given[name], bool):
                break
            arguments.append(self.value(given.pop(name)))
        arguments += (f"{identifier(name)}={self.value(each)}" for name, each in given.items())
        told: dict[str, Any] = {
            name: getattr(step, name) for name in ("intent", "optional", "login", "sends", "effect")
        }
        told |= {name: each for name, each in aims.items() if isinstance(each, Target)}
        return Seen(call=f"{identifier(step.action)}({', '.join(arguments)})", **told)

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
        parts, at = [], 0
        for slot in SLOT.finditer(text):
            name, form = quoted(slot[1]), slot[2]
            if slot[1] in self.inputs:
                value = (
                    f"(inputs[{name}] and date(inputs[{name}]).strftime({quoted(form)}))" if form else f"inputs[{name}]"
                )
            elif slot[1] in self.secrets:
                value = f"secret({name})"
            else:
                continue
            parts += [quoted(text[at : slot.start()]), value]
            at = slot.end()
        return " + ".join(each for each in [*parts, quoted(text[at:])] if each != '""') or '""'
