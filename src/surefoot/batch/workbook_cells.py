"""Turns a workbook cell's value and number format into the text that a batch types. IronCalc applies the formats.

A number is either a code, such as 42 shown as INV-0042, or an amount, such as 1234.5 shown as £1,234.50. A code is typed
as it is shown, and an amount as 1234.50. The text is marked as `Exact`, or as `Lost` if the file does not hold the value.
"""

from __future__ import annotations

import operator
import re
import unicodedata
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache

import ironcalc

from surefoot.batch.grids import Exact, Lost

_EXACT_DIGITS = 15
"""A spreadsheet keeps no more digits of a number than this."""
_LITERAL = r'"[^"]*"|\[[^]]*]|[\\_*].'
_SECTION = re.compile(rf"(?:^|;)((?:{_LITERAL}|[^;])*)")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)]")
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "<>": "ne"}
_MARKS_AN_AMOUNT = re.compile(r"[#0?],|[#0?]/|E[+-]", re.I)
_FIGURE = re.compile(
    r"(?P<before>\D*?)"
    r"(?P<digits>\d{1,3}(?:[,.'’\xa0\u202f]\d{3})+(?:[.,]\d+)?|\d*[.,]\d+|\d+\.?)(?:E[+-]\d+)?"
    r"(?P<after>\D*)"
)


def cell_text(value: object, number_format: str = "General") -> str:
    """Returns a date as 2031-12-31, a duration as the sheet shows it, and a number as `number_text` does."""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    match value:
        case bool():
            return str(value).lower()
        case int() | float():
            return _formatted_number(value, number_format)
        case timedelta():
            hides_seconds = round(value.total_seconds()) % 60 and "s" not in number_format.lower()
            shown = _shown(abs(value) / timedelta(days=1), "[h]:mm:ss" if hides_seconds else number_format)
            return shown if isinstance(shown, Lost) else Exact(f"-{shown}" if value < timedelta() else shown)
        case datetime() | time():
            return Exact(str(value.replace(microsecond=0)).removesuffix(":00"))
        case date():
            return Exact(value)
    return str(value)


def number_text(value: float, shown: str, *, is_a_percentage: bool = False, is_an_amount: bool = False) -> str:
    """Returns a code, such as INV-0042, as it is shown.

    An amount keeps the zeros and the percent sign that are shown, loses its currency or unit, and is never rounded.
    """
    number = Decimal(f"{value:.{_EXACT_DIGITS}g}")
    if number.adjusted() >= _EXACT_DIGITS:
        return Lost(f"{value:.5E}")
    figure = _FIGURE.fullmatch(shown)
    if not (is_an_amount or is_a_percentage or _reads_as_an_amount(shown, figure)):
        if value == int(value):
            return Exact(shown)
        if figure:
            return Exact(f"{figure['before']}{abs(number):f}{figure['after']}")
    if is_a_percentage:
        number = number.scaleb(2)
    digits = _unrounded(abs(number), shown_digits=figure["digits"] if figure else "")
    return Exact(("-" if number < 0 else "") + digits + ("%" if is_a_percentage or "%" in shown else ""))


def _unrounded(number: Decimal, shown_digits: str) -> str:
    """Returns the digits as shown, which keeps the last zero of 1,234.50, unless the format has rounded the number."""
    with_last_mark_as_decimal = re.sub(r"\D(?=\d+\D)", "", shown_digits).replace(",", ".")
    for reading in (with_last_mark_as_decimal, re.sub(r"\D", "", shown_digits)):
        if re.fullmatch(r"\d+(\.\d+)?", reading) and Decimal(reading) == number:
            return reading
    return f"{number:f}"


def _reads_as_an_amount(shown: str, figure: re.Match[str] | None) -> bool:
    """Returns whether it has a currency or groups of thousands, or no more than a sign and a unit after a space."""
    if not any(map(str.isalnum, shown)) or any(unicodedata.category(each) == "Sc" for each in shown):
        return True
    if figure and re.search(r"\D\d{3}", figure["digits"]):
        return True
    return bool(figure and not figure["before"].strip("-−( ") and re.fullmatch(r"[%)-]*(\s.*)?", figure["after"]))


def _formatted_number(value: float, number_format: str) -> str:
    if number_format in ("General", "@", ""):
        return number_text(value, "")
    section = _section_for(value, number_format)
    # In a format, [$€-407] gives a currency and a locale, and [$-407] only a locale.
    codes, plain = re.sub(_LITERAL, "", section), re.sub(r"\[\$[^]]*]", "", section)
    is_an_amount = bool(_MARKS_AN_AMOUNT.search(codes) or re.search(r"\[\$[^]-]", section))
    shown = _shown(value, re.sub(rf"({_LITERAL})|General", lambda found: found[1] or "0", plain, flags=re.I))
    if isinstance(shown, Lost) and not is_an_amount:
        return shown
    return number_text(value, shown, is_a_percentage="%" in codes, is_an_amount=is_an_amount)


def _section_for(value: float, number_format: str) -> str:
    """IronCalc ignores conditions such as the [<=9999999] of a telephone number, so they are settled here."""
    for section in _SECTION.findall(number_format) if _CONDITION.search(number_format) else ():
        test = _CONDITION.search(section)
        if not test or getattr(operator, _COMPARISONS[test[1]])(value, float(test[2])):
            return _CONDITION.sub("", section)
    return _CONDITION.sub("", number_format)


def _shown(value: float, number_format: str) -> str:
    model = _model_with(number_format)
    model.update_cell_with_number(0, 1, 1, value)
    shown = model.get_formatted_cell_value(0, 1, 1).strip()
    return Lost(f"{value:g} in the format {number_format}") if shown == "#VALUE!" else shown


@cache
def _model_with(number_format: str) -> ironcalc.Model:
    """Returns a workbook whose first cell has this format."""
    model = ironcalc.create("formats", "en", "UTC")
    model.set_cell_style(0, 1, 1, {**model.get_cell_style(0, 1, 1), "num_fmt": number_format})
    return model
