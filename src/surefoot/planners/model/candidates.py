"""The few steps that a goal could mean on this page, for a model that can choose but not compose."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, mentions
from surefoot.grounding.commits import looks_destructive, looks_like_commit
from surefoot.grounding.rank import ground
from surefoot.grounding.terms import agreement, are_opposites, terms
from surefoot.perception.context import form_of, identity, key_of

_VALUE = re.compile(
    r""""([^"]+)"|“([^”]+)”|(?<!\w)'([^']+)'(?!\w)|(\{\w+\}|[\w.+-]+@[\w.-]*\w|[\w./:-]*\d[\w./:-]*(?<![.:]))"""
    r"|(?<=[a-z,:] )([A-Z][\w'-]*(?: [A-Z][\w'-]*)*)"
)
_CHARACTERS_AROUND = 30
_UNRELATED = 0.1
"""The weight of a control that the goal says nothing of, and that may still lead to one that it does."""


@dataclass(frozen=True)
class Candidate:
    text: str
    action: str
    params: dict[str, Any]
    weight: float = 0.0


def values_in(goal: str) -> dict[str, str]:
    """What might be typed (quotations, secrets, addresses, codes and names), each with the words around it."""
    return {
        found[found.lastindex or 0]: goal[max(0, found.start() - _CHARACTERS_AROUND) : found.end() + _CHARACTERS_AROUND]
        for found in _VALUE.finditer(goal)
    }


def candidates(goal: str, clauses: Sequence[str], page: Snapshot, steps: Sequence[Step]) -> list[Candidate]:
    """The likeliest first. Nothing is offered twice, nor a commit that the goal gives no ground for."""
    if page.dialog:
        question = clip(page.dialog.message, 80)
        return [Candidate(f'answer {say} to "{question}"', "dialog", {"accept": say == "yes"}) for say in ("yes", "no")]
    worked = {each.target for each in steps if each.started_on == page.url and not each.outcome.refusal}
    controls = [each for each in page.controls if not (each.has("disabled") or page.behind_modal(each))]
    filled = [each for each in controls if each.is_field and identity(each) in worked]
    meant = {each.element: each.confidence for clause in clauses for each in ground(clause, page, "clickable")}
    typed = {each.params.get("text") for each in steps if each.outcome.ok}
    values = {value: near for value, near in values_in(goal).items() if value not in typed}
    unworked = [each for each in controls if identity(each) not in worked]
    fields = [each for each in unworked if each.options or each.has("editable")]
    found = [entry for field in fields for entry in _entries(field, goal, values, page)]
    form_is_unfinished, left = any(each.weight > 1 for each in found), clauses_left(clauses, steps)
    has_written = any(each.outcome.writes for each in steps)
    for control in unworked:
        is_its_turn = not form_is_unfinished and (len(left) < 2 or _speaks_of(left[0], control.name, commits=True))
        if control in fields or (looks_like_commit(control) and not is_its_turn):
            continue
        weight = _weight_of_click(control, goal, meant.get(control, 0), filled, page)
        if weight > (_UNRELATED if has_written else 0):
            found.append(Candidate(f"click {_called(control)}", "click", {"target": control.ref}, weight))
    best = sorted(found, key=lambda each: -each.weight)
    return [each for at, each in enumerate(best) if all(each.text != other.text for other in best[:at])]


def clauses_left(clauses: Sequence[str], steps: Sequence[Step]) -> list[str]:
    """The parts of the goal that the steps have not come to, taking both in their order."""
    left = list(clauses)
    for step in (each for each in steps if each.outcome.ok):
        entered = (str(step.params.get(name, "")) for name in ("text", "option"))
        worked = " ".join([step.target.name if step.target else "", *entered])
        while left and _speaks_of(left[0], worked, step.commits):
            del left[0]
    return left


def _speaks_of(clause: str, name: str, commits: bool) -> bool:
    return _overlap(name, clause) > 0 or (commits and lexicon("goals")["submit"].begins(clause))


def _entries(field: Element, goal: str, values: dict[str, str], page: Snapshot) -> Iterator[Candidate]:
    name = _called(field)
    for option in field.options:
        if not option.selected and mentions(goal, option.label):
            yield Candidate(
                f'choose "{option.label}" in {name}', "select", {"target": field.ref, "option": option.label}, 1.5
            )
    for value, near in () if field.options else values.items():
        is_a_label = any(mentions(each.name, value) for each in page.controls)
        if value != field.value and not is_a_label and (not field.value or _overlap(field.name, near)):
            weight = 0.6 + _overlap(field.name, near)
            yield Candidate(f'type "{value}" into {name}', "fill", {"target": field.ref, "text": value}, weight)


def _weight_of_click(control: Element, goal: str, meant: float, filled: list[Element], page: Snapshot) -> float:
    key = key_of(control)
    is_named, its_record_is_named = _overlap(control.name, goal), any(mentions(goal, cell) for cell in key)
    sends_our_form = bool(filled) and not control.is_field and not key and _sends(control, filled)
    if looks_like_commit(control) or control.is_toggle:
        confirms = page.modal is not None and lexicon("page")["affirm"].begins(control.name)
        has_ground = is_named == 1 or confirms or (sends_our_form and not looks_destructive(control))
        has_ground = has_ground or (control.is_toggle and its_record_is_named)
        if not has_ground or (key and not its_record_is_named) or are_opposites(goal, control.name):
            return 0.0
    return max(is_named, meant, 0.55 * sends_our_form, _UNRELATED * (not key)) + 0.3 * its_record_is_named


def _sends(control: Element, filled: list[Element]) -> bool:
    return (control.has("submits") or looks_like_commit(control)) and form_of(control) in map(form_of, filled)


def _overlap(name: str, text: str) -> float:
    """How much of a name the text says."""
    said, telling = terms(text), [each for each in terms(name) if not each.filler]
    return sum(any(agreement(word, each) for word in said) for each in telling) / max(len(telling), 1)


def _called(control: Element) -> str:
    key = [cell for cell in key_of(control) if cell != control.name][:1]
    return " of ".join(f'"{clip(each, 50)}"' for each in (control.name or control.role, *key))
