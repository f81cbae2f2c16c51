"""A grid for each visible sheet of an xlsx, xls or ods workbook."""

from __future__ import annotations

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from typing import Any
from xml.parsers import expat

from surefoot.batch.grids import Grid, Lost
from surefoot.batch.open_document import ods_sheets
from surefoot.batch.workbook_cells import cell_text
from surefoot.batch.worksheet import Worksheet
from surefoot.core import limits
from surefoot.core.errors import UsageError
from surefoot.store.data_files import unescaped

_ZIP, _OLD_OR_LOCKED = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LOCKED = "it is a workbook with a password: save it without one"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_OR_LOCKED))


def workbook_grids(content: bytes) -> list[Grid]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            return [each.grid() for each in (_zipped_sheets if content.startswith(_ZIP) else _xls_sheets)(content)]
    except UsageError:
        raise
    except Exception as error:  # the libraries raise whatever their parsers do
        if "EncryptedPackage".encode("utf-16-le") in content or "encrypted" in str(error):
            raise UsageError(_LOCKED) from None
        raise UsageError(f"it is not a readable .xlsx, .xls or .ods workbook ({error})") from None


def _zipped_sheets(content: bytes) -> Iterator[Worksheet]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.refuse_past(limits.SHEET_BYTES, sum(each.file_size for each in archive.infolist()), "unpacked, it")
        names = archive.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise UsageError(_LOCKED)
        yield from ods_sheets(archive.open("content.xml")) if "content.xml" in names else _xlsx_sheets(content)


def _xlsx_sheets(content: bytes) -> Iterator[Worksheet]:
    from openpyxl import load_workbook

    with (
        closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as values,
        closing(load_workbook(io.BytesIO(content), read_only=True)) as formulas,
    ):
        for each, written in zip(values.worksheets, formulas.worksheets, strict=True):
            if each.sheet_state == "visible":
                yield _xlsx_sheet(each, written)


def _xlsx_sheet(values: Any, formulas: Any) -> Worksheet:
    for each in (values, formulas):
        each.reset_dimensions()  # the size that a sheet declares takes in cells that are only formatted
    sheet, cells_seen = Worksheet(values.title), 0
    for number, (cells, written) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        limits.refuse_past(limits.SHEET_CELLS, cells_seen := cells_seen + len(cells), f"'{values.title}'", "cells")
        sheet.add(number, list(map(_xlsx_cell, cells, written)))
    _read_layout(values, sheet)
    return sheet


def _read_layout(values: Any, sheet: Worksheet) -> None:
    """In its read-only mode, openpyxl tells neither which rows are hidden nor which cells are merged."""
    from openpyxl.worksheet.cell_range import CellRange

    number = 0

    def note(tag: str, attributes: dict[str, str]) -> None:
        nonlocal number
        if tag.endswith("main row"):
            number = int(attributes.get("r", number + 1))
            if attributes.get("hidden") in ("1", "true"):
                sheet.hidden.add(number)
        elif tag.endswith("main mergeCell"):
            merged = CellRange(attributes["ref"])
            sheet.merged.append((merged.min_row, merged.max_row, merged.min_col - 1))

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = note
    with values._get_source() as source:
        parser.ParseFile(source)


def _xlsx_cell(cell: Any, formula: Any) -> str:
    if cell.value is None:
        never_calculated = formula.data_type == "f" and cell.data_type == "n"
        return Lost(formula.value) if never_calculated else ""
    if isinstance(cell.value, str):
        return Lost(cell.value) if cell.data_type == "e" else unescaped(cell.value)
    return cell_text(cell.value, cell.number_format)


def _xls_sheets(content: bytes) -> Iterator[Worksheet]:
    import xlrd

    with xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    ) as book:
        for each in (each for each in book.sheets() if not each.visibility):
            sheet = Worksheet(each.name)
            for at in range(each.nrows):
                sheet.add(at + 1, [_xls_cell(cell, book) for cell in each.row(at)])
            sheet.hidden = {at + 1 for at, row in each.rowinfo_map.items() if row.hidden}
            sheet.merged = [(top + 1, bottom, column) for top, bottom, column, _ in each.merged_cells]
            yield sheet


def _xls_cell(cell: Any, book: Any) -> str:
    import xlrd
    from openpyxl.styles.numbers import is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    if cell.ctype == xlrd.XL_CELL_ERROR:
        return Lost(xlrd.error_text_from_code[cell.value])
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return cell_text(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value)
    value, number_format = cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
    if is_timedelta_format(number_format):
        value = timedelta(days=value)
    elif cell.ctype == xlrd.XL_CELL_DATE:
        value = from_excel(value, MAC_EPOCH if book.datemode else WINDOWS_EPOCH)
    return cell_text(value, number_format)
