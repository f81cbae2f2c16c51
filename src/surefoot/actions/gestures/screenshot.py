"""Defines the `screenshot` action, which saves an image of the page with secrets blacked out."""

from __future__ import annotations

import uuid

from surefoot.actions.context import StepContext
from surefoot.actions.registry import built_in
from surefoot.core.errors import PageError
from surefoot.core.settings import settings
from surefoot.perception.marks import marked


@built_in(effect="reads")
async def screenshot(ctx: StepContext, marks: bool = False, full: bool = False) -> str:
    """Save a picture of the viewport or the full page, with each control's number on it if marks is set."""
    png = await ctx.driver.picture(full)
    try:
        path = settings().folder("screenshots") / f"{uuid.uuid4().hex[:12]}.png"
        path.write_bytes(marked(png, ctx.before, full) if marks else png)
    except OSError as error:
        raise PageError(f"the screenshot could not be saved: {error.strerror}") from None
    ctx.outcome.summary = f"saved a screenshot as {path}"
    return str(path)
