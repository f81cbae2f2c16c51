"""A grid's cell or a title that turns into a field when it is clicked, and back into text afterwards."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.readback import find_again
from surefoot.actions.gestures.textbox import TextBox, reveal
from surefoot.actions.gestures.values import Value, as_text, holds_same
from surefoot.core.errors import Refused
from surefoot.core.snapshot import LIST_ROLES, Element, Snapshot
from surefoot.core.text import clip
from surefoot.perception.context import described


async def edit_cell(ctx: StepContext, value: Value, append: bool) -> None:
    editor, text = await _open(ctx), as_text(value)
    if editor.has("editable") and editor.role not in LIST_ROLES and (focus := await ctx.input.click(editor.node)):
        box, text = TextBox(ctx, editor, focus), await reveal(ctx, text, [editor])
        if append:
            text = await box.append(text)
        else:
            await box.put(text, may_leave=False)
        await close_editor(ctx, box, text)
    else:
        ctx.outcome.value = (await ctx.must("fill", target=editor, text=value, append=append)).value


async def _open(ctx: StepContext) -> Element:
    """By a click, or else a double click. Neither may write: it may not be a field at all."""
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
    """Reads back what is shown in the editor's place."""
    await (box.press_enter() if box.kind == "line" else box.leave())
    page = await ctx.look()
    now = find_again(_cell(ctx), page) or _in_its_place(_cell(ctx), page) or page.by_node.get(box.node)
    if page.dialog or not now:
        ctx.outcome.remarks.append("it is no longer shown")
        return
    pieces = [each.value or each.text for each in now.walk()]
    ctx.outcome.value = shown = next(filter(None, pieces), "")
    if not any(holds_same(ctx.driver.secrets.redact(text), each) for each in pieces):
        ctx.outcome.problem = f'it shows "{clip(shown, 100)}" instead'


def _cell(ctx: StepContext) -> Element:
    return ctx.element if ctx.element.role == "cell" else ctx.element.closest("cell") or ctx.element


def _in_its_place(cell: Element, page: Snapshot) -> Element | None:
    alike = (each for each in page.elements if each.role == cell.role and abs(each.box.x - cell.box.x) < 5)
    return next((each for each in alike if abs(each.box.centre.y - cell.box.centre.y) < 10), None)
