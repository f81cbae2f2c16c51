"""Before a step acts on a row: whether it is still the row that was read, and the row that was meant."""

from __future__ import annotations

from surefoot.actions.context import BaseDriver
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Box, Element, Snapshot
from surefoot.core.text import clip, fold
from surefoot.extraction.locales import ages
from surefoot.extraction.records import Found
from surefoot.grounding.commits import looks_destructive
from surefoot.grounding.names import as_written
from surefoot.skills.lists import as_data
from surefoot.skills.records import Sought


def refuse_if_changed(driver: BaseDriver, sought: Sought, found: Found) -> None:
    """A program chose the row by the cells that it read. If one has changed since, so may the choice have.

    An age moves on by itself, so it counts only if it is known to have been read.
    """
    if not (sought.read_by and found.table) or (sought.read_by, sought.key) in driver.history.rows_worked:
        return
    now, read = as_data(found.row)["cells"], driver.columns_read
    for column, was in sought.key.values:
        is_read = (read is None or column in read) and column in now
        if is_read and as_written(now[column]) != as_written(was):
            if read is None and _has_only_aged(was, now[column], driver.snapshotter.latest):
                continue
            if _shows_only_hover_tools(driver, found, now[column]):
                continue
            change = f'{column} was "{clip(was, 60)}", and is now "{clip(now[column], 60)}"'
            raise Refused("stale", f"the row {sought} has changed since it was read: {change}; read the list again")
    driver.history.rows_worked.add((sought.read_by, sought.key))


def _has_only_aged(was: str, now: str, page: Snapshot | None) -> bool:
    age = ages(page.language if page else "")
    return age.search(fold(was)) is not None and age.split(fold(was)) == age.split(fold(now))


def refuse_if_another_rows(sought: Sought, found: Found, control: Element) -> None:
    """Text that names no column may be another record's name, standing in this row as its owner or its value."""
    table, key = found.table, sought.key
    if (
        not (table and table.headed)
        or len(key.values) > 1
        or any(name for name, _ in key.values)
        or sought.names(found)
    ):
        return
    text = key.texts[0]
    column = next((name for name, each in found.row.cells.items() if as_written(each) == as_written(text)), None)
    if column is None or column == table.columns[0]:
        return
    names = {as_written(Found(row, table).name) for row in table.rows}
    if looks_destructive(control) or not names.isdisjoint(map(as_written, table.column(column))):
        how = f'give row={{"{column}": "{text}"}} if that row is meant'
        raise Refused("ambiguous", f'no row is called "{text}": it is the {column} of row {found}; {how}')


def _shows_only_hover_tools(driver: BaseDriver, found: Found, text: str) -> bool:
    """Under the pointer, a row may draw its buttons in the place of a cell."""
    buttons = {word for each in found.row.walk() if each.role == "button" for word in each.name.split()}
    return not found.row.element.box.gap(Box(*driver.window.input.pointer, 0, 0)) and buttons >= set(text.split())
