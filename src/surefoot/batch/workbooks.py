"""Reads each visible sheet of an xlsx, xls or ods workbook as a `Grid` of text cells, for a batch."""

from __future__ import annotations

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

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
    from surefoot.extraction.xlsx import xlsx_sheets

    with xlsx_sheets(content) as sheets:
        for each in (each for each in sheets if each.is_visible):
            sheet, cells_seen = Worksheet(each.title), 0
            for number, cells in each.rows():
                cells_seen += len(cells)
                limits.refuse_past(limits.SHEET_CELLS, cells_seen, f"'{each.title}'", "cells")
                sheet.add(number, list(map(_xlsx_cell, cells)))
            sheet.hidden, sheet.merged = each.hidden, each.merged
            yield sheet


def _xlsx_cell(cell: Any) -> str:
    if isinstance(cell.value, str):
        is_an_error_or_unsaved_formula = cell.data_type in ("e", "f")
        return Lost(cell.value) if is_an_error_or_unsaved_formula else unescaped(cell.value)
    return "" if cell.value is None else cell_text(cell.value, cell.number_format)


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
