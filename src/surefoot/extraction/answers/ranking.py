"""Superlatives, positions and sums over the rows that a question selects."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from surefoot.core.lexicon import lexicon
from surefoot.extraction.answers import kinds
from surefoot.extraction.answers.selection import Selection
from surefoot.extraction.choose import Unfit
from surefoot.extraction.values import MONEY

_SMALL_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


@dataclass(frozen=True)
class Ranking:
    """By a column, or else by position down the page."""

    column: str = ""
    most: bool = False
    position: int = 0
    count: int = 0
    """How many rows are asked for, if it says."""
    asks_the_figure: bool = False
    """True for "the highest price", and not for "the product with the highest price"."""

    def is_settled_by(self, rows: int) -> bool:
        """Whether the first so many rows of a list are enough."""
        return not self.column and 0 <= self.position <= rows - (self.count or 1)

    def apply(self, selection: Selection) -> None:
        rows, size = selection.rows, self.count or 1
        if not self.column:
            selection.rows = rows[-size:] if self.position < 0 else rows[self.position : self.position + size]
            return
        sizes: list[Any] | None = kinds.magnitudes(selection.table.column(self.column))
        if sizes is None:
            raise Unfit(f"not every {self.column} can be compared")
        size_of = dict(zip(selection.table.rows, sizes, strict=True))
        ranked = sorted((row for row in rows if size_of[row] is not None), key=size_of.__getitem__, reverse=self.most)
        selection.rows = ranked[: self.count] or [row for row in ranked if size_of[row] == size_of[ranked[0]]]


def ranking_in(selection: Selection) -> Ranking | None:
    """Claims the words that rank. The rows are ranked later, once every condition has been applied."""
    return _superlative(selection) or _position(selection)


def _superlative(selection: Selection) -> Ranking | None:
    question, said = selection.question, selection.question.said
    found = [each for each in question.superlatives() if each[0].start in selection.free]
    if not found:
        return None
    run, most, measure = max(found, key=lambda each: len(each[0]))
    after = [each for each in selection.titles if 0 <= min(each.places) - run.stop < 2]
    titles = after + [each for each in selection.titles if said[min(each.places) - 1] == "by"]
    titles += (each for each in selection.titles if measure == "date" and max(each.places) + 1 == run.start)
    titles = [each for each in titles if selection.is_measure(each.column, dates=measure == "date")]
    if measure == "any" and not titles:
        return None
    column = selection.measure(titles, measure == "date", "" if measure in ("any", "size") else measure)
    selection.free -= {*run}
    is_object = bool(titles) and titles[0] in after and {"which", "who", "has", "have", "with"}.isdisjoint(said)
    return Ranking(column, most, count=_count(selection, run), asks_the_figure=is_object and said[run.start] != "top")


def _position(selection: Selection) -> Ranking | None:
    said = selection.question.said
    positions = {word: at for at, word in enumerate(lexicon("targets")["ordinals"].listed)} | {"top": 0, "last": -1}
    at = next((at for at in sorted(selection.left) if said[at] in positions), None)
    if at is None:
        return None
    is_dated = any(selection.is_measure(each, dates=True) for each in selection.table.columns)
    says_where = lexicon("reading")["any_list"].occurs_in(" ".join(said[at + 1 :]))
    if is_dated and said[at] != "top" and not says_where:  # the first by date, or the first on the page?
        return None
    selection.free.discard(at)
    return Ranking(position=positions[said[at]], count=_count(selection, range(at, at + 1)))


def _count(selection: Selection, run: range) -> int:
    said = selection.question.said
    for at in {run.start - 1, run.stop} & selection.free:
        if said[at].isdigit() or said[at] in _SMALL_NUMBERS:
            selection.free -= {at, at - 1} if said[at - 1] == "top" else {at}
            return int(said[at]) if said[at].isdigit() else _SMALL_NUMBERS.index(said[at]) + 2
    return 0


def arithmetic_in(selection: Selection) -> str:
    """The word list, `summing` or `averaging`, that the question has a word of. That word is claimed."""
    for how in ("averaging", "summing"):
        for run in selection.question.places_of(how):
            if {*run} <= selection.free:
                selection.free -= {*run}
                return how
    return ""


def worked_out(how: str, cells: list[str]) -> str:
    sizes = [each for each in kinds.magnitudes(cells) or () if isinstance(each, Decimal)]
    if not sizes:
        raise Unfit("the figures cannot be added up")
    total = sum(sizes, Decimal(0))
    sign = cells[0][0] if MONEY.match(cells[0]) and not cells[0][0].isalnum() else ""
    return f"{sign}{round(total / len(sizes), 2) if how == 'averaging' else total}"
