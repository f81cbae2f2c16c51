"""Reads a batch's rows from a CSV, JSON, text or workbook file, as people really save them.

A file gives several grids of cells: one for each sheet of a workbook, or for each separator that a CSV file may have.
The grid and the header row are those with the best `_HeaderScore`, so a title above the table does no harm. A file that
would have to be guessed about is refused.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

from surefoot.batch.grids import Grid, json_grid, text_grids
from surefoot.batch.workbooks import is_workbook, workbook_grids
from surefoot.core import limits
from surefoot.core.allocation import collector_paused
from surefoot.core.decoding import decoded
from surefoot.core.errors import UsageError
from surefoot.core.text import clip, fold, has_letters

_ROWS_ABOVE_A_HEADER = 30
_UNIT = re.compile(r"\([^()]{1,12}\)|\[[^][]{1,12}]|[-%$£€]|[kcm]?[gm]|EUR|USD|GBP")
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.I)
_INVISIBLE = str.maketrans("", "", "\u200b\ufeff")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[Row]
    separator: str = ""
    encodings: tuple[str, ...] = ()
    """If the encoding was guessed, this holds that one, and then the others that are nearly as likely."""
    hidden: list[int] = field(default_factory=list)
    """These line numbers were left out because their rows are hidden."""

    def column(self, name: str) -> str | None:
        """Returns the column that a name means, ignoring letter case and spacing."""
        alike = [each for each in self.columns if column_key(each) == column_key(name)]
        if name in alike:
            return name
        if len(alike) < 2:
            return next(iter(alike), None)
        raise UsageError(f"{{{name}}} could be the column {' or '.join(map(repr, alike))}: rename one")


class _HeaderScore(NamedTuple):
    """Scores are compared field by field. The last favours the separator that splits the rows into most cells."""

    wanted_names: int
    is_full_width: bool
    usual_width: int


def read_sheet(
    path: Path, wanted: Collection[str], *, encoding: str | None = None, sheet: str | None = None, hidden: bool = False
) -> Sheet:
    """Reads the file, taking as its header the row that best holds the `wanted` names.

    Raises `UsageError` rather than guess.
    """
    keys = set(map(column_key, wanted))
    with _content_of(path) as content, collector_paused():
        text, _, encodings = ("", "", ()) if is_workbook(content) else decoded(content, encoding)
        grids = workbook_grids(content) if is_workbook(content) else _text_grids(text, path.suffix)
        for grid in grids:
            grid.lines = [(number, cells) for number, cells in grid.lines if any(map(_trimmed, cells))]
            grid.hidden = set() if hidden else grid.hidden
        return replace(_table(_best(grids, keys, sheet), keys), encodings=encodings)


def read_goals(path: Path, encoding: str | None) -> Sheet:
    """Reads a text file that has a goal on each line."""
    with _content_of(path) as content:
        text, _, encodings = decoded(content, encoding)
        lines = enumerate(map(str.strip, text.splitlines()), 1)
        if not (rows := [Row(number, {"goal": line}) for number, line in lines if line and not line.startswith("#")]):
            raise UsageError("it holds no goals: write one on each line")
        return Sheet(["goal"], rows, encodings=encodings)


@contextmanager
def _content_of(path: Path) -> Iterator[bytes]:
    """Gives the file's bytes, and puts its name before any `UsageError` from the block."""
    try:
        limits.refuse_past(limits.SHEET_BYTES, path.stat().st_size, "it")
        yield path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _text_grids(text: str, suffix: str) -> list[Grid]:
    is_json = suffix.lower() in (".json", ".jsonl", ".ndjson") or "".join(text[:99].split()).startswith(("[{", '{"'))
    return [json_grid(text)] if is_json else text_grids(text)


def _best(grids: list[Grid], keys: set[str], sheet: str | None) -> Grid:
    if sheet is not None:
        names = ", ".join(each.sheet for each in grids if each.sheet) or "none"
        if not (grids := [each for each in grids if column_key(each.sheet) == column_key(sheet)]):
            raise UsageError(f"there is no sheet '{sheet}' (it has {names})")
    if not (filled := [each for each in grids if each.lines]):
        raise UsageError(next((each.fault for each in grids if each.fault), "it is empty"))
    best = max(filled, key=lambda grid: max(_header_scores(grid, keys)))
    rivals = [each.sheet for each in filled if max(_header_scores(each, keys)).wanted_names == len(keys)]
    if best.sheet and len(rivals) > 1:
        raise UsageError(f"the sheets {' and '.join(map(repr, rivals))} all have these columns: choose with --sheet")
    return best


def _header_scores(grid: Grid, keys: set[str]) -> list[_HeaderScore]:
    rows = [[column_key(each) for each in cells if _trimmed(each)] for _, cells in grid.lines[:_ROWS_ABOVE_A_HEADER]]
    usual = max(multimode(map(len, rows)))
    return [_HeaderScore(len(keys.intersection(row)), len(row) >= usual, usual) for row in rows]


def _table(grid: Grid, keys: set[str]) -> Sheet:
    if grid.fault:
        raise UsageError(grid.fault)
    scores = _header_scores(grid, keys)
    (_, header), *lines = grid.lines[scores.index(max(scores)) :]
    hidden = [number for number, _ in lines if number in grid.hidden]
    if hidden and not (lines := [(number, cells) for number, cells in lines if number not in grid.hidden]):
        raise UsageError("every row below the header is hidden: clear the filter, or give --hidden-rows")
    header = [" ".join(_trimmed(each).split()) for each in header]
    columns: dict[int, str] = {}
    for at, name in enumerate(header):
        if name and header.count(name) > 1 and column_key(name) in keys:
            raise UsageError(f"two columns are named '{name}': rename one")
        if name or any(_trimmed(cell) for _, cells in lines for cell in cells[at : at + 1]):
            columns[at] = name if name and name not in columns.values() else f"{name or 'column'} {at + 1}"
    rows = []
    for number, cells in lines:
        _refuse_misfit(number, cells, len(header), len(columns))
        cells = [*map(_trimmed, cells), *[""] * len(header)]
        if cells[: len(header)] != header:  # files that were joined repeat it
            rows.append(Row(number, {name: cells[at] for at, name in columns.items()}))
    if not rows:
        raise UsageError(f"there are no rows below the header ({clip(', '.join(columns.values()), 80)})")
    _refuse_units_and_totals(rows)
    return Sheet(list(columns.values()), rows, grid.separator, hidden=hidden)


def _refuse_misfit(number: int, cells: list[str], width: int, columns: int) -> None:
    shown = f"line {number}"  # Its cells are not quoted, since any of them may be a password.
    if any(map(_trimmed, cells[width:])):
        raise UsageError(f"{shown} has {len(cells)} cells, and the header {width}: quote cells that hold the separator")
    if len(cells) == 1 and columns > 1:
        raise UsageError(f"{shown} has one cell, and the header {width}: remove it if it is a note")


def _refuse_units_and_totals(rows: list[Row]) -> None:
    """Raises for a row of units or of totals, which would be sent to the site like any other."""
    first, last = ([cell for cell in row.cells.values() if cell] for row in (rows[0], rows[-1]))
    if len(rows) > 1 and all(map(_UNIT.fullmatch, first)):
        raise UsageError(f"line {rows[0].line} looks like units ('{first[0]}'): remove it, or move it down")
    if len(rows) > 1 and _TOTAL.fullmatch(last[0]) and not any(map(has_letters, last[1:])):
        raise UsageError(f"line {rows[-1].line} looks like totals ('{last[0]}'): remove it, or move it up")


def _trimmed(cell: str) -> str:
    """Returns the cell without surrounding or invisible space.

    One that needs no trimming keeps its type, such as `Exact`.
    """
    trimmed = (cell if cell.isascii() else cell.translate(_INVISIBLE)).strip()
    return cell if trimmed == cell else trimmed


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    return "".join(each for each in fold(_trimmed(name)) if each not in " _-")
