"""When the clauses have run out: what the goal implies and does not spell out, and whether it has really taken effect."""

from __future__ import annotations

from itertools import takewhile

from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element
from surefoot.grounding.terms import meet, terms
from surefoot.navigators.builtin.agenda import Agenda
from surefoot.navigators.builtin.dialogs import declines
from surefoot.navigators.builtin.forms import send_button
from surefoot.navigators.builtin.goal import Clause
from surefoot.navigators.builtin.phrasing import wants_an_outcome
from surefoot.navigators.builtin.pilot import Move, Pilot
from surefoot.navigators.builtin.steps import carry_out, confirm
from surefoot.perception.page_state import login_form


async def finish(pilot: Pilot, agenda: Agenda) -> None:
    """The yes to "are you sure?", and the Save after "change". Stops if the last commit shows no sign of having worked."""
    pilot.intent = ""
    last = next((each for each in reversed(agenda.done) if each.verb != "keep"), None)
    if not last or agenda.forbids_committing:
        return
    await confirm(pilot)
    field = pilot.now.current(pilot.now.last_field)
    if pilot.entered and field and wants_it_sent(pilot, agenda) and not pilot.unconfirmed:
        if button := send_button(field, pilot.now.page):
            await carry_out(pilot, Move("click", {"target": button}))
        else:
            await pilot.attempt("wait", seconds=2)  # a page with no button may save by itself, a moment later
    if pilot.task.saves and (doubt := _doubt(pilot, agenda, last)):
        raise pilot.stuck(doubt)


def wants_it_sent(pilot: Pilot, agenda: Agenda) -> bool:
    """Whether a clause since the last click asks for a change, and not only for typing."""
    since = takewhile(lambda each: each.verb not in ("click", "open"), reversed(agenda.done))
    asked = (each for each in since if each not in agenda.passed_over)
    return pilot.task.saves and not agenda.forbids_committing and any(map(wants_an_outcome, asked))


def _doubt(pilot: Pilot, agenda: Agenda, last: Clause) -> str:
    steps, page = pilot.task.driver.steps, pilot.now.page
    if pilot.abandoned and not any(map(declines, agenda.done)):
        return f"the page was left before {pilot.abandoned} had been saved"
    outcome = next((each.outcome for each in reversed(steps) if each.action != "wait"), None)
    if not outcome or outcome.downloads or any(each.tone == "success" for each in outcome.messages):
        return ""
    if outcome.writes:
        return (
            "the site asks for a login, so the change may not have been made"
            if outcome.navigated and login_form(page) and not _ends_a_session(last)
            else ""
        )
    if pilot.unconfirmed and _only_said_something(pilot, outcome):
        said = " ".join(each.text for each in outcome.messages)
        return f"{outcome.summary} sent nothing" + (said and f'; the page says "{said}"')
    if wants_an_outcome(last) and outcome.navigated and not _names_its_verb(pilot.now.last, last):
        return f'"{last}" only led to another page'
    # "Subscribe" asks for more than the opening of the form for it.
    has_a_blank_form = any(each.has("editable") and not each.value for each in (page.modal or page.root).walk())
    has_new_fields = any(map(pilot.now.is_new, page.fields))
    opened = outcome.action == "click" and (outcome.navigated or page.modal or has_new_fields) and has_a_blank_form
    return (
        f'"{last}" opened a form, and the goal does not say how to fill it in'
        if opened and wants_an_outcome(last)
        else ""
    )


def _names_its_verb(control: Element | None, clause: Clause) -> bool:
    verb = terms(clause.text)[:1]
    return not control or control.role != "link" or meet(verb, terms(control.name))


def _only_said_something(pilot: Pilot, outcome: Outcome) -> bool:
    """The form stands as it was filled in, and no request left."""
    still_there = pilot.now.current(pilot.unconfirmed) is not None
    return bool(pilot.entered) and still_there and not (outcome.requests or outcome.navigated or outcome.change)


def _ends_a_session(clause: Clause) -> bool:
    return any(each.senses & {"log_out", "register", "password"} for each in terms(clause.text))
