"""Defines the `press` action, which sends a key or a combination of keys."""

from __future__ import annotations

import contextlib
from typing import Annotated

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import Target, built_in
from surefoot.browser.document import Gone
from surefoot.browser.keys import key_name

# These belong to the browser's own window, which a page's keyboard does not reach.
_BROWSER_KEYS = {
    "F5": "reload", "Control+r": "reload", "Control+R": "reload", "Meta+r": "reload", "Meta+R": "reload",
    "Alt+ArrowLeft": "back", "Alt+ArrowRight": "forward",
}  # fmt: skip


@built_in()
async def press(
    ctx: StepContext,
    key: Annotated[str, Field(min_length=1)],
    target: Target | None = None,
    times: Annotated[int, Field(ge=1, le=500)] = 1,
) -> None:
    """Press a key or a combination, such as Enter, Shift+Tab or Control+A: in the target, or else where the focus is."""
    name = key_name(key)
    ctx.outcome.summary = (
        f"pressed {name}" + (f" {times} times" if times > 1 else "") + (f" in {ctx.element}" if target else "")
    )
    if name in _BROWSER_KEYS:
        await ctx.must(_BROWSER_KEYS[name])
        return
    if target:
        await ctx.reach()
        await ctx.tab.call(ctx.element.node, "focus")
    elif ctx.input.left_field:
        with contextlib.suppress(Gone):
            await ctx.tab.call(ctx.input.left_field, "focus")
    ctx.input.left_field = None
    for _ in range(times):
        await ctx.input.key(key)
