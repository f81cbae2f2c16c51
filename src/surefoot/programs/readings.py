"""Implements a program's `number` and `date` functions.

A text such as "1.250" or "03/04/2031" is ambiguous alone, so it is parsed in the notation of its column and its page.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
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
        self._page_cache: tuple[Snapshot | None, list[Notation], Notation] = None, [], Notation()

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

    def _read(self, text: str, read: Callable[[Notation], T | None]) -> T | None:
        """Parses the text by each column that contains it, and returns the value only if they all agree."""
        noted = [each for columns in self._lists.values() for each in columns]
        holders = [each for each in noted if text in each.column]
        if not holders:
            if re.fullmatch(r"[\d.-]+", text) and (plain := read(Notation())) is not None:  # as an input mostly is
                return plain
            on_page, page = self._on_the_page()
            holders = [each for each in on_page if text in each.column]
            holders = holders or [each for each in noted + on_page if text in each.column_text]
            # A bare figure that the page does not show may be the program's own, and so in Python's notation.
            is_own = re.fullmatch(r"-?\d+[.,]\d+", text) and text not in page.around
            holders = holders or ([page, Notation(language="en")] if is_own else [page])
        found = {value for each in holders if (value := read(each)) is not None}
        return found.pop() if len(found) == 1 else None

    def _on_the_page(self) -> tuple[list[Notation], Notation]:
        if (page := self._snapshotter.latest) and page is not self._page_cache[0]:
            notation, lists = Notation.of(page), ([row.cells for row in each.rows] for each in lists_of(page.root))
            self._page_cache = page, [each for rows in lists for each in _columns(rows, notation)], notation
        return self._page_cache[1:]


def _columns(rows: Sequence[Mapping[str, str]], page: Notation) -> list[Notation]:
    names = {name for row in rows for name in row}
    around = " ".join([page.around, *(cell for row in rows for cell in row.values())])
    return [replace(page, column={row.get(name, "") for row in rows}, around=around) for name in names]
