"""Checks, before a step acts on a row, that the row is the one that was meant and has not changed since it was read.

`query` is the row that was asked for, and `found` is its match on the page. `query.key.values` pairs columns with their
texts, and `query.read_by` is the `rows` call that gave them, if any. `columns_read` is None if it is not known.
"""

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
from surefoot.skills.records import RecordQuery


def refuse_if_changed(driver: BaseDriver, query: RecordQuery, found: Found) -> None:
    """Raises if a cell that the program read has changed, since the program may have chosen the row by it.

    An age such as "5 minutes ago" changes by itself, so it counts only if it is known to have been read.
    A row is checked once for each reading (`rows_worked`), since the program's own steps may change it afterwards.
    """
    if not (query.read_by and found.table) or (query.read_by, query.key) in driver.history.rows_worked:
        return
    now, read = as_data(found.row)["cells"], driver.columns_read
    for column, was in query.key.values:
        is_read = (read is None or column in read) and column in now
        if is_read and as_written(now[column]) != as_written(was):
            if read is None and _has_only_aged(was, now[column], driver.snapshotter.latest):
                continue
            if _shows_only_hover_tools(driver, found, now[column]):
                continue
            change = f'{column} was "{clip(was, 60)}", and is now "{clip(now[column], 60)}"'
            raise Refused("stale", f"the row {query} has changed since it was read: {change}; read the list again")
    driver.history.rows_worked.add((query.read_by, query.key))


def _has_only_aged(was: str, now: str, page: Snapshot | None) -> bool:
    age = ages(page.language if page else "")
    return age.search(fold(was)) is not None and age.split(fold(was)) == age.split(fold(now))


def refuse_if_another_rows(query: RecordQuery, found: Found, control: Element) -> None:
    """Raises if `row="Bob"` has matched a row that only mentions Bob, say as its manager, and that is not safe to act on.

    It is unsafe if the control is destructive, or if that column holds rows' names. A row's own name or code is safe.
    """
    table, key = found.table, query.key
    is_one_bare_text = len(key.values) <= 1 and not any(name for name, _ in key.values)
    if not (table and table.headed and is_one_bare_text) or query.identifies(found):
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
    """Returns whether the text only names the row's buttons, which may replace a cell while the pointer is on it."""
    buttons = {word for each in found.row.walk() if each.role == "button" for word in each.name.split()}
    return not found.row.element.box.gap(Box(*driver.window.input.pointer, 0, 0)) and buttons >= set(text.split())
