"""Whose doing a request is, and whether it is a write, as far as the step that was under way can tell."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import urlsplit

from surefoot.actions.context import StepContext
from surefoot.actions.ledger import Cause
from surefoot.core.lexicon import lexicon
from surefoot.core.text import spaced
from surefoot.grounding.commits import looks_destructive, turns_a_page
from surefoot.perception.context import key_of
from surefoot.policy.hosts import is_same_site
from surefoot.policy.paging import only_turns
from surefoot.policy.requests import Request

_TOGGLE_STATES = frozenset({"checked", "selected", "current", "expanded", "collapsed"})


def in_context(ctx: StepContext, request: Request) -> Request:
    """What was pressed can tell more than the request does."""
    if request.is_write:
        return replace(request, known_as="read") if _only_reads(ctx, request) else request
    is_sent_before = request.method == "GET" and ctx.driver.ledger.awaits(request.fingerprint)
    return replace(request, known_as="write") if is_sent_before or _does_the_deed(ctx, request) else request


def _only_reads(ctx: StepContext, request: Request) -> bool:
    if request.method not in ("POST", "WS"):
        return False
    if turning := ctx.driver.turning:
        return only_turns(request, turning, ctx.before.url, ctx.driver.window.traffic.own)
    if ctx.worked and turns_a_page(ctx.worked) and request.names_a_page:
        return request.has_only_query_fields
    is_searching = ctx.only_looks and ctx.action.name in ("fill", "press")
    return bool(is_searching and request.fields) and request.has_only_query_fields


def _does_the_deed(ctx: StepContext, request: Request) -> bool:
    """A commit has to send something. Until it has, a beacon, a GET or any message may be it."""
    if not ctx.step.commits or ctx.outcome.writes or ctx.has_left_the_page or request.is_heartbeat:
        return False
    if request.kind == "Ping":
        return is_same_site(request.url, ctx.before.url)
    if request.is_socket_message:
        return ctx.is_a_deed
    if request.method != "GET" or request.kind not in ("Document", "Fetch", "XHR") or ctx.action.name == "download":
        return False
    page, control, address = lexicon("page"), ctx.worked, urlsplit(request.url)
    if not (ctx.is_a_deed and is_same_site(request.url, ctx.before.url)) or ctx.driver.window.traffic.polls(
        request.url
    ):
        return False
    if not control:  # the yes to a native dialog
        return True
    if page["log_out"].begins(control.name) or (page["opens_a_form"].begins(control.name) and not key_of(control)):
        return False
    is_its_own = control.attributes.get("href") == request.url or bool(key_of(control)) or looks_destructive(control)
    names_a_deed = page["commit"].occurs_in(spaced(f"{address.path} {address.query}"))
    return is_its_own or names_a_deed or ctx.driver.ledger.edits.are_in(request.values)


def is_caused(ctx: StepContext, request: Request) -> bool:
    """What a page sends as it loads, as it polls, or to say that nothing has changed, is not the step's doing."""
    own = ctx.driver.window.traffic.own
    if request.kind == "Document":
        return True
    if ctx.has_left_the_page or own.is_poll(request):
        return False
    if ctx.step.commits and not ctx.outcome.writes:
        return True
    return not (own.renews_long_poll(request, ctx.since.at) or own.is_unchanged_state(request))


def is_late_effect(last: StepContext, request: Request) -> bool:
    """Of a step that has ended: a field that saves itself after a pause, or a commit that leaves time to undo it."""
    if not request.is_write or last.has_left_the_page:
        return False
    is_owed = last.step.commits and last.outcome.ok and not last.outcome.writes
    return is_owed or last.driver.ledger.edits.are_saved_by(request.values)


def is_draft(ctx: StepContext, request: Request) -> bool:
    """Whether the page sends it as one works, and not because a button was pressed to send it."""
    if request.is_telemetry:
        return True
    if ctx.step.commits or request.method == "GET" or (request.kind == "Document" and request.method == "POST"):
        return False
    is_pressed = ctx.action.effect == "acts" and ctx.worked is not None and ctx.worked.role in ("button", "clickable")
    return not is_pressed or ctx.driver.window.traffic.own.carries_state(request)


def cause_of(ctx: StepContext, request: Request) -> Cause:
    commits = ctx.step.commits or request.kind == "Document" or ctx.driver.ledger.edits.are_in(request.values)
    if not (control := ctx.worked):
        return Cause(channel=request.channel, commits=commits)
    look = (control.states & _TOGGLE_STATES, control.attributes.get("class"), control.attributes.get("title"))
    return Cause(control.name, look, request.channel, commits, by_beacon=request.kind == "Ping")
