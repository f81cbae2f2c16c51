"""Reading a file: a CSV or a workbook as rows, a PDF or anything else as text."""

from __future__ import annotations

import codecs
import csv
import io
import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any

from surefoot.core.errors import Refused
from surefoot.extraction.sql import distinct

_LARGEST_FILE = 50_000_000
_MOST_ROWS = 1_000_000
_SEPARATORS = ",;\t|"


def read_document(path: Path, sheet: str = "") -> Any:
    """Raises `Refused` if the file is not what its name says."""
    if path.stat().st_size > _LARGEST_FILE:
        raise Refused("invalid", f"{path.name} is larger than the limit of {_LARGEST_FILE // 10**6} MB")
    content = path.read_bytes()
    try:
        match path.suffix.lower():
            case ".csv" | ".tsv":
                return csv_rows(decoded(content))
            case ".xlsx":
                return _workbook_rows(content, sheet)
            case ".pdf":
                return _pdf_text(content)
            case ".json":
                return json.loads(decoded(content))
        return decoded(content)
    except Exception as error:  # a damaged file can make these parsers raise anything
        raise Refused("invalid", f"{path.name} cannot be read: {error}") from None


def decoded(content: bytes) -> str:
    """Excel writes UTF-16 with a mark, UTF-8 with a mark, or Windows' own code page."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    if b"\0" in content:
        raise ValueError("it is not text")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def csv_rows(text: str) -> list[dict[str, Any]]:
    def lines(separator: str) -> Iterable[list[str]]:
        return filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=separator))

    def fit(separator: str) -> tuple[bool, int]:
        widths = [len(line) for line, _ in zip(lines(separator), range(20), strict=False)] or [0]
        return (len(set(widths)) == 1 and widths[0] > 1, widths[0])

    first, _, rest = text.partition("\n")
    if first.startswith("sep=") and len(first.rstrip("\r")) == 5:
        text = rest
        return _records(lines(first[4]))
    return _records(lines(max(_SEPARATORS, key=fit)))


def _records(lines: Iterable[Sequence[Any]]) -> list[dict[str, Any]]:
    """The first line that is not empty names the columns."""
    filled = (line for line in lines if any(each not in (None, "") for each in line))
    head, rows = list(next(filled, ())), list[list[Any]]()
    for line in filled:
        if any(each not in (None, "") for each in line[len(head) :]):
            raise ValueError(f"row {len(rows) + 1} has more cells than there are column names")
        if len(rows) == _MOST_ROWS:
            raise ValueError(f"it has more than {_MOST_ROWS:,} rows")
        rows.append([*line, *[None] * len(head)])
    names = distinct(["" if each is None else str(each) for each in head])
    return [{name: _cell(each) for name, each in zip(names, row, strict=False)} for row in rows]


def _cell(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value if isinstance(value, int | float) else "" if value is None else str(value).strip()


def _workbook_rows(content: bytes, sheet: str) -> list[dict[str, Any]]:
    from openpyxl import load_workbook

    with closing(load_workbook(io.BytesIO(content), data_only=True)) as book:
        if sheet and sheet not in book.sheetnames:
            raise ValueError(f"it has no sheet '{sheet}', only {', '.join(book.sheetnames)}")
        return _records((book[sheet] if sheet else book.worksheets[0]).iter_rows(values_only=True))


def _pdf_text(content: bytes) -> str:
    from pypdf import PdfReader

    text = "\n\n".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages).strip()
    if not text:
        raise ValueError("it holds no text, and may be a scan")
    return text
