"""Provides the skills (compound actions) that enter a value without naming its field. They refuse if that is ambiguous."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import Refused
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.grounding.choices import matching_options
from surefoot.perception.context import described
from surefoot.perception.page_state import search_boxes

Text = Annotated[str, Field(min_length=1)]


@skill(effect="sets")
async def choose_option(ctx: StepContext, option: Text) -> None:
    """Choose an option in the one dropdown, list or radio group that offers it."""
    page = ctx.before
    controls = [each for each in page.controls if not (page.behind_modal(each) or each.has("disabled"))]
    offers = [(each, label) for each in controls for label in _labels_offered_by(each)]
    found = list(dict.fromkeys(offers[at][0] for at in matching_options(option, [label for _, label in offers])))
    # A dropdown may fetch its options only when it is opened.
    found = found or [each for each in controls if each.role in LIST_ROLES and each not in search_boxes(page)]
    if len(found) != 1:
        which = f"could be in any of: {', '.join(map(described, found[:5]))}" if found else "is not offered here"
        raise Refused("ambiguous" if found else "not_found", f'"{option}" {which}; say which field')
    if found[0].is_toggle:
        await ctx.adopt("check", target=found[0])
    elif found[0].role == "option":
        await ctx.adopt("click", target=found[0])
    else:
        await ctx.adopt("select", target=found[0], option=option)


def _labels_offered_by(control: Element) -> list[str]:
    if control.is_toggle or control.role == "option":
        return [control.name]
    return [each.label for each in control.options]


@skill(effect="sets")
async def type_text(ctx: StepContext, text: Text) -> None:
    """Answer the browser's prompt with this text, or else fill the field that has the focus."""
    if ctx.before.dialog and ctx.before.dialog.kind == "prompt":
        await ctx.adopt("dialog", text=text)
    elif (field := ctx.focused) and field.has("editable") and field.has("focused"):
        await ctx.adopt("fill", target=field, text=text)
    else:
        raise Refused("not_found", "no field has the focus, so say which one to type into")


@skill()
async def search_site(ctx: StepContext, text: Text) -> None:
    """Type into the page's search box, and press Enter."""
    if not (boxes := search_boxes(ctx.before)):
        raise Refused("not_found", "there is no search box here")
    filled = await ctx.adopt("fill", target=boxes[0], text=text, pick=False)
    if filled.ok:
        await ctx.adopt("press", key="Enter")
        ctx.outcome.summary = f'searched for "{text}"'
