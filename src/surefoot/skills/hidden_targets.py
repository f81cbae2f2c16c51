"""Searches for a target, such as the "Export" of `click("Export")`, that is not visible on the page.

It waits for loading, hovers over whatever hides those words, hovers over the menu bar, opens folds (tabs and collapsed
sections), and then turns a list's pages or scrolls down. It stops as soon as the target shows. `wanted` is the kind of
control that the action needs, and `select` finds elements only if the target is a CSS or XPath selector.
"""

from __future__ import annotations

import string
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from surefoot.actions.context import BaseDriver, Fallbacks
from surefoot.actions.targets import resolve, select
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Box, Element, Snapshot
from surefoot.core.text import fold
from surefoot.extraction.choose import lists_of
from surefoot.extraction.rows import Table
from surefoot.grounding.exact import is_a_whole_name
from surefoot.grounding.rank import Wanted
from surefoot.perception.page_state import is_loading, search_boxes
from surefoot.perception.records import record_of
from surefoot.perception.refs import REF
from surefoot.skills.folds import MOST_FOLDS, is_a_fold, open_fold, open_tab
from surefoot.skills.looking import loaded, seek
from surefoot.skills.walker import ListWalker

_MOST_PAGES = 30
_MOST_MENUS = 8
_DEEPEST_MENU = 3
_MOST_SCROLLS = 5
_SECONDS_FOR_A_CHANGE = 2


async def reveal_target(driver: BaseDriver, target: str, wanted: Wanted) -> None:
    """Reveals the target, or leaves the page as it was.

    Only its whole name ends the search, since many names match in part.
    """
    if REF.fullmatch(target):
        return
    page = await driver.look()
    if page.dialog or not await _is_missing(driver, target, page, wanted):
        return
    async with aclosing(_reveal_more(driver, target, wanted)) as attempts:
        async for _ in attempts:
            page = await driver.look()
            selected = await select(driver, target, page)
            if selected or is_a_whole_name(target, page, wanted):
                return


async def _is_missing(driver: BaseDriver, target: str, page: Snapshot, wanted: Wanted) -> bool:
    """Returns whether nothing matches, or several names match only in part, as "Export PDF" and "Export CSV" do."""
    try:
        with driver.falling_back_on(Fallbacks()):  # none, so that no model is asked to choose
            await resolve(driver, target, page, wanted)
    except Refused as refusal:
        is_a_tie_of_parts = refusal.kind == "ambiguous" and await select(driver, target, page) is None
        return refusal.kind == "not_found" or (is_a_tie_of_parts and not is_a_whole_name(target, page, wanted))
    return False


async def _reveal_more(driver: BaseDriver, target: str, wanted: Wanted) -> AsyncGenerator[None, None]:
    """Yields each time that more of the page may have been revealed."""
    if is_loading(await driver.look()):
        await loaded(driver)
        yield
    if driver.window.traffic.in_flight and await driver.wait_for_change(_SECONDS_FOR_A_CHANGE):
        yield
    tried: set[str] = set()
    for _ in range(_DEEPEST_MENU):
        holder = await _holder_of_hidden(driver, target)
        if not holder or holder.name in tried or not (await seek(driver, "hover", target=holder)).ok:
            break
        tried.add(holder.name)
        yield
    for menu in _menus(await driver.look())[:_MOST_MENUS]:
        await seek(driver, "hover", target=menu)
        yield
    async for _ in _open_folds(driver, target, wanted):
        yield
    page = await driver.look()
    table = next(iter(lists_of(page.modal or page.root)), None)
    async for _ in _turn_pages(driver, table) if table and not _is_a_form(page, table) else _scroll_down(driver):
        yield
    if await driver.wait_for_change(_SECONDS_FOR_A_CHANGE):
        yield


async def _open_folds(driver: BaseDriver, target: str, wanted: Wanted) -> AsyncIterator[None]:
    """Opens each menu that lists the target, then each tab and section, and puts back those that do not have it.

    A tab may draw its fields only once it is open. For any other target, the page must already hold the words.
    """
    page = await driver.look()
    usable = [each for each in page.controls if not (each.is_field or page.behind_modal(each) or record_of(each))]
    menus = [each for each in usable if fold(target) in map(fold, each.attributes.get("offers", "").splitlines())]
    may_be_folded = wanted in ("field", "toggle") or await _boxes_around(driver, target)
    folds = [each for each in usable if may_be_folded and is_a_fold(each) and each not in menus]
    first_open_tab = next((open_tab(each, page) for each in folds if each.role == "tab"), None)
    for each in [*menus, *folds][:MOST_FOLDS]:
        if await open_fold(driver, each):
            yield
            if each.role != "tab":
                await open_fold(driver, each)
    if first_open_tab:
        await open_fold(driver, first_open_tab)


async def _boxes_around(driver: BaseDriver, words: str) -> list[Box]:
    """Returns the boxes of the visible elements that contain the words, shown or hidden, from the outside in."""
    if '"' in words:
        return []
    said = f'translate(normalize-space(), "{string.ascii_uppercase}", "{string.ascii_lowercase}") = "{words.lower()}"'
    path = f"//*[text()[{said}] or @aria-label[{said}] or @title[{said}]]/ancestor::*"
    return [each.box for each in await select(driver, f"xpath={path}", await driver.look()) or ()]


async def _holder_of_hidden(driver: BaseDriver, words: str) -> Element | None:
    """Returns the innermost visible element that hides the words, if there is just one and it is small."""
    page, boxes = await driver.look(), await _boxes_around(driver, words)
    # Boxes come in document order, so one that does not hold the next is the end of a chain of ancestors.
    innermost = [box for at, box in enumerate(boxes) if not any(_holds(box, each) for each in boxes[at + 1 : at + 2])]
    if len(innermost) != 1 or innermost[0].height > page.viewport.height / 2:
        return None
    return next((each for each in page.elements if not each.children and _holds(innermost[0], each.box)), None)


def _holds(outer: Box, inner: Box) -> bool:
    return outer.gap(Box(*inner.centre, 0, 0)) == 0


def _menus(page: Snapshot) -> list[Element]:
    """Returns the menu bar's controls that have a popup, which a script may draw only on hover."""
    in_a_bar = (each for each in page.controls if each.closest("navigation", "menubar") and not page.behind_modal(each))
    return [each for each in in_a_bar if each.has_a_popup and not each.is_field]


def _is_a_form(page: Snapshot, table: Table) -> bool:
    """Returns whether the page is a form. Its Next is then no pager, and what has been entered or ticked would be lost."""
    fields = (each for each in page.fields if each not in search_boxes(page) and not page.behind_modal(each))
    ticked = (
        each for row in table.rows for each in row.element.walk() if each.role == "checkbox" and each.has("checked")
    )
    return any(each.has("editable") or each.role == "radio" for each in fields) or any(ticked)


async def _turn_pages(driver: BaseDriver, table: Table) -> AsyncIterator[None]:
    walker = ListWalker(driver, table, _MOST_PAGES)
    while await walker.advance():
        yield
    await walker.go_back()


async def _scroll_down(driver: BaseDriver) -> AsyncIterator[None]:
    """Scrolls down and back, since some pages draw a section only when it is scrolled to."""
    began = page = await driver.look()
    for _ in range(_MOST_SCROLLS):
        if page.modal or page.scroll.y >= page.scroll.max_y - 1:
            break
        await seek(driver, "scroll", direction="down", to_end=True)
        page = await loaded(driver)
        yield
    if page.scroll.y > began.scroll.y:
        await seek(driver, "scroll", direction="up", pixels=page.scroll.y - began.scroll.y)
