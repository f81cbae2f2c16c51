"""Deciding on each request while it is paused: whether a step caused it, whether it is a write, and if it may leave."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from surefoot.actions.context import StepContext
from surefoot.actions.guards.standard import OutOfBounds
from surefoot.actions.registry import registry
from surefoot.browser.interceptor import Verdict
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Write, short_url
from surefoot.policy.requests import Request

if TYPE_CHECKING:
    from surefoot.actions.driver import Driver

_ONLY_LOAD = ("navigate", "reload", "back", "forward")
_MOST_BLOCKED_TOLD = 10


async def pass_or_stop(driver: Driver, ctx: StepContext | None, request: Request) -> Verdict:
    """`ctx` is the innermost step under way, if there is one."""
    ctx = None if driver.with_a_person else ctx
    write = _write_of(driver, ctx, request)
    try:
        if ctx:
            _refuse_resending(ctx, request, write)
        for guard in tuple(driver.guards):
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
    if not (ctx and write):
        return Verdict()
    driver.ledger.enter(write)
    ctx.outcome.writes.append(write)
    return Verdict(on_answer=partial(driver.ledger.answer, write))


def _write_of(driver: Driver, ctx: StepContext | None, request: Request) -> Write | None:
    """What a page posts by itself, as it loads or again and again, is not the step's doing."""
    if not request.is_write:
        return None
    traffic = driver.window.traffic
    if not ctx or (request.kind != "Document" and ctx.has_left_the_page):
        traffic.note_unprompted(request.fingerprint)
        return None
    if request.kind != "Document" and traffic.is_polling(request.fingerprint):
        return None
    redact = driver.secrets.redact
    fields = {name: redact(value) for name, value in request.fields.items()}
    return Write(request.method, redact(request.url), request.fingerprint, fields)


def _refuse_resending(ctx: StepContext, request: Request, write: Write | None) -> None:
    posts_a_form = request.kind == "Document" and request.method == "POST"
    if posts_a_form and ctx.step.action in _ONLY_LOAD and not ctx.has_left_the_page:
        raise Refused("repeat", f"that would send POST {short_url(request.url)} again")
    if write and (posts_a_form or _is_deliberate(ctx)):
        ctx.driver.ledger.refuse_repeat(write)


def _is_deliberate(ctx: StepContext) -> bool:
    """Some sites fetch their data by POST, so a link or a tab may send the same request as often as it likes."""
    step = ctx.step
    on_a_button = step.target is not None and step.target.role in ("button", "clickable")
    return step.commits or (on_a_button and registry[step.action].effect == "acts")
