"""Parses the dates and times that users give as values, such as "3 March 2031" or "2:30 pm", for date fields."""

from __future__ import annotations

import re
from datetime import date, time
from typing import NamedTuple

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"""\b(?:\d{{4}}-\d\d-\d\d | \d{{1,2}}[/.]\d{{1,2}}[/.]\d{{4}} | {_DAY}\ (?:of\ )?{MONTH}\.?(?:,?\ \d{{4}})?
      | {MONTH}\.?\ (?:the\ )?{_DAY}(?:,?\ \d{{4}})? | today | tomorrow | yesterday)\b""",
    re.I | re.X,
)
TIME = re.compile(r"\b(\d{1,2})(?::(\d\d)(?::\d\d)?\s?([ap])?|\s?([ap]))(?:(?<=[ap])\.?m\b\.?|\b(?<![ap]))", re.I)
_DATE_FILLER = re.compile(r"(?:[\s,.]|\b(?:at|on|the|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b)*", re.I)
_MAX_LENGTH = 60
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def month_number(name: str) -> int:
    return _MONTHS.index(name[:3].lower()) + 1


def read_date(text: str, day_first: bool = False) -> date | None:
    """Returns the first date in the text, or None. In 03/04/2031 the month comes first where it can, unless `day_first`."""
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
    hour, minute, meridiem = int(found[1]), int(found[2] or 0), (found[3] or found[4] or "").lower()
    if meridiem:
        hour = hour % 12 + (12 if meridiem == "p" else 0)
    return time(hour, minute) if hour < 24 and minute < 60 else None


class When(NamedTuple):
    """Holds a date, a time, or both."""

    day: date | None
    hour: time | None

    def is_in(self, shown: str) -> bool:
        """Returns whether a field's text shows this date and time, with day and month in either order."""
        days = {read_date(found[0], day_first) for found in DATE.finditer(shown) for day_first in (False, True)}
        return (not self.day or self.day in days) and (not self.hour or self.hour == read_time(DATE.sub(" ", shown)))

    def __str__(self) -> str:
        return f"{self.day or ''} {self.hour.isoformat('minutes') if self.hour else ''}".strip()


def read_when(text: str) -> When | None:
    """Returns the date, the time or both, or None if the text holds anything else."""
    if len(text) > _MAX_LENGTH:
        return None
    text = re.sub(r"(?<=\d)T(?=\d)", " ", text)
    rest = DATE.sub(" ", text, count=1)
    if not _DATE_FILLER.fullmatch(TIME.sub(" ", rest, count=1)):
        return None
    when = When(read_date(text), read_time(rest))
    return when if (when.day if rest != text else when.hour) else None
