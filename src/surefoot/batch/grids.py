"""Parses CSV or JSON text into grids of cells.

CSV gives one grid for each possible separator, and `sheet` picks the best.
"""

from __future__ import annotations

import csv
import io
import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from surefoot.core.errors import UsageError, not_json
from surefoot.core.text import clip
from surefoot.store.data_files import unguarded

_SEPARATORS = ",;\t|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.I)
_PADDED_QUOTATION = re.compile(r'("(?:[^"]|"")*+")(?: +(?=[,;\t|\r\n]|\Z))?')
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_MOST_DIGITS = 400


class Exact(str):
    """Marks a number or date that its file stored as one, so that there is no doubt about how to read it."""


class Lost(str):
    """Marks a cell whose value the file does not hold, such as a formula's error."""


@dataclass
class Grid:
    lines: list[tuple[int, list[str]]] = field(default_factory=list)
    """Each row comes with its line number in the file."""
    separator: str = ""
    sheet: str = ""
    fault: str = ""
    """It says why the text could not be read to its end."""
    hidden: set[int] = field(default_factory=set)
    """These are the numbers of the rows that a filter or a person has hidden."""


def text_grids(text: str) -> list[Grid]:
    if declared := _DECLARED_SEPARATOR.match(text):
        return [_separated(text[declared.end() :], declared[1])]
    return [_separated(text, each) for each in _SEPARATORS if each == "," or each in text]


def _separated(text: str, separator: str) -> Grid:
    """Many programs quote nothing between tabs, so there a quotation mark that encloses no whole cell is text."""
    grid = _read(_PADDED_QUOTATION.sub(r"\1", text), separator, '"')
    return _read(text, separator, None) if grid.fault and separator == "\t" else grid


def _read(text: str, separator: str, quotation_mark: str | None) -> Grid:
    grid, number, lines = Grid(separator=separator), 1, io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, quotechar=quotation_mark, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            grid.lines.append(
                (number, [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(c)) else unguarded(c) for c in cells])
            )
            number = reader.line_num + 1
    except csv.Error as error:
        grid.fault = f"line {number} has a quotation mark that is not closed, or not doubled inside a cell ({error})"
    return grid


def json_grid(text: str) -> Grid:
    """Reads a list of objects, an object that wraps such a list, or objects one after another."""
    decoder = json.JSONDecoder(parse_float=_json_number, parse_int=Exact)
    found: list[Any] = []
    at = 0
    try:
        while start := re.compile(r"\S").search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            found.append(value)
    except ValueError as error:
        raise not_json("it", error) from None
    except RecursionError:
        raise UsageError("its JSON is nested too deeply: give a list of flat objects") from None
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


def _json_number(written: str) -> str:
    """Returns the number written out in full. It refuses one such as 1e999999999, which would have a billion digits."""
    if abs(float(written.lower().partition("e")[2] or 0)) > _MOST_DIGITS:
        raise UsageError(f"the number {clip(written, 40)} would have more than {_MOST_DIGITS} digits")
    return Exact(f"{Decimal(written):f}")


def _json_cell(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
