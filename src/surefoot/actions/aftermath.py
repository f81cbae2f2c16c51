"""After the input: waiting out a busy server, and giving an account of what happened."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from surefoot.actions.context import Doing
from surefoot.actions.recovery import note_mishaps, stop_waiting
from surefoot.core.outcome import Message, Outcome, Step, short_url
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.perception.context import form_of
from surefoot.perception.messages import fault_of, invalid_fields, new_messages, tone_of_words
from surefoot.perception.view import change

_BUSY_STATUSES = (429, 502, 503, 504)
_SECONDS_BETWEEN_RELOADS = (2.0, 5.0, 10.0)
_LONGEST_WAIT = 120.0
_SHOWN_NOT_READ = ("application/pdf", "image/", "audio/", "video/")
_TIMES = {1: "", 2: " (second time)", 3: " (third time)"}


def retry_delay(header: str | None, default: float) -> float:
    """Retry-After is a number of seconds or a date."""
    if header and header.strip().isdecimal():
        return float(header)
    try:
        return max(0.0, parsedate_to_datetime(header or "").timestamp() - time.time())
    except ValueError:
        return default


async def reload_if_busy(doing: Doing) -> None:
    """Settles. A GET that the server was too busy for is tried again; a posted form never is."""
    for default in (*_SECONDS_BETWEEN_RELOADS, None):
        if not await doing.settle():
            await stop_waiting(doing)
        tab = doing.tab
        if (
            default is None
            or doing.step.children
            or not _arrived(doing)
            or tab.posted
            or tab.http_status not in _BUSY_STATUSES
        ):
            return
        delay = retry_delay(tab.retry_after, default)
        if delay >= min(_LONGEST_WAIT, doing.driver.budget.seconds_left):
            doing.outcome.remarks.append(f"the site asks for a wait of {delay:.0f} s, which is more than the time left")
            return
        doing.outcome.remarks.append(f"answered {tab.http_status}; reloaded after {delay:.0f} s")
        await asyncio.sleep(delay)
        await tab.reload()


async def let_go(doing: Doing) -> None:
    """A press ends with its page. The pointer leaves too, unless something may be open only while it stays."""
    hands, outcome = doing.hands, doing.outcome
    if outcome.navigated:
        await hands.release()
    if hands.pressing or outcome.dialog or hands.position == doing.since.pointer:
        return
    opened = any(line.startswith("+") for line in outcome.change)
    in_a_menu = isinstance(doing.aimed_at, Element) and any(each.has("floating") for each in doing.aimed_at.ancestors())
    hands.holding_open = not outcome.navigated and (opened or in_a_menu or doing.step.action in ("hover", "pointer"))
    if not hands.holding_open:
        await hands.rest()


def _arrived(doing: Doing) -> bool:
    since, tab = doing.since, doing.tab
    return tab.navigations > since.navigations if tab is since.tab else tab.opener is since.tab


def account(doing: Doing, after: Snapshot) -> None:
    """Fills in the outcome from the page before and after, and from what the network and the browser reported."""
    outcome, before, window = doing.outcome, doing.before, doing.driver.window
    children = [child.outcome for child in doing.step.children]
    outcome.writes += (write for child in children for write in child.writes)
    outcome.blocked += (each for child in children for each in child.blocked)
    outcome.url, outcome.dialog = after.url, after.dialog
    outcome.navigated = _arrived(doing) or before.url != after.url
    outcome.http_status = after.http_status if _arrived(doing) else None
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
    if _arrived(doing) and tab.content_type.startswith(_SHOWN_NOT_READ) and "svg" not in tab.content_type:
        doing.outcome.remarks.append(
            f"this is a file ({tab.content_type}), which the browser shows and no view can read"
        )
    if tab.chooser and doing.step.action != "upload":
        tab.chooser = None
        doing.outcome.remarks.append("it asks for a file: use upload")


def _note_messages(doing: Doing, after: Snapshot) -> None:
    outcome, before = doing.outcome, doing.before
    sent = bool(outcome.writes) or (doing.tab.posted if _arrived(doing) else doing.step.commits)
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
    form_is_back = outcome.writes and _arrived(doing) and doing.tab.posted and _same_fields(doing.before, after)
    complaint = (
        " ".join(errors[:2] + outcome.invalid[:2])
        if errors or (outcome.invalid and (form_is_back or not outcome.writes))
        else ""
    )
    for write in outcome.writes[-1:] if not doing.step.children else ():
        if form_is_back:
            write.remark = write.remark or "same form"
        if write.fate == "accepted" and complaint:
            write.fate = "refused"
    if unaccepted := [write for write in outcome.writes if write.fate != "accepted"]:
        return complaint or str(unaccepted[-1])
    if window.failed_downloads:
        return window.failed_downloads.pop()
    if _arrived(doing) and doing.tab.url.startswith("chrome-error:") and not (outcome.http_status or 0) >= 400:
        return "the page could not be reached"
    if (outcome.http_status or 0) >= 400:
        return _http_error(outcome, after)
    return complaint if outcome.writes or (doing.tab.posted if _arrived(doing) else doing.step.commits) else ""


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


class Stalls:
    """Counts how often the same action on the same target has done nothing."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def note(self, step: Step) -> None:
        if not step.outcome.no_effect:
            self._counts.clear()
            return
        key = repr(
            (
                step.action,
                step.target,
                sorted((k, repr(v)) for k, v in step.params.items() if k not in ("target", "intent")),
            )
        )
        self._counts[key] += 1
        times = _TIMES.get(self._counts[key], f" ({self._counts[key]} times)")
        step.outcome.remarks.append(f"no effect: no request, navigation or change{times}")

    @property
    def worst(self) -> int:
        return max(self._counts.values(), default=0)
