"""Reads the line in which a model's program declares the goal's values, such as `inputs = {"limit": "50"}`.

They become the recipe's variables, so each must appear in the goal.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping

from surefoot.core.errors import UsageError
from surefoot.programs.source import Program


def split_inputs(code: str, goal: str, given: Mapping[str, str]) -> tuple[Program, dict[str, str]]:
    """Returns the program with that line left blank, and the inputs that it adds to those that were given."""
    program = Program(code)
    named: dict[str, str] = {}
    lines = program.code.split("\n")
    for statement in program.tree.body:
        match statement:
            case ast.Assign([ast.Name("inputs")], literal):
                named |= _values_in(literal, statement.lineno)
                first, last = statement.lineno, statement.end_lineno or statement.lineno
                if any(each is not statement and first <= each.lineno <= last for each in program.tree.body):
                    raise UsageError(f"line {first}: put inputs on a line of its own")
                lines[first - 1 : last] = [""] * (last - first + 1)
    named = {name: value for name, value in named.items() if given.get(name) != value}
    for name, value in named.items():
        if name in given:
            raise UsageError(f'the user has set the input "{name}": choose another name')
        if not (value and value in goal):
            raise UsageError(
                f'the input "{name}" must be text that stands in the goal, letter for letter. Work out other forms '
                "of it by code, and write the site's own words into the program"
            )
    return Program("\n".join(lines)), named


def _values_in(node: ast.expr, line: int) -> dict[str, str]:
    try:
        values = ast.literal_eval(node)
    except (ValueError, TypeError):
        values = None
    if not (isinstance(values, dict) and all(isinstance(each, str) for pair in values.items() for each in pair)):
        raise UsageError(
            f'line {line}: inputs holds only texts, as in {{"limit": "50"}}. Use secret(NAME) where it is typed'
        )
    if odd := [each for each in values if not each.isidentifier()]:
        raise UsageError(f'line {line}: "{odd[0]}" is not a valid name for an input: use letters, digits and _')
    return values
