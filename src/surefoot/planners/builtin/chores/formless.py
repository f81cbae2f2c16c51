"""Chores that have no form: fetching a file, flipping a switch, and editing a grid's cell. Each says whether it applied."""

from __future__ import annotations

from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element
from surefoot.core.text import mentions, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.terms import meet, terms
from surefoot.perception.context import column_title, columns
from surefoot.planners.builtin.chores.audit import objection, what_it_is_about
from surefoot.planners.builtin.chores.completing import see_it_taken
from surefoot.planners.builtin.chores.filling import Binding
from surefoot.planners.builtin.chores.request import Request
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.forms import send_button
from surefoot.planners.builtin.moves import Move
from surefoot.planners.builtin.steps import carry_out
from surefoot.planners.builtin.targets import find

_OF_A_FILE = frozenset({"download", "export", "csv", "pdf", "xlsx"})
_FETCHES = ("download", "export", "get", "grab", "fetch")


async def download(executor: Executor, request: Request) -> bool:
    now = executor.now
    if (
        _OF_A_FILE.isdisjoint(words(request.text))
        or now.files
        or any(each.verb not in _FETCHES for each in request.orders)
    ):
        return False
    controls = [each for each in now.page.controls if not each.is_field]
    found = find(" ".join(each.text for each in request.facts), now, controls)
    if not found or found.confidence <= 0.8 or found.doubt or looks_like_commit(found.element):
        return False
    await executor.act("download", target=found.element)
    return True


async def flip_switch(executor: Executor, request: Request) -> bool:
    """In "It buzzes when the door opens. Turn that off", the story names the switch."""
    verbs = [each.clause.verb for each in request.orders]
    if verbs not in (["on"], ["off"]):
        return False
    tabs = [each for each in executor.now.page.controls if each.role == "tab" and _is_named(each, request)]
    if len(tabs) == 1 and not tabs[0].has("selected"):
        await executor.peek("click", target=tabs[0])
    page = executor.now.page
    switches = [each for each in page.fields if each.is_toggle and not column_title(each) and _is_named(each, request)]
    if len(switches) != 1 or len(tabs) > 1:
        return False
    if not all(mentions(what_it_is_about(page, switches[0]), each.text) for each in request.facts):
        return False
    outcome = await carry_out(executor, Move("check", {"target": switches[0], "on": verbs == ["on"]}))
    if saved := await _save(executor, switches[0], outcome):
        await see_it_taken(executor, switches[0], saved)
    return True


def _is_named(control: Element, request: Request) -> bool:
    label = [each for each in terms(control.name) if not each.filler]
    return bool(label) and all(meet(terms(request.text), [each]) for each in label)


async def edit_cell(executor: Executor, request: Request, record: Element, record_text: str) -> bool:
    now, cell = executor.now, _cell_named(request, record)
    values = [each for each in request.facts if request.is_value(each)]
    if len(values) != 1 or not cell:
        return False
    placed = [Binding(values[0].start, values[0].end, Move("click", {"target": cell}))]
    if objection(request, now.page, cell, placed, record_text):
        return False
    outcome = await executor.attempt("fill", target=cell, text=values[0].text)
    if outcome.refusal:
        return False
    if outcome.problem:
        raise executor.stop_for(outcome)
    await see_it_taken(executor, cell, await _save(executor, now.current(cell) or cell, outcome) or outcome)
    return True


def _cell_named(request: Request, record: Element) -> Element | None:
    """The first column's title may be said only as the kind of record: "the price of the part"."""
    said = [each for each in terms(request.without_facts(0, len(request.text))) if not each.filler]
    named = [cell for cell in columns(record) if meet(said, terms(column_title(cell))[-1:])]
    named = named[1:] if len(named) == 2 and named[0] is columns(record)[0] else named
    return next((each for each in named[0].walk() if each.role == "text"), named[0]) if len(named) == 1 else None


async def _save(executor: Executor, changed: Element, outcome: Outcome | None) -> Outcome | None:
    """Presses Save, if the change did not send itself and there is such a button."""
    button = send_button(changed, executor.now.page) if outcome and not outcome.writes else None
    return await carry_out(executor, Move("click", {"target": button})) if button else None
