"""Dates and times as people write them."""

from __future__ import annotations

import re
from datetime import date, time

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"""\b(?:\d{{4}}-\d\d-\d\d | \d{{1,2}}[/.]\d{{1,2}}[/.]\d{{4}} | {_DAY}\ (?:of\ )?{MONTH}\.?(?:,?\ \d{{4}})?
      | {MONTH}\.?\ (?:the\ )?{_DAY}(?:,?\ \d{{4}})? | today | tomorrow | yesterday)\b""",
    re.I | re.X,
)
TIME = re.compile(r"\b(\d{1,2})(?::(\d\d)(?::\d\d)?\s?([ap])?|\s?([ap]))(?:(?<=[ap])\.?m\b\.?|\b(?<![ap]))", re.I)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def month_number(name: str) -> int:
    return _MONTHS.index(name[:3].lower()) + 1


def read_date(text: str, day_first: bool = False) -> date | None:
    """The one date in the text. In 03/04/2031 the month comes first unless `day_first`, or unless it cannot."""
    found = DATE.search(text)
    if not found:
        return None
    try:
        return date.fromisoformat(found[0])
    except ValueError:
        import dateparser  # slow to import

        order = "DMY" if day_first or re.match(r"\d+\.", found[0]) else "MDY"
        parsed = dateparser.parse(found[0], languages=["en"], settings={"DATE_ORDER": order})
        return parsed.date() if parsed else None


def read_time(text: str) -> time | None:
    found = TIME.search(text)
    if not found:
        return None
    hour, minute, half = int(found[1]), int(found[2] or 0), (found[3] or found[4] or "").lower()
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return time(hour, minute) if hour < 24 and minute < 60 else None
