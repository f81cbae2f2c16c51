"""Runs the `sql` action's query over rows, in a read-only SQLite database in memory."""

from __future__ import annotations

import re
import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from decimal import Decimal
from typing import Any

from surefoot.core.errors import Refused
from surefoot.extraction.values import CURRENCY, MONEY, Notation, is_blank

Rows = Sequence[Mapping[str, Any]]

_MOST_ROWS = 100_000
_LONGEST_VALUE = 1_000_000
_LARGEST_INTEGER = 2**63
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_QUOTED = re.compile(r"""'(?:[^']|'')*'|"((?:[^"]|"")*)\"""")
_FIGURE = re.compile(r"\(?[-−+]?[\d.,'’\s]+\)?%?")
"""It is stricter than `Notation.number`, which reads "Gadget 250" as 250."""
_CODE = re.compile(r"0\d+|\d{19,}")


def query_rows(query: str, tables: Mapping[str, Rows], seconds: float) -> list[dict[str, Any]]:
    """Raises `Refused` for a query that is wrong, does more than read, or takes longer than `seconds`."""
    deadline, not_numbers = time.monotonic() + seconds, list[object]()
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("PRAGMA temp_store = MEMORY")
        layout = [_load(database, name, rows) for name, rows in tables.items()]
        _add_strict_sums(database, not_numbers)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        database.set_authorizer(lambda what, *_: sqlite3.SQLITE_OK if what in _READING else sqlite3.SQLITE_DENY)
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            cursor = database.execute(_QUOTED.sub(_as_name, query))
            found = cursor.fetchmany(_MOST_ROWS + 1)
        except sqlite3.Error as error:
            if "authoriz" in str(error):
                raise Refused("blocked", "sql only reads: write one SELECT") from None
            why = f"it took more than {seconds:g} s" if time.monotonic() > deadline else error
            raise Refused("invalid", f"query: {why}; the tables are {'; '.join(layout) or 'none yet'}") from None
        if not cursor.description:
            raise Refused("invalid", "query: write one SELECT")
        if not_numbers:
            raise Refused(
                "invalid",
                f"query: {not_numbers[0]!r} is not a number, or its column mixes currencies, so the total would be wrong",
            )
        if len(found) > _MOST_ROWS:
            raise Refused("invalid", f"query: it gives more than {_MOST_ROWS:,} rows")
        names = distinct([each[0].replace("`", "") for each in cursor.description])
        return [dict(zip(names, row, strict=True)) for row in found]


def distinct(names: Sequence[str]) -> list[str]:
    """Returns the column names, changed so that none is blank and no two differ only in case."""
    taken: dict[str, str] = {}
    for number, given in enumerate(names, 1):
        name = given.strip() or f"column {number}"
        while name.casefold() in taken:
            name = f"{name} {number}"
        taken[name.casefold()] = name
    return list(taken.values())


def _as_name(quoted: re.Match[str]) -> str:
    """Puts a "name" in backticks. SQLite takes a misspelt "name" for a string, but a misspelt `name` is an error."""
    return quoted[0] if quoted[1] is None else _name(quoted[1].replace('""', '"'))


def _name(text: str) -> str:
    return "`" + text.replace("`", "``") + "`"


def _load(database: sqlite3.Connection, table: str, rows: Rows) -> str:
    keys = list(dict.fromkeys(key for row in rows for key in row)) or ["value"]
    names, columns = distinct(keys), [_typed([row.get(key) for row in rows]) for key in keys]
    # With these, Price > '5' compares numbers, and Code = 12 text.
    kinds = ("NUMERIC" if any(isinstance(each, int | float) for each in column) else "TEXT" for column in columns)
    declared = ", ".join(f"{_name(name)} {kind}" for name, kind in zip(names, kinds, strict=True))
    database.execute(f"CREATE TABLE {_name(table)} ({declared})")
    database.executemany(f"INSERT INTO {_name(table)} VALUES ({','.join('?' * len(keys))})", zip(*columns, strict=True))
    return f"{table}({', '.join(names)})"


def _typed(column: list[Any]) -> list[Any]:
    """Converts a column that is mostly figures, such as "£1,250.50", to numbers.

    A column of codes stays text. So does one of several currencies, which cannot be added up.
    """
    texts = [None if each is None or each == "" else str(each) for each in column]
    if len({sign for each in texts if each for sign in CURRENCY.findall(each)}) > 1:
        return texts
    notation = Notation([each for each in texts if each], "en")
    cells: list[Any] = []
    for cell, text in zip(column, texts, strict=True):
        if isinstance(cell, float | bool):
            cells.append(cell)
        elif text is None or is_blank(text):
            cells.append(None)
        elif _CODE.fullmatch(text):
            return texts
        else:
            number = notation.number(text) if _FIGURE.fullmatch(MONEY.sub("1", text.strip())) else None
            cells.append(text if number is None else _plain(number))
    words = sum(isinstance(each, str) for each in cells)
    return cells if words < len(cells) - cells.count(None) - words else texts


def _plain(number: Decimal) -> float:
    return int(number) if abs(number) < _LARGEST_INTEGER and number == int(number) else float(number)


def _add_strict_sums(database: sqlite3.Connection, not_numbers: list[object]) -> None:
    """Replaces SQLite's own sums, which count text as 0 and make 0.1 + 0.2 into 0.30000000000000004."""

    class Sum:
        total, count = Decimal(0), 0

        def step(self, value: Any, sign: int = 1) -> None:
            if isinstance(value, int | float):
                self.total += sign * Decimal(value if isinstance(value, int) else f"{value:.15g}")
                self.count += sign
            elif value is not None:
                not_numbers.append(value)

        def inverse(self, value: Any) -> None:
            self.step(value, -1)

        def value(self) -> float | None:
            return _plain(self.total) if self.count else None

        def finalize(self) -> float | None:
            return self.value()

    class Average(Sum):
        def value(self) -> float | None:
            return _plain(self.total / self.count) if self.count else None

    aggregates: dict[str, Any] = {"sum": Sum, "total": Sum, "avg": Average}
    for name, aggregate in aggregates.items():
        database.create_window_function(name, 1, aggregate)
