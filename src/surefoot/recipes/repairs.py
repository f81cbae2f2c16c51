"""Updates a recipe after a replay has healed it, that is, found a control that the site renamed or moved.

A recipe is a program plus a `Seen` entry for each call, which records its target and effect. A `Place` is a call's line
and column. A slot is a `{NAME}` that stands for an input. A call that cannot be rewritten safely is left as it was.

A target's `record` is the cells of its row, and `holds` is the value that a field must have beforehand. An entry with
a `submit` is for a call that sends a whole form, and one with `login` is skipped when the site asks for no login.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

from surefoot.core.outcome import Step
from surefoot.core.text import map_strings
from surefoot.programs.literals import quoted
from surefoot.programs.source import Program
from surefoot.recipes.calls import Place, calls_in, place_of, seen_by_place, seen_in_order, spliced
from surefoot.recipes.effects import fits
from surefoot.recipes.format import VERSION, Effect, Recipe, Seen, Target
from surefoot.recipes.learning.from_steps import line_of
from surefoot.recipes.learning.gestures import gestures_in
from surefoot.recipes.learning.parameters import Parameterizer
from surefoot.recipes.values import slots_in
from surefoot.recipes.writing import Plain, Writer
from surefoot.skills.sending import press_of


def repaired(recipe: Recipe, healed: Mapping[Place, tuple[str, Sequence[Step]]], values: Mapping[str, str]) -> Recipe:
    """Returns the updated recipe. `healed` maps a call's position to its action and the steps that replaced it."""
    for place in sorted(healed, reverse=True):  # from the end, so that the places before stay true
        recipe = _with_call_repaired(recipe, place, *healed[place], values).model_copy(update={"surefoot": VERSION})
    return recipe


def _with_call_repaired(
    recipe: Recipe, place: Place, action: str, steps: Sequence[Step], values: Mapping[str, str]
) -> Recipe:
    """Rewrites one call. The step that did its job keeps its values, record and checks; the others become new lines."""
    program = Program(recipe.program)
    seen, calls = seen_by_place(program, recipe.seen), calls_in(program.tree)
    old, node = seen[place], next(each for each in calls if place_of(each) == place)
    if old.submit:
        return _with_button_repaired(recipe, node, old.submit, steps)
    gestures = gestures_in(steps)  # such as opening a new menu, and then the click itself
    taken = [Parameterizer(values).line(line_of(each)) for each in gestures]  # a call for each, with slots for values
    taken = [replace(each, seen=each.seen | {"intent": old.intent, "login": old.login}) for each in taken]
    same_action = [at for at, each in enumerate(taken) if each.function == action and each.target]
    if not (same_action and old.target) or node.lineno != node.end_lineno:
        return recipe
    # The call's own step is the last, unless the first pressed Save or the like and the rest only confirmed that.
    own = same_action[0] if len(taken) > 1 and gestures[0].commits else same_action[-1]
    target = _updated_target(old.target, taken[own].target)
    lines = recipe.program.split("\n")
    line = _renamed(lines[node.lineno - 1], node, old.target.name, target.get("name", ""))
    entries = [Writer.of(recipe).entry(each) for each in taken]
    effect = None if old.login else _as_general(taken[own].seen.get("effect", {}), old.effect or Effect())
    entries[own] = Seen.model_validate(old.plain() | {"target": target, "effect": effect or None})
    is_alone_on_its_line = lines[node.lineno - 1].strip() == ast.get_source_segment(program.code, node)
    if len(taken) > 1 and not is_alone_on_its_line:
        return recipe
    indent, added = line[: node.col_offset], len(entries) - 1
    lines[node.lineno - 1 : node.lineno] = (line if n == own else indent + each.call for n, each in enumerate(entries))
    by_place = {
        (row + added if row > node.lineno else row, column): each.plain() for (row, column), each in seen.items()
    }
    by_place |= {(node.lineno + n, node.col_offset): each.plain() for n, each in enumerate(entries)}
    return _rewritten(recipe, lines, by_place)


def _rewritten(recipe: Recipe, lines: Sequence[str], seen: Mapping[Place, Plain]) -> Recipe:
    program = Program("\n".join(lines))
    return Recipe.model_validate(recipe.plain() | {"program": program.code, "seen": seen_in_order(program, seen)})


def _updated_target(old: Target, today: Plain) -> Plain:
    """Returns today's target with the old one's record, expected value and slots, which must hold for other inputs too."""
    was = old.plain()
    kept: Plain = {name: was[name] for name in ("record", "holds") if name in was}
    kept |= {name: was[name] for name in ("name", "section", "under") if slots_in(was.get(name))}
    kept |= {"attributes": old.attributes} if slots_in(was) else {}
    return {name: each for name, each in today.items() if name != "record"} | kept


def _as_general(effect: Plain, old: Effect) -> Plain:
    """Returns today's effect with the old patterns that it still fits, which do not name today's record."""

    def general(address: str) -> str:
        return next((each for each in (*old.writes, old.url) if fits(each, address)), address)

    return effect | {name: map_strings(effect[name], general) for name in effect.keys() & {"url", "writes"}}


def _with_button_repaired(recipe: Recipe, call: ast.Call, old: Target, steps: Sequence[Step]) -> Recipe:
    """Updates the name and region of the button that submits a call's form. Its fields and effect stay the same."""
    button = next((each.signature for each in map(press_of, steps) if each), None)
    if not button or call.lineno != call.end_lineno:
        return recipe
    by_place = {place: each.plain() for place, each in seen_by_place(Program(recipe.program), recipe.seen).items()}
    by_place[place_of(call)]["submit"] |= {"name": button.name, "region": button.region}
    naming_it = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "submit")]
    lines = recipe.program.split("\n")
    if button.name != old.name:
        lines[call.lineno - 1] = spliced(lines[call.lineno - 1], dict.fromkeys(naming_it, quoted(button.name)))
    return _rewritten(recipe, lines, by_place)


def _renamed(line: str, call: ast.Call, old: str, new: str) -> str:
    match call.args:
        case [ast.Constant(name) as first, *_] if name == old and new and new != old:
            return spliced(line, {first: quoted(new)})
    return line
