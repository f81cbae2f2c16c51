"""Filling a whole form, and sending it only while it holds what was asked."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.fields import Value
from surefoot.actions.registry import Target, skill
from surefoot.actions.targets import resolve
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element


@skill()
async def fill_form(ctx: StepContext, fields: dict[str, Value], submit: Target | None = None) -> None:
    """Set any fields by label, across tabs; check that all still hold; then click `submit`."""
    held: dict[str, object] = {}
    for label, value in fields.items():
        outcome = await ctx.do("fill", target=label, text=value)
        if not outcome.ok:
            ctx.outcome.problem = f"{label}: {outcome.problem or outcome.summary}"
            break
        held[label] = await _held(ctx, label)
    ctx.outcome.summary = f"filled {len(held)} of {len(fields)} fields" + (f": {', '.join(held)}" if held else "")
    if not (submit and ctx.outcome.ok):
        return
    for label, was in held.items():
        if await _held(ctx, label) != was:
            ctx.outcome.problem = f'{label} no longer holds its value, so "{submit}" was not pressed'
            return
    sent = await ctx.do("click", target=submit)
    ctx.outcome.summary += f"; {sent.summary}"
    ctx.outcome.problem = sent.problem or (sent.summary if sent.refusal else "")


async def _held(ctx: StepContext, label: str) -> object:
    try:
        field = await resolve(ctx.driver, label, await ctx.driver.look(), "field")
    except Refused:
        return None
    return (field.value, field.has("checked")) if isinstance(field, Element) else None
