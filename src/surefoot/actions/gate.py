"""May this leave? Each step is asked before its input, and each request and socket message while it is paused."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from surefoot.actions.causes import cause_of, in_context, is_caused, is_draft
from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.guards.base import Guard, OutOfBounds
from surefoot.actions.ledger import Cause, sent_before
from surefoot.browser.interceptor import Answer, Verdict
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Write, short_url
from surefoot.perception.context import described
from surefoot.policy.hosts import is_same_site
from surefoot.policy.requests import Request

_ONLY_LOAD = ("navigate", "reload", "back", "forward")
_MOST_BLOCKED_TOLD = 10
_SECONDS_FOR_A_SOCKET = {"commit": 10.0, "other": 1.0}
"""A socket owes no answer, so none is waited for as long as a request's."""


def check_commit(ctx: StepContext) -> None:
    """Before any input, since a page may keep a change to itself and send it with a later one."""
    if ctx.only_looks and ctx.is_a_deed:
        ctx.step.commits = False  # it is none of the run's
        what = described(ctx.worked) if ctx.worked else ctx.step.action
        raise Refused("invalid", f"{what} looks as if it changes something, and this step was only to look")
    if ctx.step.commits and ctx.worked and (undone := ctx.driver.ledger.edits.take_undone(ctx.worked, ctx.before)):
        raise Refused(
            "stale", f"{'; '.join(undone)}. Nothing was sent: set it again, or press again to send it as it is"
        )


async def pass_or_stop(
    driver: BaseDriver, guards: Sequence[Guard], ctx: StepContext | None, request: Request
) -> Verdict:
    """`ctx` is the step that may have caused it, if there is one."""
    own, write = driver.window.traffic.own, None
    if ctx:
        request = in_context(ctx, request)
        write = _write_by_a_step(ctx, request) if request.is_write and is_caused(ctx, request) else None
    elif driver.with_a_person and request.is_write:
        write = _write_by_a_person(driver, request)
    try:
        if ctx:
            _refuse_unasked(ctx, request, write)
        for guard in guards:
            if guard.binds_people or not driver.with_a_person:
                await guard.check_request(request, write)
        if write:
            await driver.events.emit(Event("write", step=ctx.step if ctx else None, write=write))
    except Refused as refusal:
        _note_refusal(driver, ctx, request, write, refusal)
        return Verdict(allowed=False)
    if not write:
        return Verdict(on_end=own.note(request, between_steps=not ctx)) if request.is_write else Verdict()
    own.note_sent(request)
    return _enter(ctx, request, write) if ctx else _enter_by_hand(driver, write)


def _write_of(driver: BaseDriver, request: Request) -> Write:
    sent = driver.window.traffic.own.news_in(request)
    fields = {name: driver.secrets.redact(value) for name, value in sent.items()}
    return Write(request.method, driver.shown(request.shown_url), request.fingerprint, fields)


def _write_by_a_step(ctx: StepContext, request: Request) -> Write:
    write = _write_of(ctx.driver, request)
    write.record, write.is_draft = ctx.driver.ledger.record, is_draft(ctx, request)
    write.is_aside = ctx.answers_a_banner
    return write


def _write_by_a_person(driver: BaseDriver, request: Request) -> Write | None:
    own = driver.window.traffic.own
    is_the_pages = own.is_poll(request) or own.is_unchanged_state(request) or own.renews_long_poll(request, 0)
    is_for_the_site = request.kind == "Document" or is_same_site(request.url, driver.window.tab.url)
    return _write_of(driver, request) if is_for_the_site and not is_the_pages else None


def _refuse_unasked(ctx: StepContext, request: Request, write: Write | None) -> None:
    driver, posts_a_form = ctx.driver, request.kind == "Document" and request.method == "POST"
    if posts_a_form and ctx.step.action in _ONLY_LOAD and not ctx.has_left_the_page:
        raise Refused("repeat", f"that would send POST {short_url(request.shown_url)} again")
    if not write or write.is_aside:
        return
    is_state = driver.window.traffic.own.carries_state(request)
    saves_an_edit = driver.ledger.edits.are_saved_by(request.values) and not (driver.turning and request.names_a_page)
    if (ctx.only_looks or driver.turning) and (posts_a_form or not saves_an_edit):
        why = f"it would send {write.method} {short_url(write.url)}, and this step was only to look"
        if driver.turning:
            driver.turning.held.append(why)
        # A page that saves its whole state saves which menu is open too. It can be looked through without that.
        raise OutOfBounds(why) if is_state else Refused("invalid", why)
    if ctx.doubt:
        why = f"{write.method} {short_url(write.url)} was held back"
        raise Refused("not_found", f"{ctx.doubt}, so {why}: reload the page, and give its whole name if it is meant")
    if not (write.is_draft or is_state):
        driver.ledger.refuse_repeat(write, cause_of(ctx, request))
        _warn_of_an_earlier_command(driver, write)


def _warn_of_an_earlier_command(driver: BaseDriver, write: Write) -> None:
    """Each command of a session may send what the last one sent. But not unawares, if that was never answered."""
    for earlier in driver.history.unanswered:
        if earlier.fate == "unknown" and earlier.is_same_as(write):
            driver.history.unanswered.remove(earlier)
            why = f"that would send {sent_before(earlier)}. Check the site: the same command once more will send it"
            raise Refused("needs_human", why)


def _note_refusal(
    driver: BaseDriver, ctx: StepContext | None, request: Request, write: Write | None, refusal: Refused
) -> None:
    ctx = ctx if ctx and not ctx.after else None
    blocked = ctx.outcome.blocked if ctx else driver.window.blocked_meanwhile
    if str(refusal) not in blocked and len(blocked) < _MOST_BLOCKED_TOLD:
        blocked.append(str(refusal))
    if ctx and (request.moves_a_tab or (write and (ctx.step.commits or not isinstance(refusal, OutOfBounds)))):
        ctx.stopped_by = refusal


def _enter(ctx: StepContext, request: Request, write: Write) -> Verdict:
    ledger, history, is_scripted = ctx.driver.ledger, ctx.driver.history, request.kind != "Document"
    seconds = (
        _SECONDS_FOR_A_SOCKET["commit" if ctx.step.commits else "other"] if request.is_socket_message else math.inf
    )
    ledger.enter(
        write, cause_of(ctx, request), seconds=seconds, page_is_gone=lambda: is_scripted and ctx.has_left_the_page
    )
    history.unanswered = [*(each for each in history.unanswered if each.fate == "unknown" and not each.is_aside), write]
    ctx.outcome.writes.append(write)
    if ctx.after:
        ledger.edits.note_sent([write], None)
    return Verdict(on_answer=partial(ledger.answer, write))


def _enter_by_hand(driver: BaseDriver, write: Write) -> Verdict:
    """A person sees for themselves that the site refuses, so that does not count against the run."""
    ledger = driver.ledger

    def answer(answer: Answer) -> None:
        ledger.answer(write, answer)
        write.is_aside = write.fate == "refused"

    ledger.enter(write, Cause(), seconds=0)
    ledger.edits.note_sent([write], None)
    write.fate = "accepted" if write.method == "WS" else "unknown"
    return Verdict(on_answer=answer)
