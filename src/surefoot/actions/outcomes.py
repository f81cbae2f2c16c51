"""Fills in a step's `Outcome` after its input: the page's changes and messages, the writes, and any problem.

A "write" is a request that may change data, and a step "commits" if it looks as if it saves, sends, pays or deletes.
A step such as `fill` may run child steps, and then takes over their writes and messages. An outcome has a `refusal` if
the step was stopped before it wrote anything, and a `problem` if it ran and failed. The first problem found is kept.

`ctx.since` is the window's state before the input, `ctx.worked` is the control that got the input, and `has_arrived`
means that the step led to a new page. A write's `fate` is accepted, refused or unknown. An autosave is a draft, a write
that is no part of the chore, such as a cookie banner's, is an aside, and one with no usable response was lost.
"""

from __future__ import annotations

from http import HTTPStatus

from surefoot.actions.context import StepContext
from surefoot.actions.page_evidence import record_page_errors
from surefoot.actions.recovery import note_mishaps
from surefoot.actions.side_writes import classify_writes
from surefoot.core.outcome import Message, Outcome, short_url
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.grounding.questions import open_question, question_on
from surefoot.perception.context import form_of, identity
from surefoot.perception.messages import fault_of, invalid_fields, new_messages, tells_of_progress, tone_of_words
from surefoot.perception.view import change
from surefoot.safety.gate import HeldBack


def account(ctx: StepContext, after: Snapshot) -> None:
    """Fills in the outcome from the page before and after, and from what the network and the browser reported."""
    outcome, before, window = ctx.outcome, ctx.before, ctx.driver.window
    children = [child.outcome for child in ctx.step.children]
    outcome.writes += (write for child in children for write in child.writes)
    outcome.blocked += (each for child in children for each in child.blocked)
    outcome.url, outcome.dialog = after.url, after.dialog
    outcome.navigated = ctx.has_arrived or before.url != after.url
    outcome.http_status = after.http_status if ctx.has_arrived else None
    outcome.requests = window.traffic.started - ctx.since.requests
    outcome.downloads = [str(path) for path in window.downloads[ctx.since.downloads :]]
    # Nobody reads the new pages of a side tab, unless they answer a write, so describing them would waste time.
    is_described = ctx.driver.describes_new_pages or not ctx.has_arrived or bool(outcome.writes) or ctx.tab.posted
    if children:
        outcome.messages = children[-1].messages
        outcome.invalid = children[-1].invalid
    else:
        _note_tabs(ctx)
        if is_described:
            _note_messages(ctx, after)
        classify_writes(ctx, after)
    is_a_lists_next_page = ctx.driver.turning is not None and ctx.has_arrived  # whose view nobody reads
    if is_described and not (after.dialog or is_a_lists_next_page):
        outcome.change = change(before, after, told=(message.text for message in outcome.messages))
    _note_blocked_request(ctx)
    note_mishaps(ctx, after)
    _downgrade_warnings(ctx, after)
    outcome.problem = outcome.problem or _problem(ctx, after)
    _note_edits(ctx, after)
    ctx.after = after
    if ctx.only_looks:  # a pager may submit a form without being a commit
        ctx.step.commits = False
    outcome.no_effect = not _had_an_effect(ctx) and outcome.ok
    if not (children or outcome.blocked):  # a script error is no effect, so its remark is added afterwards
        outcome.remarks += (f"script error: {clip(each, 160)}" for each in ctx.tab.script_errors[:1])


def _had_an_effect(ctx: StepContext) -> bool:
    outcome = ctx.outcome
    on_the_page = (outcome.navigated, outcome.change, outcome.messages, outcome.dialog, ctx.since.press_restyled)
    on_the_network = (outcome.requests, outcome.writes, outcome.downloads)
    return any((*on_the_page, *on_the_network, outcome.remarks, outcome.value, outcome.data))


def _note_blocked_request(ctx: StepContext) -> None:
    """Fails a step whose request was blocked. A link that arrived is exempt: the old page sent that as it was left."""
    if not ctx.stopped_by:
        return
    only_followed_a_link = ctx.has_arrived and not ctx.step.commits and ctx.worked and ctx.worked.role == "link"
    if isinstance(ctx.stopped_by, HeldBack) and only_followed_a_link:  # a write outside a block, or in a pass
        ctx.stopped_by = None
        ctx.driver.gate.held.pop()
    elif ctx.outcome.writes:
        ctx.outcome.problem = ctx.outcome.problem or str(ctx.stopped_by)
    else:
        ctx.outcome.refusal, ctx.outcome.summary = ctx.stopped_by.kind, str(ctx.stopped_by)


def _has_submitted(ctx: StepContext) -> bool:
    """Returns whether the step has written, led to a POST's response, or committed without leaving the page."""
    return bool(ctx.outcome.writes) or (ctx.tab.posted if ctx.has_arrived else ctx.step.commits)


def add_late_messages(ctx: StepContext, page: Snapshot) -> None:
    """Adds the messages that have appeared since the step ended, in place of its progress messages."""
    outcome = ctx.outcome
    assert ctx.after
    if news := new_messages(ctx.after, page, bool(outcome.writes) or ctx.step.commits, ctx.worked):
        outcome.messages[:] = [*(each for each in outcome.messages if not tells_of_progress(each.text)), *news]
        _downgrade_warnings(ctx, page)
        outcome.problem = outcome.problem or _problem(ctx, page)
    ctx.after = page


def _note_edits(ctx: StepContext, after: Snapshot) -> None:
    """Updates the ledger's list of the values that have been entered in fields and not yet saved.

    A field that was set joins it. A save is compared with it, to catch an old value being sent, and then empties it. So
    does a press that submits or discards the fields with no request.
    """
    outcome, ledger, control = ctx.outcome, ctx.driver.ledger, ctx.worked
    if ctx.only_looks or outcome.refusal:
        return
    sets_a_value = ctx.action.effect == "sets"
    if sets_a_value and control and control.is_field:
        ledger.edits.note(control, after)
    if ctx.step.children and not sets_a_value:  # its child steps have done the rest
        return
    if accepted := [each for each in outcome.writes if each.fate != "refused" and not (each.is_draft or each.was_lost)]:
        ledger.edits.compare(accepted, after)
    if accepted or (ctx.step.commits and outcome.writes):
        ledger.record = ""  # the row that was being worked on is done
    ledger.edits.note_sent(outcome.writes, control)
    if control and not sets_a_value and outcome.ok and ctx.action.name not in ("hover", "scroll"):
        ledger.edits.note_press(control, commits=ctx.step.commits, wrote=bool(outcome.writes), after=after)


def _note_tabs(ctx: StepContext) -> None:
    left, tab = ctx.since.tab, ctx.tab
    if tab is not left and ctx.step.action != "tab":
        ctx.outcome.remarks.append("the tab closed" if left.closed else "a new tab opened, and is now the current one")
    if ctx.has_arrived and tab.shows_a_file:
        ctx.outcome.remarks.append(f"this is a file ({tab.content_type}) that no view can read: download its link")
    if tab.asks_for_a_file and ctx.step.action != "upload":
        tab.chooser, tab.asks_for_a_file = None, False
        ctx.outcome.remarks.append("it asks for a file: use upload")


def _note_messages(ctx: StepContext, after: Snapshot) -> None:
    outcome, before = ctx.outcome, ctx.before
    outcome.messages = new_messages(before, after, _has_submitted(ctx), ctx.worked)
    for tab in dict.fromkeys((ctx.since.tab, ctx.tab)):
        ctx.native_alerts += map(ctx.driver.secrets.redact, tab.alerts)
        tab.alerts.clear()
    outcome.messages += (Message(text, tone_of_words(text)) for text in ctx.native_alerts)
    # A field that was invalid already is no news, unless its form was just submitted and sent nothing.
    known = {each.node for each in invalid_fields(before)}
    form = form_of(ctx.aimed_at) if isinstance(ctx.aimed_at, Element) and ctx.step.commits else None
    submitted = {each.node for each in form.walk()} if form and not outcome.writes else set()
    outcome.invalid = [fault_of(each) for each in invalid_fields(after) if each.node not in known - submitted]


def _downgrade_warnings(ctx: StepContext, after: Snapshot) -> None:
    """Clears the error tone of a warning such as "This cannot be undone" in a confirmation that has just opened."""
    messages, has_sent = ctx.outcome.messages, bool(ctx.outcome.writes)
    question = question_on(after, ctx.step) if any(each.tone == "error" for each in messages) else None
    if not question or not (answers := [question.yes] if question.yes else question.answers):
        return
    has_just_been_answered = any(identity(each) == ctx.step.target for each in answers) and open_question(ctx.before)
    was_open_before = any(each.node in ctx.before.by_node for each in answers)
    if has_just_been_answered or was_open_before:  # so the error in it is a real one
        return
    for at, each in enumerate(messages):
        if each.tone == "error" and question.warns(each.text, tone_of_words(each.text) == "error", has_sent):
            messages[at] = Message(each.text)


def _problem(ctx: StepContext, after: Snapshot) -> str:
    """Returns what went wrong, or "". An uncertain write is left for the run's verdict to judge."""
    outcome, window = ctx.outcome, ctx.driver.window
    complaint = record_page_errors(ctx, after)
    if failed := [each for each in outcome.writes if (each.fate == "refused" or each.was_lost) and not each.is_aside]:
        return complaint or str(failed[-1])
    if window.failed_downloads:
        return window.failed_downloads.pop()
    if (outcome.http_status or 0) >= 400:
        return _http_error(outcome, after)
    if ctx.has_arrived and ctx.tab.url.startswith("chrome-error:"):
        return "the page could not be reached"
    return complaint if _has_submitted(ctx) else ""


def _http_error(outcome: Outcome, after: Snapshot) -> str:
    status = outcome.http_status or 0
    phrase = next((each.phrase for each in HTTPStatus if each == status), "")
    said = clip(after.root.text, 160)
    return f"{short_url(outcome.url)} answered {status} {phrase}".strip() + (said and f': "{said}"')
