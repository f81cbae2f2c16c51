"""Reads the page after a step for signs that its write (a request that may change data) was not saved.

A server may answer 200 and still refuse, so what the page shows is noted in the ledger, which holds each write's
evidence. An error message or an expired session marks the write as failed. Weaker signs, listed in `_doubt`, mark it as
uncertain. "The form is back" if a POST led to a page with the same fields, which is how most sites show a refusal.
A step `has_arrived` if it led to a new page. A write `has_entries` if it carries a value that the run typed or chose,
and `is_aside` if it is outside the chore. `outcome.invalid` describes the fields that the page marks as wrong.
"""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, urlsplit

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.values import holds_same
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Message, Write
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import clip, has_letters, stem, stems, words
from surefoot.grounding.questions import open_question
from surefoot.perception.messages import tells_of_progress, tone_of_words
from surefoot.perception.page_state import login_form
from surefoot.perception.records import record_of
from surefoot.safety.edits import Edit
from surefoot.safety.evidence import ASKS_FOR_A_LOGIN

_WORDS_OF_A_SENTENCE = 4
_LETTERS_OF_AN_UNSPACED_SENTENCE = 8


def record_page_errors(ctx: StepContext, after: Snapshot) -> str:
    """Returns the page's complaint about the step, if any, and records that or a doubt against the step's main write."""
    outcome = ctx.outcome
    if outcome.writes and any(_reports_own_verb(ctx, each) for each in outcome.messages):
        return ""
    form_is_back = bool(outcome.writes) and ctx.has_arrived and ctx.tab.posted and _same_fields(ctx.before, after)
    complaint = _complaint(ctx, after, form_is_back)
    if write := _main_write(ctx):
        _record(ctx, write, after, complaint=complaint, form_is_back=form_is_back)
    return complaint


def _complaint(ctx: StepContext, after: Snapshot, form_is_back: bool) -> str:
    """Returns up to two error messages and two fields' faults, or "" if the page has not refused the step."""
    outcome = ctx.outcome
    errors = [each.text for each in outcome.messages if each.tone == "error"]
    if ctx.shows_success and outcome.writes and not outcome.invalid:  # beside "Saved", wording alone is no error
        errors = [text for text in errors if _is_marked_error(text, after)]
    fields_were_refused = outcome.invalid and (form_is_back or not outcome.writes)
    if not (errors or fields_were_refused):
        return ""
    faults = outcome.invalid[:2]
    general = [text for text in errors[:2] if not any(text in fault for fault in faults)]
    return " ".join(general + faults)


def _main_write(ctx: StepContext) -> Write | None:
    """Returns the last answered write of the chore, preferring one that carries what was typed."""
    if ctx.step.children:  # each child step has judged its own
        return None
    answered = [each for each in ctx.outcome.writes if not (each.is_aside or each.was_lost)]
    return next(reversed([each for each in answered if each.has_entries] or answered), None)


def _record(ctx: StepContext, write: Write, after: Snapshot, *, complaint: str, form_is_back: bool) -> None:
    ledger = ctx.driver.ledger
    if write.fate == "refused":  # by the server, so the page can only add the reason
        if complaint and not write.remark:
            ledger.note(write, "refused", complaint)
    elif complaint:  # the ledger takes "rejected" as certain, and "error" as a guess
        ledger.note(write, "rejected" if ctx.outcome.invalid or form_is_back else "error", complaint)
    elif _session_expired(ctx, after) and not ledger.found(write, "detoured"):  # after two redirects, it may be saved
        ledger.note(write, "rejected", ASKS_FOR_A_LOGIN)
    elif doubt := _doubt(ctx, write, after, form_is_back):
        ledger.note(write, "doubt", doubt)
    elif ledger.found(write, "doubt", "queued") and ctx.shows_success:  # a success message settles an earlier doubt
        ledger.note(write, "known")


def _ends_at_a_login(ctx: StepContext, after: Snapshot) -> bool:
    """Returns whether the step led to a login form, as after a session expires. A change of password is exempt."""
    form = login_form(after) if ctx.outcome.navigated and not ctx.shows_success else None
    if not form or any(each.is_password and each.value for each in ctx.before.fields) or login_form(ctx.before):
        return False
    pressed = ctx.worked.name if ctx.worked else ""
    return not lexicon("safety")["ends_a_session"].occurs_in(f"{pressed} {ctx.before.url}")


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
    if ctx.shows_success and not outcome.invalid:
        return ""
    if write.is_draft:  # an autosave, which needs no confirmation
        return next((f'the page says "{each}"' for each in _new_alerts(ctx, after) if write.has_entries), "")
    if alert := next(iter(_new_alerts(ctx, after)), ""):
        return f'the page says "{clip(alert, 160)}", which is not known as success'
    if outcome.invalid:
        return f"a field is marked as invalid: {outcome.invalid[0]}"
    if after.dialog or (after.modal and not ctx.before.modal and open_question(after, ctx.step)):
        return "the page asks a question"
    if _ends_at_a_login(ctx, after):
        return ASKS_FOR_A_LOGIN
    said = _new_sentence(ctx.before, after) if form_is_back else ""
    if said and any(_current_value(each, after) for each in typed):  # a form that was accepted tends to come back empty
        return f'the form came back with "{clip(said, 160)}", which is not known as success'
    if typed and not ctx.has_arrived and _none_was_sent(ctx, typed, after):
        return f'what was typed into "{typed[0].field.name}" was not in it'
    return ""


def _new_alerts(ctx: StepContext, after: Snapshot) -> list[str]:
    """Returns the new neutral alerts, except page titles, which some frameworks announce as alerts."""
    headings = (each.text for each in after.elements if each.role == "heading" and not each.closest("alert"))
    titles = {after.title, *headings}
    alerts = [each for each in after.elements if each.role == "alert" or (each.role == "text" and each.has("error"))]
    news = (each.text for each in ctx.outcome.messages if each.tone == "neutral" and not tells_of_progress(each.text))

    def is_in_an_alert(text: str) -> bool:
        return text not in titles and any(
            text[:60] in alert.text for alert in alerts
        )  # a long message has been clipped

    return [each for each in news if each in ctx.native_alerts or is_in_an_alert(each)]


def _current_value(edit: Edit, page: Snapshot) -> str | None:
    held = [each.value or "" for each in page.fields if each.name == edit.field.name and each.role == edit.field.role]
    return held[0] if len(held) == 1 else None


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
    if not is_held or any(each.has_entries for each in writes):
        return False
    return all(sent.isdisjoint(words(str(each.value))) for each in typed)


def _reports_own_verb(ctx: StepContext, message: Message) -> bool:
    """Returns whether the message reports the button's own verb, as the warning "The offer is suspended" does for Suspend."""
    verb, said = stems(ctx.step.target.name)[:1] if ctx.step.target else (), message.text
    participles = re.findall(r"\b(?:is|was|been)(?: now)? ([a-z]+ed)\b", said)
    if message.tone == "success" and ctx.has_arrived and not ctx.tab.posted:  # a refused form would not have redirected
        participles += re.findall(r"\b[a-z]+ed\b", said)
    is_denied = lexicon("safety")["negation"].occurs_in(said)
    return any((stem(each),) == verb for each in participles) and tone_of_words(said) != "error" and not is_denied


def _is_marked_error(text: str, snapshot: Snapshot) -> bool:
    return any(each.has("error") and each.name in text for each in snapshot.elements if each.role == "text")


def _same_fields(before: Snapshot, after: Snapshot) -> bool:
    names = [{each.name for each in snapshot.fields} for snapshot in (before, after)]
    return bool(names[0]) and names[0] <= names[1]
