"""Builds a request's `Cause`: the facts about the current step from which the gate tells a read from a write."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.browser.settle import was_polled
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import short_url
from surefoot.core.snapshot import Element
from surefoot.core.text import clip
from surefoot.grounding.commits import asks_for_a_change, looks_destructive, looks_like_commit, names_a_change
from surefoot.perception.context import form_of
from surefoot.perception.records import key_of
from surefoot.policy.hosts import is_same_site
from surefoot.policy.paging import is_paging_request
from surefoot.policy.requests import Request
from surefoot.safety.cause import Cause
from surefoot.safety.gate import classify

_TOGGLE_STATES = frozenset({"checked", "selected", "current", "expanded", "collapsed"})
_ONLY_LOAD = ("navigate", "reload", "back", "forward")
_ANSWER_A_QUESTION = ("confirm", "dialog")


def cause_of(ctx: StepContext, request: Request) -> Cause:
    driver, control, edits = ctx.driver, ctx.worked, ctx.driver.ledger.edits
    said = (control.attributes if control else {}).get
    is_a_title = control is not None and key_of(control)[:1] == (control.name,)
    return Cause(
        ctx.before.url,
        label=ctx.label or f"{ctx.step.action} {driver.shown(short_url(request.shown_url))}",
        call=ctx.call,
        block=ctx.block,
        began=ctx.since.at,
        control="a record's own link" if is_a_title else control.name if control else "",
        look=control and (control.states & _TOGGLE_STATES, said("class"), said("title")),
        commits=ctx.step.commits,
        is_pressed=ctx.action.effect == "acts" and control is not None and control.role in ("button", "clickable"),
        is_write_by_get=not request.is_unsafe and _is_write_by_get(ctx, request),
        gives_input=ctx.action.changes_things,
        only_looks=ctx.only_looks or driver.turning is not None,
        only_loads=ctx.step.action in _ONLY_LOAD,
        logs_in=ctx.logs_in,
        searches=request.method in ("POST", "WS") and _searches(ctx, request),
        answers_a_banner=ctx.answers_a_banner,
        has_written=bool(ctx.outcome.writes),
        has_left_the_page=ctx.has_left_the_page,
        entries=edits.found_in(request.values),
        saves_an_edit=edits.are_saved_by(request.values) and not (driver.turning and request.names_a_page),
    )


async def is_polled(ctx: StepContext, cause: Cause, request: Request) -> bool:
    """Returns whether a slow timer sent the request. A commit's first write and a field's save never count as polling."""
    driver = ctx.driver
    if request.kind not in ("Fetch", "XHR") or not request.is_unsafe or cause.saves_an_edit or cause.entries:
        return False
    if (cause.commits and not cause.has_written) or (
        driver.last_worked and is_late_effect(driver.last_worked, request)
    ):
        return False
    kind = classify(request, cause, driver.window.traffic.own, driver.gate.reads)
    return kind in ("draft", "write") and await was_polled(ctx.tab, request.url, request.body)


def label_of(ctx: StepContext) -> str:
    """Returns the name of the change that the step would make. A confirmation takes the name of the step that asked."""
    driver, step, control = ctx.driver, ctx.step, ctx.worked
    if any(each.action in _ANSWER_A_QUESTION for each in (*ctx.parents, step)) and driver.last_worked:
        return driver.last_worked.label
    if not control:
        return f"{step.action} {step.params['name']}" if step.action == "call_tool" else ""
    verb = f"press {step.params.get('key')} in" if step.action == "press" else step.action
    record = driver.ledger.record
    return f'{verb} "{clip(control.name, 60)}"' + (
        (record and record != control.name and f" for {clip(record, 80)}") or ""
    )


def _searches(ctx: StepContext, request: Request) -> bool:
    turning, control = ctx.driver.turning, ctx.worked
    if turning and is_paging_request(request, turning, ctx.before.url, ctx.driver.window.traffic.own):
        return True
    if not control or (looks_like_commit(control) and not control.has("submits")) or looks_destructive(control):
        return False
    return control.closest("search") is not None or (control.role == "searchbox" and _is_alone(control))


def _is_alone(box: Element) -> bool:
    """Returns whether a search box is its form's only field. In a larger form it may be a picker that saves."""
    form = form_of(box)
    return not form or not any(each.is_field and each is not box for each in form.walk())


def _is_write_by_get(ctx: StepContext, request: Request) -> bool:
    """Returns whether a GET is a write: its URL asks for a change, or it comes from a commit that has sent nothing yet."""
    ledger = ctx.driver.ledger
    if request.method != "GET" or request.kind not in ("Document", "Fetch", "XHR"):
        return False
    if any(each.was_lost and each.fingerprint == request.fingerprint for each in ledger.standing):
        return True
    if not all(each.is_aside for each in ctx.outcome.writes) or ctx.has_left_the_page or ctx.action.name == "download":
        return False
    if not (control := ctx.worked):  # an address that names a change, or the yes to a native dialog
        return ctx.certainly_commits and (ctx.step.action == "navigate" or is_same_site(request.url, ctx.before.url))
    if not is_same_site(request.url, ctx.before.url) or ctx.driver.window.traffic.polls(request.url):
        return False
    if (
        ctx.action.changes_things
        and not (ctx.logs_in or ctx.answers_a_banner)
        and asks_for_a_change(request.url, control)
    ):
        return True
    if not ctx.certainly_commits:
        return False
    page = lexicon("page")
    if page["log_out"].begins(control.name) or (page["opens_a_form"].begins(control.name) and not key_of(control)):
        return False
    is_its_own = control.attributes.get("href") == request.url or bool(key_of(control)) or looks_destructive(control)
    names_it = names_a_change(request.url) or page["commit"].occurs_in(short_url(request.url).replace("_", " "))
    return is_its_own or names_it or bool(ledger.edits.found_in(request.values))


def is_late_effect(last: StepContext, request: Request) -> bool:
    """Returns whether a finished step caused the request, as with an autosave or a commit that leaves time to undo."""
    if not request.is_unsafe or request.is_a_beacon or last.has_left_the_page:
        return False
    is_owed = last.step.commits and last.outcome.ok and not last.outcome.writes
    return is_owed or last.driver.ledger.edits.are_saved_by(request.values)
