"""Defines the `evaluate` action, which runs JavaScript in the page under the same checks as any other step."""

from __future__ import annotations

import json
from typing import Annotated, Any

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import built_in
from surefoot.browser.tab import Interrupted
from surefoot.core.text import clip


@built_in(opt_in=True)
async def evaluate(ctx: StepContext, js: Annotated[str, Field(min_length=1)]) -> Any:
    """Run JavaScript in the page, and give the value of its last expression."""
    ctx.outcome.summary = "ran a script"
    try:
        value = await ctx.tab.evaluate(js)
    except Interrupted:  # it opened a dialog, which the outcome reports
        return None
    if value is not None:
        ctx.outcome.value = clip(json.dumps(ctx.driver.secrets.redact_data(value), ensure_ascii=False), 2000)
        ctx.outcome.summary += f", which gave {ctx.outcome.value}"
    return value
