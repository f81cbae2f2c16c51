"""Asks the user to approve each step that changes the site, and each write that no approved step accounts for.

A step that `commits` (it looks as if it saves, sends, pays or deletes) is asked about before any input. A write (a
request that may change data) is asked about while it is paused, unless its step was approved for that site. Nobody is
asked about a beacon that is aside (no part of the chore), or a poll or unchanged state that the page sends by itself.
None of this applies to a program with `change` blocks, whose plan is approved instead.
"""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.guards.base import Guard
from surefoot.actions.targets import element_at
from surefoot.core.approval import Approval, Decision, Reply
from surefoot.core.errors import LimitReached, Refused
from surefoot.core.outcome import Write
from surefoot.core.snapshot import Element
from surefoot.perception.context import described, form_of
from surefoot.policy.hosts import family_of, is_same_site
from surefoot.policy.requests import Request, shown_value

T = TypeVar("T")


async def _decision_of(callback: Callable[[T], Reply], question: T) -> Decision:
    """Returns the callback's decision. A sync callback runs in a thread, since it may block; one that raises refuses."""
    try:
        is_async = inspect.iscoroutinefunction(callback)
        reply = callback(question) if is_async else await asyncio.to_thread(callback, question)
        return await reply if inspect.isawaitable(reply) else reply
    except LimitReached:  # the person has stopped the run
        raise
    except Exception as error:
        raise Refused("needs_human", f"nobody could be asked ({type(error).__name__}: {error})") from error


async def ask(callback: Callable[[T], Reply], question: T) -> bool | None:
    answer = await _decision_of(callback, question)
    return None if answer is None else answer is True


async def approved_by_a_person(driver: BaseDriver, approval: Approval) -> list[str]:
    """Returns the changes that the person approved. Raises `Refused` if they decline them all, or nobody answers."""
    confirm, answer = driver.rules.confirm, None
    if callable(confirm):
        with driver.budget.paused():
            answer = await _decision_of(confirm, approval)
    if answer is None:
        sent = "; ".join(line.strip() for line in str(replace(approval, changes=())).splitlines())
        raise Refused("needs_human", f"approval is needed, and nobody is there to give it: {sent}")
    chosen = answer if isinstance(answer, list | tuple | set | frozenset) else ()
    kept = [each for each in approval.changes if answer is True or each in chosen]
    if not (kept or answer is True):
        raise Refused("blocked", f"approval was declined: {approval.summary}")
    return kept


class Approvals(Guard):
    def __init__(self, driver: BaseDriver) -> None:
        self._driver = driver
        self._approved_sites: set[str] = set()
        """The last approval covers writes to these sites, until the next step."""
        self._page_given_input: tuple[object, int] | None = None
        """This is the last page that a step gave input to. What a page posts before any input is part of its loading."""
        self._one_at_a_time = asyncio.Lock()

    @property
    def _has_plan_approval(self) -> bool:
        """Returns whether steps need no approval: blocks are approved as a plan, and a preview cannot write."""
        return self._driver.gate.needs_blocks or self._driver.gate.only_reads

    async def check_step(self, ctx: StepContext) -> None:
        step = ctx.step
        if self._has_plan_approval:
            return
        if ctx.before.dialog and self._approved_sites:  # the page's own "are you sure?" about what was just approved
            return
        self._approved_sites = set()
        if step.target or step.action == "press":
            self._page_given_input = (ctx.tab, ctx.tab.navigations)
        if step.commits:
            approval = _of_step(ctx)
            approval.fields.update(await _hidden_fields(ctx))
            await self._ask(approval)
            self._approved_sites = {family_of(ctx.before.url)}

    async def check_request(self, request: Request, write: Write | None) -> None:
        window, redact = self._driver.window, self._driver.secrets.redact_data
        if self._has_plan_approval or (write and write.is_aside and request.is_a_beacon):
            return
        # A page may save some time after the input, when no step is running to make the request count as its write.
        comes_late = (
            request.is_unsafe
            and not (request.only_reads or request.is_socket_message or request.is_a_beacon)
            and is_same_site(request.url, window.tab.url)
            and self._page_given_input == (window.tab, window.tab.navigations)
            and not (window.traffic.own.is_poll(request) or window.traffic.own.is_unchanged_state(request))
        )
        if (write or comes_late) and family_of(request.url) not in self._approved_sites:
            summary = f"send {request.method} {request.shown_url}"
            await self._ask(Approval(redact(summary), redact(window.tab.url), redact(request.fields)))

    async def _ask(self, approval: Approval) -> None:
        async with self._one_at_a_time:
            await approved_by_a_person(self._driver, approval)


def _of_step(ctx: StepContext) -> Approval:
    page, aimed_at, step = ctx.before, ctx.aimed_at, ctx.step
    if page.dialog:
        return Approval(f"accept {page.dialog}", page.url)
    if step.action == "call_tool":
        arguments = step.params.get("arguments") or {}
        return Approval(f"call {step.params['name']}", page.url, {name: str(each) for name, each in arguments.items()})
    element = element_at(page, aimed_at) if aimed_at else ctx.focused
    verb = f"press {step.params['key']} in" if step.action == "press" else step.action
    if not element:
        return Approval(f"{verb} the page", page.url)
    holder = form_of(element) or element.closest("row", "dialog") or page.root
    fields: dict[str, str] = {}
    for each in holder.walk():
        if each.is_field and (value := _held(each)):
            name = each.name or each.attributes.get("name", each.role)
            fields[name] = f"{fields[name]}, {value}" if name in fields else value
    return Approval(f"{verb} {described(element)}", page.url, fields)


async def _hidden_fields(ctx: StepContext) -> dict[str, str]:
    if ctx.before.dialog or not ctx.worked:
        return {}
    pairs = await ctx.tab.call(ctx.worked.node, "hiddenFields")
    return {f"{name} (hidden)": ctx.driver.secrets.redact(shown_value(name, value)) for name, value in pairs}


def _held(field: Element) -> str:
    if not field.is_toggle:
        return field.value or ""
    if not field.has("checked"):
        return ""
    return f"ticked ({row.text})" if (row := field.closest("row")) else "ticked"
