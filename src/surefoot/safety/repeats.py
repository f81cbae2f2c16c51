"""Stops a run from sending the same write (a request that changes data) twice, but allows retries, loops and corrections.

The ledger lists the run's writes, each with its `Cause`: the step that sent it, which is identified by when it `began`.
A write `was_lost` if no usable response came, so that the site may or may not have applied it.
"""

from __future__ import annotations

from itertools import takewhile

from surefoot.core.errors import OutOfBounds, Refused
from surefoot.core.outcome import Write, short_url
from surefoot.policy.requests import Request
from surefoot.safety.cause import Cause
from surefoot.safety.ledger import Ledger

_NOT_PROCESSED_STATUSES = (429, 503)


class SentTwice(OutOfBounds):
    """The page itself sent a write twice in one step. The duplicate is blocked, and the step goes on."""


def retried_in(ledger: Ledger, write: Write, cause: Cause, request: Request) -> Write | None:
    """Returns the earlier write that the page is retrying, provided that the retry cannot apply the change twice."""
    intent = cause.block or ledger.intent_of(cause.call)
    is_idempotent = request.method in ("PUT", "DELETE") or "idempotency-key" in request.headers
    for earlier in reversed(intent.writes if intent else ()):
        sending = ledger.sendings[earlier]
        is_to_the_same = (earlier.method, earlier.url) == (write.method, write.url)
        is_alike = (is_to_the_same and earlier.fields.items() <= write.fields.items()) or _is_renumbered(earlier, write)
        if sending.cause.began == cause.began and is_alike and not earlier.is_aside:
            was_not_taken = earlier.fate == "refused" or earlier.status in _NOT_PROCESSED_STATUSES
            return earlier if was_not_taken or (is_idempotent and ledger.found(earlier, "unanswered")) else None
    return None


def refuse_repeat(ledger: Ledger, write: Write, cause: Cause, request: Request) -> None:
    """Raises if the write duplicates one that was accepted, or may have been. A refused write may be sent again."""
    sent = [each for each in ledger.standing if each.fate != "refused"]
    # A new call id after a response is a deliberate retry by the page, since that response may have been a refusal.
    alike = (each for each in sent if each.is_same_as(write) or (each.was_lost and _is_renumbered(each, write)))
    originals = [each for each in alike if not _is_another_call(ledger, each, cause, request)]
    if not originals:
        return
    last = ledger.sendings[originals[-1]].cause
    is_same_step = last.began and last.began == cause.began
    if is_same_step and not ledger.found(originals[-1], "unanswered"):
        raise SentTwice(f"the page sent {write.method} {short_url(write.url)} twice, and the second was held back")
    if lost := [each for each in originals if each.was_lost]:
        raise Refused("repeat", f"that would send {sent_before(lost[-1])}")
    is_a_save = cause.commits or request.kind == "Document" or bool(cause.entries)  # Save, a form, or typed values
    is_same_loop = cause.call.loop and cause.call.loop == last.call.loop
    if (write.method == "PUT" and not is_a_save) or is_same_loop:
        return  # a PUT is idempotent, and a loop repeats on purpose
    if is_a_save and write.method != "PUT":
        # Saving A, then B, then A again is a correction. Any other earlier save still counts, however long ago.
        in_effect = [each for each in originals if not _is_corrected(ledger, each, sent[sent.index(each) + 1 :])]
    else:
        # Star, unstar, star is no repeat, so only an unbroken run of the same press, up to now, counts.
        in_effect = list(takewhile(lambda each: each in originals and _is_same_press(ledger, each, cause), sent[::-1]))
    if len(in_effect) >= ledger.times_allowed:
        raise Refused("repeat", f"that would send {sent_before(in_effect[-1])}")


def _is_renumbered(earlier: Write, write: Write) -> bool:
    """Returns whether two socket messages differ only in an `id` that numbers the call.

    In {"id": 7, "params": {"order": "A-12"}}, a nested value names the record, so the `id` is taken not to.
    """
    key = write.record.partition(" | ")[0]
    names_it = any("." in name and value == key for name, value in write.fields.items() if value)
    is_alike = (earlier.url, earlier.fields | {"id": ""}) == (write.url, write.fields | {"id": ""})
    return write.method == "WS" and names_it and is_alike


def _is_another_call(ledger: Ledger, earlier: Write, cause: Cause, request: Request) -> bool:
    """Returns whether the headers may name another action. Tracing headers differ too, so the control must also differ."""
    sending = ledger.sendings[earlier]
    is_another_control = bool(sending.cause.control) and sending.cause.control != cause.control
    return is_another_control and sending.headers != request.custom_headers_digest


def _is_same_press(ledger: Ledger, earlier: Write, cause: Cause) -> bool:
    """Returns whether the same control was pressed in the same state. A write whose step is unknown counts as such."""
    was = ledger.sendings[earlier].cause
    return not was.began or (was.control, was.look) == (cause.control, cause.look)


def _is_corrected(ledger: Ledger, write: Write, later: list[Write]) -> bool:
    """Returns whether a later write saved the same form with other values. A control's name is no evidence of that."""
    channel = ledger.sendings[write].channel  # the endpoint and the names of the fields
    to_the_same = (each for each in later if channel and ledger.sendings[each].channel == channel)
    is_saved_again = any(
        each.fingerprint != write.fingerprint and each.record in ("", write.record) for each in to_the_same
    )
    return is_saved_again and ledger.edits.have_replaced(write)


def sent_before(write: Write) -> str:
    """Describes a duplicate write and the fate of its original, for an error message."""
    no_status = "not answered; " if write.fate == "unknown" else ""
    answered = f"answered {write.status}; " if write.status else no_status
    fate = "it went through" if write.fate == "accepted" else "it may have gone through"
    return f"{write.method} {short_url(write.url)} again ({answered}{fate})"
