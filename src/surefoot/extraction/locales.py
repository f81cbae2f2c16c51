"""Looks up in Babel how a language writes numbers and dates. A language tag that Babel does not know gives no hints."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import TYPE_CHECKING

from surefoot.core.text import fold

if TYPE_CHECKING:
    from babel import Locale


@lru_cache(maxsize=64)
def _locale(tag: str) -> Locale | None:
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag.replace("_", "-"), sep="-")
    except (ValueError, UnknownLocaleError):
        shorter = tag.rpartition("-")[0]
        return _locale(shorter) if shorter else None


def _with_english(tag: str) -> list[Locale]:
    """Returns English and then the language, since a translated site often leaves some values as they were."""
    return [each for each in (_locale("en"), _locale(tag)) if each]


def number_marks(tag: str) -> tuple[str, str]:
    """Returns the decimal mark and the mark between thousands. Each is empty if it is not known."""
    if not (locale := _locale(tag)):
        return "", ""
    symbols = locale.number_symbols["latn"]
    # Spain has a decimal comma and Mexico a point, and the pages of both say only "es".
    return "" if str(locale) == "es" else symbols["decimal"], symbols["group"]


@lru_cache(maxsize=64)
def month_pattern(tag: str) -> re.Pattern[str]:
    """Returns the pattern of the names that `months` knows, but not within a longer word or number.

    It finds "may" in "3may2031" and not in "mayor". A name may hold digits, so "thang 1" is not found in "thang 13".
    """
    names = "|".join(map(re.escape, sorted(months(tag), key=len, reverse=True)))
    return re.compile(rf"(?<![a-zа-я])(?:(?<!\d)|(?!\d))(?:{names})(?![^\W\d])(?!(?<=\d)\d)")


def puts_day_first(tag: str) -> bool:
    locale = _locale(tag)
    return locale is not None and locale.date_formats["short"].pattern.startswith("d")


@lru_cache(maxsize=64)
def scales(tag: str) -> dict[str, int | None]:
    """Returns what each word after a number multiplies it by, such as "Mio" or "万"; None if it has two meanings."""
    found: dict[str, int | None] = {}
    for locale in _with_english(tag):
        sizes = defaultdict(set)
        forms = (form for length in locale.compact_decimal_formats.values() for form in length.values())
        # Babel gives a pattern for each size, such as "00K" for 10000, from which K is 10000 // 10.
        for size, pattern in (each for form in forms for each in form.items()):
            if short := re.fullmatch(r"(0+)\s?([^\s0;]+)", pattern.pattern.replace("'.'", "").strip("\u200f")):
                sizes[short[2]].add(int(size) // 10 ** (len(short[1]) - 1))
        found |= {word: min(each) if len(each) == 1 else None for word, each in sizes.items()}
    return found


@lru_cache(maxsize=64)
def months(tag: str) -> dict[str, int]:
    """Returns the months' numbers by their folded names, and by the first letters that only one month has."""
    found: dict[str, int] = {}
    for locale in _with_english(tag):
        forms = (locale.months[use][width] for use in ("format", "stand-alone") for width in ("wide", "abbreviated"))
        names = {fold(name).rstrip("."): number for form in forms for number, name in form.items()}
        starts = {name[:length] for name in names for length in (3, 4) if name[:length].isalpha()}
        fitting = {start: {number for name, number in names.items() if name.startswith(start)} for start in starts}
        found = {start: min(numbers) for start, numbers in fitting.items() if len(numbers) == 1} | found | names
    return {name: number for name, number in found.items() if not name.isdigit()}


@lru_cache(maxsize=64)
def ages(tag: str) -> re.Pattern[str]:
    """Returns the pattern of a time that is counted back from now, such as "vor 5 Minuten", in folded text."""
    from babel.dates import TIMEDELTA_UNITS, format_timedelta

    said = {
        fold(format_timedelta(count * seconds, unit, 1, add_direction=True, format=width, locale=locale))  # type: ignore[arg-type]
        for locale in _with_english(tag)
        for unit, seconds in TIMEDELTA_UNITS
        for count in (-1, -2, -5)
        for width in ("long", "short", "narrow")
    }
    # The sample count becomes any number. A form with only a sign, such as the French "-5 min", is left out.
    forms = {re.sub(r"\d(\\ )?", r"\\d+ ?", re.escape(each)) for each in said if not each.startswith(("-", "+"))}
    return re.compile(f"(?:{'|'.join(sorted(forms, key=len, reverse=True))})(?![a-zа-я])")
