"""What kind of thing a value is, and so which questions it can answer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal

from surefoot.core.dates import DATE, MONTH, TIME
from surefoot.core.lexicon import lexicon
from surefoot.core.text import words
from surefoot.extraction import values
from surefoot.extraction.label_matching import telling

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = r"\b(mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|sday|nesday|rsday|urday|day)?s?\b\.?"
_COUNTED = r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|fourteen|twenty|thirty|free|unlimited)\b"
_TICKS = frozenset({"yes", "no", "true", "false", "✓", "✔", "✅", "✗", "✘", "❌"})
_SHAPES = {
    "figure": re.compile(rf"(?<![\w-])(?:{_COUNTED})", re.I),
    "money": re.compile(rf"{values.MONEY.pattern}|\b\d[\d,]*\.\d\d\b(?! ?[a-z])|\b\d+p\b|\b[Ff]ree\b"),
    "number": re.compile(_COUNTED, re.I),
    "date": re.compile(rf"{DATE.pattern}|{TIME.pattern}|{_DAY}|\b{MONTH}\b|\b(?:19|20)\d\d\b|\bago\b", re.I | re.X),
    "time": re.compile(rf"{TIME.pattern}|\b(?:noon|midday|midnight|closed)\b", re.I),
    "code": re.compile(r"\b(?=[A-Z\d-]*\d)[A-Z\d][A-Z\d-]{2,}\b"),
    "email": values.EMAIL,
    "phone": re.compile(r"\+?\(?\d[\d ()-]{5,}\d"),
    "person": re.compile(r"^\D+$|@|^[a-z][a-z._]+\d+$"),
}


def values_of(kind: str, text: str) -> list[str]:
    return [each[0] for each in _SHAPES[kind].finditer(text)] if kind in _SHAPES else [text]


def is_a(kind: str, text: str) -> bool:
    return values.read_truth(text) is not None if kind == "truth" else bool(values_of(kind, text))


def all_are(kind: str, column: Sequence[str]) -> bool:
    """Nearly all: a column of prices may hold a "Sold out"."""
    filled = [each for each in column if not values.is_blank(each)]
    return bool(filled) and sum(is_a(kind, each) for each in filled) >= 0.8 * len(filled)


def is_ticks(column: Sequence[str]) -> bool:
    """Whether its values say yes or no to its title, and nothing by themselves."""
    filled = {each.lower() for each in column if not values.is_blank(each)}
    return bool(filled) and filled <= _TICKS


def kind_named(word: str) -> str | None:
    """The kind that a word such as "price" asks for."""
    if word in ("email", "phone", "telephone"):
        return "email" if word == "email" else "phone"
    kinds = ("money", "time", "date", "code")
    forms = {word, word.removesuffix("s"), word.removesuffix("ing"), word.removesuffix("d")}
    return next((kind for kind in kinds if any(each in lexicon("questions")[f"kind_{kind}"] for each in forms)), None)


def is_plain_label(kind: str, label: str) -> bool:
    """Whether the label says no more than its kind: "Date" does, and "Due date" does not."""
    labels = lexicon("questions").get(f"kind_{kind}")
    said = [each.word for each in telling(label) if each.word not in ("full", "unit")]
    return labels is not None and all(each in labels for each in said)


def has_unit(word: str, text: str) -> bool:
    """Whether a figure in the text is in the unit that the word names."""
    units = [each for name, each in lexicon("questions").items() if name.startswith("unit_") and word in each]
    if word.startswith("percent") and "%" in text:
        return True
    written = re.findall(r"(?:\d\s?|\()([A-Za-z]+)", text)
    return any(each in unit for unit in units for each in written)


def magnitudes(column: Sequence[str]) -> list[Decimal | datetime | None] | None:
    """Each cell as something that can be ordered. None if one cannot be read, or they are not all in one unit."""
    found: list[Decimal | datetime | None]
    if any(DATE.search(each) for each in column):
        day_first = values.day_comes_first(column)
        found = [(when := values.read_moment(each, day_first)) and when.replace(tzinfo=None) for each in column]
    else:
        comma = values.has_decimal_comma(column)
        found = [values.read_number(each, comma) for each in column]
        units = {re.sub(r"[\d\s.,'()−-]|s$", "", text) for text, each in zip(column, found, strict=True) if each}
        if len(units) > 1:
            return None
    unread = any(each is None and not values.is_blank(text) for text, each in zip(column, found, strict=True))
    return None if unread or all(each is None for each in found) else found


def is_dates(column: Sequence[str]) -> bool:
    return any(isinstance(each, date) for each in magnitudes(column[:20]) or ())


def days_in(text: str) -> list[str]:
    """The days that "Mon-Fri", "Sat" or "Weekends" stands for."""
    short = [each[:3] for each in _DAYS]
    if found := re.fullmatch(rf"{_DAY}(?:\s*(?:-|–|—|to|through)\s*{_DAY})?", text.lower()):
        first, last = short.index(found[1]), short.index(found[2] or found[1])
        return [_DAYS[(first + step) % 7] for step in range((last - first) % 7 + 1)]
    spans = {"weekday": _DAYS[:5], "weekend": _DAYS[5:]}
    return list(spans.get(" ".join(words(text)).removesuffix("s"), ()))
