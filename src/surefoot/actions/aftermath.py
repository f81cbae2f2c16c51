"""After the input: an account of what happened."""

from __future__ import annotations

import re
from http import HTTPStatus

from surefoot.actions.context import Doing
from surefoot.actions.recovery import note_mishaps
from surefoot.core.outcome import Message, Outcome, Step, short_url
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, stem, stems
from surefoot.perception.context import form_of
from surefoot.perception.messages import fault_of, invalid_fields, new_messages, tone_of_words
from surefoot.perception.view import change


def account(doing: Doing, after: Snapshot) -> None:
    """Fills in the outcome from the page before and after, and from what the network and the browser reported."""
    outcome, before, window = doing.outcome, doing.before, doing.driver.window
    children = [child.outcome for child in doing.step.children]
    outcome.writes += (write for child in children for write in child.writes)
    outcome.blocked += (each for child in children for each in child.blocked)
    outcome.url, outcome.dialog = after.url, after.dialog
    outcome.navigated = doing.has_arrived or before.url != after.url
    outcome.http_status = after.http_status if doing.has_arrived else None
    outcome.requests = window.traffic.started - doing.since.requests
    outcome.downloads = [str(path) for path in window.downloads[doing.since.downloads :]]
    if children:
        outcome.messages = children[-1].messages
        outcome.invalid = children[-1].invalid
    else:
        _note_tabs(doing)
        _note_messages(doing, after)
    if not after.dialog:
        outcome.change = change(before, after, told=(message.text for message in outcome.messages))
    if doing.stopped_by and not outcome.writes:
        outcome.refusal, outcome.summary = doing.stopped_by.kind, str(doing.stopped_by)
    elif doing.stopped_by:
        outcome.problem = outcome.problem or str(doing.stopped_by)
    note_mishaps(doing)
    outcome.problem = outcome.problem or _problem(doing, after)
    signs = (outcome.navigated, outcome.requests, outcome.change, outcome.messages, outcome.dialog, outcome.downloads)
    outcome.no_effect = not any((*signs, outcome.writes, outcome.remarks, outcome.value, outcome.data)) and outcome.ok


def _note_tabs(doing: Doing) -> None:
    left, tab = doing.since.tab, doing.tab
    if tab is not left and doing.step.action != "tab":
        doing.outcome.remarks.append(
            "the tab closed" if left.closed else "a new tab opened, and is now the current one"
        )
    if doing.has_arrived and tab.shows_a_file:
        doing.outcome.remarks.append(f"this is a file ({tab.content_type}) that no view can read: download its link")
    if tab.chooser and doing.step.action != "upload":
        tab.chooser = None
        doing.outcome.remarks.append("it asks for a file: use upload")


def _note_messages(doing: Doing, after: Snapshot) -> None:
    outcome, before = doing.outcome, doing.before
    sent = bool(outcome.writes) or (doing.tab.posted if doing.has_arrived else doing.step.commits)
    outcome.messages = new_messages(before, after, sent)
    for tab in dict.fromkeys((doing.since.tab, doing.tab)):
        outcome.messages += (Message(doing.driver.secrets.redact(text), tone_of_words(text)) for text in tab.alerts)
        tab.alerts.clear()
    known = {each.node for each in invalid_fields(before)}
    form = form_of(doing.aimed_at) if isinstance(doing.aimed_at, Element) and doing.step.commits else None
    submitted = {each.node for each in form.walk()} if form and not outcome.writes else set()
    outcome.invalid = [fault_of(each) for each in invalid_fields(after) if each.node not in known - submitted]


def _problem(doing: Doing, after: Snapshot) -> str:
    """Settles the fate of the step's writes by what the page then said, and names what went wrong, if anything did."""
    outcome, window = doing.outcome, doing.driver.window
    errors = [each.text for each in outcome.messages if each.tone == "error"]
    if any(each.tone == "success" for each in outcome.messages) and outcome.writes and not outcome.invalid:
        errors = [text for text in errors if _is_marked_error(text, after)]
    if outcome.writes and any(_tells_of(doing.step, each.text) for each in outcome.messages):
        errors = []
    form_is_back = outcome.writes and doing.has_arrived and doing.tab.posted and _same_fields(doing.before, after)
    is_refusal = errors or (outcome.invalid and (form_is_back or not outcome.writes))
    faults = outcome.invalid[:2]
    general = [text for text in errors[:2] if not any(text in fault for fault in faults)]
    complaint = " ".join(general + faults) if is_refusal else ""
    for write in outcome.writes[-1:] if not doing.step.children else ():
        if form_is_back:
            write.remark = write.remark or "same form"
        if write.fate == "accepted" and complaint:
            write.fate = "refused"
    if unaccepted := [write for write in outcome.writes if write.fate != "accepted"]:
        return complaint or str(unaccepted[-1])
    if window.failed_downloads:
        return window.failed_downloads.pop()
    if doing.has_arrived and doing.tab.url.startswith("chrome-error:") and not (outcome.http_status or 0) >= 400:
        return "the page could not be reached"
    if (outcome.http_status or 0) >= 400:
        return _http_error(outcome, after)
    return complaint if outcome.writes or (doing.tab.posted if doing.has_arrived else doing.step.commits) else ""


def _tells_of(step: Step, said: str) -> bool:
    """ "The offer is suspended" may be drawn as a warning, and is just what Suspend was pressed for."""
    verb = stems(step.target.name)[:1] if step.target else ()
    is_so = any((stem(each),) == verb for each in re.findall(r"\b(?:is|was|been)(?: now)? ([a-z]+ed)\b", said))
    return is_so and tone_of_words(said) != "error"


def _is_marked_error(text: str, snapshot: Snapshot) -> bool:
    return any(each.has("error") and each.name in text for each in snapshot.elements if each.role == "text")


def _same_fields(before: Snapshot, after: Snapshot) -> bool:
    names = [{each.name for each in snapshot.fields} for snapshot in (before, after)]
    return bool(names[0]) and names[0] <= names[1]


def _http_error(outcome: Outcome, after: Snapshot) -> str:
    status = outcome.http_status or 0
    phrase = next((each.phrase for each in HTTPStatus if each == status), "")
    said = clip(after.root.text, 160)
    return f"{short_url(outcome.url)} answered {status} {phrase}".strip() + (said and f': "{said}"')
