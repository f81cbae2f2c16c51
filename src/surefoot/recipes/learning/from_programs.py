"""Makes a recipe from one run of a program that a model or a user wrote.

The program is kept as written, except that passwords become secrets, and refs (one page's handles, such as @e12) become
names. Each call that acted, other than `rows` or one in a `try`, gets a `seen` entry, keyed by its line and column,
with whatever about its target and its effect should hold on another day too. A slot is a `{NAME}` that stands for an
input. A step's `signature` describes the element that it acted on: `key` is the cells that identify its record (row or
card), and `position` is (which, of how many alike).

An entry is made for each round of a call, freed of what names today's record, and cut to what all rounds share.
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
from surefoot.recipes.learning.parameters import Parameterizer, with_wildcards
from surefoot.recipes.learning.picked_records import for_any_pick
from surefoot.recipes.learning.taken import TRANSIENT, NotKept, every_step, has_acted, submit_step, target_step
from surefoot.recipes.picks import Picks
from surefoot.recipes.values import filled, slots_in
from surefoot.recipes.writing import Plain, words_for

_TELL_A_TARGET = ("role", "name", "record", "section", "position")


def recipe_from_program(
    execution: Execution,
    url: str,
    given: Mapping[str, str],
    credentials: Credentials,
    template: str = "",
    named: Mapping[str, str] = {},
) -> Recipe:
    """Returns the recipe. `given` holds the user's inputs, and `named` those that a model found in the goal's `template`."""
    program, values = execution.program, {**given, **named}
    calls = [each for each in execution.calls if has_acted(each) and not each.error]
    used = values.keys() if may_read_any_input(program.tree) else names_read(program.tree)[0]
    passwords = given_passwords(given, credentials) | {
        name: each for name, each in named.items() if each in credentials.given
    }
    inputs = {name: each for name, each in values.items() if name in used and name not in passwords}
    template = goal_without_credentials(template, given, credentials)
    goal = _with_slots(template, {name: each for name, each in named.items() if name in inputs})
    # A later run may change an input that the user gave or that has a slot in the goal. The others are fixed,
    # which means that the recipe is right only for their present values.
    variables = {name: each for name, each in inputs.items() if name in given or name in slots_in(goal)}
    seen = _seen(program.tree, execution, filled(template, values), variables if template else {}, inputs)
    changes = _names_for_refs(program.tree, calls, seen) | as_secrets(program.tree, passwords, credentials)
    kept = _with_replacements(program, changes)
    moved = {place_of(new): seen.get(place_of(old), {}) for old, new in zip(_steps(program), _steps(kept), strict=True)}
    fixed = inputs | {name: each for name, each in given.items() if name in slots_in(goal)}
    return Recipe.model_validate(
        {"surefoot": VERSION, "goal": goal, "url": url, "variables": variables, "program": kept.code.lstrip("\n")}
        | {"fixed": {name: each for name, each in fixed.items() if name not in variables}}
        | {"secrets": sorted(names_read(kept.tree)[1]), "seen": seen_in_order(kept, moved)}
    )


def with_seen_entries(recipe: Recipe, execution: Execution, values: Mapping[str, str]) -> Recipe:
    """Adds `seen` entries to a recipe that a model has repaired. Unchanged calls keep their entries."""
    program = Program(recipe.program)
    inputs = {name: each for name, each in values.items() if name not in recipe.secret_names}
    seen = _seen(program.tree, execution, filled(recipe.goal, values), values, inputs)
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
    """Returns a name for each ref. Raises `NotKept` unless a recorded target or a unique name can find it again."""
    steps = [*every_step(step for each in calls for step in each.steps)]
    signatures = {each.params.get("target"): each.signature for each in reversed(steps) if each.signature}
    signatures |= {each.params.get("to"): each.destination for each in steps if each.destination}
    with_an_entry = {
        each for call in calls_in(tree) if "target" in seen.get(place_of(call), {}) for each in call.args[:2]
    }
    words: dict[ast.expr, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and REF.fullmatch(node.value):
            signature = signatures.get(node.value)
            has_unique_name = signature and signature.name and signature.position[1] == 1
            if not signature or not (node in with_an_entry or has_unique_name):
                raise NotKept(
                    f"The ref {node.value} is valid only on the page that showed it: name the target in words."
                )
            words[node] = quoted(words_for(target_of(signature, "")))
    return words


def _seen(
    tree: ast.Module, execution: Execution, goal: str, variables: Mapping[str, str], inputs: Mapping[str, str]
) -> dict[Place, Plain]:
    """Returns each call's entry. A call in a `try` gets none, since the program expects that it may fail."""
    may_fail = {call for each in ast.walk(tree) if isinstance(each, ast.Try) for call in calls_in(each)}
    nodes = {place_of(each): each for each in calls_in(tree) if each not in may_fail and function_of(each) != "rows"}
    rounds: dict[Place, list[Plain]] = defaultdict(list)
    picks = Picks(tree)  # the records that the program chose, which will be others on another day
    for call in execution.calls:
        if (node := nodes.get((call.line, call.column))) and has_acted(call) and not call.error:
            rounds[place_of(node)].append(for_any_pick(_entry(node, call, goal), call, picks, inputs))
        picks.note(call, call.outcome)
    entries = {place: Parameterizer(variables).seen(_true_of_all(each)) for place, each in rounds.items()}
    return {place: {name: each for name, each in entry.items() if each} for place, entry in entries.items()}


def _entry(node: ast.Call, call: Call, goal: str) -> Plain:
    """Returns the `seen` entry of one call, with only what does not depend on its arguments."""
    arguments = dict(zip(("target",), node.args, strict=False)) | {str(each.arg): each.value for each in node.keywords}
    has_literal_target = all(
        isinstance(each, ast.Constant) for name, each in arguments.items() if name in ("target", "row")
    )
    entry: Plain = {"effect": _lasting_effect(node, call, has_literal_target=has_literal_target)}
    step = target_step(call)
    if step and (signature := step.signature) and "target" in call.params and step.action == call.function:
        was_on = "checked" in signature.states
        if step.action == "click" and (signature.identity.role in TOGGLE_ROLES or was_on):
            entry["effect"]["state"] = "checked" if not was_on or signature.identity.role == "radio" else "unchecked"
        if "row" in arguments and isinstance(arguments["target"], ast.Constant) and signature.name not in signature.key:
            entry["target"] = in_any_record(signature)  # as for click("Edit", row=row)
        elif has_literal_target and "row" not in arguments:
            entry |= {"target": target_of(signature, goal).plain(), "optional": dismisses_a_pop_up(step)}
            if step.destination and REF.fullmatch(str(call.params.get("to"))):
                entry["to"] = target_of(step.destination, goal).plain()
    submit = arguments.get("submit") or next(iter(node.args[1:]), None)
    if (submit is None or isinstance(submit, ast.Constant)) and (press := submit_step(call)) and press.signature:
        entry["submit"] = target_of(press.signature, goal).plain()
    return entry


def _lasting_effect(node: ast.Call, call: Call, *, has_literal_target: bool) -> Plain:
    """Returns the call's writes and download. The page that it led to counts only for a fixed target that wrote nothing."""
    effect = effect_of([call.outcome or Outcome("")]).plain()
    only_sets = function_of(node) in ("fill", "select", "check", "edit_text", "log_in", *TRANSIENT)
    only_navigates = has_literal_target and not only_sets and "writes" not in effect
    parts = ("url", "download") if only_navigates else ("writes", "download")
    lasting = {name: each for name, each in effect.items() if name in parts}
    if "writes" in effect and call.outcome and {each.tone for each in call.outcome.messages} == {"neutral"}:
        lasting["says"] = with_wildcards(effect["says"])  # or else each replay would doubt this message anew
    return lasting


def _true_of_all(rounds: Sequence[Plain]) -> Plain:
    """Returns what was the same each time that a call was made. With no one target, the call goes by its words."""

    def shared(parts: Sequence[Plain]) -> Plain:
        return {name: each for name, each in parts[0].items() if all(other.get(name) == each for other in parts)}

    effect, target, submit = (
        shared([each.get(name, {}) for each in rounds]) for name in ("effect", "target", "submit")
    )
    first = rounds[0].get("target", {})
    is_one_target = first and all(target.get(name) == first.get(name) for name in _TELL_A_TARGET)
    return (
        (shared(rounds) | {"target": target} if is_one_target else {})
        | {"effect": effect}
        | {"submit": submit if submit.keys() >= {"role", "name"} else {}}
    )
