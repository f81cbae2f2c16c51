"""Checks each step and each paused request with the gate, which blocks unsafe writes, and records the writes sent.

The gate classifies a request by its `Cause`, which holds facts about the step behind it: it is a read, the page's `own`
traffic (such as polling), or a write, which may change data. The gate and then each guard may refuse it. An allowed
write enters the ledger before it is sent. One that is "aside", such as a cookie choice, is not part of the chore.

`ctx` is the step, and its `doubt` is set if its target was named only in part. The driver is `turning` while it pages
through a list, and `with_a_person` while a person has the browser. `wall_url` is a page on which that person is passing
a challenge such as a CAPTCHA. `OutOfBounds` is a refusal that a step can survive, and `SentTwice` a dropped duplicate.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from surefoot.actions.causes import cause_of, is_polled
from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.guards.base import Guard
from surefoot.browser.interceptor import Answer, Verdict
from surefoot.core.errors import OutOfBounds, Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Write, short_url
from surefoot.perception.context import described
from surefoot.policy.requests import Request
from surefoot.safety.cause import Cause
from surefoot.safety.gate import Kind
from surefoot.safety.ledger import Sending
from surefoot.safety.repeats import SentTwice, retried_in, sent_before

_MOST_BLOCKED_REPORTED = 10
_SECONDS_FOR_A_PERSONS_WRITE = 10.0
_SECONDS_FOR_A_SOCKET = {"commit": 10.0, "other": 1.0}
"""A WebSocket message may never get a response, so its timeout is shorter than a request's."""


def check_commit(ctx: StepContext) -> None:
    """Refuses a disallowed commit (a step such as Save) before any input, since a page may buffer the change."""
    gate, what = ctx.driver.gate, described(ctx.worked) if ctx.worked else ctx.step.action
    if ctx.only_looks and ctx.certainly_commits:
        ctx.step.commits = False  # it does not count among the run's commits
        raise Refused("invalid", f"{what} looks as if it changes something, and this step was only to look")
    if ctx.certainly_commits and not ctx.logs_in and ctx.action.name != "download":
        gate.check_commit(what, ctx.label, ctx.block)
    if ctx.step.commits and ctx.worked and (undone := gate.ledger.edits.pop_reverted(ctx.worked, ctx.before)):
        raise Refused(
            "stale", f"{'; '.join(undone)}. Nothing was sent: set it again, or press again to send it as it is"
        )


async def admit_request(
    driver: BaseDriver, guards: Sequence[Guard], ctx: StepContext | None, request: Request
) -> Verdict:
    """Returns the verdict of the gate and the guards on a request. `ctx` is the step that may have caused it."""
    gate, own = driver.gate, driver.window.traffic.own
    cause = await _cause(driver, ctx, request)
    kind = await gate.classify(request, cause, own)
    if kind == "read" and request.is_unsafe:  # classifying it may have waited for a model
        driver.window.traffic.restart_timeout(request.url)
    write = _write_of(driver, request, kind, cause) if cause and kind not in ("read", "own") else None
    # A page may retry a write by itself. That is the same write, which the gate has already allowed.
    retried = retried_in(gate.ledger, write, cause, request) if write and cause else None
    is_task_write = bool(write and not write.is_aside)  # read now, since a failed listener sets it aside
    try:
        if not retried:
            gate.check(request, kind, cause, write, own)
        if ctx and write and is_task_write and not retried:
            _refuse_unintended(ctx, write)
        for guard in guards:
            if guard.binds_people or not driver.with_a_person:
                await guard.check_request(replace(request, only_reads=kind == "read"), write)
        if write and cause:
            return await _allow_write(driver, ctx, request, retried or write, cause)
    except Refused as refusal:
        _note_refusal(driver, ctx, request, is_task_write, refusal)
        return Verdict(allowed=False)
    return Verdict(on_end=own.note(request, between_steps=not ctx)) if kind == "own" else Verdict()


async def _cause(driver: BaseDriver, ctx: StepContext | None, request: Request) -> Cause | None:
    if ctx:
        cause = cause_of(ctx, request)
        return replace(cause, is_polled=True) if await is_polled(ctx, cause, request) else cause
    if not driver.with_a_person:
        return None
    press, entries = driver.pressed_by_hand, driver.ledger.edits.found_in(request.values)
    label, block = (press.label, press.block) if press else ("what a person sent", None)
    url = driver.window.tab.url
    return Cause(url, label, block=block, by_a_person=True, entries=entries, logs_in=url == driver.wall_url)


def _write_of(driver: BaseDriver, request: Request, kind: Kind, cause: Cause) -> Write:
    sent = driver.window.traffic.own.changed_fields(request)
    return Write(
        request.method,
        driver.shown(request.shown_url),
        request.fingerprint,
        {name: driver.shown(value) for name, value in sent.items()},
        record="" if cause.by_a_person else driver.ledger.record,
        is_draft=kind == "draft",
        is_aside=kind in ("consent", "incidental"),
        has_entries=bool(cause.entries),
    )


def _refuse_unintended(ctx: StepContext, write: Write) -> None:
    """Refuses a write whose target was named only in part, and the first repeat of a write that got no response."""
    if ctx.doubt:
        why = f"{write.method} {short_url(write.url)} was held back"
        raise Refused("not_found", f"{ctx.doubt}, so {why}: reload the page, and give its whole name if it is meant")
    unanswered = ctx.driver.history.unanswered
    for earlier in () if write.is_draft else unanswered:
        if earlier.was_lost and earlier.is_same_as(write):
            unanswered.remove(earlier)
            why = f"that would send {sent_before(earlier)}. Check the site: the same command once more will send it"
            raise Refused("needs_human", why)


def _note_refusal(
    driver: BaseDriver, ctx: StepContext | None, request: Request, is_a_write: bool, refusal: Refused
) -> None:
    """Reports a blocked request. It also stops the running step, if it was the step's navigation or a write it needed."""
    ctx = ctx if ctx and not ctx.after else None  # a step that has ended can no longer report it
    blocked = ctx.outcome.blocked if ctx else driver.window.blocked_meanwhile
    if str(refusal) not in blocked and len(blocked) < _MOST_BLOCKED_REPORTED:
        blocked.append(str(refusal))
    if isinstance(refusal, SentTwice):
        driver.notes.append(f"{str(refusal).capitalize()}.")
        return
    driver.gate.has_held_back |= is_a_write
    if is_a_write and driver.turning:
        driver.turning.held.append(str(refusal))
    # A write to a forbidden host, such as a tracker's, matters only if the step was meant to save something.
    is_needed = is_a_write and ((ctx and ctx.step.commits) or not isinstance(refusal, OutOfBounds))
    if ctx and (request.is_main_navigation or is_needed):
        ctx.stopped_by = refusal
    if ctx and is_needed and ctx.block and not ctx.only_looks and refusal.kind != "repeat":
        ctx.block.mark("held", str(refusal))


async def _allow_write(
    driver: BaseDriver, ctx: StepContext | None, request: Request, write: Write, cause: Cause
) -> Verdict:
    """Records a write in the ledger, then emits it for the journal. If a listener raises, it is marked as not sent."""
    ledger, history = driver.ledger, driver.history
    if is_new := write not in ledger.evidence:
        ledger.enter(write, Sending(cause, request.channel, request.custom_headers_digest, request.is_a_beacon))
    ledger.note(write, "sent")
    try:
        await driver.events.emit(Event("write", step=ctx.step if ctx else None, write=write))
    except BaseException:
        ledger.note(write, "not kept", "it was not sent")
        ledger.note(write, "aside")
        raise
    driver.window.traffic.own.note_sent(request)
    if not ctx:
        return _allow_manual_write(driver, write)
    seconds = _SECONDS_FOR_A_SOCKET["commit" if cause.commits else "other"] if request.is_socket_message else math.inf
    wait = partial(ledger.wait_for, write, seconds, lambda: request.kind != "Document" and ctx.has_left_the_page)
    wait()
    history.unanswered = [*(each for each in history.unanswered if each.was_lost and not each.is_aside), write]
    if is_new and not (write.is_aside and request.is_a_beacon):
        ctx.outcome.writes.append(write)
    if ctx.after:  # the step has ended, so this is a late write such as an autosave
        ledger.edits.note_sent([write], None)
    return Verdict(on_answer=partial(ledger.answer, write), on_follow=wait)


def _allow_manual_write(driver: BaseDriver, write: Write) -> Verdict:
    """Allows a write that a person made. They can see if the site refuses it, so a refusal does not fail the run."""
    ledger = driver.ledger

    def answer(answer: Answer) -> None:
        ledger.answer(write, answer)
        if write.fate == "refused":
            ledger.note(write, "aside")

    ledger.edits.note_sent([write], None)
    if write.method == "WS":
        ledger.note(write, "accepted")
    elif driver.pressed_by_hand:
        ledger.wait_for(write, _SECONDS_FOR_A_PERSONS_WRITE)
    if driver.pressed_by_hand:
        driver.pressed_by_hand.outcome.writes.append(write)
    return Verdict(on_answer=answer)
