"""Logging in when a page asks."""

from __future__ import annotations

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.navigators.builtin.login_wording import Login
from surefoot.navigators.builtin.pilot import Pilot
from surefoot.perception.context import form_of
from surefoot.perception.messages import new_messages
from surefoot.perception.page_state import login_form


def logged_in(page: Snapshot) -> bool:
    return any(lexicon("page")["log_out"].begins(each.name) for each in page.controls)


def login_link(page: Snapshot) -> Element | None:
    return next((each for each in page.controls if not each.is_field and each.name in lexicon("page")["log_in"]), None)


async def log_in(pilot: Pilot, login: Login) -> None:
    """Tries once: a second try with the same password can only lock the account."""
    for _ in ("the name, or both", "the password, if it has a page of its own"):
        form = login_form(await pilot.look())
        if not form:
            break
        if form.user:
            await pilot.act("fill", target=form.user, text=login.user)
        if form.password:
            await pilot.act("fill", target=form.password, text=login.password)
        field = form.password or form.user
        assert field
        before = await pilot.look()
        button = _button_of(before.by_node.get(field.node, field), before)
        outcome = await (
            pilot.attempt("click", target=button) if button else pilot.attempt("press", key="Enter", target=field)
        )
        if outcome.refusal:
            raise pilot.stop_for(outcome)
        if form.password:
            return await _check(pilot, before, outcome.problem)
    raise pilot.stuck("the login did not ask for the password")


def _button_of(field: Element, page: Snapshot) -> Element | None:
    buttons = [each for each in (form_of(field) or page.root).walk() if each.interactive and not each.is_field]
    submits = [each for each in buttons if each.has("submits")]
    named = [each for each in submits or buttons if lexicon("page")["log_in"].begins(each.name) and each.role != "link"]
    return min(named, key=lambda each: len(each.name), default=None) or next(iter(submits), None)


async def _check(pilot: Pilot, before: Snapshot, problem: str) -> None:
    page = await pilot.look()
    if login_form(page) and not problem and not new_messages(before, page, sent=True):
        await pilot.attempt("wait", seconds=3)
        page = await pilot.look()
    form = login_form(page)
    if (form and form.password) or (page.http_status or 0) >= 400:
        said = problem or " ".join(each.text for each in new_messages(before, page, sent=True)[:2])
        raise pilot.failed(
            f'The login was refused: "{said}"' if said else "The login did not go through: its form is still there."
        )
