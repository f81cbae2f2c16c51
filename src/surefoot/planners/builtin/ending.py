"""When the clauses have run out: what the goal implies and does not spell out, and whether it has really taken effect."""

from __future__ import annotations

from itertools import takewhile

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element
from surefoot.core.text import mentions
from surefoot.grounding.terms import meet, terms
from surefoot.perception.page_state import search_boxes
from surefoot.planners.builtin.checklist import Checklist
from surefoot.planners.builtin.dialogs import declines
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.forms import send_button
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.moves import Move
from surefoot.planners.builtin.phrasing import wants_an_outcome
from surefoot.planners.builtin.records import telling_terms
from surefoot.planners.builtin.steps import carry_out, confirm


async def finish(executor: Executor, checklist: Checklist) -> None:
    """The yes to "are you sure?", and the Save after "change"."""
    executor.intent = ""
    last = next((each for each in reversed(checklist.done) if each.verb != "keep"), None)
    if not last or checklist.forbids_committing:
        return
    await confirm(executor)
    field = executor.now.current(executor.now.last_field)
    is_unsent = executor.entered and not executor.unconfirmed and wants_it_sent(executor, checklist)
    if is_unsent and field and (button := send_button(field, executor.now.page)):
        await carry_out(executor, Move("click", {"target": button}))
    if executor.task.saves and (doubt := _doubt(executor, last)):
        raise executor.stuck(doubt)


def wants_it_sent(executor: Executor, checklist: Checklist) -> bool:
    """Whether a clause since the last click asks for a change, and not only for typing."""
    since = takewhile(lambda each: each.verb not in ("click", "open"), reversed(checklist.done))
    asked = (each for each in since if each not in checklist.passed_over)
    return executor.task.saves and not checklist.forbids_committing and any(map(wants_an_outcome, asked))


def only_types(executor: Executor, checklist: Checklist) -> bool:
    """Whether the goal means a changed field to be left unsent."""
    asked = (each for each in checklist.done if each not in checklist.passed_over)
    is_declined = checklist.forbids_committing or any(map(declines, checklist.done))
    return is_declined or not executor.task.saves or not any(map(wants_an_outcome, asked))


def _doubt(executor: Executor, last: Clause) -> str:
    """What only the goal can tell: "subscribe" asks for more than the opening of the form for it."""
    steps, page = executor.task.driver.steps, executor.now.page
    outcome = next((each.outcome for each in reversed(steps) if each.action != "wait"), None)
    if not outcome or outcome.writes or outcome.downloads or any(each.tone == "success" for each in outcome.messages):
        return ""
    if _was_only_answered(executor, outcome):
        return f"{outcome.summary} sent nothing, and the page says: {' '.join([*map(str, outcome.messages), *outcome.change])}"
    if _only_searched(executor, outcome, last):
        return f'"{last}" only put words into a search box'
    if not wants_an_outcome(last):
        return ""
    if outcome.navigated and not _names_its_verb(executor.now.last, last):
        return f'"{last}" only led to another page'
    if any(
        executor.now.is_new(each) for each in page.elements if each.role in ("dialog", "menu") or each is page.modal
    ):
        return f'"{last}" only brought up a dialog or a menu'
    has_a_blank_form = any(each.has("editable") and not each.value for each in (page.modal or page.root).walk())
    has_opened = outcome.navigated or page.modal or any(map(executor.now.is_new, page.fields))
    is_only_open = outcome.action == "click" and has_opened and has_a_blank_form
    return f'"{last}" opened a form, and the goal does not say how to fill it in' if is_only_open else ""


def _only_searched(executor: Executor, outcome: Outcome, last: Clause) -> bool:
    """A search changes nothing, so it fulfils only a clause that asks for typing or for a search."""
    field = executor.now.current(executor.now.last_field)
    if outcome.action != "fill" or not field or field not in search_boxes(executor.now.page):
        return False
    is_asked = last.verb in ("type", "fill", "clear", "search", "find", "filter")
    label = last.text.partition(field.value or last.text)[0]
    head = " ".join(each.word for each in telling_terms(label)[-1:])  # in "a filter for mail from", it is not "filter"
    names_a_search = lexicon("page")["search"].begins(last.text) or head in lexicon("page")["search"]
    return not (is_asked or names_a_search or mentions(last.text, field.name))


def _was_only_answered(executor: Executor, outcome: Outcome) -> bool:
    """No request left, and the form stands as it was filled in, with one more line of text."""
    now = executor.now
    stands = executor.entered and now.current(executor.unconfirmed) and not any(map(now.is_new, now.page.controls))
    return bool(stands) and len(outcome.change) <= 1 and not (outcome.requests or outcome.navigated)


def _names_its_verb(control: Element | None, clause: Clause) -> bool:
    verb = terms(clause.text)[:1]
    return not control or control.role != "link" or meet(verb, terms(control.name))
