"""Separates a table's totals from its records, in any language, by their markup or by checking that they add up."""

from __future__ import annotations

import re
from decimal import Decimal

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import has_letters
from surefoot.extraction.rows import Row
from surefoot.extraction.values import Notation

Cells = dict[str, str]

_FEWEST_RECORDS = 3
_FEWEST_DIGITS = 3


class Totals:
    """Sorts one table's rows into `records` and `summary`. The rows must be added in order."""

    def __init__(self) -> None:
        self.records: list[Row] = []
        self.summary: list[Row] = []
        self._group: list[Row] = []
        """These are the records since the last group heading, total or row that stood out."""
        self._above: list[Element | None] = []

    def begin_a_group(self) -> None:
        self._group = []

    def add(self, row: Row, cells: list[Element | None], *, is_near_the_end: bool, is_last: bool) -> None:
        """Files the row as a total if it is in the table's foot, is labelled as one, adds up, or follows a subtotal.

        Adding up may be chance, so the row must also stand out from the one above, or be the last and leave no doubt.
        """
        has_merged_cells = len({*cells}) < len({*self._above})
        is_sparse = has_merged_cells or (bool(self._above) and _gaps(cells) > _gaps(self._above) + 1)
        stands_out = is_sparse or (is_near_the_end and _is_bold(cells) and not _is_bold(self._above))
        may_sum = (self._group, self.records) if is_near_the_end else (self._group,)  # a subtotal, or the grand total
        fewest = 1 if has_merged_cells else 2  # a row that equals a single record may just be another record
        is_a_total = (
            "foot" in row.element.attributes
            or (is_near_the_end and next(filter(None, row.cells.values())) in lexicon("reading")["summary_row"])
            or (stands_out and any(_adds_up(row.cells, _cells(each)) for each in may_sum if len(each) >= fewest))
            or (is_last and not row.link and is_surely_a_total(row.cells, _cells(self.records)))
            or (is_sparse and is_near_the_end and self._follows_a_subtotal(cells))
        )
        if stands_out or is_a_total:
            self.begin_a_group()
        if is_a_total:
            self.summary.append(row)
        else:
            self.records.append(row)
            self._group.append(row)
            self._above = cells

    def _follows_a_subtotal(self, cells: list[Element | None]) -> bool:
        """Tax and the sum to pay follow a subtotal, each as a label and a figure."""
        follows = bool(self.summary) and self.summary[-1].element.box.y > self.records[-1].element.box.y
        return follows and len(cells) - _gaps(cells) == 2


def _gaps(cells: list[Element | None]) -> int:
    """Counts the columns that have no text of their own."""
    return len(cells) - len({each for each in cells if each and each.text})


def _is_bold(cells: list[Element | None]) -> bool:
    texts = (each for cell in cells if cell for each in cell.walk() if not each.children and each.text)
    return all(each.has("bold") for each in texts)


def _cells(rows: list[Row]) -> list[Cells]:
    return [each.cells for each in rows]


def is_surely_a_total(row: Cells, records: list[Cells]) -> bool:
    """Returns whether a last row adds up as no record would by chance. Few, small or round figures often do."""
    digits = max((len(re.sub(r"\D", "", each).strip("0")) for each in row.values()), default=0)
    is_labelled = not all(any(map(str.isdigit, each)) for each in row.values())
    return is_labelled and digits >= _FEWEST_DIGITS and _adds_up(row, records, _FEWEST_RECORDS)


def _adds_up(row: Cells, records: list[Cells], fewest_figures: int = 0) -> bool:
    """Returns whether the row holds only a label, words that all the records share, and the sums of their columns."""
    label, *others = filter(None, row.values())

    def is_wording(name: str, text: str) -> bool:
        is_shared = not any(map(str.isdigit, text)) and all(each.get(name) == text for each in records)
        return is_shared or (text == label and has_letters(label) and bool(others))

    sums = {name: text for name, text in row.items() if text and not is_wording(name, text)}
    if not (sums and all(any(map(str.isdigit, each)) for each in sums.values())):
        return False
    for decimal in ".,":
        totals = {name: Notation().number(text, decimal) for name, text in sums.items()}
        columns = ((total, [each.get(name, "") for each in records]) for name, total in totals.items())
        if all(totals.values()) and all(_is_the_sum(*each, decimal, fewest_figures) for each in columns):
            return True
    return False


def _is_the_sum(total: Decimal | None, column: list[str], decimal: str, fewest_figures: int) -> bool:
    figures = [figure for each in column if (figure := Notation().number(each, decimal))]
    return len(figures) >= fewest_figures and total == sum(figures)
