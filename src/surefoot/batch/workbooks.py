"""A grid for each visible sheet of a workbook.

calamine reads every kind, but tells neither a cell's format nor that its formula failed. So openpyxl reads .xlsx.
"""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from contextlib import closing
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from surefoot.batch.grids import Exact, Grid, Lost
from surefoot.core import limits
from surefoot.core.errors import UsageError

_ZIP, _OLD_OR_LOCKED = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_EXACT_DIGITS = 15
"""A spreadsheet keeps no more of a number."""
_BARE_VALUES = (
    "Its cells' formats cannot be read: 01234 and 15% are taken as 1234 and 0.15 unless they are text, "
    "and a formula's error as empty. If that matters, save it as .xlsx."
)

Rows = dict[int, list[str]]
"""Those that hold something, by their number."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_OR_LOCKED))


def workbook_grids(content: bytes) -> list[Grid]:
    try:
        has_formats = content.startswith(_ZIP) and _is_xlsx(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            shown = (each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible)
            names = [each.name for each in shown if each.typ == SheetTypeEnum.WorkSheet]
            formatted = _formatted_rows(content, names) if has_formats else {}
            return [_grid(book.get_sheet_by_name(name), formatted.get(name)) for name in names]
    except UsageError:
        raise
    except PasswordError:
        raise UsageError("it is a workbook with a password: save it without one") from None
    except Exception as error:  # the libraries raise whatever their parsers do
        raise UsageError(f"it is not a readable .xlsx, .xls or .ods workbook ({error})") from None


def _is_xlsx(content: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.refuse_past(limits.SHEET_BYTES, sum(each.file_size for each in archive.infolist()), "unpacked, it")
        return "content.xml" not in archive.namelist()


def _grid(sheet: Any, rows: Rows | None) -> Grid:
    notice = _BARE_VALUES if rows is None else ""
    if rows is None:
        _refuse_sprawl(sheet.name, *(at + 1 for at in sheet.end or (0, 0)))
        rows = {number: list(map(_text, row)) for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1)}
    width = max(map(len, rows.values()), default=0)
    for row in rows.values():
        row += [""] * (width - len(row))
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():  # a cell merged down speaks for each row
        for number in range(top + 2, bottom + 2) if top + 1 in rows and column < width else ():
            if number in rows:
                rows[number][column] = rows[top + 1][column]
    return Grid(list(rows.items()), sheet=sheet.name, notice=notice)


def _formatted_rows(content: bytes, names: list[str]) -> dict[str, Rows]:
    from openpyxl import load_workbook

    with (
        warnings.catch_warnings(action="ignore"),  # about styles and extensions, which are not read
        closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as values,
        closing(load_workbook(io.BytesIO(content), read_only=True)) as formulas,
    ):
        return {name: _rows(values[name], formulas[name]) for name in names}


def _rows(values: Any, formulas: Any) -> Rows:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # the size that a sheet declares takes in cells that are only formatted
    rows: Rows = {}
    width = cells_seen = 0
    for number, (cells, written) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        limits.refuse_past(limits.SHEET_CELLS, cells_seen := cells_seen + len(cells), f"'{values.title}'", "cells")
        row = list(map(_cell, cells, written))
        while row and not row[-1]:
            row.pop()
        if row:
            rows[number], width = row, max(width, len(row))
            _refuse_sprawl(values.title, number, width)
    return rows


def _refuse_sprawl(name: str, rows: int, columns: int) -> None:
    limits.refuse_past(
        limits.SHEET_CELLS, rows * columns, f"up to row {rows:,} and column {columns:,}, '{name}'", "cells"
    )


def _cell(cell: Any, formula: Any) -> str:
    if cell.value is None:
        never_calculated = formula.data_type == "f" and cell.data_type == "n"
        return Lost(formula.value) if never_calculated else ""
    return Lost(cell.value) if cell.data_type == "e" else _text(cell.value, cell.number_format)


def _text(value: object, shown_as: str = "") -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    match value:
        case bool():
            return str(value).lower()
        case int() | float():
            return _number(value, shown_as)
        case datetime() | time():
            return Exact(str(value.replace(microsecond=0)).removesuffix(":00"))
        case date() | timedelta():
            return Exact(value)
    return str(value)


def _number(value: float, shown_as: str) -> str:
    """With the zeros that the sheet shows before and after it, and never rounded to what it shows."""
    number = Decimal(f"{value:.{_EXACT_DIGITS}g}")
    if number.adjusted() >= _EXACT_DIGITS:
        return Lost(f"{value:.5E}")
    shown_as = re.sub(r'"[^"]*"|\[[^]]*]|\\', "", shown_as.partition(";")[0])
    if "%" in shown_as:
        return Exact(f"{number.scaleb(2):f}%")
    if re.fullmatch(r"0[0 -]+", shown_as) and value >= 0 and value == int(value):
        digits = list(str(int(value)).zfill(shown_as.count("0")))
        shaped = [digits.pop() if each == "0" else each for each in reversed(shown_as)]
        return Exact("".join(digits + shaped[::-1]))
    places = len(found[1]) if (found := re.search(r"\.(0+)", shown_as)) else 0
    return Exact(f"{number:.{places}f}" if number == round(number, places) else f"{number:f}")
