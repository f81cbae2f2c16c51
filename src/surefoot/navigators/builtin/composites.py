"""One value that a form takes in several boxes: a name in two, a date in three."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date

from surefoot.core.dates import DATE, MONTH, month_number
from surefoot.core.snapshot import Element
from surefoot.core.text import spaced, words
from surefoot.grounding.terms import meet, terms
from surefoot.navigators.builtin.moves import Move
from surefoot.navigators.builtin.values import kind_wanted, put
from surefoot.perception.context import heading_of, title_of

DATE_RANGE = re.compile(
    rf"(?:from\ )?(?P<first>{DATE.pattern})\ (?:to|through|thru|until|till|[-–])\ (?P<last>{DATE.pattern})", re.I | re.X
)
_PARTS_OF_A_DATE = {"day": ("day", "dd"), "month": ("month", "mm"), "year": ("year", "yyyy")}


def name_moves(name: str, fields: list[Element]) -> list[Move]:
    """Empty unless the name has two words, and there is one box for a first name and one for a surname."""
    boxes = [
        [each for each in fields if any(sense in term.senses for term in terms(each.name))]
        for sense in ("first_name", "surname")
    ]
    halves = name.split()
    if not (len(boxes[0]) == len(boxes[1]) == 1 and len(halves) == 2) or halves[0].islower():
        return []
    return [Move("fill", {"target": box[0], "text": half}) for box, half in zip(boxes, halves, strict=True)]


def date_moves(day: date, label: str, fields: list[Element]) -> list[Move]:
    """Empty unless one run of boxes for a day, a month and a year is the only one, or the only one that `label` names."""
    kinds = list(map(_part_of_a_date, fields))
    runs = [
        dict(zip(kinds[at : at + 3], fields[at : at + 3], strict=True))
        for at in range(len(fields))
        if set(kinds[at : at + 3]) == set(_PARTS_OF_A_DATE)
    ]
    asked = [each for each in terms(label) if not each.filler and each.word != "date"]
    named = [run for run in runs if meet(asked, terms(_title(run["day"])))]
    if len(named or runs) != 1:
        return []
    boxes = (named or runs)[0]
    # The year and the month come first, since they decide which days there are.
    return [_set(boxes[part], getattr(day, part)) for part in ("year", "month", "day")]


def range_moves(ends: re.Match[str], start: Element, fields: list[Element]) -> list[Move]:
    """Into the box and the one beside it; or two days picked in the calendar of a box that cannot be typed in."""
    first, last = ends["first"], ends["last"]
    if (year := re.search(r" \d{4}$", last)) and not re.search(r"\d{4}", first):
        first += year[0]
    following = fields[fields.index(start) + 1 :][:1]
    if following and abs(following[0].box.y - start.box.y) < 5 and kind_wanted(following[0]) == "date":
        return list(filter(None, (put(start, first, 1.0), put(following[0], last, 1.0))))
    picks = [Move("pick_date", {"target": start, "date": first}), Move("pick_date", {"date": last})]
    return picks if start.has("readonly") else []


def as_one(moves: list[Move], confidence: float) -> Move:
    return replace(moves[0], confidence=confidence, then=tuple(moves[1:]))


def _part_of_a_date(field: Element) -> str:
    labels = [each.label for each in field.options]
    if sum(map(_is_a_month, labels)) == 12:
        return "month"
    if "31" in labels and len(labels) <= 33:
        return "day"
    if labels and all(re.fullmatch(r"\d{4}", each) for each in labels[1:]):
        return "year"
    said = {
        *words(f"{field.name} {field.attributes.get('placeholder', '')} {spaced(field.attributes.get('name', ''))}")
    }
    parts = [part for part, listed in _PARTS_OF_A_DATE.items() if said.intersection(listed)]
    return parts[0] if len(parts) == 1 else ""


def _is_a_month(label: str) -> bool:
    return re.fullmatch(MONTH, label, re.I) is not None


def _title(box: Element) -> str:
    beside = next((each.text for each in box.ancestors() if each.text), "")
    return f"{box.name} {title_of(box.closest('group')) or heading_of(box)} {beside[:80]}"


def _set(box: Element, number: int) -> Move:
    if not box.options:
        return Move("fill", {"target": box, "text": f"{number:02}"})
    numbered = {
        month_number(each.label) if _is_a_month(each.label) else int(each.label): each.label
        for each in box.options
        if _is_a_month(each.label) or each.label.isdecimal()
    }
    return Move("select", {"target": box, "option": numbered.get(number, str(number))})
