"""Recognises a GET request that changes data, as the link `/orders/7/cancel` does. The gate then treats it as a write."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import short_url
from surefoot.core.snapshot import Element
from surefoot.grounding.commits import asks_for_a_change, looks_destructive, names_a_change
from surefoot.perception.records import key_of
from surefoot.policy.hosts import is_same_site
from surefoot.policy.requests import Request


def is_write_by_get(ctx: StepContext, request: Request) -> bool:
    """Returns whether the step's GET should be journalled, and held back wherever a write would be."""
    if request.method != "GET" or request.kind not in ("Document", "Fetch", "XHR"):
        return False
    if any(each.was_lost and each.fingerprint == request.fingerprint for each in ctx.driver.ledger.standing):
        return True  # it would repeat a write that got no response
    has_written = not all(each.is_aside for each in ctx.outcome.writes)
    if has_written or ctx.has_left_the_page or ctx.action.name == "download":
        return False  # it only loads the step's result
    is_to_this_site = is_same_site(request.url, ctx.before.url)
    if not (control := ctx.worked):  # the step opens an address, or answers a native dialog
        return ctx.certainly_commits and (ctx.step.action == "navigate" or is_to_this_site)
    if not is_to_this_site or ctx.driver.window.traffic.polls(request.url):
        return False
    is_part_of_the_chore = ctx.action.changes_things and not (ctx.logs_in or ctx.answers_a_banner)
    if is_part_of_the_chore and asks_for_a_change(request.url, control):
        return True
    return ctx.certainly_commits and _is_the_controls_request(ctx, control, request)


def _is_the_controls_request(ctx: StepContext, control: Element, request: Request) -> bool:
    """Returns whether the GET carries out what a control such as Delete promises, and is not just sent at the same time."""
    page = lexicon("page")
    if page["log_out"].begins(control.name) or (page["opens_a_form"].begins(control.name) and not key_of(control)):
        return False
    is_its_own = control.attributes.get("href") == request.url or bool(key_of(control)) or looks_destructive(control)
    names_it = names_a_change(request.url) or page["commit"].occurs_in(short_url(request.url).replace("_", " "))
    carries_typed_text = bool(ctx.driver.ledger.edits.found_in(request.values))
    return is_its_own or names_it or carries_typed_text
