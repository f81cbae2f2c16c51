"""Fills a value that spans several boxes, such as a one-time code or the two ends of a range."""

from __future__ import annotations

from itertools import islice

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.calendar import open_calendar, pick_in_popup
from surefoot.actions.gestures.dates import boxes_for, in_field_format, part_of_a_date
from surefoot.actions.gestures.popups import Popup
from surefoot.actions.gestures.readback import find_again
from surefoot.actions.gestures.sliders import stepper_of
from surefoot.actions.gestures.textbox import TextBox, reveal
from surefoot.actions.gestures.values import Value, as_text, holds_same, number_in
from surefoot.core.dates import read_when
from surefoot.core.errors import PageError, Refused
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.perception.context import described

_WIDEST_FOR_A_CHARACTER_PX = 64
_LEVELS = 5


def boxes_with(field: Element, value: Value) -> list[Element]:
    """Returns the field with its neighbours if the value needs them all, and otherwise the field alone.

    It searches ever larger ancestors for a date's parts, a code's boxes, a range's two ends, or a stepper's buttons.
    """
    text = as_text(value)
    when = read_when(text) if not isinstance(value, list) and part_of_a_date(field) else None
    for holder in islice(field.ancestors(), _LEVELS if field.is_field else 0):
        controls = [each for each in holder.walk() if each.interactive and not each.children]
        if field not in controls:
            break
        rest = [each for each in controls[controls.index(field) :] if each.is_field]
        if when and (boxes := boxes_for(when, rest[:7])) and {*boxes.values()} == {*rest[: len(boxes)]}:
            return rest[: len(boxes)]
        if len(text) > 1 and _is_for_a_character(field) and len(code := [*filter(_is_for_a_character, rest)]) > 1:
            return _whole_code(field, code)
        if isinstance(value, list) and len(rest) > 1 and _are_ends(rest[:2], value):
            return rest[:2]
        if field.has("readonly") and stepper_of(controls):
            return controls
    return [field]


def _is_for_a_character(box: Element) -> bool:
    is_tiny = box.box.width < _WIDEST_FOR_A_CHARACTER_PX and box.box.height > 0.6 * box.box.width
    return box.has("editable") and (box.attributes.get("maxlength") == "1" or (is_tiny and box.role == "textbox"))


def _whole_code(first: Element, some: list[Element]) -> list[Element]:
    """Returns all the small boxes on the line, since a code may be drawn in two groups.

    It returns `first` alone if that does not begin the line, or if there are under four and they lack `maxlength=1`.
    """
    line = [each for each in first.root.walk() if _is_for_a_character(each) and abs(each.box.y - first.box.y) < 5]
    is_stated = all(each.attributes.get("maxlength") == "1" for each in some)
    return line if line[0] is first and (is_stated or len(line) > 3) else [first]


def _are_ends(pair: list[Element], values: list[str]) -> bool:
    first, second = pair
    is_a_range = len(values) == 2 and all(read_when(each) or number_in(each) is not None for each in values)
    is_level = abs(first.box.centre.y - second.box.centre.y) < 5
    if not (is_a_range and is_level and first.role == second.role) or first.is_toggle:
        return False
    return first.role not in LIST_ROLES or all(map(read_when, values))  # two numbers may be two choices in one list


async def set_code(ctx: StepContext, boxes: list[Element], text: str) -> bool:
    """Types one character into each box. Returns False if these are not boxes for single characters."""
    if not all(map(_is_for_a_character, boxes)):
        return False
    code = await reveal(ctx, text, boxes)  # fills in a {SECRET}, and masks the boxes in snapshots
    code = code if len(code) == len(boxes) else "".join(filter(str.isalnum, code))
    if len(code) != len(boxes):
        raise Refused("invalid", f"text: {described(ctx.element)} has {len(boxes)} boxes, for one character each")
    page, masks = ctx.before, ctx.driver.snapshotter.masks
    for box, character in zip(boxes, code, strict=True):
        now = find_again(box, page) or box
        focus = await ctx.input.click(now.node)
        await ctx.input.type(character, into=now.node, over=bool(focus and focus.text))
        page = await ctx.look()
    ctx.outcome.value = text
    # The boxes are read back, unless the last character has sent the code or opened a dialog.
    shown = [] if page.dialog or ctx.outcome.writes else [each for box in boxes if (each := find_again(box, page))]
    if boxes[0].node in masks:  # a box that was redrawn is a new node, which needs the mask too
        masks.update({each.node: text for each in shown})
    if shown and "".join([await ctx.tab.call(each.node, "text") for each in shown]).casefold() != code.casefold():
        ctx.outcome.value, ctx.outcome.problem = None, "the boxes do not hold it"
    return True


async def set_ends(ctx: StepContext, controls: list[Element], values: list[str]) -> None:
    """Sets both ends of a range. One end may not pass the other, so the upper is set first when necessary."""
    pairs, whens = list(zip(controls, values, strict=True)), list(filter(None, map(read_when, values)))
    if len(whens) == len(values) and controls[0].has("readonly") and ctx.element is controls[0]:
        return await pick_in_popup(ctx, whens)
    if len(whens) == len(values) and all(each.attributes.get("type") == "text" for each in controls):
        await _type_range(ctx, pairs)
    else:
        start, limit = number_in(values[0]), number_in(controls[-1].value or "")
        is_past = controls[0].role == "slider" and start is not None and limit is not None and start > limit
        for control, value in pairs[::-1] if is_past else pairs:
            await ctx.must("fill", target=find_again(control, await ctx.driver.look()) or control, text=value)
    page = await ctx.look()
    held = [(now.value or "") if (now := find_again(control, page)) else value for control, value in pairs]
    ctx.outcome.value = ", ".join(held)
    if not all(map(holds_same, values, held)):
        ctx.outcome.problem = f'it holds "{ctx.outcome.value}" instead'
    return None


async def _type_range(ctx: StepContext, ends: list[tuple[Element, str]]) -> None:
    """Types both ends without leaving the picker in between, since a picker discards a half-typed range."""
    first = ends[0][0]
    for end, value in ends:
        now = find_again(end, await ctx.driver.look()) or end
        if not (focus := await ctx.input.click(now.node)):
            raise PageError(f"{described(end)} was clicked, and does not take text")
        box = TextBox(ctx, now, focus)
        await box.put(in_field_format(value, end), may_leave=False)
        popup = await Popup.opened_by(ctx, first)
        await popup.apply()
    if open_calendar(await ctx.driver.look()):
        await box.press_enter()
    await box.leave()
    await popup.close()
