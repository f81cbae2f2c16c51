"""Edits a grid cell or a title in place, where a click turns the text into a field, for `fill`.

It opens that editor, sets the value, saves it and reads the cell back. If any of that fails, it cancels the edit.
A text editor of the kind "line" (an input) is saved with Enter, and any other is left first. `ctx.before` is the page
before the step. A write is a request that may change data, and so a sign that the editor has saved.
"""

from __future__ import annotations

import contextlib

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.popups import asks_a_question, options_in, popups
from surefoot.actions.gestures.readback import find_again
from surefoot.actions.gestures.textbox import TextBox, reveal
from surefoot.actions.gestures.values import Value, as_text, holds_same
from surefoot.core.errors import PageError, Refused
from surefoot.core.snapshot import LIST_ROLES, Element, Snapshot
from surefoot.core.text import clip
from surefoot.perception.context import described
from surefoot.perception.messages import new_messages

_FARTHEST_BUTTON_PX = 300


async def edit_cell(ctx: StepContext, value: Value, append: bool) -> None:
    editor = await _open(ctx)
    try:
        await _edit(ctx, editor, value, append)
    except (Refused, PageError):
        await _cancel(ctx, editor)
        raise
    if ctx.outcome.problem:
        await _cancel(ctx, editor)


async def _edit(ctx: StepContext, editor: Element, value: Value, append: bool) -> None:
    """Types into a text editor. Any other, such as a dropdown, is set by a nested `fill`, and the cell is checked."""
    is_a_list = editor.role in LIST_ROLES or options_in(popups(ctx.before, await ctx.driver.look(), editor))
    if editor.has("editable") and not is_a_list and (focus := await ctx.input.click(editor.node)):
        box, text = TextBox(ctx, editor, focus), await reveal(ctx, as_text(value), [editor])
        if append:
            text = await box.append(text)
        else:
            await box.put(text, may_leave=False)
        return await close_editor(ctx, box, text)
    chosen = await ctx.must("fill", target=editor, text=value, append=append)
    ctx.outcome.value, page = chosen.value, await ctx.driver.look()
    now = _cell_now(ctx, page)
    # A closed editor over an unchanged cell is a failure, unless the cell had that value or a dialog asks to confirm.
    if now and editor.node not in page.by_node and now.text == _cell(ctx).text:
        names = (chosen.value or "", as_text(value))
        held_it_already = any(holds_same(name, each.text) for name in names for each in now.walk())
        if not (held_it_already or asks_a_question(ctx.before, page)):
            ctx.outcome.problem = f'it still shows "{clip(now.text, 100)}"'
    return None


async def _cancel(ctx: StepContext, editor: Element) -> None:
    """Discards the edit, since an open editor saves at the next click. Escape is avoided in a dialog, which it would close."""
    with contextlib.suppress(Refused, PageError):
        page = await ctx.look()
        if asks_a_question(ctx.before, page) or not (now := page.by_node.get(editor.node)):
            return
        await ctx.tab.call(now.node, "focus")
        if now.has("editable") and now.value != editor.value:
            await ctx.input.type(editor.value or "", into=now.node, over=True)
            if not editor.value:
                await ctx.input.key("Delete")
        if not ctx.before.modal:
            await ctx.input.key("Escape")
        if now.node in (await ctx.look()).by_node:
            await ctx.tab.call(now.node, "blur")
            await ctx.settle()


def _cell_now(ctx: StepContext, page: Snapshot) -> Element | None:
    return find_again(_cell(ctx), page) or _in_its_place(_cell(ctx), page)


async def _open(ctx: StepContext) -> Element:
    """Returns the editor that a click or a double click opens. Neither may write, since the target may not be a field."""
    page = before = ctx.before
    for double in (False, True):
        with ctx.driver.only_looking():
            await ctx.must("click", target=find_again(ctx.element, page) or ctx.element, double=double)
        page = await ctx.driver.look()
        place = (find_again(_cell(ctx), page) or _cell(ctx)).box
        new = [each for each in page.fields if each.node not in before.by_node and each.box.gap(place) < 10]
        if len(editors := [each for each in new if each.has("focused")] or new) == 1:
            return editors[0]
        if page.url != before.url or (page.modal and not before.modal) or page.dialog:
            break
    raise Refused("invalid", f"{described(ctx.element)} is not a field, and opens none")


async def close_editor(ctx: StepContext, box: TextBox, text: str) -> None:
    """Saves the edit, and checks the text that replaces the editor. Text that the editor cut or changed is not saved."""
    if (held := await box.read()) is not None and not box.agrees(text, held):
        ctx.outcome.problem = f'its editor took only "{clip(ctx.driver.secrets.redact(held), 100)}"'
        return
    await (box.press_enter() if box.kind == "line" else box.leave())
    page = await ctx.look()
    if box.node in page.by_node and not ctx.outcome.writes and await _rejected_the_value(ctx, box, page):
        ctx.outcome.problem = "its editor did not accept the value"
        return
    page = await ctx.driver.look()
    problem = _read_back(ctx, box, text, page)
    if problem and box.kind == "lines" and box.node in page.by_node and not ctx.outcome.writes:
        await ctx.tab.call(box.node, "focus")  # it is still open, so it may save at Enter though it takes several lines
        await box.press_enter()
        problem = _read_back(ctx, box, text, await ctx.look())
    if problem:
        ctx.outcome.problem = problem


def _read_back(ctx: StepContext, box: TextBox, text: str, page: Snapshot) -> str:
    """Returns what is wrong, if the cell does not show the text."""
    now = _cell_now(ctx, page) or page.by_node.get(box.node)
    if page.dialog or not now:
        ctx.outcome.remarks.append("it is no longer shown")
        return ""
    pieces = [each.value or each.text for each in now.walk()]
    ctx.outcome.value = shown = next(filter(None, pieces), "")
    is_shown = any(holds_same(ctx.driver.secrets.redact(text), each) for each in pieces)
    return "" if is_shown else f'it shows "{clip(shown, 100)}" instead'


async def _rejected_the_value(ctx: StepContext, box: TextBox, page: Snapshot) -> bool:
    """Returns whether the editor rejected the value, by showing an error or taking the focus back with no button nearby."""
    field = page.by_node[box.node]
    if field.has("invalid") or any(each.tone == "error" for each in new_messages(ctx.before, page, sent=False)):
        return True
    buttons = (each for each in page.controls if each.role == "button" and each.node not in ctx.before.by_node)
    if any(each.box.gap(field.box) < _FARTHEST_BUTTON_PX for each in buttons):  # it waits for its own Save button
        return False
    await box.leave()
    editor = (await ctx.driver.look()).by_node.get(box.node)
    return editor is not None and editor.has("focused")


def _cell(ctx: StepContext) -> Element:
    return ctx.element if ctx.element.role == "cell" else ctx.element.closest("cell") or ctx.element


def _in_its_place(cell: Element, page: Snapshot) -> Element | None:
    alike = (each for each in page.elements if each.role == cell.role and abs(each.box.x - cell.box.x) < 5)
    return next((each for each in alike if abs(each.box.centre.y - cell.box.centre.y) < 10), None)
