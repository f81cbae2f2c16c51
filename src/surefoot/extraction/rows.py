"""Rows of data, whether the page sets them out as a table or as cards."""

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
    """Where the record's own page is."""
    pinned: tuple[Element, ...] = ()
    """The rest of the row, where a grid draws it in several pieces."""
    spanned: frozenset[str] = frozenset()
    """The columns whose cell reaches down from the row above, and must not be counted again."""

    def walk(self) -> Iterator[Element]:
        return (each for piece in (self.element, *self.pinned) for each in piece.walk())


@dataclass(frozen=True, eq=False)
class Table:
    element: Element
    title: str
    columns: list[str]
    rows: list[Row]
    headed: bool = True
    """Whether the page names the columns. If not, their names are guesses from what they hold."""
    summary: list[Row] = field(default_factory=list)
    """Totals, which are not records."""
    controls: frozenset[str] = frozenset()
    """The columns that have a title and no data: only boxes to tick, or the same buttons in every row."""

    def column(self, name: str) -> list[str]:
        return [row.cells.get(name, "") for row in self.rows]

    @property
    def name_column(self) -> str:
        """The column by which a person would call a row."""
        return min(self.columns, key=lambda each: (each.lower() not in ("name", "title"), each in self.controls))

    @cached_property
    def id_column(self) -> str | None:
        return best_label("id", self.columns)

    def __str__(self) -> str:
        kind = "table" if self.element.role == "table" else "list"
        return " ".join(filter(None, (kind, self.element.ref, self.title and f'"{self.title}"')))


def distinct(names: Iterable[str]) -> list[str]:
    """A second "Price" is "Price 2"."""
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return found
