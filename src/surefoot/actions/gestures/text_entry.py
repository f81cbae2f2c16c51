"""Giving a field a text, and dealing with the suggestions or the calendar that typing brings up."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.calendar import open_calendar, pick_in_popup
from surefoot.actions.gestures.cells import close_editor
from surefoot.actions.gestures.dates import as_the_field_writes
from surefoot.actions.gestures.dropdown import Dropdown
from surefoot.actions.gestures.popups import Popup, label_of, popups, suggestions
from surefoot.actions.gestures.readback import Choices, choices_of
from surefoot.actions.gestures.select import opened
from surefoot.actions.gestures.textbox import TextBox, enter_text_field, reveal
from surefoot.core.dates import When, read_when
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.core.text import clip, fold
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.fields import is_picker
from surefoot.perception.context import described


async def type_text(ctx: StepContext, text: str, append: bool, pick: bool) -> None:
    field, masks = ctx.element, ctx.driver.snapshotter.masks
    earlier = masks.get(field.node) if append and not field.is_password else None
    typed = await reveal(ctx, text)
    if earlier:
        masks[field.node] = earlier + text
    is_a_list = field.role in LIST_ROLES
    shown = await choices_of(ctx, field) if is_a_list else Choices()
    box = await enter_text_field(ctx)
    if append and not (shown.tags or shown.texts):
        return await box.finish(await box.append(typed))
    is_hidden = field.node in masks or field.is_password
    when = None if is_hidden or box.kind != "line" else read_when(typed)
    typed = as_the_field_writes(typed, field) if when else typed
    await box.put(typed)
    if box.has_been_left or box.kind == "code" or ctx.tab.dialog:
        return await box.finish(typed)
    page = await ctx.driver.look()
    popup = Popup(ctx, field, popups(ctx.before, page, field) if not page.modal or ctx.before.modal else [])
    if (popup and open_calendar(page)) or (when and popup.apply_button(page)):
        return await _finish_date(ctx, box, popup, typed, when)
    may_pick = pick and bool(typed) and box.kind == "line" and not is_hidden
    if may_pick and not _is_a_search(field):
        return await _take_suggestion(ctx, Dropdown(ctx, shown, box), typed)
    return await _leave_unless_offering(ctx, box, typed)


async def choose_or_search(ctx: StepContext, text: str, pick: bool) -> None:
    """For a dropdown that is not typed in. It may open a search box."""
    wanted = await reveal(ctx, text)
    if not (dropdown := await opened(ctx, wanted)):
        return None
    if dropdown.box and not (pick and dropdown.options):
        await dropdown.box.put(wanted, may_leave=False)
        if not (ctx.element.is_field or is_picker(ctx.element) or await dropdown.look()):
            return await close_editor(ctx, dropdown.box, wanted)
        if pick:
            return await _take_suggestion(ctx, dropdown, wanted)
        return await _leave_unless_offering(ctx, dropdown.box, wanted)
    return await dropdown.take(wanted, await dropdown.find(wanted, loosely=True))


async def _take_suggestion(ctx: StepContext, dropdown: Dropdown, text: str) -> None:
    """Text that no suggestion matches stays, if the field will have it."""
    field, box = ctx.element, dropdown.box
    assert box
    found = [each for each in await dropdown.search(text, loosely=True, is_typed=True) if not _leads_away(each)]
    if len(found) == 1:
        return await dropdown.take(text, found)
    if await box.read() not in (None, text, ""):
        await box.put(text, may_leave=False)
    if any(each.interactive and fold(text) in fold(label_of(each)) for each in await dropdown.look()):
        return await _leave_unless_offering(ctx, box, text)
    if box.is_own:
        await box.finish(text)
    is_a_list = field.role in LIST_ROLES or (dropdown.popup and not ctx.outcome.value)
    if not box.is_own or (is_a_list and ctx.outcome.problem):
        ctx.outcome.problem = ""
        if box.is_own and (await choices_of(ctx, field)).has(text):  # leaving made a tag of it
            ctx.outcome.value = text
        else:
            raise await dropdown.refuse(text, [])
    return None


def _is_a_search(field: Element) -> bool:
    """Its suggestions are other searches, or pages to go to."""
    return field.role == "searchbox" or bool(field.closest("search")) or lexicon("page")["search"].begins(field.name)


def _leads_away(suggestion: Element) -> bool:
    """A link, a button that acts, or a row of the table that the field filters."""
    if suggestion.role != "option" and (suggestion.role == "row" or suggestion.closest("row")):
        return True
    address = suggestion.attributes.get("href", "#")
    return (address.startswith("http") and "#" not in address) or (
        suggestion.role == "button" and looks_like_commit(suggestion)
    )


async def _leave_unless_offering(ctx: StepContext, box: TextBox, text: str) -> None:
    field = ctx.element
    if not box.is_own:
        ctx.outcome.remarks.append("the text went into the box that the click opened")
    elif suggestions(ctx.before, await ctx.driver.look(), field):
        ctx.outcome.remarks.append("it is showing suggestions")
    else:
        return await box.finish(text)
    if field.role in LIST_ROLES and field.node not in ctx.driver.snapshotter.masks:
        ctx.outcome.summary = f'typed "{clip(text, 100)}" in {described(field)}, and chose nothing'
    return await box.read_back(text)


async def _finish_date(ctx: StepContext, box: TextBox, popup: Popup, text: str, when: When | None) -> None:
    """A picker that cannot read what was typed is worked by its calendar."""
    await popup.apply()
    await box.leave()
    await popup.close()
    await box.read_back(text)
    if when and ctx.outcome.problem:
        ctx.outcome.problem = ""
        await pick_in_popup(ctx, [when])
