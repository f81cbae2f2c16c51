"""May this request leave? Decided while it is paused: whose doing it is, whether it is a write, and what the guards say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.guards.base import Guard, OutOfBounds
from surefoot.actions.ledger import Cause
from surefoot.browser.interceptor import Verdict
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Write, short_url
from surefoot.grounding.commits import turns_a_page
from surefoot.perception.context import described
from surefoot.policy.requests import Request

_ONLY_LOAD = ("navigate", "reload", "back", "forward")
_MOST_BLOCKED_TOLD = 10
_TOGGLE_STATES = frozenset({"checked", "selected", "current", "expanded", "collapsed"})


def refuse_unasked_commit(ctx: StepContext) -> None:
    """Before any input, since a page may keep a change to itself and send it with a later one."""
    if ctx.driver.is_only_looking and ctx.is_a_deed:
        what = described(ctx.worked) if ctx.worked else ctx.step.action
        raise Refused("invalid", f"{what} looks as if it changes something, and this step was only to look")


async def pass_or_stop(
    driver: BaseDriver, guards: Sequence[Guard], ctx: StepContext | None, request: Request
) -> Verdict:
    """`ctx` is the innermost step under way, if there is one."""
    ctx = None if driver.with_a_person else ctx
    own = driver.window.traffic.own
    request = _in_context(ctx, request) if ctx else request
    is_state = request.is_write and own.carries_state(request)
    write = _write_of(driver, ctx, request, is_state) if ctx and request.is_write and _is_caused(ctx, request) else None
    try:
        if ctx:
            _refuse_unasked(ctx, request, write, is_state)
        for guard in guards:
            if guard.binds_people or not driver.with_a_person:
                await guard.check_request(request, write)
        if ctx and write:
            await driver.events.emit(Event("write", step=ctx.step, write=write))
    except Refused as refusal:
        blocked = ctx.outcome.blocked if ctx else driver.window.blocked_meanwhile
        if str(refusal) not in blocked and len(blocked) < _MOST_BLOCKED_TOLD:
            blocked.append(str(refusal))
        if ctx and (request.moves_a_tab or (write and (ctx.step.commits or not isinstance(refusal, OutOfBounds)))):
            ctx.stopped_by = refusal
        return Verdict(allowed=False)
    if request.is_write:
        own.note_sent(request)
    if not (ctx and write):
        return Verdict(on_end=own.note(request, between_steps=not ctx)) if request.is_write else Verdict()
    is_scripted = request.kind != "Document"
    driver.ledger.enter(write, _cause(ctx, request, write), page_is_gone=lambda: is_scripted and ctx.has_left_the_page)
    ctx.outcome.writes.append(write)
    return Verdict(on_answer=partial(driver.ledger.answer, write))


def _in_context(ctx: StepContext, request: Request) -> Request:
    """What was pressed can tell more than the request does."""
    is_paging = request.method == "POST" and ctx.worked and turns_a_page(ctx.worked) and request.names_a_page
    if is_paging and (request.has_only_query_fields or ctx.driver.is_only_looking):
        return replace(request, known_as="read")
    return request


def _is_caused(ctx: StepContext, request: Request) -> bool:
    """What a page sends as it loads, as it polls, or to say that nothing has changed, is not the step's doing."""
    own = ctx.driver.window.traffic.own
    if request.kind == "Document":
        return True
    if ctx.has_left_the_page or own.is_poll(request):
        return False
    if ctx.step.commits and not ctx.outcome.writes:
        return True
    return not (own.renews_long_poll(request, ctx.since.at) or own.is_unchanged_state(request))


def _write_of(driver: BaseDriver, ctx: StepContext, request: Request, is_state: bool) -> Write:
    redact, step = driver.secrets.redact, ctx.step
    sent = driver.window.traffic.own.news_in(request) if is_state else request.fields
    is_pressed = ctx.action.effect == "acts" and step.target is not None and step.target.role in ("button", "clickable")
    posts_a_form = request.kind == "Document" and request.method == "POST"
    return Write(
        request.method,
        redact(request.shown_url),
        request.fingerprint,
        {name: redact(value) for name, value in sent.items()},
        record=driver.ledger.record,
        is_draft=not (step.commits or posts_a_form or (is_pressed and not is_state)),
        is_aside=ctx.answers_a_banner,
    )


def _cause(ctx: StepContext, request: Request, write: Write) -> Cause:
    control = ctx.worked
    look = control and (
        control.states & _TOGGLE_STATES,
        control.attributes.get("class"),
        control.attributes.get("title"),
    )
    commits = ctx.step.commits or request.kind == "Document" or ctx.driver.ledger.edits.are_in(write)
    return Cause(control.name if control else "", look, request.channel, commits)


def _refuse_unasked(ctx: StepContext, request: Request, write: Write | None, is_state: bool) -> None:
    posts_a_form = request.kind == "Document" and request.method == "POST"
    if posts_a_form and ctx.step.action in _ONLY_LOAD and not ctx.has_left_the_page:
        raise Refused("repeat", f"that would send POST {short_url(request.shown_url)} again")
    if not write or write.is_aside:
        return
    if ctx.driver.is_only_looking:
        why = f"it would send {write.method} {short_url(write.url)}, and this step was only to look"
        # A page that saves its whole state saves which menu is open too. It can be looked through without that.
        raise OutOfBounds(why) if is_state else Refused("invalid", why)
    if not (write.is_draft or is_state):
        ctx.driver.ledger.refuse_repeat(write, _cause(ctx, request, write))
