"""Resolves the target of a step that has `row=`, among that row's controls, its hover tools and the items of its menu."""

from __future__ import annotations

from dataclasses import replace

from surefoot.actions.context import BaseDriver
from surefoot.actions.targets import Aim, doubt_about, select
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import CELL_ROLES, Element, Snapshot
from surefoot.core.text import clip, fold, mentions
from surefoot.extraction.choose import lists_of
from surefoot.extraction.links import own_links
from surefoot.extraction.records import Found
from surefoot.extraction.rows import Row
from surefoot.extraction.state import marks_of
from surefoot.extraction.text import own_words, parts
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.exact import find_named
from surefoot.grounding.fields import is_picker
from surefoot.grounding.names import as_written, is_called
from surefoot.grounding.rank import Wanted, candidates
from surefoot.perception.columns import column_title
from surefoot.perception.records import cell_texts, key_of
from surefoot.perception.refs import REF
from surefoot.skills.records import Record, RecordQuery, find_record, only
from surefoot.skills.row_checks import refuse_if_another_rows, refuse_if_changed
from surefoot.skills.walker import loaded, seek

_MOST_NAMED = 10
_ROWS_COMPARED = 20
_MENU_MARKS = ("⋮", "⋯", "…", "...", "•••", "☰")


async def record_on_page(driver: BaseDriver, record: Record) -> Found:
    """Returns the row, and runs `find_record` as a step only if it is not clearly on the page already."""
    query = RecordQuery.of(driver, record)
    page = await loaded(driver)
    if page.dialog or (page.modal and not (query.on(page) or lists_of(page.modal))):
        raise Refused("covered", f"a dialog is open: {page.dialog or page.modal}; deal with that first")
    if not any(query.is_certain(each, page) for each in query.on(page)):
        outcome = await driver.do(find_record, record=record)
        if not outcome.ok:
            raise Refused(outcome.refusal or "not_found", outcome.problem or outcome.summary)
    return await _again(driver, query)


async def _again(driver: BaseDriver, query: RecordQuery, hovered: Found | None = None) -> Found:
    page = await driver.look()
    if not (found := query.on(page) or (_with_its_tools(hovered, page) if hovered else [])):
        raise Refused("stale", f"the row {query} has left the page")
    return only(query, found)


def _with_its_tools(found: Found, page: Snapshot) -> list[Found]:
    """Finds a hovered row again after a script has drawn tools into one of its cells. The other cells must be unchanged."""
    was = found.row.element
    if not (now := page.by_node.get(was.node)):
        return []
    row, gone = replace(found.row, element=now), cell_texts(was) - cell_texts(now)
    has_tools = len(_controls(row)) > len(_controls(found.row))
    return [replace(found, row=row)] if has_tools and len(gone) <= 1 and gone.isdisjoint(key_of(was)[:1]) else []


async def target_in(driver: BaseDriver, record: Record, target: str, wanted: Wanted, *, acts: bool = False) -> Aim:
    found, query = await record_on_page(driver, record), RecordQuery.of(driver, record)
    if acts:
        refuse_if_changed(driver, query, found)
    aim = await _among(driver, found, target, wanted, exact=True) or await _in_open_menu(driver, found, target)
    if not aim:
        await seek(driver, "hover", target=_title(found))
        found = await _again(driver, query, found)
        aim = await _among(driver, found, target, wanted, exact=False)
    if wanted == "clickable" and not aim:
        aim = await _in_its_menu(driver, found.row, target)
    if not aim:
        if other := next((each for each in _controls(found.row) if is_called(each.name, target)), None):
            raise Refused("invalid", f"in row {found}, {other} is no {wanted}: click it")
        names = dict.fromkeys(f'"{clip(each.name, 30)}"' for each in _controls(found.row) if each.name)
        has = ", ".join([*names][:_MOST_NAMED]) or "no controls"
        raise Refused("not_found", f'row {found} has no "{target}"; it has {has}')
    if acts and isinstance(aim.at, Element):
        refuse_if_another_rows(query, found, aim.at)
    return aim


def _controls(row: Row) -> list[Element]:
    return [each for each in row.walk() if each.interactive and each is not row.element]


def _menus(row: Row) -> list[Element]:
    """Returns the controls that hold no value, yet open a list to choose from."""
    return [each for each in _controls(row) if not each.is_field and is_picker(each)]


def _title(found: Found) -> Element:
    """Returns the row's name, which is safe to point at. The middle of a row may be any of its controls."""
    pieces = (each for each in parts(found.row.element) if each.role != "button" and not each.is_field)
    return next((each for each in pieces if mentions(found.name, own_words(each))), found.row.element)


async def _among(driver: BaseDriver, found: Found, target: str, wanted: Wanted, exact: bool) -> Aim | None:
    """Returns the target among the row's controls. `exact` accepts only matches that no hover tool could beat."""
    page, record = await driver.look(), found.row.element
    inside = {each.node for each in found.row.walk()}
    selected = [driver.snapshotter.refs.resolve(target, page)] if REF.fullmatch(target) else None
    if (selected := selected or await select(driver, target, page)) is not None:
        return _aim_at(_one(target, [each for each in selected if each.node in inside]))
    offered = candidates(page, wanted) + (_menus(found.row) if wanted == "field" else [])
    offered = [each for each in offered if each.node in inside and each.node != record.node]
    controls = [each for each in offered if each.interactive]
    if named := [each for each in controls if is_called(each.name, target)]:
        return _aim_at(named[0] if _is_one_thing(named) else _one(target, named))
    if in_column := _one(target, _in_column(target, found.row, controls, wanted)):
        return Aim(in_column)
    column = "checked" if target in lexicon("reading")["the_box"] else fold(target)
    if column in marks_of(record):
        return Aim(marks_of(record)[column][0])
    is_its_text = any(mentions(own_words(each), target) for each in parts(record) if each.role != "button")
    fields = [each for each in controls if each.is_field]
    if is_its_text and wanted in ("toggle", "field") and len(fields) == 1:
        return Aim(fields[0])
    if exact:
        return None
    opens = wanted in ("clickable", "any") and target in lexicon("reading")["the_row"]
    if aim := _named(target, page, controls, wanted, whole_only=opens):
        return aim
    return Aim(_opener(found, "" if opens else target)) if opens or (is_its_text and wanted != "field") else None


def _named(
    target: str, page: Snapshot, controls: list[Element], wanted: Wanted, whole_only: bool = False
) -> Aim | None:
    """Matches by name, ignoring the row's own name within a control's, as in "Delete Bob"."""
    named = find_named(target, page, wanted, controls)
    if not named or (whole_only and not named.is_whole):
        return None
    rest = as_written(named.element.name)
    for cell in sorted(map(as_written, key_of(named.element)), key=len, reverse=True):
        rest = rest.replace(cell, "") if cell != as_written(named.element.name) else rest
    is_whole = named.is_whole or is_called(rest, target)
    return Aim(named.element, "" if is_whole else doubt_about(target, named.element, wanted))


def _aim_at(element: Element | None) -> Aim | None:
    return Aim(element) if element else None


def _is_one_thing(named: list[Element]) -> bool:
    """A picture and a title are often two links to one place."""
    places = {each.attributes.get("href") for each in named}
    return all(each.within(named[0]) for each in named) or (len(places) == 1 and None not in places)


def _one(target: str, elements: list[Element]) -> Element | None:
    if len(elements) > 1:
        raise Refused("ambiguous", f'in that row, "{target}" could be any of: {", ".join(map(str, elements[:5]))}')
    return next(iter(elements), None)


def _in_column(title: str, row: Row, controls: list[Element], wanted: Wanted) -> list[Element]:
    """Returns the control under a column's title, or else the cell itself, which a grid may open for editing."""
    cells = [each for each in row.walk() if each.role in CELL_ROLES and fold(column_title(each)) == fold(title)]
    held = [each for each in controls if any(each.within(cell) and each is not cell for cell in cells)]
    return held[:1] if held and _is_one_thing(held) else held or (cells[:1] if wanted != "toggle" else [])


def _opener(found: Found, target: str) -> Element:
    """Returns what to click to open the row. Plain text will do, since the click reaches the row under it."""
    record = found.row.element
    piece = next((each for each in parts(record) if mentions(own_words(each), target)), None)
    if piece and any(each.interactive for each in (piece, *piece.ancestors()) if each.within(record)):
        return piece
    others = [each for each in found.table.rows[:_ROWS_COMPARED] if each is not found.row] if found.table else []
    own = None if record.interactive else own_links([found.row, *others], record.root.attributes.get("url", ""))[0]
    return own or piece or _title(found)


def _menu_button(row: Row, target: str) -> Element | None:
    def opens_a_menu(control: Element) -> bool:
        said = (control.name, control.attributes.get("icon", ""))
        is_named = control.name in _MENU_MARKS or any(map(lexicon("reading")["row_menu"].begins, said))
        return is_named or control.attributes.get("aria-haspopup") in ("true", "menu")

    buttons = [each for each in _controls(row) if not (each.is_field or looks_like_commit(each))]
    buttons = [each for each in buttons if "#" in each.attributes.get("href", "#")]
    offering = [each for each in buttons if mentions(each.attributes.get("offers", ""), target)]
    return next(iter(offering or filter(opens_a_menu, buttons)), None)


async def _in_open_menu(driver: BaseDriver, found: Found, target: str) -> Aim | None:
    """Returns the target in a menu that the last step opened from this row. The menu may be anywhere in the page's tree."""
    last = next(reversed([*driver.history.steps, *driver.steps]), None)
    refs = {each.ref for each in found.row.element.walk() if each.ref}
    if not (last and last.action == "click" and last.params.get("target") in refs):
        return None
    page = await driver.look()
    new = set(REF.findall(" ".join(line for line in last.outcome.change if not line.startswith("-"))))
    floating = [each for each in page.controls if any(one.has("floating") for one in each.ancestors())]
    return _aim_at(_one(target, [each for each in floating if each.ref in new and is_called(each.name, target)]))


async def _in_its_menu(driver: BaseDriver, row: Row, target: str) -> Aim | None:
    before, button = await driver.look(), _menu_button(row, target)
    if not button or button.has("expanded") or not (await seek(driver, "click", target=button)).ok:
        return None
    page, known = await driver.look(), {each.ref for each in before.controls}
    items = [each for each in page.controls if each.ref not in known]
    if item := _named(target, page, items, "clickable"):
        return item
    await seek(driver, "press", key="Escape")
    if items:
        names = ", ".join(f'"{clip(each.name, 30)}"' for each in items[:_MOST_NAMED])
        raise Refused("not_found", f'neither that row nor its menu has "{target}"; the menu has {names}')
    return None
