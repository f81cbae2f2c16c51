"""Reads numbers, dates and yes-or-no values as pages write them, in any locale.

Each reader returns None rather than guess. A mark is the "." or "," in a number, or the separator in a date.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import TypeVar

from surefoot.core.dates import DATE, TIME, read_date, read_time
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import fold
from surefoot.extraction import locales

T = TypeVar("T")

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|RM|TL|kr|zł|Kč|Ft|Rp|Rs|руб"
_CURRENCY = rf"(?:[$£¥￥฿\u20a0-\u20c0円元원]|(?<![^\W\d])(?:{_CODES})(?![^\W\d]))"
CURRENCY = re.compile(_CURRENCY)
MONEY = re.compile(rf"{_CURRENCY}\s?\d(?:[\d.,]*\d)?|\d(?:[\d.,]*\d)?\s?{_CURRENCY}|\d(?:[\d.,]*\d)?[.,:][-–—](?!\w)")
EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")

_PLAIN = str.maketrans("−–‒‑’٬٫\u00a0\u202f\u2009", "----''.   ", "\u200e\u200f\u061c\u2066\u2067\u2068\u2069") | {
    wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)
}
_NUMBER = re.compile(r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
_EITHER_WAY = re.compile(r"(?!0)\d{1,3}([.,])\d{3}")
_GROUPED = re.compile(r"(?!0)\d{1,3}([.,])(?:\d{2,3}\1)*\d{3}")
_NO_CENTS = re.compile(r"[.,/:]-+|[.,:]—")
_OUT_OF = re.compile(r"\s*(?:/|out of)\s*(?:5|10|100)\b")
_SIGN_OF_MONEY = re.compile(rf"(?:\b[A-Z]{{1,2}}(?=\$))?{_CURRENCY}(?:(?<=\$) ?[A-Z]{{2}}\b)?\.?")
_SCALES = {"k": 10**3, "bn": 10**9, "千": 10**3, "万": 10**4, "百万": 10**6, "千万": 10**7, "億": 10**8, "亿": 10**8}

_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?(?:[-/.年년]) ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:]|\.\d)")
_GAP = r"[\W_]{0,3}(?:[^\W\d]{1,3}\W{1,2})?"
"""It matches what stands between the parts of a date: "3rd of May", "3 de mayo de 2031"."""


def is_blank(text: str) -> bool:
    return not text.strip(" -–—") or text.strip("-() ") in lexicon("reading")["nothing"]


@dataclass(frozen=True)
class Notation:
    """Reads values. What a text leaves open, as 1.250 and 03/04/2031 do, is settled by its column.

    Failing that, it is settled by the language and the text around, provided that the two do not disagree.
    """

    column: Collection[str] = ()
    language: str = ""
    around: str = ""

    @classmethod
    def of(cls, page: Snapshot | None, column: Collection[str] = ()) -> Notation:
        return cls(column, page.language, page.root.text) if page else cls(column)

    @cached_property
    def column_text(self) -> str:
        return " | ".join(self.column)

    def number(self, text: str, decimal: str | None = None) -> Decimal | None:
        """Returns the one number in the text: "£1,250.50", "1.234,- €", "(30.00)", "5.00-", "1.2k", "4.5 out of 5"."""
        if not (found := _figure(text)):
            return Decimal(0) if text.strip().lower() == "free" else None
        before, digits, after = found
        currency, mark = _currency(text), _decimal_mark(digits, after)
        if mark is None and (either := _EITHER_WAY.fullmatch(digits)):
            mark = decimal or self._decimal_mark_from_context(either[1], currency)
        before = re.sub(rf"(?<=-){_SIGN_OF_MONEY.pattern} ?", "", before)  # "-£5" becomes "-5"
        before, after = (_SIGN_OF_MONEY.sub(" ", each) for each in (before, _NO_CENTS.sub("", after, count=1)))
        if mark is None or re.search(r"[A-Za-zÀ-ԯ]-?$", before):  # a code, such as SKU-12
            return None
        whole, _, fraction = digits.partition(mark) if mark else (digits, "", "")
        sign, scale = self._sign(before, after, is_an_amount=bool(currency or fraction)), self._scale(after, currency)
        if not (sign and scale):
            return None
        return Decimal(re.sub(r"\D", "", whole) + (fraction and f".{fraction}")) * sign * scale

    def _decimal_mark_from_context(self, mark: str, currency: str) -> str | None:
        """Returns the decimal mark for a number such as 1.250, "" if `mark` separates thousands, and None if unsure.

        A wrong `lang`, or a currency that keeps its own notation, is more common than a price with three decimals.
        """
        decimal, thousands = locales.number_marks(self.language)
        if in_column := {each for _, each in self._marks_in_column}:
            # "$1,250" among prices such as "3,50 €" may be in the dollar's own notation.
            may_differ = currency and in_column == {mark} and (currency, mark) not in self._marks_in_column
            return None if may_differ else _only(in_column)
        if on_page := {*self._marks_around, decimal} - {""}:
            is_an_unlikely_fraction = on_page == {mark} and (currency or self._has_whole_numbers)
            is_unexplained = not (mark in on_page or mark == thousands or currency or self._marks_around)
            return None if is_an_unlikely_fraction or is_unexplained else _only(on_page)
        if thousands:
            return "" if mark == thousands else None
        return "" if mark == "," and (currency in ("$", "£", "¥", "₹", "₩") or self._has_whole_numbers) else None

    @cached_property
    def _marks_in_column(self) -> set[tuple[str, str]]:
        return _decimal_marks(self.column)

    @cached_property
    def _marks_around(self) -> set[str]:
        """Only prices count, since 1.5 may be a version in any language."""
        return {mark for _, mark in _decimal_marks(MONEY.findall(self.around))}

    @cached_property
    def _has_whole_numbers(self) -> bool:
        return any(re.fullmatch(r"\d{2,3}", found[1]) for found in map(_figure, self.column) if found)

    @cached_property
    def _has_bare_numbers(self) -> bool:
        return any(not found[0] for found in map(_figure, self.column) if found)

    def _sign(self, before: str, after: str, *, is_an_amount: bool) -> int | None:
        """Returns 1 or -1, or None if the sign is unclear."""
        if re.match(r" *(?:CR|DR|Cr|Dr)\b", after) or (self.language[:2] == "ja" and re.search("[▲△]", before)):
            return None  # CR and DR depend on whose account it is, and a Japanese ▲ is a minus or a rise
        if re.search(r"^ *- *$|^-\S|[\s:(]-$|: *- *$|[^\x00-ԯ]-$", before) or re.match(r" *- *$|- ", after):
            return -1  # "-5", "Balance: - 5" or "5.00-", but not the dash of "Socks - 5"
        # Brackets are an accountant's minus, but they also hold counts and remarks.
        if before.startswith("(") and after.endswith(")") and (is_an_amount or self._has_bare_numbers):
            return None if (before + after).strip("( %)") else -1
        return 1

    def _scale(self, after: str, currency: str) -> int | None:
        """Returns the factor that the next word gives, as "k" and "million" do: 1 if it gives none, and None if unsure."""
        if not (found := re.match(r"( ?)([千百万萬億亿兆천만억조]+|[^\s\d.,;:/()+-]*[^\W\d][^\s\d.,;:/()+-]*)", after)):
            return 1
        is_spaced, word, known = bool(found[1]), found[2], locales.scales(self.language) | _SCALES
        if any(len(each) > 2 and each in known for each in after.split()[1:3]):  # as in "7 mil millones"
            return None
        if word not in known:
            return None if word[0] in "千百万萬億亿兆천만억조" else 1
        if word in "千천" and after[found.end() :][:1].isalpha():  # it may be the kilo of a unit
            return None
        if len(word) > 1 or not word.isascii() or currency or (word in "kKM" and not is_spaced):
            return known[word]
        # Any other lone letter may be a unit. "5 B" is bytes in English, but thousands in Turkish.
        return 1 if is_spaced and self.language[:2] in ("", "en") else None

    def day(self, text: str, day_first: bool | None = None) -> date | None:
        """Returns the one date in the text: "2026/12/28", "28.12.2026", "28 décembre 2026", "2026年12月28日"."""
        text = fold(text.translate(_PLAIN))
        found = {(int(year), int(month), int(day)) for year, month, day in _YEAR_FIRST.findall(text)}
        numeric = _YEAR_LAST.findall(_YEAR_FIRST.sub(" ", text))
        if whole := [each for each in numeric if len(each[3]) == 4]:
            numeric = whole
        elif found := found or _named_dates(text, self.language):
            numeric = []  # beside a whole date, 14.05.00 is the time
        for written in numeric:
            if not (read := self._numeric_date(written, day_first)):
                return None
            found.add(read)
        if not found:  # "today", or a day of this year
            return None if re.search(r"\d", TIME.sub("", DATE.sub("", text, count=1))) else read_date(text)
        year, month, day = min(found)
        is_another_calendar = self.language[:2] in ("th", "fa", "ar") and not 1600 < year < 2400
        try:
            return date(year, month, day) if len(found) == 1 and not is_another_calendar else None
        except ValueError:
            return None

    def _numeric_date(self, written: tuple[str, ...], day_first: bool | None) -> tuple[int, int, int] | None:
        """Returns the year, month and day of a date such as 03/04/2031, or None if their order is unclear."""
        first, mark, second, year = written
        own_order = _only(_orders([written]))  # a number above 12 must be the day
        expected = self._day_first(mark) if day_first is None else day_first
        if len(year) == 2:  # 28/12/26 may begin with its year, so it has to fit a known order
            has_a_known_order = day_first is not None or locales.puts_day_first(self.language)
            if not has_a_known_order or own_order not in (None, expected):
                return None
        is_day_first = expected if own_order is None else own_order
        if is_day_first is None and int(first) != int(second):
            return None
        whole_year = int(year) if len(year) == 4 else datetime.strptime(f"{int(year):02}", "%y").year
        return (whole_year, int(second), int(first)) if is_day_first else (whole_year, int(first), int(second))

    def _day_first(self, mark: str) -> bool | None:
        """Goes by the column, the dots of 03.04.2031, or the page. Too many pages say en-US for that to mean month first."""
        return _only(self._orders_in_column or ({True} if mark == "." else self._orders_around))

    @cached_property
    def _orders_in_column(self) -> set[bool]:
        return _orders(_YEAR_LAST.findall(self.column_text))

    @cached_property
    def _orders_around(self) -> set[bool]:
        shown = _orders(each for each in _YEAR_LAST.findall(self.around) if each[1] != ".")
        return shown | ({True} if locales.puts_day_first(self.language) else set())

    def moment(self, text: str) -> datetime | None:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            day, rest = self.day(text), DATE.sub(" ", text).replace("noon", "12:00")
            clock = read_time(rest)
            # A time that is written in another way, as 14 h 30 and 午後2:30 are, must not become a wrong one.
            is_unread = len(re.findall(r"\d+", text)) > 3 if clock is None else re.search("午|오[전후]", text)
            return datetime.combine(day, clock or time()) if day and not is_unread else None


def _only(found: set[T]) -> T | None:
    return next(iter(found)) if len(found) == 1 else None


def _figure(text: str) -> tuple[str, str, str] | None:
    """Returns what stands before the one number in the text, its digits and marks, and what follows it."""
    text = _OUT_OF.sub("", text.translate(_PLAIN)).strip()
    found = list(_NUMBER.finditer(text))
    return (text[: found[0].start()], found[0][0], text[found[0].end() :]) if len(found) == 1 else None


def _decimal_mark(digits: str, after: str) -> str | None:
    """Returns the decimal mark that a number shows by itself, "" if it has no marks, and None if it does not tell."""
    marks = re.findall(r"[.,]", digits)
    if grouped := _GROUPED.fullmatch(digits):
        return ("," if grouped[1] == "." else ".") if len(marks) > 1 or _NO_CENTS.match(after) else None
    if len(marks) > 1 and not _GROUPED.fullmatch(digits.rpartition(marks[-1])[0].replace(marks[-1], "?")):
        return None  # a version, or an address
    return marks[-1] if marks else ""


def _currency(text: str) -> str:
    return found[0] if (found := _SIGN_OF_MONEY.search(text.translate(_PLAIN))) else ""


def _decimal_marks(texts: Iterable[str]) -> set[tuple[str, str]]:
    """Returns the currency and the decimal mark of each text that shows its mark by itself."""
    return {
        (_currency(each), mark) for each in texts if (found := _figure(each)) and (mark := _decimal_mark(*found[1:]))
    }


def _orders(dates: Iterable[tuple[str, ...]]) -> set[bool]:
    """Returns, of the dates that can be read in only one way, whether they put the day first."""
    return {int(first) > 12 for first, _, second, _ in dates if (int(first) > 12) != (int(second) > 12)}


def _named_dates(text: str, language: str) -> set[tuple[int, int, int]]:
    for pattern in _with_month_names(language):
        if found := list(pattern.finditer(text)):
            is_a_range = re.search(r"(?<![\d:])\d\d?\.?(?: [^\W\d]+\.?)? ?- ?$", text[: found[0].start()])
            months = locales.months(language)
            return set() if is_a_range else {(int(each["y"]), months[each["m"]], int(each["d"])) for each in found}
    return set()


@lru_cache(maxsize=64)
def _with_month_names(language: str) -> list[re.Pattern[str]]:
    """The day-first form is tried first, since "mar." before a day may be Tuesday."""
    names = "|".join(map(re.escape, sorted(locales.months(language), key=len, reverse=True)))
    day, year = r"(?<![\d:])(?P<d>\d\d?)(?![\d:])[a-z]{0,2}", r"(?<!\d)(?P<y>\d{4})(?!\d)"
    month = rf"(?<![a-z])ב?(?P<m>{names})(?![^\W\d])"
    return [re.compile(_GAP.join(each)) for each in ((day, month, year), (month, day, year), (year, month, day))]


def read_truth(text: str) -> bool | None:
    said = lexicon("reading")
    if text.strip() in ("✓", "✔", "✅") or text in said["yes"]:
        return True
    return False if text.strip() in ("✗", "✘", "❌") or text in said["no"] else None
