"""Writes a run's data to a file, in the format that the file's suffix names."""

from __future__ import annotations

import csv
import io
import json
import os
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from surefoot.core.errors import UsageError

_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
"""Text that already looks escaped is escaped again, so that `unguarded` restores it exactly."""
_XML_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.I)
_PLAIN_NUMBER = re.compile(r"[-+]?[$£€]?\d[\d,.]*%?|-|\+\d[\d ().-]*")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_CELL = 32_767


class CellTooLong(UsageError, OSError):
    """A value does not fit in an xlsx cell. It is an `OSError` so that callers treat it as any other failed write."""


def check_destination(path: Path) -> None:
    """Raises `UsageError` if `write_data` could not write there. Call it before doing the work."""
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"cannot write {path}: its name must end in one of {', '.join(_FORMATS)}")
    if path.is_dir():
        raise UsageError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise UsageError(f"cannot write {path}: permission denied")


def as_file(data: Any, suffix: str) -> bytes:
    from pydantic_core import to_jsonable_python

    return _FORMATS[suffix.lower()](to_jsonable_python(data, fallback=str))


def write_data(data: Any, path: Path) -> None:
    """Replaces the file atomically, so that a failure leaves the old one as it was."""
    check_destination(path)
    content, path = as_file(data, path.suffix), path.resolve()
    temporary = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        temporary.write_bytes(content)
        if path.exists():
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def unguarded(cell: str) -> str:
    """Returns a CSV's cell without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def unescaped(cell: str) -> str:
    """Returns an xlsx cell's text with escapes such as _x000D_ decoded, and with plain line ends."""
    return re.sub(r"\r\n?", "\n", _XML_ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _records(data: Any) -> list[Any]:
    """Returns the data as a list. An object that only wraps a list is unwrapped."""
    if isinstance(data, dict) and len(data) == 1 and isinstance(inner := next(iter(data.values())), list):
        return inner
    return data if isinstance(data, list) else [data]


def _grid(data: Any) -> list[list[Any]]:
    records = [each if isinstance(each, dict) else {"value": each} for each in _records(data)]
    names = list(dict.fromkeys(name for record in records for name in record))
    lines = [names, *([record.get(name) for name in names] for record in records)] if names else []
    return [[_json_line(each) if isinstance(each, dict | list) else each for each in line] for line in lines]


def _json_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _csv(data: Any) -> bytes:
    def escape_formula(value: Any) -> Any:
        """Prefixes an apostrophe to text that a spreadsheet would run as a formula."""
        is_formula = isinstance(value, str) and _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value)
        return f"'{value}" if is_formula else value

    out = io.StringIO()
    csv.writer(out).writerows(map(escape_formula, line) for line in _grid(data))
    text = out.getvalue()
    return _encoded(text if text.isascii() else f"\ufeff{text}")  # without a byte order mark, Excel misreads UTF-8


def _workbook(data: Any) -> bytes:
    from openpyxl import Workbook

    book, out = Workbook(), io.BytesIO()
    sheet, grid = book.worksheets[0], _grid(data)
    for row, line in enumerate(grid, 1):
        for column, value in enumerate(line, 1):
            if isinstance(value, str):
                sheet.cell(row, column, _cell_text(value, row, grid[0][column - 1])).data_type = "s"
            else:
                sheet.cell(row, column, value)
    sheet.freeze_panes = "A2"
    book.save(out)
    return out.getvalue()


def _cell_text(value: str, row: int, column: str) -> str:
    """Returns the text with Excel's escapes for what XML cannot hold. openpyxl would silently cut a long one."""
    text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if (length := len(text.encode("utf-16-le")) // 2) > _LONGEST_CELL:  # Excel counts UTF-16 units
        raise CellTooLong(
            f"row {row}, column '{column[:60]}' has {length:,} characters, and an xlsx cell holds at most "
            f"{_LONGEST_CELL:,}: use .csv or .json instead"
        )
    return text


def _json(data: Any) -> bytes:
    return _encoded(json.dumps(data, ensure_ascii=False, indent=1) + "\n")


def _json_lines(data: Any) -> bytes:
    return _encoded("".join(f"{_json_line(each)}\n" for each in _records(data)))


def _text(data: Any) -> bytes:
    return _encoded(data.rstrip("\n") + "\n") if isinstance(data, str) else _json(data)


_FORMATS: dict[str, Callable[[Any], bytes]] = {
    ".csv": _csv,
    ".xlsx": _workbook,
    ".json": _json,
    ".jsonl": _json_lines,
    ".txt": _text,
    ".md": _text,
    ".html": _text,
}
