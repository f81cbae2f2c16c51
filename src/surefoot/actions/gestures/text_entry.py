"""Types text into a field for `fill`, and handles the suggestions or the calendar that typing brings up.

An ordinary field is blurred and read back. A date picker is closed. If exactly one suggestion matches, it is picked,
unless the field is a search box or the caller passed `pick=False`. Otherwise the typed text stays if the field takes
free text, and the step is refused if it requires a choice. A box "is own" if it is the clicked field itself, and not a
search box that the click opened. A field "is keyed" if a hidden input holds its real value, such as a customer's id.
A box's `kind` is "line" for an input, "lines" for a textarea, or "rich" or "code" for an editor. `shown` is what a
field displays as already chosen, as texts or as tags that can be removed.
"""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.calendar import open_calendar, pick_in_popup
from surefoot.actions.gestures.cells import close_editor
from surefoot.actions.gestures.dates import in_field_format
from surefoot.actions.gestures.dropdown import Dropdown
from surefoot.actions.gestures.options import offers_to_create, path_in
from surefoot.actions.gestures.popups import Popup, label_of, popups, sheets_beside, suggestions
from surefoot.actions.gestures.readback import Choices, choices_of
from surefoot.actions.gestures.select import opened
from surefoot.actions.gestures.textbox import TextBox, enter_text_field, links_to_a_page, reveal
from surefoot.core.dates import When, read_when
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.core.text import clip, fold
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.fields import is_picker
from surefoot.perception.context import described


async def type_text(ctx: StepContext, text: str, append: bool, pick: bool) -> None:
    field, masks = ctx.element, ctx.driver.snapshotter.masks
    earlier_mask = masks.get(field.node) if append and not field.is_password else None
    typed = await reveal(ctx, text)
    if earlier_mask:  # the field already holds a secret, which snapshots must go on hiding
        masks[field.node] = earlier_mask + text
    shown = await choices_of(ctx, field) if field.role in LIST_ROLES else Choices()
    box = await enter_text_field(ctx)
    if append and not (shown.tags or shown.texts):
        return await box.finish(await box.append(typed))
    is_secret = field.node in masks or field.is_password
    when = None if is_secret or box.kind != "line" else read_when(typed)
    typed = in_field_format(typed, field) if when else typed
    may_pick = pick and bool(typed) and box.kind == "line" and not is_secret
    dropdown = Dropdown(ctx, shown, box)
    if may_pick and len(path := path_in(typed)) > 1 and await dropdown.look() and dropdown.begins(path):
        return await dropdown.take(typed, await dropdown.find(typed))  # "Europe / Norway" is clicked level by level
    await box.put(typed)
    if box.has_been_left or box.kind == "code" or ctx.tab.dialog:
        return await box.finish(typed)
    page = await ctx.driver.look()
    opened_a_dialog = page.modal and not ctx.before.modal
    popup = Popup(ctx, field, [] if opened_a_dialog else popups(ctx.before, page, field))
    if (popup and open_calendar(page)) or (when and popup.apply_button(page)):
        return await _finish_date(ctx, box, popup, typed, when)
    if may_pick and (not _is_a_search(field) or await _offers_a_tag(ctx, dropdown, typed)):
        return await _take_suggestion(ctx, dropdown, typed)
    return await _leave_unless_suggesting(ctx, box, typed)


async def choose_or_search(ctx: StepContext, text: str, pick: bool) -> None:
    """Sets a dropdown that is not itself editable, using the search box that it may open."""
    wanted = await reveal(ctx, text)
    if not (dropdown := await opened(ctx, wanted)):
        return None
    if dropdown.box and not (pick and dropdown.options):
        await dropdown.box.put(wanted, may_leave=False)
        if not (ctx.element.is_field or is_picker(ctx.element) or await dropdown.look()):
            return await close_editor(ctx, dropdown.box, wanted)  # it was text that is edited in place, not a dropdown
        if pick:
            return await _take_suggestion(ctx, dropdown, wanted)
        return await _leave_unless_suggesting(ctx, dropdown.box, wanted)
    return await dropdown.take(wanted, await dropdown.find(wanted, loosely=True))


async def _take_suggestion(ctx: StepContext, dropdown: Dropdown, text: str) -> None:
    """Picks the one matching suggestion, or a tag input's offer to add the text. Failing both, it tries free text."""
    box = dropdown.box
    assert box
    found = [each for each in await dropdown.search(text, loosely=True, is_typed=True) if not _leads_away(each)]
    if len(found) == 1:
        return await dropdown.take(text, found)
    held = await box.read()
    holds_other_text = held not in (text, "")  # the search has tried one word of it, or a comma has ended a tag
    if held is None or (holds_other_text and await box.has_made_tags(text)):
        return await box.finish(text)
    if holds_other_text:
        await box.put(text, may_leave=False)
    offered = [each for each in await dropdown.look() if each.interactive and fold(text) in fold(label_of(each))]
    shown = await choices_of(ctx, box.node)
    if box.is_own and shown.tags and (offer := next((each for each in offered if offers_to_create(each, text)), None)):
        await dropdown.create(offer, text)
        return await box.finish(text)
    return await _keep_as_free_text(ctx, dropdown, text, found=found, offered=offered, is_keyed=shown.is_keyed)


async def _keep_as_free_text(
    ctx: StepContext, dropdown: Dropdown, text: str, *, found: list[Element], offered: list[Element], is_keyed: bool
) -> None:
    """Keeps text that picked nothing, unless the field needs a choice. The `offered` suggestions contain the text."""
    field, box = ctx.element, dropdown.box
    assert box
    states = (await ctx.driver.look()).by_node.get(box.node, field).states
    is_a_list = field.role in LIST_ROLES or not box.is_own or not states.isdisjoint(("expanded", "collapsed"))
    key_may_be_stale = is_keyed and text != box.original and bool(is_a_list or offered)
    offers_only_links = (not box.is_own and _is_a_search(field)) or all(map(_leads_away, offered))
    may_need_a_choice = (is_a_list or key_may_be_stale) and not offers_only_links
    if offered and not may_need_a_choice:
        return await _leave_unless_suggesting(ctx, box, text)
    if not box.is_own:  # a dropdown's search box holds no value
        raise await dropdown.refuse(text, found)
    await _leave_list(ctx, box)
    await box.read_back(text)
    if ctx.outcome.problem and (is_a_list or (dropdown.popup and not ctx.outcome.value)):
        await _judge_dropped_text(ctx, dropdown, text, found)
    elif (key_may_be_stale or offered) and await box.read() == text:
        if key_may_be_stale and (await choices_of(ctx, box.node)).is_keyed:  # the form would send the old choice
            raise await dropdown.refuse(text, found)
        await box.type_over(text)  # free text is allowed, so its suggestions are brought back for the next step
        await _leave_unless_suggesting(ctx, box, text)
    return None


async def _leave_list(ctx: StepContext, box: TextBox) -> None:
    """Leaves the box and closes its list, which is when a box that requires a choice discards typed text."""
    await box.leave()
    page = await ctx.driver.look()
    now = page.by_node.get(box.node)
    if now and now.has("expanded") and not page.modal and sheets_beside(now, page):
        await ctx.tab.call(box.node, "focus")
        await ctx.input.key("Escape")
        box.has_been_left = False
        await box.leave()


async def _judge_dropped_text(ctx: StepContext, dropdown: Dropdown, text: str, found: list[Element]) -> None:
    """Sets the outcome after the box has dropped the text, since leaving it may have chosen all or part of the text."""
    assert dropdown.box
    shown = await choices_of(ctx, dropdown.box.node)
    if shown.has(text):
        ctx.outcome.value, ctx.outcome.problem = text, ""
    elif dropdown.shown.labels and set(shown.labels) - set(dropdown.shown.labels):
        ctx.outcome.value, ctx.outcome.problem = str(shown), f'it holds "{clip(str(shown), 100)}" instead'
    else:
        ctx.outcome.problem = ""
        raise await dropdown.refuse(text, found)


async def _offers_a_tag(ctx: StepContext, dropdown: Dropdown, text: str) -> bool:
    """Returns whether a field that looks like a search box is a tag input that offers to add the text."""
    field = ctx.element
    if field.closest("search") or not any(offers_to_create(each, text) for each in await dropdown.look()):
        return False
    return not lexicon("page")["search"].begins(field.name) and bool((await choices_of(ctx, field)).tags)


def _is_a_search(field: Element) -> bool:
    """Returns whether the field is a search box, whose suggestions are other searches or pages and not values."""
    return field.role == "searchbox" or bool(field.closest("search")) or lexicon("page")["search"].begins(field.name)


def _leads_away(suggestion: Element) -> bool:
    """Returns whether a suggestion is a link, a button such as Save, or a row of the table that the field filters."""
    if suggestion.role != "option" and (suggestion.role == "row" or suggestion.closest("row")):
        return True
    return links_to_a_page(suggestion) or (suggestion.role == "button" and looks_like_commit(suggestion))


async def _leave_unless_suggesting(ctx: StepContext, box: TextBox, text: str) -> None:
    """Reads the text back. A box that shows suggestions keeps the focus, so that the next step can click one."""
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
    """Closes a date picker after typing, and falls back on its calendar if it did not accept the text."""
    await popup.apply()
    await box.leave()
    await popup.close()
    await box.read_back(text)
    if when and ctx.outcome.problem:
        ctx.outcome.problem = ""
        await pick_in_popup(ctx, [when])
