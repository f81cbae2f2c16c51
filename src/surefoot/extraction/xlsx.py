"""Reads the sheets of an xlsx workbook in one pass, for `read_file` and for batches.

openpyxl's public API gives either a cell's formula or its saved value. Its streaming mode also drops hidden rows' marks
and merged cells. So its parser is used directly. Import this module late, since openpyxl is slow to load.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from openpyxl import load_workbook
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser


@contextmanager
def xlsx_sheets(content: bytes) -> Iterator[list[XlsxSheet]]:
    with closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book:
        yield [XlsxSheet(each) for each in book.worksheets]


class XlsxSheet:
    """`hidden` and `merged` are filled in once `rows` has been read to its end."""

    def __init__(self, sheet: Any) -> None:
        self._sheet = sheet
        self.title: str = sheet.title
        self.is_visible: bool = sheet.sheet_state == "visible"
        self.hidden: set[int] = set()
        self.merged: list[tuple[int, int, int]] = []
        """Each merged cell has its first row, last row and column index here."""

    def rows(self) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Yields the number and cells of each stored row. The size that a sheet declares is ignored, as it may be huge.

        A formula that has no saved value is given as its text, with the `data_type` "f".
        """
        sheet, book = self._sheet, self._sheet.parent
        formats = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        with sheet._get_source() as source:
            parser: Any = _Parser(source, sheet._shared_strings, data_only=True, epoch=book.epoch, **formats)
            for number, cells in parser.parse():
                if parser.row_dimensions.pop(str(number), {}).get("hidden") in ("1", "true"):
                    self.hidden.add(number)
                yield number, sheet._get_row(cells)
        merged = parser.merged_cells.mergeCell if parser.merged_cells else ()
        self.merged = [(each.min_row, each.max_row, each.min_col - 1) for each in merged]


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] == "n" and (formula := element.find(FORMULA_TAG)) is not None:
            cell |= {"data_type": "f", "value": f"={formula.text or ''}"}
        return cell
