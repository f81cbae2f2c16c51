"""Defines `edit_text`, which changes part of a field's text and keeps the rest, with its mentions and formatting."""

from __future__ import annotations

import re

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.selection import Words, not_once, select_words
from surefoot.actions.gestures.textbox import enter_text_field, reveal
from surefoot.actions.registry import Target, skill
from surefoot.core.errors import Refused
from surefoot.core.text import clip
from surefoot.perception.context import described


@skill(effect="sets", wants="field")
async def edit_text(ctx: StepContext, target: Target, old: Words, new: str) -> None:
    """Replace the one place where a field says `old`; keep the rest."""
    field = ctx.element
    if field.is_password or field.node in ctx.driver.snapshotter.masks:
        raise Refused("invalid", f"{described(field)} holds a secret, which can only be filled whole")
    if not field.states & {"editable", "readonly"}:
        raise Refused("invalid", f"{described(field)} is not a text field")
    ctx.outcome.summary = f"tried to edit {described(field)}"
    was, typed = await reveal(ctx, old), await reveal(ctx, new)
    box = await enter_text_field(ctx)
    held = await box.read() or ""
    if box.kind in ("code", "line"):
        if held.count(was) != 1:
            raise not_once(described(field), old, held.count(was))
        await box.put(wanted := held.replace(was, typed), may_leave=False)
    else:
        await select_words(ctx, field, box.node, was)
        await box.replace_selection(typed)
        pattern = re.escape(was) if box.kind == "lines" else r"\s+".join(map(re.escape, re.split(r"\s+", was)))
        wanted = re.sub(pattern, lambda _: typed, held, count=1)
    await box.finish(wanted)
    if ctx.outcome.ok:
        ctx.outcome.summary = f'replaced "{clip(old, 60)}" with "{clip(new, 60)}" in {described(field)}'
