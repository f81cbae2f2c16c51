"""Writes a batch's `--out` file, which has the sheet's own columns and each row's result, and recognises such a file as input."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from surefoot.batch.grids import Exact
from surefoot.batch.job import Ending
from surefoot.batch.sheet import Sheet
from surefoot.core.figures import on_one_line
from surefoot.store.data_files import write_data

_ADDED = ("status", "reason", "answer", "data", "downloads", "run_id")
_ONLY_IF_USED = ("data", "downloads")
_PREFIX = "surefoot_"
"""The added columns get this prefix if the sheet has one of their names itself."""


def input_columns(sheet: Sheet) -> list[str]:
    """Returns the sheet's columns, without those that an earlier batch added as its results."""
    prefix = _PREFIX if f"{_PREFIX}run_id" in sheet.columns else ""
    if not all(prefix + each in sheet.columns for each in _ADDED if each not in _ONLY_IF_USED):
        return list(sheet.columns)
    added = [prefix + each for each in _ADDED]
    return [each for each in sheet.columns if not (each in added or _is_our_changes(each, sheet.columns, prefix))]


def earlier_batches(sheet: Sheet) -> set[str]:
    """Returns the ids of the batches whose results the sheet holds."""
    added = {"run_id", f"{_PREFIX}run_id"}.intersection(sheet.columns).difference(input_columns(sheet))
    return {row.cells[column].partition("-")[0] for column in added for row in sheet.rows}


def _is_our_changes(column: str, columns: Sequence[str], prefix: str) -> bool:
    """Returns whether a batch added this column. A `changes` column before `run_id` is the sheet's own."""
    return column in ("changes", f"{_PREFIX}changes") and columns.index(column) > columns.index(f"{prefix}run_id")


def write_report(sheet: Sheet, endings: Iterable[Ending], path: Path) -> None:
    endings, own = list(endings), input_columns(sheet)
    added = [name for name in _ADDED if name not in _ONLY_IF_USED or any(getattr(each, name) for each in endings)]
    prefix = _PREFIX if set(own) & set(_ADDED) else ""
    records = [
        {name: _typed(row.cells[name]) for name in own} | {prefix + name: getattr(ending, name) for name in added}
        for row, ending in zip(sheet.rows, endings, strict=True)
    ]
    if any(each.changes for each in endings):
        name, is_a_sheet = f"{_PREFIX if 'changes' in own else prefix}changes", path.suffix.lower() in (".csv", ".xlsx")
        for record, ending in zip(records, endings, strict=True):
            lines = (on_one_line(f"{each['status']}: {each['label']}") for each in ending.changes)
            record[name] = "\n".join(lines) if is_a_sheet else ending.changes
    write_data(records, path)


def _typed(cell: str) -> Any:
    """Returns a cell that was read as a number as a number again, if none of its digits would be lost."""
    with contextlib.suppress(ValueError):
        if isinstance(cell, Exact) and len(cell) <= 15 and str(number := json.loads(cell)) == cell:
            return number
    return str(cell)
