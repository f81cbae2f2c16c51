"""Turning the constants of a program that the goal gave into inputs, wherever another value is sure to be followed."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence

from surefoot.core.text import fold, mentions
from surefoot.perception.refs import REF
from surefoot.recipes.calls import names_read
from surefoot.recipes.learning.hard_coded import constants_in, values_in
from surefoot.recipes.learning.parameters import is_named_in, proposed
from surefoot.recipes.learning.rehearsal import Match
from surefoot.recipes.learning.timeline import worked
from surefoot.recipes.values import SLOT, filled


def inputs_of(
    tree: ast.Module, matches: Sequence[Match], template: str, given: Mapping[str, str]
) -> tuple[str, dict[str, str]]:
    """The goal with variables in it, and the variables that are free to change. The user's keep their names."""
    found, goal = proposed(_candidates(tree, matches), template, given)
    values = {name: value for name, value in (found | dict(given)).items() if value or name in names_read(tree)[0]}
    while True:
        wording = filled(goal, {name: value for name, value in found.items() if name not in values})
        if not (tied := {name for name in values if not _is_free(name, values, tree, matches, wording)}):
            return wording, values
        values = {name: value for name, value in values.items() if name not in tied}


def constants_for(values: Mapping[str, str], tree: ast.Module) -> dict[ast.AST, str]:
    names = {value: name for name, value in values.items() if value and [*values.values()].count(value) == 1}
    return {each: names[str(each.value)] for each in _plain_constants(tree) if str(each.value) in names}


def _plain_constants(tree: ast.Module) -> list[ast.Constant]:
    """Not the pieces of an f-string, nor a number that is computed with."""
    pieces = {part for each in ast.walk(tree) if isinstance(each, ast.JoinedStr) for part in each.values}
    return [each for each in constants_in(tree) if each not in pieces and isinstance(each.value, str)]


def _candidates(tree: ast.Module, matches: Sequence[Match]) -> Iterator[tuple[str, str]]:
    constants = {str(each.value) for each in _plain_constants(tree)}
    for match in matches:
        params, step = match.call.params, worked(match.taken)
        signature = step.signature if step else None
        fields = params.get("fields", {})
        label = signature.name if signature else ""
        for value in (each for each in values_in(match.call) if each in constants):
            yield next((name for name, each in fields.items() if each == value), label), value
        key = signature.key if signature else ()
        yield from (("record", each) for each in key if each in constants and each != params.get("target"))


def _is_free(name: str, values: Mapping[str, str], tree: ast.Module, matches: Sequence[Match], goal: str) -> bool:
    value, literal = values[name], SLOT.sub(" ", goal)
    replaced = constants_for(values, tree)
    if name not in {*names_read(tree)[0], *replaced.values()}:
        return False
    if not value:
        return True
    if name in replaced.values() and mentions(literal, value):
        return False  # there is no telling which of the two the program meant
    others = [str(each.value) for each in constants_in(tree) if each not in replaced]
    if any(
        mentions(each, value) or (len(each) > 2 and mentions(value, each) and not mentions(literal, each))
        for each in others
    ):
        return False
    return not any(_is_tied_to(value, each, others, literal) for each in matches)


def _is_tied_to(value: str, match: Match, constants: list[str], literal: str) -> bool:
    """Whether a target that is written out is in a record that may have come up only for this value."""
    step, params = worked(match.taken), match.call.params
    target = str(params.get("target", ""))
    if not (step and step.signature) or (params.get("row") and params["row"] not in constants):
        return False
    key = " ".join(step.signature.key)
    is_written_out = target in constants or bool(REF.fullmatch(target))
    shows_it = any(fold(value) == fold(each) or mentions(each, value) for each in step.signature.key)
    return is_written_out and bool(key) and (shows_it or not is_named_in(key, literal))
