"""Compares the parts of a list that are read one after another, to join them and to notice when the list has shifted."""

from __future__ import annotations

from surefoot.extraction.paging import panel_of, place_of
from surefoot.extraction.rows import Row, Table
from surefoot.perception.records import is_ticking


def fingerprint(table: Table) -> tuple[object, ...]:
    """Returns the page's position in the list, if shown, and its cells. Callers compare it to see if a page turned."""
    return place_of(table), *(tuple(row.cells.values()) for row in table.rows)


def _stable_columns(rows: list[Row]) -> list[list[str]]:
    """Returns the columns' cells, without columns that change by themselves, such as clocks, or that number the rows."""
    columns = ([row.cells.get(name, "") for row in rows] for name in (rows[0].cells if rows else ()))
    numbering = [str(each + 1) for each in range(len(rows))]
    return [each for each in columns if each != numbering and not all(is_ticking(cell) for cell in each if cell)]


def record_keys(rows: list[Row]) -> list[str]:
    """Returns the cells of the column that best identifies the records."""
    return max(_stable_columns(rows), key=lambda cells: len(set(cells)), default=[])


def has_repeats(passed: list[Row], new: list[Row]) -> bool:
    """Returns whether a new row was already read, which suggests that the list shifted between two pages."""
    records = list(zip(*_stable_columns([*passed, *new]), strict=True))
    return not set(records[: len(passed)]).isdisjoint(records[len(passed) :])


def scroll_offset(table: Table) -> float:
    """Returns how far the list has been scrolled, by the page and by its panel."""
    panel = panel_of(table)
    return panel.scroll.y - panel.box.y if panel and panel.scroll else -table.element.box.y


def overlap(earlier: list[Row], later: list[Row], moved: float) -> int:
    """Returns how many of the later rows were already there before the list grew, or was scrolled by `moved` pixels.

    Where rows repeat, several overlaps are possible, and the rows' positions decide.
    """
    sizes = [
        size
        for size in range(1, min(len(earlier), len(later)) + 1)
        if all(_same(one, other) for one, other in zip(earlier[-size:], later, strict=False))
    ]
    return min(sizes, key=lambda size: abs(earlier[-size].element.box.y - moved - later[0].element.box.y), default=0)


def _same(one: Row, other: Row) -> bool:
    """Compares the columns that both rows have, since a list gains a column when a later row has an extra part."""
    return all(other.cells.get(name, text) == text for name, text in one.cells.items())


def repeated_rows(earlier: list[Row], later: Table) -> int:
    """Returns how many rows begin a page and also ended the one before. Only a link or an id proves them the same."""
    names = [row.link or row.cells.get(later.id_column or "") for row in later.rows]
    return overlap(earlier, later.rows, 0) if all(names) and len(set(names)) == len(names) else 0
