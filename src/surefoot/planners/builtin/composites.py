"""One value that a form takes in several boxes: a name in two, a date in three."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date

from surefoot.actions.gestures.dates import part_of_a_date
from surefoot.core.dates import DATE
from surefoot.core.snapshot import Element
from surefoot.grounding.terms import meet, terms
from surefoot.perception.context import heading_of, title_of
from surefoot.planners.builtin.moves import Move

DATE_RANGE = re.compile(
    rf"(?:from\ )?(?P<first>{DATE.pattern})\ (?:to|through|thru|until|till|[-–])\ (?P<last>{DATE.pattern})", re.I | re.X
)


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
    kinds = list(map(part_of_a_date, fields))
    firsts = [box for at, box in enumerate(fields) if set(kinds[at : at + 3]) == {"day", "month", "year"}]
    asked = [each for each in terms(label) if not each.filler and each.word != "date"]
    named = [each for each in firsts if meet(asked, terms(_title(each)))] or firsts
    return [Move("fill", {"target": named[0], "text": day.isoformat()})] if len(named) == 1 else []


def range_move(ends: re.Match[str], start: Element, confidence: float) -> Move:
    first, last = ends["first"], ends["last"]
    if (year := re.search(r" \d{4}$", last)) and not re.search(r"\d{4}", first):
        first += year[0]
    return Move("fill", {"target": start, "text": [first, last]}, confidence)


def as_one(moves: list[Move], confidence: float) -> Move:
    return replace(moves[0], confidence=confidence, then=tuple(moves[1:]))


def _title(box: Element) -> str:
    beside = next((each.text for each in box.ancestors() if each.text), "")
    return f"{box.name} {title_of(box.closest('group')) or heading_of(box)} {beside[:80]}"
