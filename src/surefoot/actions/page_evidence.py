"""Reads the settled page for evidence that a step's writes were saved or rejected, and records it in the ledger."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, urlsplit

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.values import holds_same
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Message, Write
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import clip, has_letters, stem, stems, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.questions import asks_in_words, open_question
from surefoot.perception.messages import tells_of_progress, tone_of_words
from surefoot.perception.page_state import login_form
from surefoot.perception.records import record_of
from surefoot.safety.edits import Edit
from surefoot.safety.evidence import ASKS_FOR_A_LOGIN

_WORDS_OF_A_SENTENCE = 4
_LETTERS_OF_AN_UNSPACED_SENTENCE = 8


def _shows_success(ctx: StepContext) -> bool:
    return any(each.tone == "success" for each in ctx.outcome.messages)


def classify_writes(ctx: StepContext, after: Snapshot) -> None:
    """Classifies the writes whose purpose or result the network alone does not show."""
    ledger, writes = ctx.driver.ledger, ctx.outcome.writes
    for write in [each for each in writes if not each.is_aside]:
        if ledger.evidence[write][-1].finding == "redirected" and ctx.has_arrived and (after.http_status or 400) < 400:
            ledger.note(write, "accepted")  # the page that it led to has loaded after all
        others = [each for each in writes if each is not write and each.fate == "accepted" and not each.is_draft]
        if _is_incidental(ctx, write, others, after):
            ledger.note(write, "aside")
            writes.remove(write)
        elif _was_a_login(ctx, write, after):
            ledger.note(write, "aside")
        elif write.method == "WS" and write.was_lost and (_shows_success(ctx) or others or not ctx.step.commits):
            ledger.note(write, "accepted", "the socket gave no answer")
        elif write.fate != "accepted" and others and not write.has_entries and not ledger.found(write, "resent"):
            ledger.note(write, "aside" if _shows_success(ctx) else "partial", "the step's other request was accepted")
        elif write.method == "GET" and ctx.has_arrived and write.status == ctx.tab.http_status:
            ctx.tab.posted = True


def _is_incidental(ctx: StepContext, write: Write, others: list[Write], after: Snapshot) -> bool:
    only_led_on = write.fate == "accepted" and not _shows_success(ctx) and _asks_for_more(ctx.before, after)
    if write.method == "GET":
        return bool(others or only_led_on or ctx.outcome.downloads)
    if ctx.driver.ledger.sendings[write].is_a_beacon:  # pages send one as they are left
        return bool(others) or (not _shows_success(ctx) and _has_led_to_a_question(ctx, after))
    if write.fate == "accepted":
        return False
    # Leaving a field or a page may send a draft, which the next page then cuts off.
    is_cut_off = write.was_lost and not write.status and ctx.has_left_the_page
    follows_a_link = ctx.worked is not None and ctx.worked.role == "link" and ctx.outcome.navigated
    return bool(others and (write.is_draft or is_cut_off)) or (
        write.is_draft and follows_a_link and not write.has_entries
    )


def _was_a_login(ctx: StepContext, write: Write, after: Snapshot) -> bool:
    """Returns whether the write was a successful login, typed without `log_in`, which the gate took for a change."""
    form, now = login_form(ctx.before), login_form(after)
    is_a_visitor = not any(lexicon("page")["log_out"].begins(each.name) for each in ctx.before.controls)
    if not (form and form.password and form.password.value and is_a_visitor and ctx.worked):
        return False
    holder = form.password.closest("form")
    is_its_form = ctx.worked.within(holder) if holder else True
    return is_its_form and write.fate == "accepted" and not (now and now.password) and not ctx.block


def _has_led_to_a_question(ctx: StepContext, after: Snapshot) -> bool:
    return ctx.has_arrived and asks_in_words(after.root.text) and _asks_for_more(ctx.before, after)


def _asks_for_more(before: Snapshot, after: Snapshot) -> bool:
    """Returns whether a form or a confirmation has appeared."""
    known = {each.name for each in before.controls if each.role != "link"}
    new = (each for each in after.controls if each.name not in known and each.role != "link")
    return bool(after.dialog or (after.modal and not before.modal)) or any(
        each.has("editable") or looks_like_commit(each) for each in new
    )


def record_page_errors(ctx: StepContext, after: Snapshot) -> str:
    """Returns the page's error text for the step, and records that, or any doubt, against its last write."""
    outcome, ledger = ctx.outcome, ctx.driver.ledger
    errors = [each.text for each in outcome.messages if each.tone == "error"]
    if _shows_success(ctx) and outcome.writes and not outcome.invalid:
        errors = [text for text in errors if _is_marked_error(text, after)]
    if outcome.writes and any(_reports_own_verb(ctx, each) for each in outcome.messages):
        return ""
    form_is_back = bool(outcome.writes) and ctx.has_arrived and ctx.tab.posted and _same_fields(ctx.before, after)
    is_refusal = errors or (outcome.invalid and (form_is_back or not outcome.writes))
    faults = outcome.invalid[:2]
    general = [text for text in errors[:2] if not any(text in fault for fault in faults)]
    complaint = " ".join(general + faults) if is_refusal else ""
    writes = [each for each in outcome.writes if not (each.is_aside or each.was_lost or ctx.step.children)]
    main = [each for each in writes if each.has_entries] or writes
    for write in main[-1:]:
        if write.fate == "refused":
            if complaint and not write.remark:
                ledger.note(write, "refused", complaint)
        elif complaint:
            ledger.note(write, "rejected" if outcome.invalid or form_is_back else "error", complaint)
        elif _session_expired(ctx, after) and not ledger.found(write, "detoured"):
            ledger.note(write, "rejected", ASKS_FOR_A_LOGIN)
        elif doubt := _doubt(ctx, write, after, form_is_back):
            ledger.note(write, "doubt", doubt)
        elif ledger.found(write, "doubt", "queued") and _shows_success(ctx):
            ledger.note(write, "known")
    return complaint


def _ends_at_a_login(ctx: StepContext, after: Snapshot) -> bool:
    """Returns whether the step led to a login form, as after a session expires. A change of password is exempt."""
    form = login_form(after) if ctx.outcome.navigated and not _shows_success(ctx) else None
    if not form or any(each.is_password and each.value for each in ctx.before.fields) or login_form(ctx.before):
        return False
    return not lexicon("safety")["ends_a_session"].occurs_in(
        f"{ctx.worked.name if ctx.worked else ''} {ctx.before.url}"
    )


def _session_expired(ctx: StepContext, after: Snapshot) -> bool:
    """Returns whether the session had expired. Unlike a logout, such a step has a record, typed values or a return URL."""
    way_back = any(value.startswith(("/", "http")) for _, value in parse_qsl(urlsplit(after.url).query))
    is_about_data = any(each.record or each.has_entries for each in ctx.outcome.writes)
    return bool(way_back or is_about_data) and _ends_at_a_login(ctx, after)


def _doubt(ctx: StepContext, write: Write, after: Snapshot, form_is_back: bool) -> str:
    """Returns why the write may have failed. In any language, a response not known as success may be a refusal."""
    outcome = ctx.outcome
    typed = [each for each in ctx.driver.ledger.edits.unsent if each.field.has("editable") and each.value]
    if form_is_back and (changed := next(filter(None, (_came_back_as(each, after) for each in typed)), "")):
        return changed
    if _shows_success(ctx) and not outcome.invalid:
        return ""
    if write.is_draft:
        return next((f'the page says "{each}"' for each in _new_alerts(ctx, after) if write.has_entries), "")
    if alert := next(iter(_new_alerts(ctx, after)), ""):
        return f'the page says "{clip(alert, 160)}", which is not known as success'
    if outcome.invalid:
        return f"a field is marked as invalid: {outcome.invalid[0]}"
    if after.dialog or (after.modal and not ctx.before.modal and open_question(after, ctx.step)):
        return "the page asks a question"
    if _ends_at_a_login(ctx, after):
        return ASKS_FOR_A_LOGIN
    if (
        form_is_back
        and (said := _new_sentence(ctx.before, after))
        and any(_is_still_held(each, after) for each in typed)
    ):
        return f'the form came back with "{clip(said, 160)}", which is not known as success'
    if typed and not ctx.has_arrived and _none_was_sent(ctx, typed, after):
        return f'what was typed into "{typed[0].field.name}" was not in it'
    return ""


def _new_alerts(ctx: StepContext, after: Snapshot) -> list[str]:
    """Returns the new neutral alerts, except page titles, which some frameworks announce as alerts."""
    titles = {
        after.title,
        *(each.text for each in after.elements if each.role == "heading" and not each.closest("alert")),
    }
    alerts = [
        each.text for each in after.elements if each.role == "alert" or (each.role == "text" and each.has("error"))
    ]
    news = (each.text for each in ctx.outcome.messages if each.tone == "neutral" and not tells_of_progress(each.text))
    is_native = ctx.native_alerts.__contains__
    return [
        each for each in news if is_native(each) or (each not in titles and any(each[:60] in alert for alert in alerts))
    ]


def _current_value(edit: Edit, page: Snapshot) -> str | None:
    held = [each.value or "" for each in page.fields if each.name == edit.field.name and each.role == edit.field.role]
    return held[0] if len(held) == 1 else None


def _is_still_held(edit: Edit, page: Snapshot) -> bool:
    return bool(_current_value(edit, page))


def _came_back_as(edit: Edit, page: Snapshot) -> str:
    """Describes a field that came back with another value. An emptied or merely reformatted field gives ""."""
    now, value = _current_value(edit, page), str(edit.value)
    if not now or holds_same(value, now) or _digits_and_letters(now) == _digits_and_letters(value):
        return ""
    return f'"{edit.field.name}" was set to "{clip(value, 60)}", and came back as "{clip(now, 60)}"'


def _digits_and_letters(text: str) -> str:
    return "".join(filter(str.isalnum, re.sub(r"[.,]0+\b", "", text.casefold()))).lstrip("0")


def _new_sentence(before: Snapshot, after: Snapshot) -> str:
    old = {each.name for each in before.elements} | {each.value for each in before.fields}
    texts = (each for each in after.elements if each.role == "text" and each.name not in old and not record_of(each))
    return next((each.name for each in texts if _is_a_sentence(each.name) and not each.has("label")), "")


def _is_a_sentence(text: str) -> bool:
    said = [each for each in words(text) if has_letters(each)]
    is_unspaced = not text.isascii() and " " not in text and len(text) >= _LETTERS_OF_AN_UNSPACED_SENTENCE
    return is_unspaced or len(said) >= _WORDS_OF_A_SENTENCE or (len(said) > 1 and text.endswith((".", "!")))


def _none_was_sent(ctx: StepContext, typed: list[Edit], after: Snapshot) -> bool:
    """Returns whether the fields still hold the typed values, and every request is readable and contains none of them."""
    writes = ctx.outcome.writes
    if not ctx.step.commits or not all(each.fields for each in writes) or ctx.outcome.change:
        return False
    sent = set(words(" ".join(value for each in writes for value in each.fields.values())))
    is_held = all((now := each.now_in(after)) and now.value == each.value for each in typed)
    return (
        is_held
        and not any(each.has_entries for each in writes)
        and all(sent.isdisjoint(words(str(each.value))) for each in typed)
    )


def _reports_own_verb(ctx: StepContext, message: Message) -> bool:
    """Returns whether the message reports the button's own verb, as the warning "The offer is suspended" does for Suspend."""
    verb, said = stems(ctx.step.target.name)[:1] if ctx.step.target else (), message.text
    participles = re.findall(r"\b(?:is|was|been)(?: now)? ([a-z]+ed)\b", said)
    if message.tone == "success" and ctx.has_arrived and not ctx.tab.posted:  # a refused form is not sent on
        participles += re.findall(r"\b[a-z]+ed\b", said)
    is_denied = lexicon("safety")["negation"].occurs_in(said)
    return any((stem(each),) == verb for each in participles) and tone_of_words(said) != "error" and not is_denied


def _is_marked_error(text: str, snapshot: Snapshot) -> bool:
    return any(each.has("error") and each.name in text for each in snapshot.elements if each.role == "text")


def _same_fields(before: Snapshot, after: Snapshot) -> bool:
    names = [{each.name for each in snapshot.fields} for snapshot in (before, after)]
    return bool(names[0]) and names[0] <= names[1]
