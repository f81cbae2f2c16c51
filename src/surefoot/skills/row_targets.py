"""Finds what a step with `row=` acts on. For `click("Delete", row="Bob")`, that is the Delete button in Bob's row.

It first brings the row onto the page. Then it tries the controls that the row shows, those that appear when the pointer
is over it, and the items of its menu, in that order.
"""

from __future__ import annotations

from dataclasses import replace

from surefoot.actions.context import BaseDriver
from surefoot.actions.targets import Aim
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.extraction.choose import lists_of
from surefoot.extraction.records import Found
from surefoot.grounding.names import is_called
from surefoot.grounding.rank import Wanted
from surefoot.perception.records import cell_texts, key_of
from surefoot.skills.looking import loaded, seek
from surefoot.skills.records import Record, RecordQuery, find_record, only
from surefoot.skills.row_checks import refuse_if_another_rows, refuse_if_changed
from surefoot.skills.row_controls import MOST_NAMED, control_in_row, controls_in, title_in
from surefoot.skills.row_menus import item_in_open_menu, item_in_row_menu


async def record_on_page(driver: BaseDriver, record: Record) -> Found:
    """Returns the row, and runs `find_record` as a step only if it is not clearly on the page already."""
    query = RecordQuery.of(driver, record)
    page = await loaded(driver)
    if page.dialog or (page.modal and not (query.matches_on(page) or lists_of(page.modal))):
        raise Refused("covered", f"a dialog is open: {page.dialog or page.modal}; deal with that first")
    if not any(query.is_certain(each, page) for each in query.matches_on(page)):
        outcome = await driver.do(find_record, record=record)
        if not outcome.ok:
            raise Refused(outcome.refusal or "not_found", outcome.problem or outcome.summary)
    return await _find_again(driver, query)


async def _find_again(driver: BaseDriver, query: RecordQuery, hovered: Found | None = None) -> Found:
    page = await driver.look()
    if not (found := query.matches_on(page) or (_row_with_hover_tools(hovered, page) if hovered else [])):
        raise Refused("stale", f"the row {query} has left the page")
    return only(query, found)


def _row_with_hover_tools(found: Found, page: Snapshot) -> list[Found]:
    """Finds a hovered row again after a script has drawn tools into one of its cells. The other cells must be unchanged."""
    was = found.row.element
    if not (now := page.by_node.get(was.node)):
        return []
    row, gone = replace(found.row, element=now), cell_texts(was) - cell_texts(now)
    has_tools = len(controls_in(row)) > len(controls_in(found.row))
    return [replace(found, row=row)] if has_tools and len(gone) <= 1 and gone.isdisjoint(key_of(was)[:1]) else []


async def target_in(driver: BaseDriver, record: Record, target: str, wanted: Wanted, *, acts: bool = False) -> Aim:
    """Returns the target in the record's row. `wanted` is the kind of control that the action can work.

    With `acts`, it also refuses a row that has changed since the program read it, and another row's control.
    """
    found, query = await record_on_page(driver, record), RecordQuery.of(driver, record)
    if acts:
        refuse_if_changed(driver, query, found)
    aim = await control_in_row(driver, found, target, wanted, exact=True) or await item_in_open_menu(
        driver, found, target
    )
    if not aim:
        await seek(driver, "hover", target=title_in(found))
        found = await _find_again(driver, query, found)
        aim = await control_in_row(driver, found, target, wanted, exact=False)
    if wanted == "clickable" and not aim:
        aim = await item_in_row_menu(driver, found.row, target)
    if not aim:
        raise _why_not_found(found, target, wanted)
    if acts and isinstance(aim.at, Element):
        refuse_if_another_rows(query, found, aim.at)
    return aim


def _why_not_found(found: Found, target: str, wanted: Wanted) -> Refused:
    controls = controls_in(found.row)
    if other := next((each for each in controls if is_called(each.name, target)), None):
        return Refused("invalid", f"in row {found}, {other} is no {wanted}: click it")
    names = dict.fromkeys(f'"{clip(each.name, 30)}"' for each in controls if each.name)
    return Refused(
        "not_found", f'row {found} has no "{target}"; it has {", ".join([*names][:MOST_NAMED]) or "no controls"}'
    )
