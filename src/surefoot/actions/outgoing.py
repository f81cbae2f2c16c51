"""Deciding on each request while it is paused: whether a step caused it, whether it is a write, and if it may leave."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from surefoot.actions.context import Doing
from surefoot.actions.guards import OutOfBounds
from surefoot.actions.registry import registry
from surefoot.browser.gate import Verdict
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Write, short_url
from surefoot.policy.requests import Request

if TYPE_CHECKING:
    from surefoot.actions.driver import Driver

_ONLY_LOAD = ("navigate", "reload", "back", "forward")
_MOST_BLOCKED_TOLD = 10


async def pass_or_stop(driver: Driver, doing: Doing | None, request: Request) -> Verdict:
    """`doing` is the innermost step under way, if there is one."""
    doing = None if driver.with_a_person else doing
    write = _write_of(driver, doing, request)
    try:
        if doing:
            _refuse_resending(doing, request, write)
        for guard in tuple(driver.guards):
            if guard.binds_people or not driver.with_a_person:
                await guard.check_request(request, write)
        if doing and write:
            await driver.events.emit(Event("write", step=doing.step, write=write))
    except Refused as refusal:
        blocked = doing.outcome.blocked if doing else driver.window.blocked_meanwhile
        if str(refusal) not in blocked and len(blocked) < _MOST_BLOCKED_TOLD:
            blocked.append(str(refusal))
        if doing and (request.moves_a_tab or (write and (doing.step.commits or not isinstance(refusal, OutOfBounds)))):
            doing.stopped_by = refusal
        return Verdict(allowed=False)
    if not (doing and write):
        return Verdict()
    driver.ledger.enter(write)
    doing.outcome.writes.append(write)
    return Verdict(on_answer=partial(driver.ledger.answer, write))


def _write_of(driver: Driver, doing: Doing | None, request: Request) -> Write | None:
    """What a page posts by itself, as it loads or again and again, is not the step's doing."""
    if not request.is_write:
        return None
    traffic = driver.window.traffic
    if not doing or (request.kind != "Document" and doing.has_left_the_page):
        traffic.note_unprompted(request.fingerprint)
        return None
    if request.kind != "Document" and traffic.is_polling(request.fingerprint):
        return None
    redact = driver.secrets.redact
    fields = {name: redact(value) for name, value in request.fields.items()}
    return Write(request.method, redact(request.url), request.fingerprint, fields)


def _refuse_resending(doing: Doing, request: Request, write: Write | None) -> None:
    posts_a_form = request.kind == "Document" and request.method == "POST"
    if posts_a_form and doing.step.action in _ONLY_LOAD and not doing.has_left_the_page:
        raise Refused("repeat", f"that would send POST {short_url(request.url)} again")
    if write and (posts_a_form or _is_deliberate(doing)):
        doing.driver.ledger.refuse_repeat(write)


def _is_deliberate(doing: Doing) -> bool:
    """Some sites fetch their data by POST, so a link or a tab may send the same request as often as it likes."""
    step = doing.step
    on_a_button = step.target is not None and step.target.role in ("button", "clickable")
    return step.commits or (on_a_button and registry[step.action].effect == "acts")
