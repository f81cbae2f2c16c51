"""Works out how a request relates to the step that was running when the page sent it.

The gate (`safety/gate.py`) allows or blocks each request, and knows nothing of pages. It needs facts such as "the step
pressed a Save button" and "the request carries text that the run typed". This module gathers them into a `Cause`. A
commit is a step that looks as if it saves, sends, pays or deletes, and a request is unsafe if its method may change data.

`ctx.worked` is the control that gets the step's input, and `last_worked` is the last step if it gave any. `edits` has
what the run has typed or selected. `turning` is set while the run pages through a list, when it may only read.
"""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.get_writes import is_write_by_get
from surefoot.browser.settle import was_polled
from surefoot.core.outcome import short_url
from surefoot.core.snapshot import Element
from surefoot.grounding.commits import is_its_records_title, looks_destructive, looks_like_commit
from surefoot.perception.context import form_of
from surefoot.policy.paging import is_paging_request
from surefoot.policy.requests import Request
from surefoot.safety.cause import Cause
from surefoot.safety.gate import classify

_TOGGLE_STATES = frozenset({"checked", "selected", "current", "expanded", "collapsed"})
_ONLY_LOAD = ("navigate", "reload", "back", "forward")


def cause_of(ctx: StepContext, request: Request) -> Cause:
    driver, control, edits = ctx.driver, ctx.worked, ctx.driver.ledger.edits
    return Cause(
        ctx.before.url,
        label=ctx.label or f"{ctx.step.action} {driver.shown(short_url(request.shown_url))}",
        call=ctx.call,
        block=ctx.block,
        began=ctx.since.at,
        control=_name_in_any_row(control) if control else "",
        look=_appearance(control) if control else None,
        commits=ctx.step.commits,
        is_pressed=ctx.action.effect == "acts" and control is not None and control.role in ("button", "clickable"),
        is_write_by_get=not request.is_unsafe and is_write_by_get(ctx, request),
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


def _name_in_any_row(control: Element) -> str:
    """Returns the control's name. The link that names its row gets a common one, so that all rows' links count as one."""
    return "a record's own link" if is_its_records_title(control) else control.name


def _appearance(control: Element) -> object:
    """Returns what differs when a toggle is pressed again, which tells switching it back from repeating its write."""
    return control.states & _TOGGLE_STATES, control.attributes.get("class"), control.attributes.get("title")


async def is_polled(ctx: StepContext, cause: Cause, request: Request) -> bool:
    """Returns whether one of the page's polling timers sent the request, and only happened to fire during the step.

    A request that carries typed text, or that may be a commit's own write, is the step's even if a timer sent it.
    """
    driver = ctx.driver
    if request.kind not in ("Fetch", "XHR") or not request.is_unsafe or cause.saves_an_edit or cause.entries:
        return False
    is_an_earlier_steps = driver.last_worked and is_late_effect(driver.last_worked, request)
    if (cause.commits and not cause.has_written) or is_an_earlier_steps:
        return False
    kind = classify(request, cause, driver.window.traffic.own, driver.gate.reads)
    return kind in ("draft", "write") and await was_polled(ctx.tab, request.url, request.body)


def _searches(ctx: StepContext, request: Request) -> bool:
    """Returns whether the request only asks for another page of a list, or submits a search form."""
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


def is_late_effect(last: StepContext, request: Request) -> bool:
    """Returns whether a finished step caused the request, as with an autosave or a commit that leaves time to undo."""
    if not request.is_unsafe or request.is_a_beacon or last.has_left_the_page:
        return False
    has_yet_to_write = last.step.commits and last.outcome.ok and not last.outcome.writes
    return has_yet_to_write or last.driver.ledger.edits.are_saved_by(request.values)
