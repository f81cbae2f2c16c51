"""Makes a recipe from a goal of plain steps, such as "open Orders", which was compiled to a program of one call a line.

The lines are kept, and the values in them become inputs. Each call gets a `Seen` entry with its target and effect. A step's
`signature` describes the element that it acted on, whose `key` is the cells that identify its record (its row or card).

`template` is the goal as written, and `given` holds the user's inputs. Further inputs are `found` among the values that
the goal spells out. In an entry, `sends` has the values that a form must hold before the call may send it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence

from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Signature
from surefoot.core.text import mentions
from surefoot.grounding.query import read_query
from surefoot.perception.refs import REF
from surefoot.policy.credentials import Credentials
from surefoot.programs.execution import Call
from surefoot.programs.literals import quoted
from surefoot.programs.source import Program
from surefoot.recipes.calls import names_read, spliced
from surefoot.recipes.effects import effect_of
from surefoot.recipes.format import VERSION, Heading, Recipe, Seen
from surefoot.recipes.learning.from_steps import in_any_record, line_of
from surefoot.recipes.learning.hiding import as_secrets, given_passwords, goal_without_credentials
from surefoot.recipes.learning.parameters import Parameterizer, proposed
from surefoot.recipes.learning.taken import NotKept, has_acted, submit_step, target_step
from surefoot.recipes.values import filled, slots_in, values_of
from surefoot.recipes.writing import Plain, recipe_of


def recipe_from_plain_steps(
    program: Program,
    calls: Sequence[Call],
    url: str,
    template: str,
    given: Mapping[str, str],
    credentials: Credentials,
) -> Recipe:
    """Returns the recipe, or raises `NotKept`. Each line of the program is one of the `calls`."""
    if any(REF.fullmatch(str(value)) for each in calls for value in each.params.values()):
        raise NotKept("A ref is valid only on the page that showed it: name the target in words.")
    passwords, template = given_passwords(given, credentials), goal_without_credentials(template, given, credentials)
    given = {name: value for name, value in given.items() if name in slots_in(template)}
    found, goal = proposed(_candidates(calls), template, given)
    by_line = {each.line: each for each in calls}
    lines = [
        _rewritten(line, by_line.get(number), found, credentials, passwords)
        for number, line in enumerate(program.code.splitlines(), 1)
    ]
    values = dict(sorted((given | found).items(), key=lambda each: goal.find(f"{{{each[0]}}}")))
    secrets = names_read(ast.parse("\n".join(lines)))[1]
    heading = Heading(surefoot=VERSION, goal=goal, url=url, variables={**values}, secrets=tuple(sorted(secrets)))
    entries = (
        Seen.model_validate({"call": line} | Parameterizer(values).seen(_seen(call, line, filled(goal, values))))
        for number, line in enumerate(lines, 1)
        if (call := by_line.get(number)) and has_acted(call)
    )
    return recipe_of(heading, lines, entries)


def _candidates(calls: Sequence[Call]) -> Iterator[tuple[str, str]]:
    """Yields a label and a value for each text that was entered or that named a record."""
    for call in calls:
        step, params = target_step(call), call.params
        label = str(params.get("target") or (step.signature.name if step and step.signature else ""))
        label = "search" if call.function == "search_site" else label
        for value in values_of(params):
            yield "user" if value == params.get("user") else label, value
        opens_a_record = step and step.signature and params.get("target") in step.signature.key[:1]
        if params.get("row"):
            yield "record", str(params["row"])
        elif opens_a_record and call.function == "click" and params["target"]:
            yield "record", str(params["target"])


def _rewritten(
    line: str, call: Call | None, found: Mapping[str, str], credentials: Credentials, passwords: Mapping[str, str]
) -> str:
    """Returns the line with inputs and secrets in place of its values.

    The compiler may give a click `confirm="implied"`, so that it answers an "are you sure?". That becomes `True` where
    the site asked, and is dropped elsewhere. A replay confirms a new question by itself.
    """
    own = {
        value: name for name, value in found.items() if call and any(value == each for _, each in _candidates([call]))
    }
    tree = ast.parse(line)
    literals = (each for each in ast.walk(tree) if isinstance(each, ast.Constant) and isinstance(each.value, str))
    changes: dict[ast.expr, str] = {
        each: f"inputs[{quoted(own[str(each.value)])}]" for each in literals if each.value in own
    }
    line = spliced(line, changes | as_secrets(tree, passwords, credentials))
    if call and [each.action for step in call.steps for each in step.gestures()] == ["dialog"]:  # it answered a prompt
        line = line.replace("type_text(", "dialog(text=", 1) if call.function == "type_text" else line
    if not (call and call.params.get("confirm") == "implied"):
        return line
    rest = line.removesuffix('confirm="implied")')
    was_asked = any(each.action == "confirm" for each in call.steps)
    return f"{rest}confirm=True)" if was_asked else f"{rest.removesuffix(', ')})"


def _seen(call: Call, line: str, goal: str) -> Plain:
    """Returns the call's `seen` entry. The program's words choose the record, so the target is kept without one."""
    step, words = target_step(call), str(call.params.get("target", ""))
    effect = effect_of([call.outcome or Outcome("")]).plain()
    if not (step and step.signature and step.action == call.function):  # as for a whole form, which has no one target
        press = submit_step(call)
        button = {"submit": in_any_record(press.signature)} if press and press.signature else {}
        return button | ({"effect": {"writes": effect["writes"]}} if "writes" in effect else {})
    recorded, signature = line_of(step), step.signature
    effect = recorded.seen.get("effect", {}) if call.steps[-1] is step else effect
    if recorded.function != call.function:  # a click on a tick box is recorded as `check`
        effect = {"state": "checked" if recorded.arguments["on"] else "unchecked"} | _record_independent(effect)
    seen = {"sends": _requested_form_values(signature, goal), "optional": recorded.seen.get("optional")}
    is_written_out = line.startswith(f"{call.function}({quoted(words)}")
    is_its_name = mentions(words, signature.name) or mentions(signature.name, words) or call.function == "upload"
    # An input, or words such as "the first result", may mean another element next time.
    is_always_this_target = is_written_out and is_its_name and recorded.target and read_query(words).nth is None
    if not is_always_this_target:
        seen |= {"effect": _record_independent(effect)}
    elif "row" in call.params:
        seen |= {"effect": _record_independent(effect), "target": in_any_record(signature)}
    else:
        target = {name: each for name, each in recorded.target.items() if name != "record"}
        seen |= {"effect": effect, "target": target}
    return {name: each for name, each in seen.items() if each}


def _record_independent(effect: Plain) -> Plain:
    """Returns the part of an effect that is the same for any record."""
    kept = ("writes", "says", "download", "state") if "writes" in effect else ("download", "state")
    return {name: each for name, each in effect.items() if name in kept}


def _requested_form_values(signature: Signature, goal: str) -> dict[str, str | bool]:
    """Returns the form's values that the goal asks for, whether a step set them or they were there already."""
    names = [name for name, _ in signature.form]
    return {
        name: held
        for name, held in signature.form
        if names.count(name) == 1 and mentions(goal, name if isinstance(held, bool) else held)
    }
