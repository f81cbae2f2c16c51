"""Changing part of a text, and keeping the rest."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import Target, skill
from surefoot.core.errors import Refused
from surefoot.perception.context import described


@skill(wants="field")
async def edit_text(ctx: StepContext, target: Target, old: Annotated[str, Field(min_length=1)], new: str) -> None:
    """Replace the one place where a field says `old`; keep the rest."""
    held = await ctx.tab.call(ctx.element.node, "value") or ""
    if ctx.element.is_password or (count := held.count(old)) == 0:
        raise Refused("absent", f'{described(ctx.element)} does not say "{old}"')
    if count > 1:
        raise Refused("ambiguous", f'{described(ctx.element)} says "{old}" {count} times')
    ctx.outcome.summary = f'replaced "{old}" with "{new}" in {described(ctx.element)}'
    text = ctx.driver.secrets.escaped(held).replace(old, new)
    ctx.outcome.value = (await ctx.must("fill", target=ctx.element, text=text)).value
