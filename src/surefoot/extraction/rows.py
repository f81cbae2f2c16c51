"""Defines `Row` and `Table`, which hold a list's data whether the page sets it out as a table or as cards."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from surefoot.core.snapshot import Element
from surefoot.extraction.label_matching import best_label


@dataclass(frozen=True, eq=False)
class Row:
    cells: dict[str, str]
    element: Element
    link: str = ""
    """It is the address of the record's own page."""
    pinned: tuple[Element, ...] = ()
    """These are the row's other elements, where a grid draws pinned columns separately."""
    spanned: frozenset[str] = frozenset()
    """These columns repeat a cell that spans down from the row above, which must not be counted again."""

    def walk(self) -> Iterator[Element]:
        return (each for piece in (self.element, *self.pinned) for each in piece.walk())


@dataclass(frozen=True, eq=False)
class Table:
    element: Element
    title: str
    columns: list[str]
    rows: list[Row]
    headed: bool = True
    """It is true if the page names the columns. Otherwise their names are guessed from what they hold."""
    summary: list[Row] = field(default_factory=list)
    """These rows are totals, and not records."""
    controls: frozenset[str] = frozenset()
    """These columns have a title but no data: only checkboxes, or the same buttons in every row."""

    def column(self, name: str) -> list[str]:
        return [row.cells.get(name, "") for row in self.rows]

    @property
    def name_column(self) -> str:
        """Returns the column by which a person would refer to a row."""
        return min(self.columns, key=lambda each: (each.lower() not in ("name", "title"), each in self.controls))

    @cached_property
    def id_column(self) -> str | None:
        return best_label("id", self.columns)

    def __str__(self) -> str:
        kind = "table" if self.element.role == "table" else "list"
        return " ".join(filter(None, (kind, self.element.ref, self.title and f'"{self.title}"')))


def distinct(names: Iterable[str]) -> list[str]:
    """Returns the names with repeats numbered, so that a second "Price" is "Price 2"."""
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return found
