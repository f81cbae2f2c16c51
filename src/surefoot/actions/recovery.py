"""Recovers from servers that hang or are busy and from tabs that crash, so that a step ends in time with a usable tab.

A step `has_arrived` if it led to a new page. A tab has `posted` if its page answers a POST, which a reload would send
again. Its `interventions` say what was done to keep it usable, such as stopping a script.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime

from surefoot.actions.context import StepContext
from surefoot.browser.settle import Moment, settle
from surefoot.browser.window import Window
from surefoot.core.errors import PageError, SurefootError
from surefoot.core.snapshot import Snapshot

_SECONDS_FOR_AN_ANSWER = 45.0
_SECONDS_TO_REVIVE = 10.0
_POLL_SECONDS = 0.1
_BUSY_STATUSES = (429, 502, 503, 504)
_SECONDS_BETWEEN_RELOADS = (2.0, 5.0, 10.0)
_LONGEST_WAIT = 120.0


@contextlib.contextmanager
def navigation_timeout(ctx: StepContext) -> Iterator[None]:
    """Stops a navigation that takes too long, from a background task, since a waiting tab answers no other call."""
    budget = ctx.driver.budget

    async def watch() -> None:
        asked_at = budget.seconds_used
        with contextlib.suppress(SurefootError):
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                if budget.is_paused or not ctx.tab.awaits_server:
                    asked_at = budget.seconds_used
                elif budget.seconds_used - asked_at > _SECONDS_FOR_AN_ANSWER or not budget.seconds_left:
                    await stop_waiting(ctx)

    watchdog = asyncio.create_task(watch())
    try:
        yield
    finally:
        watchdog.cancel()


def retry_delay(header: str | None, default: float) -> float:
    """Returns the seconds that a Retry-After header asks for, which it gives as a number or a date."""
    if header and header.strip().isdecimal():
        return float(header)
    try:
        return max(0.0, parsedate_to_datetime(header or "").timestamp() - time.time())
    except ValueError:
        return default


async def reload_if_busy(ctx: StepContext) -> None:
    """Waits for the page to settle, and retries a GET that the server was too busy for. A write is never retried."""
    for default in (*_SECONDS_BETWEEN_RELOADS, None):
        if not await ctx.settle():
            await stop_waiting(ctx)
        tab = ctx.tab
        if default is None or ctx.step.children or not ctx.has_arrived or tab.http_status not in _BUSY_STATUSES:
            return
        if tab.posted or any(each.status == tab.http_status for each in ctx.outcome.writes):  # a write got this answer
            return
        delay = retry_delay(tab.retry_after, default)
        if delay >= min(_LONGEST_WAIT, ctx.driver.budget.seconds_left):
            ctx.outcome.remarks.append(f"the site asks for a wait of {delay:.0f} s, which is too long")
            return
        ctx.outcome.remarks.append(f"answered {tab.http_status}; reloaded after {delay:.0f} s")
        await asyncio.sleep(delay)
        await tab.reload()


async def stop_waiting(ctx: StepContext) -> None:
    """Gives up on a slow page. That fails the step only if the server never answered and no write was sent."""
    outcome, tab = ctx.outcome, ctx.tab
    if tab.awaits_server and not outcome.writes:
        outcome.problem = outcome.problem or f"the server gave no answer in {ctx.since.age:.0f} s"
    elif tab.loading and not tab.awaits_server:
        outcome.remarks.append("the page never finished loading, so only its first part is here")
    else:
        outcome.remarks.append("the page was still waiting for the server")
    ctx.driver.ledger.stop_waiting()
    if tab.loading:
        await tab.stop_loading()


def note_mishaps(ctx: StepContext, after: Snapshot) -> None:
    """Reports the interventions. They fail the step if it should have saved but sent nothing, or left a blank page."""
    outcome = ctx.outcome
    for tab in dict.fromkeys((ctx.since.tab, ctx.tab)):
        interventions, tab.interventions = list(tab.interventions), {}
        outcome.remarks += interventions
        is_left_blank = ctx.has_arrived and not after.controls and not after.root.text
        if interventions and (is_left_blank or (ctx.step.commits and not outcome.writes)):
            effect = "; the page was left blank" if is_left_blank else ""
            outcome.problem = outcome.problem or interventions[-1] + effect


async def reopen_crashed_tab(window: Window) -> None:
    """Replaces a crashed tab with a new one, at the same URL unless loading it would repeat a POST."""
    dead = window.tab
    tab = await window.new_tab()
    await window.close_tab(dead)
    tab.interventions["the tab had crashed and was opened again, so whatever had been typed in it is lost"] = None
    if dead.posted:
        return
    try:
        await asyncio.wait_for(tab.go(dead.url), _SECONDS_TO_REVIVE)
        await settle(Moment(window), limit=_SECONDS_TO_REVIVE)
    except (PageError, TimeoutError):
        await tab.stop_loading()
