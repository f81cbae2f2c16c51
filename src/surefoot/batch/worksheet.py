"""Collects the cells of one workbook sheet as it is read, within the size limit, and turns them into a `Grid`."""

from __future__ import annotations

from dataclasses import dataclass, field

from surefoot.batch.grids import Grid
from surefoot.core import limits


@dataclass
class Worksheet:
    name: str
    hidden: set[int] = field(default_factory=set)
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    """Each merged cell has its first row, last row and column index here."""
    _rows: dict[int, list[str]] = field(default_factory=dict)
    _width: int = 0

    def add(self, number: int, cells: list[str]) -> None:
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            self.make_room(number, len(cells))
            self._rows[number] = cells

    def make_room(self, number: int, width: int) -> None:
        """Raises `UsageError` if the sheet would be past the limit with a value there."""
        self._width = max(self._width, width)
        extent = f"up to row {number:,} and column {self._width:,}, '{self.name}'"
        limits.refuse_past(limits.SHEET_CELLS, number * self._width, extent, "cells")

    def grid(self) -> Grid:
        """Returns the grid. A cell that is merged downwards is repeated in each of its rows."""
        rows = {number: cells + [""] * (self._width - len(cells)) for number, cells in self._rows.items()}
        for top, bottom, column in self.merged:
            for number in range(top + 1, bottom + 1) if top in rows and column < self._width else ():
                if number in rows:
                    rows[number][column] = rows[top][column]
        return Grid(list(rows.items()), sheet=self.name, hidden=self.hidden)
