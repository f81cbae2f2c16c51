"""From the programs that a run carried out to a recipe."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from surefoot.core.errors import UsageError
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import TOGGLE_ROLES
from surefoot.perception.refs import REF
from surefoot.programs.execution import Call, Execution
from surefoot.programs.interpreter import Host
from surefoot.programs.source import Program
from surefoot.recipes.calls import Place, calls_in, function_of, names_read, place_of, seen_in_order
from surefoot.recipes.effects import effect_of
from surefoot.recipes.format import VERSION, Recipe
from surefoot.recipes.learning.from_steps import answers_a_pop_up, in_any_record, target_of
from surefoot.recipes.learning.hard_coded import HardCoded
from surefoot.recipes.learning.inputs import constants_for, inputs_of
from surefoot.recipes.learning.parameters import Parameterizer
from surefoot.recipes.learning.rehearsal import Match, Untrusted, rehearse
from surefoot.recipes.learning.timeline import PASSING, Timeline, every_step, has_acted, pressed, worked
from surefoot.recipes.learning.turns import joined, tidied
from surefoot.recipes.values import filled, slots_in
from surefoot.recipes.writing import words_for

Plain = dict[str, Any]


@dataclass
class Lesson:
    """What a model's part of a run has to teach."""

    executions: Sequence[Execution]
    timeline: Timeline
    host: Host
    url: str
    template: str
    given: Mapping[str, str]

    async def recipe(self) -> Recipe:
        """Of the whole chore as the model gave it, or else of its turns. Raises `Untrusted`, with the first's fault."""
        faults = []
        for draft in dict.fromkeys([self.executions[-1].draft, ""]):
            try:
                return await self._from(tidied(ast.parse(draft)) if draft else joined(self.executions), bool(draft))
            except Untrusted as fault:
                faults.append(fault)
            except (SyntaxError, ValueError, UsageError) as error:
                faults.append(Untrusted(f"It is not plain Python: {error}."))
        raise faults[0]

    def way_there(self) -> str:
        """The first lines, as far as they only go from page to page by a name."""
        lines = []
        for position, call in enumerate(self.timeline.calls):
            step = worked(call)
            if not has_acted(call) or (call.outcome and call.outcome.refusal):
                continue
            signature = step.signature if step and call.function == "click" and not step.commits else None
            if (
                self.timeline.matters(position)
                or not signature
                or signature.key
                or not (step and step.outcome.navigated)
            ):
                break
            lines.append(ast.unparse(ast.Call(ast.Name("click"), [ast.Constant(signature.name)], [])))
        return "".join(f"{each}\n" for each in lines)

    async def _from(self, tree: ast.Module, is_vouched_for: bool) -> Recipe:
        matches = await self._rehearsed(tree)
        if shorter := _without_detours(tree, matches, self.timeline):
            try:
                tree, matches = shorter, await self._rehearsed(shorter)
            except Untrusted:
                matches = await self._rehearsed(tree)
        HardCoded(tree, matches, self.timeline, filled(self.template, self.given), is_vouched_for).check()
        goal, free = inputs_of(tree, matches, self.template, self.given)
        return _written(tree, matches, self.url, goal, free, self.given)

    async def _rehearsed(self, tree: ast.Module) -> list[Match]:
        claim = self.executions[-1].claim or Conclusion("done", "")
        return await rehearse(Program(ast.unparse(tree) or "pass"), self.timeline, claim, self.host)


def of_the_users_program(execution: Execution, url: str, given: Mapping[str, str]) -> Recipe:
    """It stays as it was written: what it leaves to chance is its writer's business."""
    program = execution.program
    matches = [Match(each, (), each) for each in execution.calls if has_acted(each) and not each.error]
    if any(REF.fullmatch(str(value)) for each in matches for value in each.call.params.values()):
        return _written(ast.parse(program.code), matches, url, "", {}, given)
    inputs, secrets = names_read(program.tree)
    seen = _seen(program.tree, matches, "", {})
    return Recipe.model_validate(
        {"surefoot": VERSION, "url": url, "variables": {name: given[name] for name in given if name in inputs}}
        | {"secrets": sorted(secrets), "program": program.code, "seen": seen_in_order(program, seen)}
    )


def _without_detours(tree: ast.Module, matches: Sequence[Match], timeline: Timeline) -> ast.Module | None:
    """Leaves out each run of plain calls that only went somewhere, if the call after it does not need that."""
    at_place = {(each.call.line, each.call.column): each.positions for each in matches}
    positions = [at_place.get(place_of(each), ()) if function_of(each) else () for each in tree.body]
    body, first = [], 0
    while first < len(positions):
        onward = first
        for last in range(first, len(positions) - 1):
            here, passed, then = positions[first], positions[last], positions[last + 1]
            if not (here and passed) or any(
                timeline.matters(at) or timeline.calls[at].function in ("log_in", *PASSING) for at in passed
            ):
                break
            if then and timeline.leads_on(here[0], then[0], surely=True):
                onward = last + 1
        body.append(tree.body[onward])
        first = onward + 1
    return ast.parse(ast.unparse(ast.Module(body, []))) if len(body) < len(tree.body) else None


def _written(
    tree: ast.Module, matches: Sequence[Match], url: str, goal: str, free: Mapping[str, str], given: Mapping[str, str]
) -> Recipe:
    """With inputs in place of the values that are free, and words in place of refs."""
    replaced, calls = constants_for(free, tree), calls_in(tree)
    seen = _seen(tree, matches, filled(goal, {**given, **free}), free)
    words = _words_for_refs(tree, matches, seen)

    class Rewrite(ast.NodeTransformer):
        def visit_Constant(self, node: ast.Constant) -> ast.expr:
            if node in replaced:
                return ast.Subscript(ast.Name("inputs"), ast.Constant(replaced[node]))
            return ast.Constant(words[node]) if node in words else node

    program = Program(ast.unparse(Rewrite().visit(tree)) + "\n")
    moved = {place_of(new): seen.get(place_of(old), {}) for old, new in zip(calls, calls_in(program.tree), strict=True)}
    inputs, secrets = names_read(program.tree)
    variables = {name: each for name, each in given.items() if name in inputs - slots_in(goal)} | dict(free)
    return Recipe.model_validate(
        {
            "surefoot": VERSION,
            "goal": goal,
            "url": url,
            "variables": variables,
            "fixed": {name: each for name, each in given.items() if name in slots_in(goal) and name not in variables},
            "secrets": sorted(secrets),
            "program": program.code,
            "seen": seen_in_order(program, moved),
        }
    )


def _words_for_refs(tree: ast.Module, matches: Sequence[Match], seen: Mapping[Place, Plain]) -> dict[ast.AST, str]:
    """A ref means nothing another day. As a call's own target it is known by what was seen; elsewhere, by its name."""
    steps = [*every_step(step for each in matches for step in each.taken.steps)]
    signatures = {each.params.get("target"): each.signature for each in reversed(steps) if each.signature}
    signatures |= {each.params.get("to"): each.destination for each in steps if each.destination}
    own = {each for call in calls_in(tree) if "target" in seen.get(place_of(call), {}) for each in call.args[:2]}
    words: dict[ast.AST, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and REF.fullmatch(node.value):
            signature = signatures.get(node.value)
            if not signature or not (node in own or (signature.name and signature.position[1] == 1)):
                raise Untrusted(f"The ref {node.value} means nothing another day: name it in words.")
            words[node] = words_for(target_of(signature, ""))
    return words


def _seen(tree: ast.Module, matches: Sequence[Match], goal: str, free: Mapping[str, str]) -> dict[Place, Plain]:
    at_place: dict[Place, list[Call]] = defaultdict(list)
    for each in matches:
        at_place[each.call.line, each.call.column].append(each.taken)
    may_fail = {call for each in ast.walk(tree) if isinstance(each, ast.Try) for call in calls_in(each)}
    inputs = constants_for(free, tree)
    return {
        place_of(node): _entry(node, at_place[place_of(node)], goal, free, inputs)
        for node in calls_in(tree)
        if at_place[place_of(node)] and node not in may_fail
    }


def _entry(
    node: ast.Call, taken: list[Call], goal: str, free: Mapping[str, str], inputs: Mapping[ast.AST, str]
) -> Plain:
    """Only what held each time that the call was made, and whatever it is given."""
    arguments = dict(zip(("target",), node.args, strict=False)) | {str(each.arg): each.value for each in node.keywords}
    is_fixed = all(
        isinstance(each, ast.Constant) and each not in inputs
        for name, each in arguments.items()
        if name in ("target", "row")
    )
    effects = [effect_of([each.outcome or Outcome("")]).plain() for each in taken]
    effect = {name: each for name, each in effects[0].items() if all(other.get(name) == each for other in effects)}
    only_sets = function_of(node) in ("fill", "select", "check", "edit_text", "log_in", *PASSING)
    lasting = ("writes", "download") if only_sets or not is_fixed or "writes" in effect else ("url", "download")
    entry: Plain = {"effect": {name: each for name, each in effect.items() if name in lasting}}
    step = worked(taken[0])
    if step and (signature := step.signature) and "target" in taken[0].params and step.action == taken[0].function:
        was_on = {"checked" in each.signature.states for each in map(worked, taken) if each and each.signature}
        is_a_toggle = signature.identity.role in TOGGLE_ROLES or was_on == {True}
        if step.action == "click" and is_a_toggle and len(was_on) == 1:
            entry["effect"]["state"] = (
                "checked" if was_on == {False} or signature.identity.role == "radio" else "unchecked"
            )
        if "row" in arguments and isinstance(arguments["target"], ast.Constant) and signature.name not in signature.key:
            entry["target"] = in_any_record(signature)
        elif is_fixed and "row" not in arguments and len({each.target for each in map(worked, taken) if each}) == 1:
            entry |= {"target": target_of(signature, goal).plain(), "optional": answers_a_pop_up(step)}
            if step.destination and REF.fullmatch(str(taken[0].params.get("to"))):
                entry["to"] = target_of(step.destination, goal).plain()
    submit = arguments.get("submit") or next(iter(node.args[1:]), None)
    if submit is None or (isinstance(submit, ast.Constant) and submit not in inputs):
        entry["submit"] = _button_of(taken, goal)
    return {name: each for name, each in Parameterizer(free).seen(entry).items() if each}


def _button_of(taken: list[Call], goal: str) -> Plain:
    """Returns what was the same each time about the button that sent the call's form."""
    buttons = [target_of(step.signature, goal).plain() for step in map(pressed, taken) if step and step.signature]
    same = {
        name: each for one in buttons[:1] for name, each in one.items() if all(x.get(name) == each for x in buttons)
    }
    return same if same.keys() >= {"role", "name"} else {}
