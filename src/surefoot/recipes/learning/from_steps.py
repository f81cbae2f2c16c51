"""Makes a recipe from steps that were taken one by one, as in a recording, by writing a call for each step.

A `Line` is a call with what was `seen` of its target and effect. A step's `Signature` describes the element that it acted
on, whose `key` is the cells that identify its record (its row or card). A slot is a `{NAME}` that stands for an input.
A signature's `lone_cells` are those that no other record had, and its `position` is (which, of how many) among elements
of the same role and name. `in_banner` means a cookie banner. Handles are identifying attributes, such as `href`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from surefoot.core.errors import UsageError
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.snapshot import TOGGLE_ROLES, Signature
from surefoot.core.text import fold, mentions
from surefoot.policy.credentials import MASKS
from surefoot.recipes.effects import effect_of
from surefoot.recipes.format import VERSION, Heading, Recipe, Target
from surefoot.recipes.healing import address_shape, handles
from surefoot.recipes.learning.gestures import gestures_in
from surefoot.recipes.learning.parameters import Parameterizer, proposed
from surefoot.recipes.values import SLOT, slots_in, values_of
from surefoot.recipes.writing import Line, Plain, Writer, recipe_of

_SELECTOR_OR_POINT = re.compile(r"(css=|xpath=|point=|//|\(?-?[\d.]+\s*,)")
_ONLY_SET = ("fill", "select", "check", "slide", "scroll", "hover", "wait", "log_in")


def recipe_from_recorded_steps(steps: Sequence[Step], url: str) -> Recipe:
    """Returns the recipe. Each entered value becomes an input, unless a later step may depend on that exact value."""
    kept = gestures_in(steps)
    if not kept:
        raise UsageError("there are no steps to make a recipe of")
    login = login_among(kept)
    lines = [_as_login(line_of(each)) if each in login else line_of(each) for each in kept]
    values = proposed(_labelled_values(lines), "", {})[0]
    while True:  # A value that is put back as literal text may pin another.
        parameterized = [
            Parameterizer(values).line(line, _telling_cells(step)) for line, step in zip(lines, kept, strict=True)
        ]
        if not (pinned := {name for name in values if not _can_vary(name, values, parameterized)}):
            break
        values = {name: value for name, value in values.items() if name not in pinned}
    entered = [values_of(each.arguments) for each in parameterized]
    heading = Heading(
        surefoot=VERSION,
        url=url,
        variables={name: values[name] for name in sorted(values, key=str(entered).find)},
        secrets=tuple(sorted(each for each in slots_in(entered) - values.keys() if each.isupper())),
    )
    entries = [Writer.of(heading).entry(each) for each in parameterized]
    return recipe_of(heading, (each.call for each in entries), entries)


def line_of(step: Step) -> Line:
    """Returns the call that takes one step again, with its values still in it."""
    function, signature = step.action, step.signature
    arguments = {name: each for name, each in step.params.items() if each is not None and name != "schema"}
    for kind, mask in MASKS.items():
        arguments |= {name: f"{{{kind}}}" for name in ("text", "password") if arguments.get(name) == mask}
    effect = effect_of([step.outcome]).plain()
    if function in _ONLY_SET and not step.commits:
        effect = {name: each for name, each in effect.items() if name == "writes"}
    seen: Plain = {"intent": arguments.pop("intent", ""), "optional": dismisses_a_pop_up(step)}
    if signature and not _SELECTOR_OR_POINT.match(str(arguments.get("target"))):
        seen["target"] = target_of(signature, "").plain()
        arguments.pop("target", None)
        # A second click undoes a toggle, so the recipe keeps the state that was reached.
        is_a_toggle = signature.identity.role in TOGGLE_ROLES or "checked" in signature.states
        only_folds = signature.states & {"collapsed", "expanded"} and not effect.keys() & {"url", "writes"}
        if function == "click" and is_a_toggle:
            function = "check"
            arguments = {"on": signature.identity.role == "radio" or "checked" not in signature.states}
        elif function == "click" and only_folds:
            effect["state"] = "expanded" if "collapsed" in signature.states else "collapsed"
    if step.destination and not _SELECTOR_OR_POINT.match(arguments["to"]):
        seen["to"] = target_of(step.destination, "").plain()
        del arguments["to"]
    return Line(function, arguments, {name: each for name, each in (seen | {"effect": effect}).items() if each})


def _as_login(line: Line) -> Line:
    """Marks a line as part of the login, and drops the page that it led to, which varies."""
    writes = line.seen.get("effect", {}).get("writes")
    seen = {name: each for name, each in line.seen.items() if name != "effect"}
    return replace(line, seen=seen | {"login": True} | ({"effect": {"writes": writes}} if writes else {}))


def login_among(steps: Sequence[Step]) -> set[Step]:
    """Returns the steps of a login: the only password, the user name, the submit, and any link that led to the form."""
    passwords = [at for at, each in enumerate(steps) if each.target and each.target.is_password]
    if len(passwords) != 1:  # two would be a sign-up or a change of password
        return set()
    at = passwords[0]
    press = next((n for n in range(at + 1, len(steps)) if steps[n].action in ("click", "press")), None)
    if press is None or steps[press].outcome.writes:  # a login's own request is not counted as a write
        return set()
    first = at - 1 if at and steps[at - 1].action == "fill" else at
    link = steps[first - 1].target if first else None
    if link and link.name in lexicon("page")["log_in"]:
        first -= 1
    return set(steps[first : press + 1])


def dismisses_a_pop_up(step: Step) -> bool:
    signature = step.signature
    if not signature or step.action != "click" or (signature.key and not signature.in_banner):
        return False
    closes = (
        bool(signature.identity.dialog) and signature.name in lexicon("page")["dismiss"] and not step.outcome.writes
    )
    return signature.in_banner or closes


def target_of(signature: Signature, goal: str) -> Target:
    """Returns the description by which a replay finds this element again."""
    identity, has_look_alikes = signature.identity, signature.position[1] > 1
    record = tuple(dict.fromkeys((*signature.key, *_cells_named_by(signature, goal))))
    if has_look_alikes and signature.name not in signature.lone_cells:  # an Edit link says nothing of whose it is
        record = tuple(each for each in record if each != signature.name) or record
    attributes = handles(dict(identity.attributes))
    if signature.key:  # a number in a handle may only say where in its list the record is
        attributes = {name: each for name, each in attributes.items() if not re.search(r"\d", each)}
        attributes |= in_any_record(signature).get("attributes", {})
    return Target(
        role=identity.role,
        name=signature.name,
        record=record,
        column=signature.column,
        section=signature.section if has_look_alikes and not signature.key else "",
        attributes=attributes,
        region=signature.region if identity.role in ("link", "button", "clickable") else "",
        under=identity.heading if "href" in attributes and not signature.key else "",
        position=signature.position if has_look_alikes and not signature.key else None,
    )


def in_any_record(signature: Signature) -> Plain:
    """Describes a target by what holds in every record, for a call whose row the program chooses as it runs."""
    address = address_shape(dict(signature.identity.attributes))
    target = Target(role=signature.identity.role, name=signature.name, attributes={"href": address} if address else {})
    return target.plain()


def _cells_named_by(signature: Signature, goal: str) -> list[str]:
    """Returns the cells near the element that the goal names. Outside a list, only a name or a code counts."""
    named = [
        each
        for each in signature.cells
        if mentions(goal, each) and (each in signature.key or not re.fullmatch(r"[\W\d]+", each))
    ]
    is_in_a_list = signature.key or (signature.column and signature.position[1] > 1)
    if is_in_a_list:
        return named
    if signature.form or signature.identity.role == "button":  # as a Save button is tied to the heading "INV-1042"
        return [each for each in named if each in goal and each != signature.name and not each.isalpha()]
    return []


def _telling_cells(step: Step) -> Sequence[str]:
    """Returns the cells that are enough to tell the step's record from the others."""
    key = step.signature.key if step.signature else ()
    return key if step.signature and (len(key) > 1 or set(key) & set(step.signature.lone_cells)) else ()


def _labelled_values(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    for line in lines:
        label = line.target.get("name") or line.target.get("column") or line.function
        for value in values_of(line.arguments):
            yield "user" if value == line.arguments.get("user") else label, value


def _can_vary(name: str, values: dict[str, str], lines: Sequence[Line]) -> bool:
    """Returns whether the input can take another value: no call may still depend on the recorded one."""
    value = values[name]
    if any(fold(value) == fold(each) for other, each in values.items() if other != name):
        return False  # there is no telling which of the two a step used
    uses = [at for at, each in enumerate(lines) if name in slots_in([each.arguments, each.target])]
    if not uses or any(_has_literal(each, value) for each in lines):
        return False
    first = lines[uses[0]]
    if first.seen.get("login") or first.function == "log_in":
        return True
    for line in lines[uses[0] :]:  # up to the write that saves the value
        if _picks_site_data(line):
            return False  # what it chose may have come up only for this value
        if line.seen.get("effect", {}).get("writes"):
            break
    return True


def _has_literal(line: Line, value: str) -> bool:
    """Returns whether the line still contains the value as literal text."""
    target, arguments = line.target, line.arguments
    texts = [
        *target.get("record", ()),
        *values_of(arguments),
        *(str(arguments.get(each, "")) for each in ("target", "url")),
    ]
    if len(value) > 3:  # a shorter one may be in a control's name by chance
        texts += [target.get("name", ""), target.get("section", ""), str(line.seen.get("to", ""))]
    return any(mentions(SLOT.sub(" ", each), value) for each in texts) and not slots_in(target.get("record"))


def _picks_site_data(line: Line) -> bool:
    """Returns whether the call picks a URL, a record or an option from the site's data."""
    target = line.target
    if slots_in(target) or line.seen.get("optional"):
        return False
    is_data = target.get("role") in ("link", "option") and not lexicon("page")["commit"].begins(target.get("name", ""))
    return line.function == "navigate" or bool(target.get("record")) or (is_data and bool(target.get("name")))
