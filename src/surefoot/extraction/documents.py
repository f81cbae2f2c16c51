"""Reads a file for `read_file`: a CSV or a workbook as rows, JSON as data, and a PDF or anything else as text."""

from __future__ import annotations

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from surefoot.core.decoding import decoded
from surefoot.core.errors import Refused, not_json
from surefoot.core.lexicon import lexicon
from surefoot.extraction.sql import distinct
from surefoot.extraction.totals import is_surely_a_total
from surefoot.store.data_files import unescaped, unguarded

_LARGEST_FILE = 50_000_000
_MOST_ROWS = 1_000_000
_FIRST_LINES = 20
_SEPARATORS = ",;\t|"


class Document(NamedTuple):
    data: Any
    notices: list[str]


def read_document(path: Path, sheet: str = "", encoding: str | None = None) -> Document:
    """Raises `Refused` if the file is not what its name says."""
    if path.stat().st_size > _LARGEST_FILE:
        raise Refused("invalid", f"{path.name} is larger than the limit of {_LARGEST_FILE // 10**6} MB")
    content, kind = path.read_bytes(), path.suffix.lower()
    try:
        if kind == ".pdf":
            return Document(_pdf_text(content), [])
        if kind == ".xlsx":
            return _with_its_total(*_workbook_rows(content, sheet))
        text, notice, _ = decoded(content, encoding)
        notices = [notice] if notice else []
        if kind in (".csv", ".tsv"):
            return _with_its_total(csv_rows(text), notices)
        return Document(json.loads(text) if kind == ".json" else text, notices)
    except Exception as error:  # a damaged file can make these parsers raise anything
        why = not_json("it", error) if isinstance(error, json.JSONDecodeError) else error
        raise Refused("invalid", f"{path.name} cannot be read: {why}") from None


def _with_its_total(rows: list[dict[str, Any]], notices: list[str]) -> Document:
    label = next((each for row in rows[-1:] for each in row.values() if each != ""), "")
    texts = [{name: str(each) for name, each in row.items()} for row in rows]
    if texts and is_surely_a_total(texts[-1], texts[:-1]):
        return Document(rows[:-1], [*notices, f'left out the last row, "{label}", which is the sum of the others'])
    is_a_total = str(label) in lexicon("reading")["summary_row"]
    return Document(rows, notices + [f'the last row is "{label}": leave it out of sums and counts'] * is_a_total)


def csv_rows(text: str) -> list[dict[str, Any]]:
    def lines(separator: str) -> Iterable[list[str]]:
        read = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        return (list(map(unguarded, line)) for line in read if line)

    def fit(separator: str) -> tuple[int, int]:
        """Returns how many of the first lines the separator cuts into the same number of cells, and that number."""
        widths = Counter(len(line) for line in islice(lines(separator), _FIRST_LINES) if len(line) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    first, _, rest = text.partition("\n")
    if first.startswith("sep=") and len(first.rstrip("\r")) == 5:
        text = rest
        return _records(lines(first[4]))
    return _records(lines(max(_SEPARATORS, key=fit)))


def _records(lines: Iterable[Sequence[Any]]) -> list[dict[str, Any]]:
    """Returns the lines as rows.

    The first line names the columns, unless it is a title: one cell, over lines of several.
    """

    def size(line: Sequence[Any]) -> int:
        return sum(each is not None and bool(str(each).strip()) for each in line)

    filled: Iterator[Sequence[Any]] = filter(size, lines)
    first = list(islice(filled, _FIRST_LINES))
    titles = next((at for at, line in enumerate(first[:-1]) if size(line) > 1), 0)
    is_a_title = titles and all(size(line) > 1 for line in first[titles : titles + 2]) and first[0][0]
    filled = chain(first[titles if is_a_title else 0 :], filled)
    head, rows = list(next(filled, ())), list[list[Any]]()
    for line in filled:
        if any(each not in (None, "") for each in line[len(head) :]):
            raise ValueError(f"row {len(rows) + 1} has more cells than there are column names")
        if len(rows) == _MOST_ROWS:
            raise ValueError(f"it has more than {_MOST_ROWS:,} rows")
        rows.append([*line, *[None] * len(head)])
    names = distinct(["" if each is None else str(each) for each in head])
    used = [at for at, name in enumerate(head) if size([name]) or size([row[at] for row in rows])]
    return [{names[at]: _cell(row[at]) for at in used} for row in rows]


def _cell(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value if isinstance(value, int | float) else "" if value is None else unescaped(str(value)).strip()


def _workbook_rows(content: bytes, name: str) -> Document:
    from surefoot.extraction.xlsx import xlsx_sheets

    with xlsx_sheets(content) as sheets:
        titles = [each.title for each in sheets]
        if name and name not in titles:
            raise ValueError(f"it has no sheet '{name}', only {', '.join(titles)}")
        rows = _records([*map(_saved_value, cells)] for _, cells in sheets[titles.index(name) if name else 0].rows())
    others = "" if name else ", ".join(titles[1:])
    return Document(rows, [f"this is the sheet '{titles[0]}'; there are also {others}"] * bool(others))


def _saved_value(cell: Any) -> Any:
    if cell.data_type == "f":
        raise ValueError(f"the formula in {cell.coordinate} has no saved value: open the file and save it")
    return cell.value


def _pdf_text(content: bytes) -> str:
    from pypdf import PdfReader

    text = "\n\n".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages).strip()
    if not text:
        raise ValueError("it holds no text, and may be a scan")
    return text
