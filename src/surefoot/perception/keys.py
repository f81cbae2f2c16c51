"""Chooses the key of a record, which is a row or card of a list. The key is the few cells that identify the record,
such as a name and an invoice number. It is found by comparing the record with the others in its list.

In `Ada Byron | INV-1042 | £40.00 | Edit`, the first cell is a name, the second a code, the third a figure, and the last
a tool, which most rows have. A key prefers names and codes. Figures change, so they come last, and tools say nothing.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from surefoot.core.snapshot import Element
from surefoot.core.text import has_letters

_MOST_KEY_CELLS = 4
_LONGEST_NAME = 100
_CODE = re.compile(r"\S+@\S+\.\w+|#\d+|[A-Za-z][A-Za-z\d_/-]*\d{2}[A-Za-z\d_/-]*|[A-Z]+-?\d+")
_DATE = re.compile(r"\d{1,4}[-./年]\d{1,2}[-./月]\d{1,4}|\b(?:19|20)\d\d\b")
_SENTENCE = re.compile(r"(?:\S+\s+){2,}\S{3,}[.!?…]|.+[。！？]")
_NUMBERED_NAME = re.compile(r"[^\W\d]{2}\D*\d+")


class Cell(NamedTuple):
    element: Element
    slot: Hashable
    """This is the cell's position in its record. Cells that share a slot form a column, even in a list of cards."""
    is_titled: bool
    """This is True for the first part of a table cell whose column has a title of its own."""
    is_nested: bool
    """This is True inside a subsection or inner list, whose contents come and go."""

    @property
    def text(self) -> str:
        return self.element.text


def is_prose(element: Element) -> bool:
    """Returns True for a sentence, which describes a record but does not name it. A link or heading may be a title."""
    is_a_title = element.interactive or element.role == "heading" or element.closest("heading")
    return not is_a_title and (len(element.name) > _LONGEST_NAME or _SENTENCE.fullmatch(element.name) is not None)


def _is_a_figure(text: str) -> bool:
    """Returns True for an amount, a count or an age in any language, and False for "Room 4" or a date."""
    return any(map(str.isdigit, text)) and not (
        _CODE.fullmatch(text) or _DATE.search(text) or _NUMBERED_NAME.fullmatch(text)
    )


class Census:
    """Counts what the records of one list have in common, in order to find the cells that distinguish each."""

    def __init__(self, records: dict[Element, Sequence[Cell]]) -> None:
        self._records = records
        self._holders: dict[str, set[Element]] = defaultdict(set)
        """This maps each text to the records that show it."""
        columns: dict[Hashable, list[str]] = defaultdict(list)
        for record, cells in records.items():
            for cell in cells:
                self._holders[cell.text].add(record)
                columns[cell.slot].append(cell.text)
        self._key_slots = {slot for slot, texts in columns.items() if len(set(texts)) == len(texts) > len(records) / 2}
        """These are the columns that most records fill, and in which no text occurs twice."""
        self.tools = _shared_tools(records)

    def key(self, record: Element) -> list[Cell]:
        """Returns the record's first cell, its name and its codes, plus only as many cells as make the key unique.

        With no code, other stable cells join the name. With no name, the texts that no other record shows stand in for it.
        """
        own = [each for each in self._data(record) if not each.is_nested]
        distinct = [each for each in own if each.slot in self._key_slots]
        name = next((each for each in distinct if _may_be_a_name(each.text)), None)
        if not name:
            unique = [each for each in own if len(self._holders[each.text]) == 1 and not each.text.isdigit()]
            return self._made_unique(record, [*own[:1], *distinct[:1], *unique][:_MOST_KEY_CELLS])
        at = distinct.index(name)
        # A bare number before the name is an id.
        before = [each for each in distinct[:at] if each.text.isdigit() or not _is_a_figure(each.text)]
        key = [own[0], *before, name, *(each for each in distinct[at:] if _CODE.fullmatch(each.text))]
        if not any(_CODE.fullmatch(each.text) for each in key):
            key += (each for each in distinct[at:] if _is_stable(each, own))
        return self._made_unique(record, [*dict.fromkeys(key)][:_MOST_KEY_CELLS])

    def telling_cells(self, record: Element) -> list[Cell]:
        """Returns the key and the other cells unique to the record. These may change overnight, but not between steps."""
        key = self.key(record)
        return [each for each in self._records[record] if each in key or self._is_telling(each, key)]

    def _is_telling(self, cell: Cell, key: list[Cell]) -> bool:
        if len(self._holders[cell.text]) != 1 or cell.text in self.tools:
            return False
        if cell.element.interactive and cell.slot not in self._key_slots:
            return False  # an action that only this row offers
        is_an_amount = _is_a_figure(cell.text) and not cell.text[0].isalpha()
        return not (is_an_amount and any(_may_be_a_name(each.text) for each in key))

    def _data(self, record: Element) -> list[Cell]:
        """Returns the record's cells without its tools."""
        cells = self._records[record]
        tools = _tools_by_layout(cells) if len(self._records) == 1 else []
        return [
            each for each in cells if each not in tools and not (each.element.interactive and each.text in self.tools)
        ]

    def _made_unique(self, record: Element, key: list[Cell]) -> list[Cell]:
        """Adds cells to the key until no other record has them all. Numbers come last, since they may be mere counters."""
        cells, chosen = self._records[record], set(key)
        # These are the records that show every chosen cell, or None while no cell is chosen.
        matches = set.intersection(*sorted((self._holders[each.text] for each in key), key=len)) if key else None
        for cell in sorted(self._data(record) or cells, key=lambda each: _is_a_figure(each.text)):
            if matches is not None and len(matches) == 1:
                break
            holders = self._holders[cell.text]
            if matches is None or not matches <= holders:
                matches = holders if matches is None else matches & holders
                chosen.add(cell)
        return [each for each in cells if each in chosen]


def _shared_tools(records: Collection[Element]) -> set[str]:
    """Returns the names of the controls that most records have, such as Edit.

    A link that leads to the same page from every record, such as an owner's name, is data and no tool. But if Edit and
    Delete both lead to one page, then that address is a dummy, and a script handles them.
    """
    addresses: dict[str, list[str]] = defaultdict(list)
    for record in records:
        controls = (each for each in record.walk() if each.interactive and each is not record)
        for name, address in {each.name: each.attributes.get("href", "#") for each in controls}.items():
            addresses[name].append(address)
    common = {name: urls for name, urls in addresses.items() if len(urls) > max(len(records) / 2, 1)}
    page_of = {name: urls[0] for name, urls in common.items() if _is_one_page(urls)}
    names_per_page = Counter(page for name, page in page_of.items() if name)
    return {name for name in common if name not in page_of or names_per_page[page_of[name]] > 1}


def _is_one_page(addresses: list[str]) -> bool:
    return len(set(addresses)) == 1 and not addresses[0].endswith("#") and not addresses[0].startswith("javascript:")


def _may_be_a_name(text: str) -> bool:
    return has_letters(text) and not (_is_a_figure(text) or (_DATE.search(text) and not _CODE.fullmatch(text)))


def _is_stable(cell: Cell, own: list[Cell]) -> bool:
    """Returns True if a cell after the name may join the key. A link must be the first, or be in a titled column."""
    element = cell.element
    if element.closest("heading"):
        return True
    if element.interactive:
        first_link = next(each for each in own if each.element.interactive)
        return cell is not own[-1] and (cell.is_titled or cell is first_link)  # a link at the end is usually an action
    return not (is_prose(element) or _is_a_figure(cell.text))


def _tools_by_layout(cells: Sequence[Cell]) -> list[Cell]:
    """Guesses a lone row's action links: those in an untitled column, and those that share a cell with other links."""
    if not any(each.is_titled for each in cells):
        return []
    links = [each for each in cells if each.element.interactive]
    links_per_cell = Counter(each.element.closest("cell") for each in links)
    has_titled_text = any(each.is_titled and not each.element.interactive for each in cells)

    def is_one_of_several(link: Cell) -> bool:
        return links_per_cell[link.element.closest("cell")] > 1 and not link.element.has("bold")

    # With no other text, the first of several links may be all that names the row.
    return [each for each in links if not each.is_titled or (has_titled_text and is_one_of_several(each))]
