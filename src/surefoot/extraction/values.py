"""Numbers, dates and truths, as pages write them. Each reader gives None rather than guess."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal

from surefoot.core.dates import DATE, read_date, read_time
from surefoot.core.lexicon import lexicon

_CURRENCY = r"(?:[$£€¥₹₩₽₺]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|kr|zł)\b)"
MONEY = re.compile(rf"{_CURRENCY}\s?\d(?:[\d.,]*\d)?|\d(?:[\d.,]*\d)?\s?{_CURRENCY}")
EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_NUMBER = re.compile(r"\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
_OUT_OF = re.compile(r"\s*(?:/|out of)\s*(?:5|10|100)\b")
_SCALES = {"k": 10**3, "K": 10**3, "M": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
_NUMERIC_DATE = re.compile(r"\b(\d{1,2})/(\d{1,2})/\d{4}\b")


def is_blank(text: str) -> bool:
    return not text.strip(" -–—") or text.strip("-() ") in lexicon("reading")["nothing"]


def read_number(text: str, decimal_comma: bool = False) -> Decimal | None:
    """The one number in the text: "£1,250.50", "1.250,50 €", "(30.00)", "1.2k", "4.5 out of 5"."""
    text = _OUT_OF.sub("", text).strip()
    found = list(_NUMBER.finditer(text))
    if len(found) != 1:
        return Decimal(0) if text.lower() == "free" else None
    before, digits, after = text[: found[0].start()], found[0][0], text[found[0].end() :]
    if re.search(r"[^\W\d]-?$", re.sub(_CURRENCY, " ", before)):  # a code, such as SKU-12
        return None
    marks = re.findall(r"[.,]", digits)
    grouping = "." if decimal_comma else ","
    only_groups = len(set(marks)) == 1 and (len(marks) > 1 or marks[0] == grouping)
    if only_groups and re.fullmatch(r"[1-9]\d{0,2}(?:[.,]\d\d)*(?:[.,]\d{3})+", digits):
        marks = []
    if marks and marks.count(marks[-1]) > 1:  # a version, or an address
        return None
    whole, _, fraction = digits.rpartition(marks[-1]) if marks else (digits, "", "")
    number = Decimal(re.sub(r"\D", "", whole) + (fraction and f".{fraction}"))
    bracketed = before.startswith("(") and after.endswith(")") and bool(fraction)
    negative = bracketed or re.search(rf"(?:^|\s|{_CURRENCY})[-−]{_CURRENCY}?$", before)
    scale = re.match(r"[kKM]\b|\s?(?:million|bn|billion)\b", after)
    return number * (-1 if negative else 1) * (_SCALES[scale[0].strip()] if scale else 1)


def has_decimal_comma(column: Iterable[str]) -> bool:
    """One "12,50" tells that its neighbour "1.250" is more than a thousand."""
    return any(re.search(r"\d,\d{1,2}(?![\d,.])", each) for each in column)


def day_comes_first(column: Iterable[str]) -> bool | None:
    """What a column of dates such as 03/04/2031 shows of its order. None if it could be read either way."""
    pairs = [(int(found[1]), int(found[2])) for each in column if (found := _NUMERIC_DATE.search(each))]
    if any(first > 12 for first, _ in pairs):
        return True
    return False if any(second > 12 for _, second in pairs) or all(a == b for a, b in pairs) else None


def read_day(text: str, day_first: bool | None = False) -> date | None:
    if day_first is None and _NUMERIC_DATE.search(text):
        return None
    return read_date(re.sub(r"(?<=\d)T(?=\d)", " ", text), bool(day_first))


def read_moment(text: str, day_first: bool | None = False) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        day = read_day(text, day_first)
        clock = read_time(DATE.sub(" ", text).replace("noon", "12:00"))
        return datetime.combine(day, clock or time()) if day else None


def read_truth(text: str) -> bool | None:
    said = lexicon("reading")
    if text.strip() in ("✓", "✔", "✅") or text in said["yes"]:
        return True
    return False if text.strip() in ("✗", "✘", "❌") or text in said["no"] else None
