"""Finds a table's rows, its header row, and the column that an element is in."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from surefoot.core.snapshot import CELL_ROLES, Element, per_element


def is_a_head(row: Element) -> bool:
    table = row.closest("table") if row.role == "row" else None
    return table is not None and header_row(table) is row


@per_element
def columns(row: Element) -> list[Element]:
    """Returns the cell in each column of a row. A cell that spans several columns is repeated for each."""
    row_cells = list(_cells_in(row))
    spans = (each.attributes.get("colspan", "1") for each in row_cells)
    return [
        each
        for each, span in zip(row_cells, spans, strict=True)
        for _ in range(min(int(span), 50) if span.isdecimal() else 1)
    ]


def _cells_in(holder: Element) -> Iterator[Element]:
    """Yields a row's cells, including those that a grid with pinned columns keeps in wrappers."""
    for child in holder.children:
        if child.role in CELL_ROLES:
            yield child
        elif child.role != "row":
            yield from _cells_in(child)


@per_element
def rows(table: Element) -> list[Element]:
    return [each for each in table.walk() if each.role == "row" and each.closest("table") is table]


@per_element
def header_row(table: Element) -> Element | None:
    return _own_header_row(table) or _header_row_above(table)


def _own_header_row(table: Element) -> Element | None:
    for row in rows(table)[:3]:
        titles = [each for each in dict.fromkeys(columns(row)) if each.text]
        if len(titles) > 1 and all(each.role == "columnheader" for each in titles):
            return row
    return None


def _header_row_above(table: Element) -> Element | None:
    """Returns the header of a one-row table just above this one, which is how sticky headers are often built."""
    for holder in islice((table, *table.ancestors()), 4):
        siblings = holder.parent.children if holder.parent else [holder]
        if at := siblings.index(holder):
            above = next((each for each in islice(siblings[at - 1].walk(), 4) if each.role == "table"), None)
            is_all_head = above and len(rows(above)) == 1 and abs(above.box.x - table.box.x) < 5
            return _own_header_row(above) if above and is_all_head else None
    return None


def column_number(element: Element, record: Element) -> int | None:
    row = columns(record) if record.role == "row" else []
    cell = element if element.role in CELL_ROLES else element.closest(*CELL_ROLES)
    return row.index(cell) if cell in row else None


def column_title(element: Element) -> str:
    cell = element if element.role in CELL_ROLES else element.closest(*CELL_ROLES)
    row, table = element.closest("row"), element.closest("table")
    header = table and header_row(table)
    if not (cell and row and header) or header is row or cell not in columns(row):
        return ""
    index = columns(row).index(cell)
    return columns(header)[index].text if index < len(columns(header)) else ""
