"""The steps that came before a model's turn, such as a login, as the first lines of its recipe."""

from __future__ import annotations

import ast
from collections.abc import Collection, Sequence
from functools import partial

from surefoot.core.outcome import Step
from surefoot.programs.source import Program
from surefoot.recipes.calls import calls_in, place_of, seen_by_place, seen_in_order
from surefoot.recipes.format import Recipe
from surefoot.recipes.learning.detours import without_detours
from surefoot.recipes.learning.from_steps import PASSWORD, plain_step, without_passwords
from surefoot.recipes.learning.judgements import NeedsJudgement
from surefoot.recipes.learning.parameters import Parameterizer
from surefoot.recipes.learning.rehearsal import Untrusted
from surefoot.recipes.steps import Act
from surefoot.recipes.values import slots_in, with_texts
from surefoot.recipes.writing import Writer


def opening_of(steps: Sequence[Step], goal: str, passwords: Collection[str]) -> list[Act]:
    try:
        plain = [Parameterizer({}, "").step(plain_step(each, goal)) for each in without_detours(steps, goal)]
    except NeedsJudgement:
        raise Untrusted("A step before the model's turn cannot be taken again.") from None
    return [Act.model_validate(each) for each in with_texts(plain, partial(without_passwords, passwords=passwords))]


def preceded_by(opening: Sequence[Act], recipe: Recipe, passwords: Collection[str]) -> Recipe:
    """A value that the opening has in it is no longer free to change. A password becomes a secret."""
    used = str([each.plain() for each in opening])
    tied = {name: each for name, each in recipe.variables.items() if each and each in used}
    named = slots_in([recipe.goal, *(each.params for each in opening)]) - {*recipe.variables, *recipe.fixed}
    secrets = tuple(sorted({*recipe.secrets, *(each for each in named if each.isupper())}))
    writer, rest = Writer((), secrets), Program(recipe.program)
    lines = [*writer.lines(opening)]
    program = Program("".join(f"{each}\n" for each in [*lines, ast.unparse(_hidden(ast.parse(rest.code), passwords))]))
    old = seen_by_place(rest, recipe.seen)
    calls = [each for each in calls_in(program.tree) if each.lineno > len(lines) and ast.unparse(each) != _THE_PASSWORD]
    entries = {(line, 0): each.plain() for line, each in enumerate(writer.seen, 1)}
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
