"""Telling a table's lines of totals from its records, in any language: by their markup, or by adding up."""

from __future__ import annotations

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import has_letters
from surefoot.extraction.rows import Row
from surefoot.extraction.values import Notation


class Totals:
    """Sorts the rows of one table, which are given in order."""

    def __init__(self) -> None:
        self.records: list[Row] = []
        self.summary: list[Row] = []
        self._group: list[Row] = []
        """The records since the last title, total or row that stood out."""
        self._above: list[Element | None] = []

    def begin_a_group(self) -> None:
        self._group = []

    def add(self, row: Row, cells: list[Element | None], *, is_near_the_end: bool) -> None:
        """A total that is not marked as one must both stand out from the record above and add up."""
        spans = len({*cells}) < len({*self._above})
        is_sparse = spans or (bool(self._above) and _gaps(cells) > _gaps(self._above) + 1)
        stands_out = is_sparse or (is_near_the_end and _is_bold(cells) and not _is_bold(self._above))
        covered = (self._group, self.records) if is_near_the_end else (self._group,)
        is_a_total = (
            "foot" in row.element.attributes
            or (is_near_the_end and next(filter(None, row.cells.values())) in lexicon("reading")["summary_row"])
            or (stands_out and any(_adds_up(row, each) for each in covered if len(each) >= (1 if spans else 2)))
            or (is_sparse and is_near_the_end and self._goes_on_from_a_total(cells))
        )
        if stands_out or is_a_total:
            self.begin_a_group()
        if is_a_total:
            self.summary.append(row)
        else:
            self.records.append(row)
            self._group.append(row)
            self._above = cells

    def _goes_on_from_a_total(self, cells: list[Element | None]) -> bool:
        """Tax and the sum to pay follow a subtotal, each as a label and a figure."""
        follows = bool(self.summary) and self.summary[-1].element.box.y > self.records[-1].element.box.y
        return follows and len(cells) - _gaps(cells) == 2


def _gaps(cells: list[Element | None]) -> int:
    """Counts the columns that have no text of their own."""
    return len(cells) - len({each for each in cells if each and each.text})


def _is_bold(cells: list[Element | None]) -> bool:
    texts = (each for cell in cells if cell for each in cell.walk() if not each.children and each.text)
    return all(each.has("bold") for each in texts)


def _adds_up(row: Row, records: list[Row]) -> bool:
    """Whether the row holds only a label, words that all the records share, and the sums of their columns."""
    label, *others = filter(None, row.cells.values())

    def is_wording(name: str, text: str) -> bool:
        is_shared = not any(map(str.isdigit, text)) and all(each.cells[name] == text for each in records)
        return is_shared or (text == label and has_letters(label) and bool(others))

    sums = {name: text for name, text in row.cells.items() if text and not is_wording(name, text)}
    return bool(sums) and any(
        all(_is_the_sum(text, [each.cells[name] for each in records], mark) for name, text in sums.items())
        for mark in ".,"
    )


def _is_the_sum(text: str, column: list[str], decimal: str) -> bool:
    if not (total := Notation().number(text, decimal)):
        return False
    return total == sum(Notation().number(each, decimal) or 0 for each in column)
