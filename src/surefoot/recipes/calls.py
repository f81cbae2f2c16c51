"""Inspects and rewrites a recipe's calls, and pairs each with its `Seen` entry: its recorded target and effect."""

from __future__ import annotations

import ast
import contextlib
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from surefoot.programs.source import Program
from surefoot.recipes.format import Recipe, Seen
from surefoot.recipes.values import slots_in

Place = tuple[int, int]
"""A place is a line and a column in the program's source."""


def place_of(node: ast.expr | ast.stmt) -> Place:
    return node.lineno, node.col_offset


def function_of(node: ast.AST) -> str:
    """Returns the name of the function that a call or call statement invokes, or "" for any other node."""
    match node:
        case ast.Call(ast.Name(name)) | ast.Expr(ast.Call(ast.Name(name))):
            return name
    return ""


def calls_in(tree: ast.AST | None) -> list[ast.Call]:
    found = [each for each in ast.walk(tree) if isinstance(each, ast.Call) and function_of(each)] if tree else []
    return sorted(found, key=place_of)


def seen_by_place(program: Program, seen: Iterable[Seen]) -> dict[Place, Seen]:
    """Maps the place of each call to its entry. Calls with identical source take their entries in order."""
    waiting: dict[str, deque[Seen]] = defaultdict(deque)
    for each in seen:
        with contextlib.suppress(SyntaxError, ValueError):
            waiting[ast.unparse(ast.parse(each.call))].append(each)
    return {
        place_of(each): entries.popleft() for each in calls_in(program.tree) if (entries := waiting[ast.unparse(each)])
    }


def seen_in_order(program: Program, by_place: Mapping[Place, Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Returns a recipe's entries in source order. An empty entry is kept only to hold identical calls in their order."""
    calls = calls_in(program.tree)
    recorded = {ast.unparse(each) for each in calls if by_place.get(place_of(each))}
    return [
        {**by_place.get(place_of(each), {}), "call": ast.get_source_segment(program.code, each)}
        for each in calls
        if ast.unparse(each) in recorded
    ]


def names_read(tree: ast.AST | None) -> tuple[set[str], set[str]]:
    """Returns the names of the inputs, and of the secrets, that a program uses."""
    inputs: set[str] = set()
    secrets: set[str] = set()
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Subscript(ast.Name("inputs"), ast.Constant(str(name))):
                inputs.add(name)
            case ast.Call(ast.Name("secret"), [ast.Constant(str(name))]):
                secrets.add(name)
            case ast.Call(ast.Name("do"), [ast.Constant(str(words))]):
                inputs |= slots_in(words)
    return inputs, secrets


def may_read_any_input(tree: ast.AST) -> bool:
    """Returns whether a program uses `inputs` otherwise than with a name written out, as in `inputs.get(name)`."""
    keyed = (each for each in ast.walk(tree) if isinstance(each, ast.Subscript))
    plain = {each.value for each in keyed if isinstance(each.slice, ast.Constant)}
    return any(isinstance(each, ast.Name) and each.id == "inputs" and each not in plain for each in ast.walk(tree))


def spliced(line: str, changes: Mapping[ast.expr, str]) -> str:
    """Returns a line of source with other text in the place of some of its expressions."""
    written = line.encode()
    for node in sorted(changes, key=place_of, reverse=True):
        written = written[: node.col_offset] + changes[node].encode() + written[node.end_col_offset :]
    return written.decode()


def with_calls_changed(recipe: Recipe, change: Callable[[ast.Call], str | None]) -> Recipe:
    """Returns the recipe with each call for which `change` gives new source replaced, in the program and in `seen`."""
    changes = {
        ast.get_source_segment(recipe.program, each) or "": new
        for each in calls_in(Program(recipe.program).tree)
        if (new := change(each))
    }
    if not changes:
        return recipe
    written = re.compile("|".join(rf"(?<![\w.]){re.escape(each)}" for each in changes))

    def changed(source: str) -> str:
        return written.sub(lambda found: changes[found[0]], source)

    seen = tuple(each.model_copy(update={"call": changed(each.call)}) for each in recipe.seen)
    return recipe.model_copy(update={"program": changed(recipe.program), "seen": seen})


def inputs_of_the_chore(recipe: Recipe) -> set[str]:
    """Returns the inputs that the program uses for anything but logging in."""
    program = Program(recipe.program)
    seen = seen_by_place(program, recipe.seen)
    return {
        name
        for each in program.tree.body
        if function_of(each) != "log_in" and not getattr(seen.get(place_of(each)), "login", False)
        for name in names_read(each)[0]
    }
