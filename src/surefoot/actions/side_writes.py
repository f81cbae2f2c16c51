"""Sorts out which of a step's writes (requests that may change data) belong to the chore, once the page has settled.

A click on Save may also send analytics or an autosave. Such a write is noted in the ledger as `aside`, so that its
failure does not fail the run. A write's `fate` is accepted, refused or unknown, and it `was_lost` if no usable response
came, as after a timeout or a 5xx. A draft is an autosave, and a write `has_entries` if it carries a value that the run
typed or selected. Noting `partial` makes a fate unknown. `resent` means that the browser sent it again, so it may have
applied twice. A step `commits` if its control (`ctx.worked`) looks as if it saves, sends, pays or deletes.
"""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Write
from surefoot.core.snapshot import Snapshot
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.questions import asks_in_words
from surefoot.perception.page_state import login_form


def classify_writes(ctx: StepContext, after: Snapshot) -> None:
    """Classifies the writes whose purpose or result the network alone does not show."""
    ledger, writes = ctx.driver.ledger, ctx.outcome.writes
    for write in [each for each in writes if not each.is_aside]:
        if ledger.evidence[write][-1].finding == "redirected" and ctx.has_arrived and (after.http_status or 400) < 400:
            ledger.note(write, "accepted")  # the page that it led to has loaded after all
        another_saved = any(each is not write and each.fate == "accepted" and not each.is_draft for each in writes)
        is_a_lost_message = write.method == "WS" and write.was_lost  # many sockets never reply
        failed_without_entries = write.fate != "accepted" and not write.has_entries
        if _is_incidental(ctx, write, after, another_saved):
            ledger.note(write, "aside")
            writes.remove(write)
        elif _was_a_login(ctx, write, after):
            ledger.note(write, "aside")
        elif is_a_lost_message and (ctx.shows_success or another_saved or not ctx.step.commits):
            ledger.note(write, "accepted", "the socket gave no answer")
        elif failed_without_entries and another_saved and not ledger.found(write, "resent"):
            ledger.note(write, "aside" if ctx.shows_success else "partial", "the step's other request was accepted")
        elif write.method == "GET" and ctx.has_arrived and write.status == ctx.tab.http_status:
            ctx.tab.posted = True  # reloading this page would repeat the write, as it would after a POST


def _is_incidental(ctx: StepContext, write: Write, after: Snapshot, another_saved: bool) -> bool:
    if write.method == "GET":  # a link such as Delete counts as a write, but it may only have opened "Are you sure?"
        only_asked = write.fate == "accepted" and not ctx.shows_success and _asks_for_more(ctx.before, after)
        return another_saved or only_asked or bool(ctx.outcome.downloads)
    if ctx.driver.ledger.sendings[write].is_a_beacon:  # pages send one as they are left
        return another_saved or (not ctx.shows_success and _has_led_to_a_question(ctx, after))
    if write.fate == "accepted":
        return False
    # Leaving a field or a page may send a draft, which the next page then cuts off.
    is_cut_off = write.was_lost and not write.status and ctx.has_left_the_page
    if another_saved and (write.is_draft or is_cut_off):
        return True
    follows_a_link = ctx.worked is not None and ctx.worked.role == "link" and ctx.outcome.navigated
    return write.is_draft and follows_a_link and not write.has_entries


def _was_a_login(ctx: StepContext, write: Write, after: Snapshot) -> bool:
    """Returns whether the write was a successful login, typed without `log_in` and outside any `change` block."""
    form, now = login_form(ctx.before), login_form(after)
    is_logged_out = not any(lexicon("page")["log_out"].begins(each.name) for each in ctx.before.controls)
    if not (form and form.password and form.password.value and is_logged_out and ctx.worked):
        return False
    holder = form.password.closest("form")
    is_its_form = ctx.worked.within(holder) if holder else True
    return is_its_form and write.fate == "accepted" and not (now and now.password) and not ctx.block


def _has_led_to_a_question(ctx: StepContext, after: Snapshot) -> bool:
    return ctx.has_arrived and asks_in_words(after.root.text) and _asks_for_more(ctx.before, after)


def _asks_for_more(before: Snapshot, after: Snapshot) -> bool:
    """Returns whether a form or a confirmation has appeared."""
    if after.dialog or (after.modal and not before.modal):
        return True
    known = {each.name for each in before.controls if each.role != "link"}
    new = (each for each in after.controls if each.name not in known and each.role != "link")
    return any(each.has("editable") or looks_like_commit(each) for each in new)
