"""A recipe as a plain Playwright script: its program, with an assertion for each effect that was seen."""

from __future__ import annotations

import ast
import json
import re
import textwrap
from collections.abc import Mapping
from importlib.resources import files
from string import Template
from typing import Any

from surefoot.core.errors import UsageError
from surefoot.programs.functions import functions_of
from surefoot.programs.source import Program
from surefoot.recipes.calls import Place, calls_in, function_of, place_of, seen_by_place
from surefoot.recipes.format import Recipe, Seen, Target
from surefoot.recipes.interpreter import recipe_functions
from surefoot.recipes.values import keyed_by, slots_in
from surefoot.recipes.writing import Writer

_NOT_IN_ARIA = {"text": "paragraph", "clickable": "button"}
_SELECTORS = ("data-testid", "id", "name", "placeholder")
_MODULES = ("re", "json", "math", "datetime", "decimal", "collections", "itertools", "functools", "statistics", "time")
_WAYS_OUT = (
    "open",
    "eval",
    "exec",
    "compile",
    "getattr",
    "setattr",
    "globals",
    "locals",
    "vars",
    "breakpoint",
    "input",
)


def as_script(recipe: Recipe) -> str:
    """Raises `UsageError` for a call that only Surefoot can make."""
    program, template = Program(recipe.program), files(__package__).joinpath("script.py.txt").read_text("utf-8")
    _refuse_what_cannot_run(program, set(re.findall(r"^def (\w+)", template, re.M)))
    body = ast.unparse(_Checked(recipe, seen_by_place(program, recipe.seen)).visit(program.tree))
    return Template(template).substitute(
        title=" ".join((recipe.goal or "A recorded chore.").replace("\\", "\\\\").replace('"""', "'''").split()),
        url=repr(recipe.url),
        variables=repr(recipe.fixed | recipe.variables),
        program=textwrap.indent(body, "    "),
    )


def _refuse_what_cannot_run(program: Program, defined: set[str]) -> None:
    """The script has no sandbox, so it takes no program that reaches past the page."""
    ours = (functions_of() | recipe_functions()).keys() - program.assigned
    for call in calls_in(program.tree):
        if function_of(call) == "do":
            raise UsageError(
                f"{ast.unparse(call.args[0])} is a step in words, which only Surefoot can work out: replay the recipe"
            )
        if function_of(call) in ours - defined or ast.unparse(call) == "download()":
            raise UsageError(f"`{ast.unparse(call)}` has no plain Playwright form: replay the recipe")
    for node in ast.walk(program.tree):
        modules = (
            [each.name for each in node.names] if isinstance(node, ast.Import) else [getattr(node, "module", "re")]
        )
        name = getattr(node, "id", None) or getattr(node, "attr", "")
        if not set(modules) <= set(_MODULES) or name in _WAYS_OUT or name.startswith("__"):
            raise UsageError(
                f"line {getattr(node, 'lineno', 1)} of its program would reach outside the page in a plain script"
            )


class _Checked(ast.NodeTransformer):
    """Gives each call what was seen of it, as further arguments."""

    def __init__(self, recipe: Recipe, seen: Mapping[Place, Seen]) -> None:
        self._recipe, self._seen, self._writer = recipe, dict(seen), Writer.of(recipe)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for block in (each for name in ("body", "orelse") if isinstance(each := getattr(node, name, None), list)):
            self._answer_ahead(block)
        return super().generic_visit(node)

    def _answer_ahead(self, block: list[ast.stmt]) -> None:
        """A native dialog has to have its answer ready before the call that opens it, which then has its effect."""
        for at in range(1, len(block)):
            if function_of(block[at]) == "dialog" and function_of(block[at - 1]):
                opener, answer = (self._seen.pop(place_of(each), Seen(call="")) for each in block[at - 1 : at + 1])
                self._seen[place_of(block[at - 1])] = opener.model_copy(update={"effect": answer.effect})
                block[at - 1], block[at] = block[at], block[at - 1]

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        seen = self._seen.get(place_of(node)) if function_of(node) else None
        for name, value in self._arguments(seen).items() if seen else ():
            node.keywords.append(ast.keyword(name, ast.parse(self._writer.value(value), mode="eval").body))
        return node

    def _arguments(self, seen: Seen) -> dict[str, Any]:
        effect = seen.effect.plain() if seen.effect else {}
        writes = [each for each in effect.get("writes", ()) if not each.startswith("WS ")]
        target = seen.target or seen.submit
        found = {
            "seen": target and self._found_by(target) | ({"optional": True} if seen.optional else {}),
            "seen_to": seen.to and self._found_by(seen.to),
            "sends": writes,
            "arrives": not writes and effect.get("url"),
            "says": effect.get("says"),
            "saves": effect.get("download"),
        }
        return {name: each for name, each in found.items() if each}

    def _found_by(self, target: Target) -> dict[str, Any]:
        handles = ((name, target.attributes[name]) for name in _SELECTORS if target.attributes.get(name))
        css = next((f"[{name}={json.dumps(each, ensure_ascii=False)}]" for name, each in handles), "")
        if slots_in(target.record):
            target = Target.model_validate(keyed_by(target.plain(), self._recipe.goal))
        found: dict[str, Any] = {"role": _NOT_IN_ARIA.get(target.role, target.role), "name": target.name}
        found |= {"record": target.record} if target.record else {}
        found |= {"css": css} if css and target.role not in ("radio", "checkbox") else {}
        return found | (
            {"nth": target.position[0] - 1} if target.position and not re.match(r"\[(id|data)", css) else {}
        )
