"""Defines `wait`, `assert` and `if`, the actions that test a condition on the page."""

from __future__ import annotations

import asyncio
import time
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.registry import built_in
from surefoot.actions.targets import select
from surefoot.core.errors import PageError, Refused
from surefoot.core.options import Check
from surefoot.core.text import fold
from surefoot.grounding.rank import SURE, ground
from surefoot.perception.lines import lines_of

_POLL_SECONDS = 0.05


class Call(BaseModel):
    """An action and its parameters, side by side: `{"action": "click", "target": "Save"}`."""

    model_config = ConfigDict(extra="allow")
    action: str

    @property
    def params(self) -> dict[str, Any]:
        return self.model_extra or {}


async def holds(driver: BaseDriver, check: Check) -> bool:
    """Returns whether the check passes. A script must return `true` itself, and not just a truthy value.

    The remaining kind, `element_exists`, takes a selector, or words that match an element with `SURE` confidence.
    """
    if check.kind == "js":
        try:
            return await driver.window.tab.evaluate(check.value) is True
        except PageError:
            return False
    page = await driver.look()
    match check.kind:
        case "url_contains":
            return check.value in page.url
        case "title_contains":
            return fold(check.value) in fold(page.title)
        case "text_contains":
            return fold(check.value) in fold(page.root.text)
    if await select(driver, check.value, page) or await _as_css(driver, check.value):
        return True
    return any(each.confidence >= SURE for each in ground(check.value, page))


async def _holds_for(ctx: StepContext, check: Check) -> bool:
    """Evaluates a check for a step. A script can have side effects, so it needs the same permission as `evaluate`."""
    if check.kind == "js" and ctx.driver.actor not in ("user", "recipe") and "evaluate" not in ctx.driver.enabled:
        raise Refused("blocked", "a js check is switched off; the user may give --enable evaluate")
    return await holds(ctx.driver, check)


async def _as_css(driver: BaseDriver, selector: str) -> bool:
    """Returns whether the text matches as a CSS selector, since text such as `table tr` also reads as words."""
    tab = driver.window.tab
    return any([await tab.attempt(each.call("query", "css", selector)) for each in tab.documents])


@built_in()
async def wait(
    ctx: StepContext,
    until: Check | None = None,
    gone: bool = False,
    seconds: Annotated[float, Field(ge=0, le=3600)] = 10,
) -> None:
    """Wait until a check holds (or with gone, until it does not); with no check, until the page changes."""
    started = time.monotonic()
    was = [line.text for line in lines_of(ctx.before.root)]

    async def over() -> bool:
        if until:
            return await _holds_for(ctx, until) != gone
        now = await ctx.driver.look()
        return bool(now.dialog or ctx.outcome.writes) or [line.text for line in lines_of(now.root)] != was

    while not (met := await over()) and time.monotonic() - started < min(seconds, ctx.driver.budget.seconds_left):
        await asyncio.sleep(_POLL_SECONDS)
    ctx.outcome.summary = f"waited {time.monotonic() - started:.1f} s"
    if until:
        ctx.outcome.summary += f" for no {until}" if gone else f" for {until}"
        ctx.outcome.value = str(met).lower()
        ctx.outcome.problem = "" if met else f"{until} {'still holds' if gone else 'did not come true'}"


@built_in("assert", effect="reads")
async def assert_(ctx: StepContext, check: Check) -> None:
    """Fail unless a check holds."""
    ctx.outcome.summary = f"checked {check}"
    if not await _holds_for(ctx, check):
        ctx.outcome.problem = f"{check} is false"


@built_in("if")
async def if_(ctx: StepContext, check: Check, then: list[Call], otherwise: list[Call] | None = None) -> bool:
    """Run one list of actions if a check holds, and another if it does not."""
    verdict = await _holds_for(ctx, check)
    ctx.outcome.summary = f"{check} is {str(verdict).lower()}"
    for call in then if verdict else otherwise or ():
        outcome = await ctx.do(call.action, **call.params)
        ctx.outcome.remarks.append(outcome.lines()[0])
        if not outcome.ok:
            ctx.outcome.problem = outcome.problem or outcome.summary
            break
    return verdict
