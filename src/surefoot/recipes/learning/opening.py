"""The steps that came before a model's turn, such as a login, as the first lines of its recipe."""

from __future__ import annotations

import ast
from collections.abc import Collection, Sequence
from functools import partial

from surefoot.core.outcome import Step
from surefoot.grounding.query import read_query
from surefoot.perception.refs import REF
from surefoot.policy.passwords import PASSWORD, without_passwords
from surefoot.programs.source import Program
from surefoot.recipes.calls import calls_in, place_of, seen_by_place, seen_in_order
from surefoot.recipes.format import Recipe
from surefoot.recipes.learning.detours import without_detours
from surefoot.recipes.learning.from_steps import line_of
from surefoot.recipes.learning.parameters import Parameterizer
from surefoot.recipes.learning.rehearsal import Untrusted
from surefoot.recipes.values import slots_in, with_texts
from surefoot.recipes.writing import Line, Writer


def opening_of(steps: Sequence[Step], passwords: Collection[str]) -> list[Line]:
    """Raises `Untrusted` for a step that took its target by a position or a ref, which may be another's another day."""
    kept, hide = without_detours(steps), partial(without_passwords, passwords=passwords)
    lines = [Parameterizer({}).line(line_of(each)) for each in kept]
    is_by_position = any(read_query(str(each.params.get("target", ""))).nth is not None for each in kept)
    if is_by_position or any(REF.fullmatch(str(value)) for each in lines for value in each.arguments.values()):
        raise Untrusted("A step before the model's turn cannot be taken again.")
    return [Line(each.function, with_texts(each.arguments, hide), with_texts(each.seen, hide)) for each in lines]


def preceded_by(opening: Sequence[Line], recipe: Recipe, passwords: Collection[str]) -> Recipe:
    """A value that the opening has in it is no longer free to change. A password becomes a secret."""
    used = str(opening)
    tied = {name: each for name, each in recipe.variables.items() if each and each in used}
    named = slots_in([recipe.goal, *(each.arguments for each in opening)]) - {*recipe.variables, *recipe.fixed}
    secrets = tuple(sorted({*recipe.secrets, *(each for each in named if each.isupper())}))
    written, rest = [Writer((), secrets).entry(each) for each in opening], Program(recipe.program)
    lines = [each.call for each in written]
    program = Program("".join(f"{each}\n" for each in [*lines, ast.unparse(_hidden(ast.parse(rest.code), passwords))]))
    old = seen_by_place(rest, recipe.seen)
    calls = [each for each in calls_in(program.tree) if each.lineno > len(lines) and ast.unparse(each) != _THE_PASSWORD]
    entries = {(line, 0): each.plain() for line, each in enumerate(written, 1)}
    kept = [each for each in calls_in(rest.tree) if ast.unparse(each) != _THE_PASSWORD]
    entries |= {
        place_of(new): old[place_of(each)].plain()
        for each, new in zip(kept, calls, strict=True)
        if place_of(each) in old
    }
    told = {place: {name: each for name, each in entry.items() if name != "call"} for place, entry in entries.items()}
    return Recipe.model_validate(
        recipe.plain()
        | {"variables": {name: each for name, each in recipe.variables.items() if name not in tied}}
        | {"fixed": recipe.fixed | tied, "secrets": sorted({*secrets, *[PASSWORD] * (_THE_PASSWORD in program.code)})}
        | {"program": program.code, "seen": seen_in_order(program, told)}
    )


_THE_PASSWORD = f"secret({PASSWORD!r})"


def _hidden(tree: ast.Module, passwords: Collection[str]) -> ast.AST:
    class Hide(ast.NodeTransformer):
        def visit_Constant(self, node: ast.Constant) -> ast.expr:
            return ast.parse(_THE_PASSWORD, mode="eval").body if node.value in passwords else node

    if len(passwords) > 1:
        raise Untrusted("It has more than one password in it: give them as secrets.")
    hidden: ast.AST = Hide().visit(tree)
    return hidden
