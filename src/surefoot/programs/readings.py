"""Implements a program's `number` and `date` functions, which are given a text but not where it came from.

"1.250" or "03/04/2031" is ambiguous alone. A `Notation` settles it by context: the other cells of its column, the page's
language and the text around. So this file guesses where the text came from, and parses it in the notation of that place.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from surefoot.core.snapshot import Snapshot
from surefoot.extraction.choose import lists_of
from surefoot.extraction.values import Notation
from surefoot.perception.snapshotter import Snapshotter
from surefoot.programs.sandbox import Fault

T = TypeVar("T")


class CellParser:
    def __init__(self, snapshotter: Snapshotter) -> None:
        self._snapshotter = snapshotter
        self._lists: dict[tuple[str, ...], list[Notation]] = {}
        """It holds the notation of each column that has been read, keyed by the column names of its list."""
        self._page: Snapshot | None = None
        self._page_notation = Notation()
        self._page_columns: list[Notation] = []

    def note(self, rows: Sequence[Mapping[str, str]]) -> None:
        """Remembers a list's columns, since the program may leave the page before it parses a cell."""
        if rows:
            self._lists[tuple(rows[0])] = _columns(rows, Notation.of(self._snapshotter.latest))

    def number(self, text: Any, decimal: str | None = None) -> int | float:
        if isinstance(text, int | float):
            return text
        if decimal not in (None, ".", ","):
            raise Fault('decimal: give "." or ","')
        text = str(text)
        found = self._read(text, lambda notation: notation.number(text, decimal))
        if found is not None:
            return int(found) if found == found.to_integral_value() else float(found)
        if self._read(text, lambda notation: notation.number(text, ".")) is not None:
            raise Fault(f'{text!r} could be either of two numbers: give decimal="." or decimal=","')
        raise Fault(f"{text!r} does not hold one certain number: pass only the figure that you mean")

    def date(self, text: Any, day_first: bool | None = None) -> datetime.date:
        text = str(text)
        if found := self._read(text, lambda notation: notation.day(text, day_first)):
            return found
        if day_first is None and Notation().day(text, True):
            raise Fault(f"{text!r} could be either of two dates: give day_first=True or False")
        raise Fault(f"{text!r} does not hold one certain date: pass only its day, month and year")

    def _read(self, text: str, parse: Callable[[Notation], T | None]) -> T | None:
        """Parses the text by the first of these that applies, and returns None if that leaves it uncertain.

        1. It is a cell of a list that the program has read: that column decides.
        2. It is plain without any context, as inputs such as "50" and "2031-04-03" are: it is taken as it stands.
        3. Otherwise the current page is searched for its source.
        """
        columns_read = [column for columns in self._lists.values() for column in columns]
        if sources := [each for each in columns_read if text in each.column]:
            return _agreed(map(parse, sources))
        if re.fullmatch(r"[\d.-]+", text) and (value := parse(Notation())) is not None:
            return value
        return _agreed(map(parse, self._likely_sources(text, columns_read)))

    def _likely_sources(self, text: str, columns_read: list[Notation]) -> list[Notation]:
        self._study_current_page()
        if as_a_cell := [each for each in self._page_columns if text in each.column]:
            return as_a_cell
        # The program may have cut "1.250" out of the cell "1.250 kg".
        if within_a_cell := [each for each in columns_read + self._page_columns if text in each.column_text]:
            return within_a_cell
        # A bare figure that the page does not show may be the program's own, and so in Python's notation.
        if re.fullmatch(r"-?\d+[.,]\d+", text) and text not in self._page_notation.around:
            return [self._page_notation, Notation(language="en")]
        return [self._page_notation]

    def _study_current_page(self) -> None:
        if (page := self._snapshotter.latest) and page is not self._page:
            notation, lists = Notation.of(page), ([row.cells for row in each.rows] for each in lists_of(page.root))
            self._page_columns = [column for rows in lists for column in _columns(rows, notation)]
            self._page, self._page_notation = page, notation


def _agreed(readings: Iterable[T | None]) -> T | None:
    """Returns the value if all the notations that could parse the text gave the same one."""
    values = {each for each in readings if each is not None}
    return values.pop() if len(values) == 1 else None


def _columns(rows: Sequence[Mapping[str, str]], page: Notation) -> list[Notation]:
    names = {name for row in rows for name in row}
    around = " ".join([page.around, *(cell for row in rows for cell in row.values())])
    return [replace(page, column={row.get(name, "") for row in rows}, around=around) for name in names]
