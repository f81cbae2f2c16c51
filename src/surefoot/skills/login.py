"""Provides the `log_in` action, which finds the login form, goes through its steps, and checks that the site accepted it.

It follows "Log in" links, also in an account menu, until a form or the browser's own prompt asks for a login. It then
sends each form in turn until one has taken the password. The login is refused if a password is still asked for.
Controls are recognised by `lexicon`'s lists of words, such as those for "log out".
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.exact import is_a_whole_name
from surefoot.perception.challenges import challenge
from surefoot.perception.context import form_of
from surefoot.perception.page_state import LoginForm, login_form
from surefoot.policy.secrets import Place
from surefoot.skills.covers import retry_if_covered
from surefoot.skills.looking import loaded

_MOST_LINKS = 3
_MOST_MENUS = 2
_MOST_FORMS = 3
"""A site may ask for the name, and then another host for the name and for the password."""
_SECONDS_FOR_AN_ANSWER = 3


@skill(effect="sets")
async def log_in(ctx: StepContext, user: str, password: str) -> bool:
    """Log in, from any page of the site; nothing if already in.

    The data says whether the password was given. A `problem` means that the site refused it. It is tried once, since a
    second try could only lock the account.
    """
    if not await _reach_the_form(ctx):
        is_in = offers_log_out(await ctx.driver.look())
        ctx.outcome.summary = "already logged in" if is_in else "the site asks for no login"
        return False
    ctx.outcome.summary = f"tried to log in as {user}"
    if ctx.tab.asks_for_credentials:
        return await _answer_http_authentication(ctx, user, password)
    for _ in range(_MOST_FORMS):
        if not (form := login_form(await loaded(ctx.driver))):
            break
        sent = await _send(ctx, form, user, password)
        if form.password:
            await _check_login(ctx, sent, user)
            return True
        if refusal := await _refusal_of_the_name(ctx, sent):
            ctx.outcome.problem = f'the login was refused: "{refusal}"'
            return False
    raise Refused("not_found", "the login did not ask for the password")


def offers_log_out(page: Snapshot) -> bool:
    return any(lexicon("page")["log_out"].begins(each.name) for each in page.controls)


def asks_for_login(page: Snapshot) -> bool:
    """Returns whether the page has a login form. For a user who is logged in, its button must also say so."""
    form = login_form(page)
    if not form or not offers_log_out(page):
        return form is not None
    button = _button_of(form, page)
    return button is not None and lexicon("page")["log_in"].begins(button.name)


def is_past(way_in: str, page: Snapshot) -> bool:
    """Returns whether the link named `way_in` and the login are both gone, as when a program begins logged in."""
    return not (is_a_whole_name(way_in, page) or login_link(page) or login_form(page))


def login_link(page: Snapshot) -> Element | None:
    """Returns a plain "Log in" control, or else the only one like "Log in with single sign-on"."""
    log_in, leads_on = lexicon("page")["log_in"], lexicon("login")["leads_on"]
    controls = [each for each in page.controls if not each.is_field and log_in.begins(each.name)]
    longer = [each for each in controls if leads_on.at(said := words(each.name), log_in.at(said))]
    only = longer[0] if len({each.name for each in longer}) == 1 else None
    return next((each for each in controls if each.name in log_in), only)


async def _reach_the_form(ctx: StepContext) -> bool:
    """Goes to the login form. Returns False if there is no need to, or the site shows no way to it."""
    followed = 0
    while not (ctx.tab.asks_for_credentials or asks_for_login(page := await _rendered_page(ctx))):
        if offers_log_out(page):
            return False
        link = login_link(page) or await _link_in_a_menu(ctx, page)
        if not link and followed:
            raise Refused("not_found", f"the way to the login led to {page.url}, which has no login form")
        if not link and page.http_status not in (401, 403):  # after those errors, the home page may show the way
            return False
        if (followed := followed + 1) > _MOST_LINKS:
            raise Refused("not_found", "no link to the login leads to a login form")
        await (_take_step(ctx, "click", target=link) if link else ctx.must("navigate", url="/"))
    return True


async def _rendered_page(ctx: StepContext) -> Snapshot:
    page = await loaded(ctx.driver)
    is_known = login_form(page) or offers_log_out(page)
    if not is_known and (not page.controls or ctx.driver.window.traffic.in_flight):
        await ctx.do("wait", seconds=2)
    return await ctx.driver.look()


async def _link_in_a_menu(ctx: StepContext, page: Snapshot) -> Element | None:
    menus = [
        each
        for each in page.controls
        if each.has("collapsed") and not each.is_field and not looks_like_commit(each)
        if lexicon("login")["account_menu"].occurs_in(each.name)
    ]
    for menu in menus[:_MOST_MENUS]:
        with ctx.driver.only_looking():
            if not (await ctx.do("click", target=menu)).ok:
                continue
            opened = await ctx.driver.look()
            if not offers_log_out(opened) and (link := login_link(opened)):
                return link
            if not (await ctx.do("click", target=menu)).ok:
                await ctx.do("press", key="Escape")
    return None


async def _answer_http_authentication(ctx: StepContext, user: str, password: str) -> bool:
    url, reveal = ctx.tab.url, ctx.driver.secrets.reveal
    await ctx.driver.window.authenticate(
        url, reveal(user, url, Place("text box"), is_binding=False), reveal(password, url, Place("password field"))
    )
    opened = await ctx.do("reload")
    if opened.ok:
        ctx.outcome.summary = f"logged in as {user}"
    else:
        ctx.outcome.problem = f"the login was refused: {opened.problem or opened.summary}"
    return True


async def _send(ctx: StepContext, form: LoginForm, user: str, password: str) -> Outcome:
    for field, text in ((form.user, user), (form.password, password)):
        if (
            field
            and not field.has("readonly")
            and not (filled := await _take_step(ctx, "fill", target=field, text=text)).ok
        ):
            raise Refused("invalid", filled.problem)
    page = await ctx.driver.look()
    if button := _button_of(login_form(page) or form, page):
        return await _take_step(ctx, "click", target=button)
    return await _take_step(ctx, "press", key="Enter", target=form.password or form.user)


async def _take_step(ctx: StepContext, action: str, **params: Any) -> Outcome:
    """Takes a child step, getting past any banner. A `problem` is left for the caller to judge."""
    outcome = await retry_if_covered(ctx.driver, partial(ctx.do, action, **params))
    if outcome.refusal:
        raise Refused(outcome.refusal, outcome.summary)
    return outcome


def _button_of(form: LoginForm, page: Snapshot) -> Element | None:
    """Returns the form's plainest "Log in" or "Next", before "Log in with a passkey", or else its first submit button."""
    field, said = form.password or form.user, lexicon("page")
    holder = (field and form_of(field)) or page.root
    buttons = [each for each in holder.walk() if each.interactive and not each.is_field and each.role != "link"]
    submits = [each for each in buttons if each.has("submits")]
    named = [each for each in submits or buttons if each.name in said["next_step"] or said["log_in"].begins(each.name)]
    plainest = min(named, key=lambda each: (each.name not in said["log_in"], len(each.name)), default=None)
    return plainest or next(iter(submits), None)


async def _refusal_of_the_name(ctx: StepContext, sent: Outcome) -> str:
    """Returns the site's error for the user name, if any. The password field may appear a moment later."""
    outcomes, form = [sent], login_form(await ctx.driver.look())
    if not (form and (form.password or sent.navigated)) and not _said(outcomes, only_errors=True):
        outcomes.append(await ctx.do("wait", seconds=_SECONDS_FOR_AN_ANSWER))
        form = login_form(await ctx.driver.look())
    return "" if form and form.password else _said(outcomes, only_errors=True)


async def _check_login(ctx: StepContext, sent: Outcome, user: str) -> None:
    outcomes = [sent]
    if wants_a_password(await ctx.driver.look()) and not _said(outcomes, only_errors=True):
        outcomes.append(await ctx.do("wait", seconds=_SECONDS_FOR_AN_ANSWER))
    page = await ctx.driver.look()
    is_inside = sent.navigated and any(each.role == "navigation" for each in page.elements)
    if wants_a_password(page) or not is_inside:  # a dashboard's slow panel says nothing of the login
        page = await loaded(ctx.driver)
    if wants_a_password(page) or (page.http_status or 0) >= 400:
        said, still_there = _said(outcomes), "the login did not go through: its form is still there"
        ctx.outcome.problem = f'the login was refused: "{said}"' if said else still_there
    elif (asked := challenge(page)) and asked.is_wall:
        ctx.outcome.summary = f"gave the password of {user}, and the site now asks for {asked.kind}"
    else:
        ctx.outcome.summary = f"logged in as {user}"


def wants_a_password(page: Snapshot) -> bool:
    form = login_form(page)
    return form is not None and form.password is not None and asks_for_login(page)


def _said(outcomes: Sequence[Outcome], only_errors: bool = False) -> str:
    messages = [each for outcome in outcomes for each in outcome.messages if each.tone == "error" or not only_errors]
    return outcomes[-1].problem or " ".join(each.text for each in messages[:2])
