"""Normalises the numbers and dates in a batch's column to 1234.5 and 2031-12-31, however the sheet writes them.

A column is converted only if at least half of its text cells are dates, or else numbers. It is read in both ways, as
day or month first, or with a decimal point or comma, and its cells settle which is right: 13/02/2031 settles 01/02/2031.
An `Exact` cell was stored as a number or date, and needs no reading. A `Lost` one has no value in the file.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from surefoot.batch.grids import Exact, Lost
from surefoot.batch.sheet import Sheet
from surefoot.core.dates import MONTH, month_number
from surefoot.core.errors import UsageError
from surefoot.core.lexicon import lexicon
from surefoot.core.text import spaced
from surefoot.policy.secrets import MASK

DateOrder = Literal["dmy", "mdy", "as-written"]
DecimalMark = Literal["point", "comma", "as-written"]

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
_FORMULA_FAULT = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!)|#{5,}")
_DAY_COUNT = re.compile(r"[1-6]\d{4}(?:[.,]\d+)?")
"""It matches the serial numbers as which a spreadsheet stores the dates from 1927 to 2091."""
_LONG_WHOLE = re.compile(r"\d{3,}\.0")
_NUMBERS = {
    "point": re.compile(r"[-−+]?(?:\d+|[1-9]\d{0,2}(?:[,'’\xa0\u202f]\d{3})+|[1-9]\d{0,2}(?: \d{3})+(?=\.))(?:\.\d+)?"),
    "comma": re.compile(r"[-−+]?(?:\d+|[1-9]\d{0,2}(?:[.'’\xa0\u202f]\d{3})+|[1-9]\d{0,2}(?: \d{3})+(?=,))(?:,\d+)?"),
}
_WITH_AFFIXES = re.compile(r"(?P<before>[-−+(]?[$£€¥]? ?)(?P<number>\d.*?)(?P<after>\s?[$£€¥%]?[-)]?)")
"""It matches a number with a currency, a percent sign, or an accountant's minus."""
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")
_TIME = r"(?P<time>[ T]\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)?"
_DATES = [
    re.compile(each + _TIME, re.I)
    for each in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<first>\d\d?)([-/.])(?P<second>\d\d?)\2(?P<year>(?:19|20)\d\d)",
        r"(?P<first>\d\d?(?=/)|\d\d(?=\.\d\d))([/.])(?P<second>\d\d?)\2(?P<year>\d\d)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th)?[-. ]+(?P<month>{MONTH})[-., ]+(?P<year>\d{{4}}|\d\d)",
        rf"(?P<month>{MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    )
]


@dataclass(frozen=True)
class Spelling:
    """Holds the user's --dates and --decimal. Where one is not given, each column's own cells must settle it."""

    dates: DateOrder | None = None
    decimal: DecimalMark | None = None

    def clean(self, sheet: Sheet, column: str, *, is_private: bool = False) -> list[str]:
        """Returns the column's values. Raises `UsageError` if one could be read in two ways, or the file has lost it.

        A password is taken as it is written, and is not quoted in a message.
        """
        cells = [row.cells[column] for row in sheet.rows]

        def refuse(cell: str, why: str) -> UsageError:
            shown = MASK if is_private else cell
            return UsageError(f"line {sheet.rows[cells.index(cell)].line}, column {column}: '{shown}' {why}")

        for cell in cells:
            if _ROUNDED.fullmatch(cell) and self.decimal != "as-written":  # such as 4.00638E+12 for a barcode
                raise refuse(
                    cell, "is a long number whose last digits are lost: format the column as text, and retype it"
                )
            if isinstance(cell, Lost) or _FORMULA_FAULT.fullmatch(cell):
                raise refuse(cell, "has no value that can be read: fix its formula or format, and save the workbook")
            if _CONTROL.search(cell):
                raise refuse(cell, "holds a control character, which cannot be typed: remove it")
        if is_private:
            return list(map(str, cells))
        written = [each for each in cells if each and not isinstance(each, Exact)]
        distinct = dict.fromkeys(written)
        dates = {each: found.groupdict() for each in distinct for form in _DATES if (found := form.fullmatch(each))}
        serial = self.dates != "as-written" and next(filter(_DAY_COUNT.fullmatch, cells), None)
        if serial and (_names_a_date(column) or any(form.fullmatch(each) for each in cells for form in _DATES)):
            raise refuse(serial, "may be a date's serial number: format it as a date, or give --dates as-written")
        numbers = dict.fromkeys(filter(_is_a_number, distinct))
        if numbers:  # A column is converted as a whole, so that no comma stays beside a point.
            numbers |= dict.fromkeys(each for each in distinct if _is_a_number(_split_affixes(each)[1]))
        clean: dict[str, str] = {}
        if self.dates != "as-written" and 2 * sum(each in dates for each in written) >= len(written):
            clean = self._dates(dates, refuse)
        elif self.decimal != "as-written" and 2 * sum(each in numbers for each in written) >= len(written):
            clean = self._numbers(list(numbers), sheet.separator, refuse)
        return [str(each) if isinstance(each, Exact) else clean.get(each, each.replace("\xa0", " ")) for each in cells]

    def _dates(self, dates: dict[str, dict[str, str]], refuse: Callable[[str, str], UsageError]) -> dict[str, str]:
        readings = {order: {cell: _iso(parts, order) for cell, parts in dates.items()} for order in ("dmy", "mdy")}
        advice = "give --dates dmy, mdy or as-written"
        if not self.dates and (short := next((cell for cell in dates if len(dates[cell]["year"]) == 2), None)):
            raise refuse(short, f"has no century: write the year in full, or {advice} (69 to 99 are then 19xx)")
        order = self.dates or _only_reading(readings, ("dmy", "mdy"), refuse, advice)
        return {cell: iso for cell, iso in readings[order].items() if iso}

    def _numbers(self, numbers: list[str], separator: str, refuse: Callable[[str, str], UsageError]) -> dict[str, str]:
        readings = {mark: {cell: _plain(cell, mark) for cell in numbers} for mark in _NUMBERS}
        # Semicolons are what a spreadsheet writes where the comma is the decimal mark. Elsewhere 1.234 is as it seems.
        as_it_seems = separator != ";" and not any("," in each for each in numbers)
        advice = "give --decimal point, comma or as-written"
        mark = self.decimal or ("point" if as_it_seems else _only_reading(readings, ("point", "comma"), refuse, advice))
        plain = {cell: number for cell, number in readings[mark].items() if number}
        # A program that holds a column as floats writes each postcode as 90210.0.
        whole = all(_LONG_WHOLE.fullmatch(each) for each in plain.values())
        return {cell: number.removesuffix(".0") if whole else number for cell, number in plain.items()}


def _names_a_date(column: str) -> bool:
    name = spaced(column)
    return "date" in name.split() or lexicon("synonyms")["birthday"].occurs_in(name)


def _only_reading(
    readings: dict[str, dict[str, str]], ways: tuple[str, str], refuse: Callable[[str, str], UsageError], advice: str
) -> str:
    """Returns the one of two ways to read a column that fits its cells.

    Raises if both fit and differ, or neither fits all.
    """
    one, other = (readings[way] for way in ways)
    only_one = [cell for cell in one if one[cell] and not other[cell]]
    only_other = [cell for cell in one if other[cell] and not one[cell]]
    if only_one and only_other:
        raise refuse(only_other[0], f"is not written in the same way as '{only_one[0]}': change one, or {advice}")
    if not (only_one or only_other) and (doubt := next((cell for cell in one if one[cell] != other[cell]), None)):
        raise refuse(doubt, f"could be {one[doubt]} or {other[doubt]}: {advice}")
    return ways[1] if only_other else ways[0]


def _iso(parts: dict[str, str], order: str) -> str:
    """Returns the date as 2031-12-31, or "" if there is no such day."""
    if "first" in parts:
        day, month = (parts["first"], parts["second"]) if order == "dmy" else (parts["second"], parts["first"])
    else:
        day, month = parts["day"], parts["month"]
    year = int(parts["year"]) if len(parts["year"]) == 4 else datetime.strptime(parts["year"], "%y").year
    try:
        return f"{date(year, int(month) if month.isdigit() else month_number(month), int(day))}{parts['time'] or ''}"
    except ValueError:
        return ""


def _is_a_number(cell: str) -> bool:
    plain = cell if cell.isascii() else cell.translate(_FULL_WIDTH)
    return bool(_NUMBERS["point"].fullmatch(plain) or _NUMBERS["comma"].fullmatch(plain))


def _split_affixes(cell: str) -> tuple[str, ...]:
    """Returns what stands before the number, the number, and what follows it. An accountant's minus goes in front."""
    if not (found := _WITH_AFFIXES.fullmatch(cell.translate(_FULL_WIDTH))):
        return "", cell, ""
    before, number, after = found.groups()
    if (before[:1], after[-1:]) in (("(", ")"), ("", "-")):  # (5.00) or 5.00-
        return "-" + before[1:], number, after[:-1]
    return before, number, after


def _plain(cell: str, mark: str) -> str:
    """Returns the number as 1234.5, or "" if it is no number with this decimal mark."""
    before, number, after = _split_affixes(cell)
    if not _NUMBERS[mark].fullmatch(number):
        return ""
    parts = number.split("," if mark == "comma" else ".")
    return before.replace("−", "-") + ".".join(re.sub(r"\D", "", each) for each in parts) + after
