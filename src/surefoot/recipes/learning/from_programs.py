"""Makes a recipe from a program that a model or a user wrote.

The program is kept as written, except that passwords become secrets and refs such as @e12 become names. Each call gets
a `seen` entry, which records its target and its effect.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Mapping, Sequence

from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import TOGGLE_ROLES
from surefoot.core.text import occurrences
from surefoot.perception.refs import REF
from surefoot.policy.credentials import Credentials
from surefoot.programs.execution import Call, Execution
from surefoot.programs.literals import quoted
from surefoot.programs.source import Program
from surefoot.recipes.calls import (
    Place,
    calls_in,
    function_of,
    may_read_any_input,
    names_read,
    place_of,
    seen_by_place,
    seen_in_order,
)
from surefoot.recipes.effects import effect_of
from surefoot.recipes.format import VERSION, Recipe
from surefoot.recipes.learning.from_steps import dismisses_a_pop_up, in_any_record, target_of
from surefoot.recipes.learning.hiding import as_secrets, given_passwords, goal_without_credentials
from surefoot.recipes.learning.parameters import Parameterizer
from surefoot.recipes.learning.taken import TRANSIENT, NotKept, every_step, has_acted, submit_step, target_step
from surefoot.recipes.values import filled, slots_in
from surefoot.recipes.writing import Plain, words_for


def of_a_program(
    execution: Execution,
    url: str,
    given: Mapping[str, str],
    credentials: Credentials,
    template: str = "",
    named: Mapping[str, str] = {},
) -> Recipe:
    """Returns the recipe. `given` holds the user's inputs, and `named` those that a model found in the goal's
    `template`.
    """
    program, values = execution.program, {**given, **named}
    calls = [each for each in execution.calls if has_acted(each) and not each.error]
    used = values.keys() if may_read_any_input(program.tree) else names_read(program.tree)[0]
    hidden = given_passwords(given, credentials) | {
        name: each for name, each in named.items() if each in credentials.given
    }
    read = {name: each for name, each in values.items() if name in used and name not in hidden}
    template = goal_without_credentials(template, given, credentials)
    goal = _with_slots(template, {name: each for name, each in named.items() if name in read})
    free = {name: each for name, each in read.items() if name in given or name in slots_in(goal)}
    seen = _seen(program.tree, calls, filled(template, values), free if template else {})
    changes = _names_for_refs(program.tree, calls, seen) | as_secrets(program.tree, hidden, credentials)
    kept = _with_replacements(program, changes)
    moved = {place_of(new): seen.get(place_of(old), {}) for old, new in zip(_steps(program), _steps(kept), strict=True)}
    fixed = read | {name: each for name, each in given.items() if name in slots_in(goal)}
    return Recipe.model_validate(
        {"surefoot": VERSION, "goal": goal, "url": url, "variables": free, "program": kept.code.lstrip("\n")}
        | {"fixed": {name: each for name, each in fixed.items() if name not in free}}
        | {"secrets": sorted(names_read(kept.tree)[1]), "seen": seen_in_order(kept, moved)}
    )


def with_what_was_seen(recipe: Recipe, execution: Execution, values: Mapping[str, str]) -> Recipe:
    """Adds `seen` entries to a recipe that a model has repaired. Unchanged calls keep their entries."""
    program = Program(recipe.program)
    calls = [each for each in execution.calls if has_acted(each) and not each.error]
    seen = _seen(program.tree, calls, filled(recipe.goal, values), values)
    seen |= {place: each.plain() for place, each in seen_by_place(program, recipe.seen).items()}
    return Recipe.model_validate(recipe.plain() | {"surefoot": VERSION, "seen": seen_in_order(program, seen)})


def _with_slots(template: str, named: Mapping[str, str]) -> str:
    """Replaces each input's value in the goal with `{NAME}`, unless it overlaps another's and so would be ambiguous."""
    for name, value in named.items():
        others = (each for other, each in named.items() if other != name)
        if not any(occurrences(value).search(each) or occurrences(each).search(value) for each in others):
            template = occurrences(value).sub(f"{{{name}}}", template)
    return template


def _steps(program: Program) -> list[ast.Call]:
    return [each for each in calls_in(program.tree) if function_of(each) != "secret"]


def _with_replacements(program: Program, changes: Mapping[ast.expr, str]) -> Program:
    lines = [each.encode() for each in program.code.split("\n")]
    for node in sorted(changes, key=place_of, reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        line = lines[first][: node.col_offset] + changes[node].encode() + lines[last][node.end_col_offset :]
        lines[first : last + 1] = [line]
    return Program(b"\n".join(lines).decode())


def _names_for_refs(tree: ast.Module, calls: Sequence[Call], seen: Mapping[Place, Plain]) -> dict[ast.expr, str]:
    """Returns a name for each ref in the program. Raises `NotKept` if one could not be found again on another day."""
    steps = [*every_step(step for each in calls for step in each.steps)]
    signatures = {each.params.get("target"): each.signature for each in reversed(steps) if each.signature}
    signatures |= {each.params.get("to"): each.destination for each in steps if each.destination}
    own = {each for call in calls_in(tree) if "target" in seen.get(place_of(call), {}) for each in call.args[:2]}
    words: dict[ast.expr, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and REF.fullmatch(node.value):
            signature = signatures.get(node.value)
            if not signature or not (node in own or (signature.name and signature.position[1] == 1)):
                raise NotKept(
                    f"The ref {node.value} is valid only on the page that showed it: name the target in words."
                )
            words[node] = quoted(words_for(target_of(signature, "")))
    return words


def _seen(tree: ast.Module, calls: Sequence[Call], goal: str, free: Mapping[str, str]) -> dict[Place, Plain]:
    at_place: dict[Place, list[Call]] = defaultdict(list)
    for each in calls:
        at_place[each.line, each.column].append(each)
    may_fail = {call for each in ast.walk(tree) if isinstance(each, ast.Try) for call in calls_in(each)}
    return {
        place_of(node): _entry(node, at_place[place_of(node)], goal, free)
        for node in calls_in(tree)
        if at_place[place_of(node)] and node not in may_fail and function_of(node) != "rows"
    }


def _entry(node: ast.Call, taken: list[Call], goal: str, free: Mapping[str, str]) -> Plain:
    """Returns a call's `seen` entry, with only what was true every time and does not depend on its arguments."""
    arguments = dict(zip(("target",), node.args, strict=False)) | {str(each.arg): each.value for each in node.keywords}
    is_fixed = all(isinstance(each, ast.Constant) for name, each in arguments.items() if name in ("target", "row"))
    effects = [effect_of([each.outcome or Outcome("")]).plain() for each in taken]
    effect = {name: each for name, each in effects[0].items() if all(other.get(name) == each for other in effects)}
    only_sets = function_of(node) in ("fill", "select", "check", "edit_text", "log_in", *TRANSIENT)
    lasting = ("writes", "download") if only_sets or not is_fixed or "writes" in effect else ("url", "download")
    entry: Plain = {"effect": {name: each for name, each in effect.items() if name in lasting}}
    step = target_step(taken[0])
    if step and (signature := step.signature) and "target" in taken[0].params and step.action == taken[0].function:
        was_on = {"checked" in each.signature.states for each in map(target_step, taken) if each and each.signature}
        is_a_toggle = signature.identity.role in TOGGLE_ROLES or was_on == {True}
        if step.action == "click" and is_a_toggle and len(was_on) == 1:
            entry["effect"]["state"] = (
                "checked" if was_on == {False} or signature.identity.role == "radio" else "unchecked"
            )
        if "row" in arguments and isinstance(arguments["target"], ast.Constant) and signature.name not in signature.key:
            entry["target"] = in_any_record(signature)
        elif (
            is_fixed and "row" not in arguments and len({each.target for each in map(target_step, taken) if each}) == 1
        ):
            entry |= {"target": target_of(signature, goal).plain(), "optional": dismisses_a_pop_up(step)}
            if step.destination and REF.fullmatch(str(taken[0].params.get("to"))):
                entry["to"] = target_of(step.destination, goal).plain()
    submit = arguments.get("submit") or next(iter(node.args[1:]), None)
    if submit is None or isinstance(submit, ast.Constant):
        entry["submit"] = _button_of(taken, goal)
    return {name: each for name, each in Parameterizer(free).seen(entry).items() if each}


def _button_of(taken: list[Call], goal: str) -> Plain:
    """Returns what was the same each time about the button that sent the call's form."""
    buttons = [target_of(step.signature, goal).plain() for step in map(submit_step, taken) if step and step.signature]
    same = {
        name: each for one in buttons[:1] for name, each in one.items() if all(x.get(name) == each for x in buttons)
    }
    return same if same.keys() >= {"role", "name"} else {}
