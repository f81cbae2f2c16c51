"""Detects and closes the lists and calendars ("sheets") that a control opens, by comparing snapshots of the page.

Pages seldom say which popup belongs to which field. So a sheet counts as a field's if it is new, has text, and either
has a list's role or floats near the field.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.readback import find_again
from surefoot.core.errors import PageError, Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot

_OPTION_ROLES = ("option", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem")
_LIST_ROLES = ("listbox", "menu", "tree")
_FARTHEST_PX = 60
_TOUCHING_PX = 12


def _text_of(element: Element) -> str:
    return " ".join(each.name for each in element.walk() if each.text or each.is_toggle)


def _appearance(element: Element) -> tuple[object, ...]:
    return element.role, element.tag, _text_of(element), element.box.width, element.box.height


def _may_be_a_sheet(element: Element) -> bool:
    only_tells = element.role == "tooltip" and not any(each.interactive for each in element.walk())
    floats = element.has("floating") and element.role not in ("row", "cell", "alert", "status") and not only_tells
    return floats or element.role in _LIST_ROLES


def popups(before: Snapshot, after: Snapshot, field: Element) -> list[Element]:
    """Returns the sheets that have appeared by a field. Appearance is compared too, since a redrawn page has all new nodes."""
    if before is after:
        return []
    now = find_again(field, after) or field
    known = {_appearance(each) for each in filter(_may_be_a_sheet, before.elements)}
    holders = {now, *now.ancestors()}

    def has_come(sheet: Element) -> bool:
        hangs = sheet.role in _LIST_ROLES or (sheet.box.gap(now.box) < _FARTHEST_PX and not _lies_on(sheet, now))
        return hangs and sheet.node not in before.by_node and bool(_text_of(sheet)) and _appearance(sheet) not in known

    def outermost(element: Element) -> Iterator[Element]:
        if _may_be_a_sheet(element) and element not in holders and has_come(element):
            yield element
        else:
            for child in element.children:
                yield from outermost(child)

    return list(outermost(after.root))


def _lies_on(sheet: Element, field: Element) -> bool:
    """Returns whether the sheet overlaps the field, as a floating label or a clear button does."""
    return sheet.box.y < field.box.bottom - 2 and sheet.box.bottom > field.box.y + 2 and sheet.box.height < 48


def sheets_beside(field: Element, page: Snapshot) -> list[Element]:
    """Returns the sheets next to a field, for a list that was open before the step began."""
    reach = _FARTHEST_PX if field.has("expanded") else _TOUCHING_PX
    floating = (each for each in page.elements if each.has("floating") or each.role == "listbox")
    return [
        each
        for each in floating
        if each.children and _text_of(each) and not (field.within(each) or _lies_on(each, field))
        and (each.box.gap(field.box) < reach or (each.role == "listbox" and field.has("expanded")))
        and each.box.width <= max(2 * field.box.width, 500)
    ]  # fmt: skip


def options_in(sheets: list[Element]) -> list[Element]:
    """Returns the elements with an option's role, or else the clickable ones, or else the lines of text."""
    parts = list(dict.fromkeys(each for sheet in sheets for each in sheet.walk()))
    if stated := [each for each in parts if each.role in _OPTION_ROLES]:
        return stated
    controls = [each for each in parts if each.interactive and (each.is_toggle or not each.is_field)]
    labelled = [each for each in controls if label_of(each) and each.name not in lexicon("controls")["apply"]]
    holders = {holder for each in labelled for holder in each.ancestors()}
    lines = [each for each in parts if each.role == "text" and not lexicon("page")["empty"].begins(each.name)]
    return [each for each in labelled if each not in holders] or lines


def label_of(option: Element) -> str:
    """Returns an option's label without its tick mark, or "" for a bare icon such as a clear button."""
    label = option.name if option.is_toggle or (option.text and option.name) else option.text
    return label.strip(" ✓✔☑") if any(map(str.isalnum, label)) or option.role in _OPTION_ROLES else ""


def suggestions(before: Snapshot, after: Snapshot, field: Element) -> list[Element]:
    """Returns the options in the field's new sheets, or else any new options that are not just redrawn old ones."""
    stated = [each for each in after.controls if each.role in _OPTION_ROLES and each.node not in before.by_node]
    gone = (each for each in before.controls if each.role in _OPTION_ROLES and each.node not in after.by_node)
    known = set(map(_appearance, gone))
    is_redrawn = field.node not in after.by_node and all(_appearance(each) in known for each in stated)
    return options_in(popups(before, after, field)) or ([] if is_redrawn else stated)


def asks_a_question(before: Snapshot, after: Snapshot) -> bool:
    """Returns whether a dialog has opened. A control may show its new value only once that is answered."""
    return bool(after.dialog or (after.modal and (not before.modal or after.modal.name != before.modal.name)))


class Popup:
    """Tracks the sheets that a field has opened, and ignores later ones such as a notice or a confirmation."""

    def __init__(self, ctx: StepContext, field: Element, sheets: list[Element]) -> None:
        self._ctx, self._field, self._sheets = ctx, field, sheets

    @classmethod
    async def opened_by(cls, ctx: StepContext, field: Element) -> Popup:
        return cls(ctx, field, popups(ctx.before, await ctx.driver.look(), field))

    def __bool__(self) -> bool:
        return bool(self._sheets)

    def parts(self, page: Snapshot) -> list[Element]:
        """Returns the popup's current elements, or none once it has closed."""
        candidates = filter(_may_be_a_sheet, page.elements)
        now = (each for each in candidates if any(_is_same(each, was) for was in self._sheets))
        return list(dict.fromkeys(part for sheet in now for part in sheet.walk()))

    def apply_button(self, page: Snapshot) -> Element | None:
        """Returns the popup's own button, such as Apply or OK, that confirms a choice."""
        buttons = (each for each in self.parts(page) if each.role in ("button", "clickable"))
        usable = (each for each in buttons if not each.has("disabled"))
        return next((each for each in usable if each.text in lexicon("controls")["apply"]), None)

    async def apply(self) -> None:
        if button := self.apply_button(await self._ctx.look()):
            await self._ctx.must("click", target=button)

    async def close(self) -> Snapshot:
        """Closes the popup. Escape comes last if the list may ignore it, since it could close an enclosing dialog."""
        ctx, field = self._ctx, self._field
        heeds_escape = field.states & {"expanded", "collapsed"} and not ctx.before.modal
        page = await ctx.look()
        for way in ("escape", "blur", "click") if heeds_escape else ("blur", "click", "escape"):
            now, parts = find_again(field, page), self.parts(page)
            if page.dialog or not now or not parts or now in parts or page.behind_modal(parts[-1]):
                break
            if way == "escape":
                if now.is_field:
                    await ctx.tab.call(now.node, "focus")
                await ctx.input.key("Escape")
            elif way == "blur":
                await ctx.tab.call(now.node, "blur")
            elif not now.has("editable") and not now.has("covered"):
                with contextlib.suppress(Refused, PageError):
                    await ctx.input.click(now.node)
            page = await ctx.look()
        return page


async def close_what_opened(ctx: StepContext) -> None:
    """Closes lists after a failure, so that the next click does not land in one. A dialog is left for the caller."""
    with contextlib.suppress(Refused, PageError):
        page = await ctx.driver.look()
        if not (ctx.has_left_the_page or asks_a_question(ctx.before, page)):
            lists = [each for each in popups(ctx.before, page, ctx.element) if len(options_in([each])) > 1]
            if lists:
                await Popup(ctx, ctx.element, lists).close()


def _is_same(sheet: Element, was: Element) -> bool:
    """Returns whether it is the same sheet. A redrawn one has the same role and left edge, and some of the same text."""
    if sheet.node == was.node:
        return True
    said = {each.name for each in was.walk() if each.name}
    return (sheet.box.x, sheet.role) == (was.box.x, was.role) and any(each.name in said for each in sheet.walk())
