"""Putting values into fields, and reading them back."""

from __future__ import annotations

import contextlib
import re
from decimal import Decimal, InvalidOperation
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.calendar import open_calendar
from surefoot.actions.gestures.pointer import click_element
from surefoot.actions.registry import Target, built_in
from surefoot.browser.document import Gone
from surefoot.browser.input import Unreachable
from surefoot.core.dates import read_date, read_time
from surefoot.core.errors import PageError, Refused
from surefoot.core.snapshot import LIST_ROLES, Element, Node, Snapshot
from surefoot.core.text import clip, fold
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.context import described
from surefoot.policy.secrets import MASK

Value = str | int | float | bool | list[str]

_NO = ("", "false", "no", "off", "0", "unchecked")
_SEGMENTED_TYPES = ("date", "time", "datetime-local", "month", "week", "color")
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_MOST_SLIDER_KEYS = 600


def number_in(text: str) -> Decimal | None:
    found = _NUMBER.search(text)
    try:
        return Decimal(found[0].replace(",", "")) if found else None
    except InvalidOperation:
        return None


def holds_same(typed: str, held: str) -> bool:
    """A field may dress a value up: 180.5 as $180.50, 4155550134 as (415) 555-0134. It may not change it."""
    if fold(typed) == fold(held):
        return True
    if all(re.fullmatch(r"\W{0,3}[\d,]+(\.\d+)?\s?\D{0,3}", each) for each in (typed, held)):
        return number_in(typed) == number_in(held)
    bare = [re.sub(r"[\W_]", "", fold(each)) for each in (typed, held)]
    if bare[0] == bare[1] and sum(map(str.isalpha, bare[0])) <= len(bare[0]) / 2:
        return bool(bare[0]) or not typed
    return len(typed) < 30 and (day := read_date(typed)) is not None and day in (read_date(held), read_date(held, True))


@built_in(effect="sets", wants="field")
async def fill(ctx: StepContext, target: Target, text: Value, append: bool = False, pick: bool = True) -> None:
    """Set any control: text, dropdown, switch, radio group, date, tags. `pick=False` leaves suggestions open."""
    field = ctx.element
    if isinstance(text, list):
        ctx.outcome.summary = f"filled {described(field)}"
        ctx.outcome.value = (await ctx.must("select", target=field, option=text)).value
        return
    text = str(text)
    if append and field.has("editable"):
        text = ctx.driver.secrets.escaped(await ctx.tab.call(field.node, "value") or "") + text
    shown = "" if ctx.step.params["text"] == MASK else f' with "{clip(text, 100)}"'
    ctx.outcome.summary = f"filled {described(field)}{shown}" if text else f"cleared {described(field)}"
    if other := _other_action(field, text):
        ctx.outcome.value = (await ctx.must(other[0], target=field, **other[1])).value
        return
    if field.has("readonly"):
        raise Refused("disabled", f"{described(field)} is read-only")
    typed = text
    if ctx.driver.secrets.named_in(text):
        typed = ctx.driver.secrets.reveal(text, await ctx.tab.call(field.node, "url"))
    boxes, masks = _one_box_a_character(field, typed), ctx.driver.snapshotter.masks
    for each in boxes or [field]:
        if typed != text:
            masks[each.node] = text
        elif not each.is_password:
            masks.pop(each.node, None)
    if boxes:
        for box, character in zip(boxes, typed, strict=True):
            await ctx.input.click(box.node)
            await _replace(ctx, character, held=box.value or "")
        ctx.outcome.value = text
    elif field.attributes.get("type") in _SEGMENTED_TYPES:
        await _fill_segments(ctx, typed)
    else:
        await _type_into(ctx, typed)


def _other_action(field: Element, text: str) -> tuple[str, dict[str, Any]] | None:
    if field.is_toggle:
        return "check", {"on": text.lower() not in _NO}
    if field.is_file:
        return "upload", {"file": text}
    if field.role == "slider":
        return "slide", {"value": text}
    if field.options:
        return "select", {"option": text}
    if field.has("readonly") and read_date(text):
        return "pick_date", {"date": text}
    return ("select", {"option": text}) if field.has("readonly") and field.role in LIST_ROLES else None


def _one_box_a_character(field: Element, text: str) -> list[Element]:
    if field.attributes.get("maxlength") != "1" or len(text) < 2:
        return []
    for holder in field.ancestors():
        boxes = [each for each in holder.walk() if each.attributes.get("maxlength") == "1"]
        if len(boxes) >= len(text):
            return boxes if len(boxes) == len(text) else []
    return []


async def enter_field(ctx: StepContext) -> tuple[Node, str] | None:
    """Clicks into the step's element. Returns the field that then takes the keys, and what it holds.

    That may be a search box that the click opened, but never some other field that had the focus all along.
    """
    field = ctx.element
    address = field.attributes.get("href", "")
    if looks_like_commit(field) or (address.startswith("http") and "#" not in address):  # the click would act
        raise Refused("invalid", f"{described(field)} is not a field")
    document = ctx.tab.document_of(field.node)
    was = await ctx.tab.call(field.node, "focusState")
    try:
        await ctx.input.click(field.node, ctx.witnesses)
    except Unreachable:
        await ctx.input.confirm(field.node, ctx.witnesses)
        await ctx.tab.call(field.node, "focus")
        ctx.outcome.remarks.append("focused by script, because no pointer can reach it")
    focus = await ctx.tab.call(field.node, "focusState")
    if not (focus and focus["own"]):
        await ctx.settle()
        focus = await ctx.tab.call(field.node, "focusState")
    if focus and (focus["own"] or not was or was["number"] != focus["number"]):
        return Node(document.id, focus["number"]), focus["value"]
    return None


async def _replace(ctx: StepContext, text: str, held: str, at_once: bool = False) -> None:
    if held:
        await ctx.input.key("Control+A")
        await ctx.input.key("Delete")
    if text:
        await (ctx.input.insert(text) if at_once else ctx.input.type(text))


async def _type_into(ctx: StepContext, text: str) -> None:
    entered = await enter_field(ctx)
    if not entered:
        raise PageError(f"{described(ctx.element)} was clicked, and does not take text")
    node, held = entered
    await _replace(ctx, text, held)
    with contextlib.suppress(Gone):  # the last key may have sent the form
        await ctx.settle()
        held = await ctx.tab.call(node, "value") or ""
        if not holds_same(text, held) and not ctx.outcome.writes and not (ctx.element.role in LIST_ROLES and not held):
            # An editor that closes brackets or indents as keys arrive takes a paste as it is.
            await _replace(ctx, text, held, at_once=True)
            await ctx.settle()
        if ctx.tab.dialog:
            return
        if node != ctx.element.node:
            ctx.outcome.remarks.append("the text went into the box that the click opened")
        elif suggestions(ctx.before, page := await ctx.driver.look(), ctx.element) and not open_calendar(page):
            ctx.outcome.remarks.append("it is showing suggestions")
        else:
            await _leave(ctx, node)
        await _read_back(ctx, node, text)


async def _leave(ctx: StepContext, node: Node) -> None:
    """So that `change` fires. Tab would do it too, and open whatever the next field opens."""
    await ctx.tab.call(node, "blur")
    ctx.input.left_field = node
    await ctx.settle()


async def _read_back(ctx: StepContext, node: Node, text: str) -> None:
    held = await ctx.tab.call(node, "value") or ""
    mask = ctx.driver.snapshotter.masks.get(ctx.element.node)
    ctx.outcome.value = mask if held and mask else ctx.driver.secrets.redact(held)
    if not holds_same(text, held) and not (ctx.outcome.writes and not held):
        ctx.outcome.problem = f'the field holds "{clip(ctx.outcome.value, 100)}" instead'
        if held and mask:  # what is left of a secret would no longer be known for one
            ctx.outcome.problem = "the field cut or changed the secret, so it was emptied"
            await ctx.tab.call(node, "setValue", "")
    elif held != text and not mask:
        ctx.outcome.remarks.append(f'it now holds "{clip(ctx.outcome.value, 100)}"')


def suggestions(before: Snapshot, after: Snapshot, field: Element) -> list[Element]:
    """The choices that have opened by a field."""
    if before is after:
        return []

    def offered(element: Element) -> bool:
        if element.role in ("option", "menuitem", "treeitem"):
            return True
        sheet = next((each for each in (element, *element.ancestors()) if each.has("floating")), None)
        hangs = (
            sheet is not None
            and sheet.role not in ("row", "cell")
            and sheet.node not in before.by_node
            and sheet.box.gap(now.box) < 60
        )
        return hangs and not element.children and not element.is_field and bool(element.text)

    now = after.by_node.get(field.node, field)
    return [each for each in after.elements if each.node not in before.by_node and offered(each)]


async def _fill_segments(ctx: StepContext, text: str) -> None:
    """The keys are those of a browser in American English. In any other, the value is set by script."""
    node, kind = ctx.element.node, ctx.element.attributes["type"]
    day, hour = read_date(text), read_time(text)
    keys, value = "", text
    if kind == "date" and day:
        keys, value = f"{day:%m%d%Y}", day.isoformat()
    elif kind == "time" and hour:
        keys, value = f"{hour:%I%M%p}"[:-1], f"{hour:%H:%M}"
    elif kind == "datetime-local" and day and hour:
        value = f"{day}T{hour:%H:%M}"
    await ctx.reach()
    await ctx.tab.call(node, "blur")
    await ctx.tab.call(node, "focus")
    await ctx.input.type(keys)
    if await ctx.tab.call(node, "value") != value:
        await ctx.tab.call(node, "setValue", value)
        ctx.outcome.remarks.append("set by script")
    await _leave(ctx, node)
    await _read_back(ctx, node, value)


@built_in(effect="sets", wants="toggle")
async def check(ctx: StepContext, target: Target, on: bool = True) -> None:
    """Bring a checkbox, radio button or switch to the state wanted."""
    toggle, state = ctx.element, "on" if on else "off"
    ctx.outcome.value = state
    if toggle.has("checked") == on:
        ctx.outcome.summary = f"{described(toggle)} was already {state}"
        return
    if not on and toggle.role == "radio":
        raise Refused("invalid", f"{described(toggle)} goes off only when another of its group is chosen")
    ctx.outcome.summary = f"{'checked' if on else 'unchecked'} {described(toggle)}"
    await click_element(ctx)
    after = await ctx.look()
    now = next((each for each in after.controls if each.ref == toggle.ref), after.by_node.get(toggle.node))
    if now and now.has("checked") != on and not after.dialog and after.modal is None:
        ctx.outcome.value = "off" if on else "on"
        ctx.outcome.problem = f"it is still {ctx.outcome.value}"


@built_in(effect="sets", wants="field")
async def slide(ctx: StepContext, target: Target, value: str) -> None:
    """Move a slider to a value."""
    node, wanted = ctx.element.node, number_in(value)
    if wanted is None:
        raise Refused("invalid", f'value: "{value}" is not a number')

    async def position() -> Decimal:
        await ctx.settle(patience=0)
        return number_in(await ctx.tab.call(node, "value") or "") or Decimal(0)

    await ctx.reach()
    await ctx.tab.call(node, "focus")
    now, stride = await position(), Decimal(0)
    for _ in range(4):  # one key to learn the stride, then the rest of the way
        presses = min(round(abs(wanted - now) / stride), _MOST_SLIDER_KEYS) if stride else int(now != wanted)
        for _ in range(presses):
            await ctx.input.key("ArrowRight" if wanted > now else "ArrowLeft")
        was, now = now, await position()
        if now == was:
            break
        stride = stride or abs(now - was)
    ctx.outcome.summary, ctx.outcome.value = (
        f"moved {described(ctx.element)} to {now.normalize():f}",
        f"{now.normalize():f}",
    )
    if now != wanted:
        ctx.outcome.problem = f"it stops at {ctx.outcome.value}, not at {value}"
