"""Defines the `fill` action, which works out what kind of control its target is and calls the code that sets it."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.calendar import pick_in_popup
from surefoot.actions.gestures.cells import edit_cell
from surefoot.actions.gestures.codes_and_ranges import boxes_with, set_code, set_ends
from surefoot.actions.gestures.dates import NATIVE_TYPES, boxes_for, boxes_under_a_label, set_boxes, set_native
from surefoot.actions.gestures.groups import answers_like, radios_with, set_group
from surefoot.actions.gestures.popups import close_what_opened
from surefoot.actions.gestures.readback import choices_of
from surefoot.actions.gestures.select import choose_several, select_natively
from surefoot.actions.gestures.sliders import set_slider, set_stepper, stepper_of
from surefoot.actions.gestures.text_entry import choose_or_search, type_text
from surefoot.actions.gestures.textbox import reveal
from surefoot.actions.gestures.toggles import set_toggle
from surefoot.actions.gestures.values import Value, as_text, is_on, is_yes_or_no, number_in
from surefoot.actions.registry import Target, built_in
from surefoot.core.dates import read_when
from surefoot.core.errors import PageError, Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.core.text import clip, has_letters
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.fields import controls_of, is_picker
from surefoot.perception.context import described
from surefoot.policy.credentials import MASKS


@built_in(effect="sets", wants="field")
async def fill(ctx: StepContext, target: Target, text: Value, append: bool = False, pick: bool = True) -> None:
    """Set any control: text, dropdown, switch, radio group, date, tags. `pick=False` leaves suggestions open."""
    name, written = described(ctx.element), as_text(text)
    ctx.outcome.summary = tried = f"tried to fill {name}"
    try:
        await _set(ctx, text, append, pick)
    except (Refused, PageError):
        await close_what_opened(ctx)
        raise
    if not ctx.outcome.ok:
        ctx.outcome.summary = tried
        await close_what_opened(ctx)
    elif ctx.outcome.summary == tried:  # a toggle, or a search that chose nothing, sets its own summary
        shown = "" if ctx.step.params["text"] in MASKS.values() else f' with "{clip(written, 100)}"'
        verb = "added to" if append else "filled"
        ctx.outcome.summary = f"{verb} {name}{shown}" if written or append else f"cleared {name}"


async def _set(ctx: StepContext, text: Value, append: bool, pick: bool) -> None:
    controls, written = controls_for(ctx.element, text), as_text(text)
    when = read_when(written) if ctx.element.role == "group" and not any(each.is_field for each in controls) else None
    # An empty date field may draw its boxes for the day, month and year only once it is clicked.
    if when and len(controls) < 2 and (boxes := await boxes_under_a_label(ctx, when)):
        await set_boxes(ctx, boxes, when)
    elif len(controls) > 1:
        await _set_several(ctx, controls, text, append)
    elif not controls or (controls[0].role == "cell" and not controls[0].is_field):
        await edit_cell(ctx, text, append)
    elif controls[0] is not ctx.element:  # the target is a label or a wrapper
        inner = await ctx.must("fill", target=controls[0], text=text, append=append, pick=pick)
        ctx.outcome.summary, ctx.outcome.value, ctx.outcome.remarks = inner.summary, inner.value, inner.remarks
    elif isinstance(text, list):
        await _set_list(ctx, text, append)
    else:
        await _set_one(ctx, written, append, pick)


def controls_for(target: Element, value: Value) -> list[Element]:
    """Returns the controls that take the value: those that the target contains or labels, or it and the rest of its group."""
    if target.role == "listbox":
        return [target]
    controls = controls_of(target)
    if len(controls) != 1:
        return controls
    if controls[0].role == "radio":
        radios, text = radios_with(controls[0]), as_text(value)
        # "yes" ticks this radio button, unless its group has one that is labelled Yes.
        is_about_itself = is_yes_or_no(text) and (isinstance(value, bool) or not answers_like(text, radios))
        return controls if is_about_itself or text == controls[0].name else radios
    return boxes_with(controls[0], value)


async def _set_one(ctx: StepContext, text: str, append: bool, pick: bool) -> None:
    field = ctx.element
    # A switch may be a bare <div> with no role and no text. Only the value, such as "on", then says what it is.
    is_a_blank_switch = not (field.is_field or is_picker(field) or has_letters(field.text)) and is_yes_or_no(text)
    if field.is_toggle or (is_a_blank_switch and not looks_like_commit(field)):
        await set_toggle(ctx, is_on(text))
    elif field.is_file:
        ctx.outcome.value = (await ctx.must("upload", target=field, file=text)).value
    elif field.role in ("slider", "meter") or (field.role == "spinbutton" and not field.has("editable")):
        await set_slider(ctx, text)
    elif field.options:
        await select_natively(ctx, [await reveal(ctx, text)], loosely=True)
    elif field.attributes.get("type") in NATIVE_TYPES and field.has("editable"):
        await set_native(ctx, await reveal(ctx, text))
    elif field.has("editable"):
        await type_text(ctx, text, append, pick)
    elif (when := read_when(text)) and (field.has("readonly") or _opens_a_calendar(field)):
        await pick_in_popup(ctx, [when])
    elif field.has("readonly") and field.tag != "input" and not is_picker(field):
        raise Refused("disabled", f"{described(field)} is read-only")
    else:
        await choose_or_search(ctx, text, pick)


def _opens_a_calendar(button: Element) -> bool:
    """Returns whether a button may open a calendar. A list of times or days is treated as an ordinary list."""
    return button.role not in LIST_ROLES and not looks_like_commit(button)


async def _set_list(ctx: StepContext, values: list[str], append: bool) -> None:
    field, whens = ctx.element, list(filter(None, map(read_when, values)))
    if field.options:
        await select_natively(ctx, values, only=not append, loosely=True)
    elif field.is_file:
        ctx.outcome.value = (await ctx.must("upload", target=field, file=values)).value
    elif len(whens) == len(values) == 2 and field.role != "listbox":
        await pick_in_popup(ctx, whens)
    elif field.has("editable") and not await _takes_tags(ctx):
        separator = ", " if append and field.value else ""
        await type_text(ctx, separator + as_text(values), append, pick=False)
    elif field.is_toggle or field.role == "slider":
        raise Refused("invalid", f"text: {described(field)} takes only one value")
    else:
        await choose_several(ctx, values, only=not append, may_add=True)


async def _takes_tags(ctx: StepContext) -> bool:
    """Returns whether the field is a tag input. Each tag ends with Enter, which could submit a plain field."""
    field = ctx.element
    shown = await choices_of(ctx, field)
    says_so = lexicon("controls")["takes_tags"].occurs_in(f"{field.name} {field.attributes.get('placeholder', '')}")
    if field.tag != "input":
        return bool(shown.tags) and not field.value and field.tag != "textarea"
    return field.role in LIST_ROLES or bool(shown.tags) or shown.is_framed or says_so


async def _set_several(ctx: StepContext, controls: list[Element], value: Value, append: bool) -> None:
    text = as_text(value)
    when = read_when(text)
    if (buttons := stepper_of(controls)) and number_in(text) is not None:
        await set_stepper(ctx, buttons, text)
    elif when and (boxes := boxes_for(when, controls)):
        await set_boxes(ctx, boxes, when)
    elif sum(each.is_toggle or not each.is_field for each in controls) > 1:
        answers = value if isinstance(value, list) else [text]
        await set_group(ctx, controls, answers, only=isinstance(value, list) and not append)
    elif isinstance(value, list) and len(value) == len(controls):
        await set_ends(ctx, controls, value)
    elif not await set_code(ctx, controls, text):
        raise Refused("ambiguous", f"{described(ctx.element)} is any of: {', '.join(map(described, controls[:5]))}")
