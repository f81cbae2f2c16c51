"""The ways in which a file could be a grid of cells: one for each separator, or for each sheet of a workbook."""

from __future__ import annotations

import csv
import io
import json
import re
import warnings
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from surefoot.core.errors import UsageError, not_json

_SEPARATORS = ",;\t|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.I)
_PADDED_QUOTATION = re.compile(r'("(?:[^"]|"")*+")(?: +(?=[,;\t|\r\n]|\Z))?')
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_EXACT_DIGITS = 15
"""A spreadsheet keeps no more of a number."""


class Exact(str):
    """A number or date that its file stored as one, so that there is no doubt about how to read it."""


class Lost(str):
    """A cell whose value the file does not hold."""


@dataclass
class Grid:
    lines: list[tuple[int, list[str]]] = field(default_factory=list)
    """The rows, each with its number in the file."""
    separator: str = ""
    sheet: str = ""
    fault: str = ""
    """Why it could not be read to its end."""


def text_grids(text: str) -> list[Grid]:
    if declared := _DECLARED_SEPARATOR.match(text):
        return [_separated(text[declared.end() :], declared[1])]
    return [_separated(text, each) for each in _SEPARATORS if each == "," or each in text]


def _separated(text: str, separator: str) -> Grid:
    grid, number = Grid(separator=separator), 1
    text = _PADDED_QUOTATION.sub(r"\1", text)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            grid.lines.append((number, [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(c)) else c for c in cells]))
            number = reader.line_num + 1
    except csv.Error as error:
        grid.fault = f"line {number} has a quotation mark that is not closed, or not doubled inside a cell ({error})"
    return grid


def json_grid(text: str) -> Grid:
    """A list of objects, an object that wraps one, or objects one after another."""
    decoder = json.JSONDecoder(parse_float=lambda digits: Exact(f"{Decimal(digits):f}"), parse_int=Exact)
    found: list[Any] = []
    at = 0
    try:
        while start := re.compile(r"\S").search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            found.append(value)
    except ValueError as error:
        raise not_json("it", error) from None
    if len(found) == 1:
        inner = found[0].values() if isinstance(found[0], dict) else ()
        lists = [each for each in inner if isinstance(each, list) and each and isinstance(each[0], dict)]
        found = found[0] if isinstance(found[0], list) else lists[0] if len(lists) == 1 else found
    for number, record in enumerate(found, 1):
        if not isinstance(record, dict):
            raise UsageError(f'item {number} is not an object such as {{"Name": "Ada"}}')
    names = list(dict.fromkeys(name for record in found for name in record))
    rows = ([_json_cell(record.get(name)) for name in names] for record in found)
    return Grid([(0, names), *enumerate(rows, 1)])


def _json_cell(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def workbook_grids(content: bytes) -> list[Grid]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            values, formulas = (load_workbook(io.BytesIO(content), data_only=each) for each in (True, False))
    except Exception as error:  # the library raises whatever its parsers do
        raise UsageError(f"it is not a readable .xlsx workbook ({error})") from None
    return [_sheet_grid(each, formulas[each.title]) for each in values.worksheets if each.sheet_state == "visible"]


def _sheet_grid(sheet: Any, formulas: Any) -> Grid:
    rows = [[_sheet_cell(cell, formulas.cell(cell.row, cell.column)) for cell in row] for row in sheet.iter_rows()]
    for merged in sheet.merged_cells.ranges:  # a cell merged down its column speaks for each of those rows
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return Grid(list(enumerate(rows, 1)), sheet=sheet.title)


def _sheet_cell(cell: Any, formula: Any) -> str:
    value = cell.value
    if value is None:
        never_calculated = formula.data_type == "f" and cell.data_type == "n"
        return Lost(formula.value) if never_calculated else ""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    match value:
        case bool():
            return str(value).lower()
        case int() | float():
            return _sheet_number(value, cell.number_format)
        case datetime() | time():
            return Exact(str(value.replace(microsecond=0)).removesuffix(":00"))
        case date() | timedelta():
            return Exact(value)
    return Lost(value) if cell.data_type == "e" else str(value)


def _sheet_number(value: float, shown_as: str) -> str:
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
