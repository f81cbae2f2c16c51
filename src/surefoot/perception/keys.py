"""Choosing the cells by which a record is known, by comparing it with the other records of its list."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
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
    """Where it stands in its record. The cells that share a slot make a column, also among cards."""
    is_titled: bool
    """Whether it opens a table cell whose column has a title of its own."""
    is_aside: bool
    """Whether it stands in a subsection or an inner list, which fills and empties."""

    @property
    def text(self) -> str:
        return self.element.text


def is_prose(element: Element) -> bool:
    """A sentence says something about a record, and does not name it. A link or a heading may be a title."""
    is_a_title = element.interactive or element.role == "heading" or element.closest("heading")
    return not is_a_title and (len(element.name) > _LONGEST_NAME or _SENTENCE.fullmatch(element.name) is not None)


def _is_a_figure(text: str) -> bool:
    """An amount, a count or an age, in any language. "Room 4" and a date are not."""
    return any(map(str.isdigit, text)) and not (
        _CODE.fullmatch(text) or _DATE.search(text) or _NUMBERED_NAME.fullmatch(text)
    )


class Census:
    """What the records of one list have in common, and so what tells each from the rest."""

    def __init__(self, records: dict[Element, Sequence[Cell]]) -> None:
        self._records = records
        self._holders: dict[str, set[Element]] = defaultdict(set)
        columns: dict[Hashable, list[str]] = defaultdict(list)
        addresses: dict[str, list[str]] = defaultdict(list)
        for record, cells in records.items():
            for cell in cells:
                self._holders[cell.text].add(record)
                columns[cell.slot].append(cell.text)
            controls = (each for each in record.walk() if each.interactive and each is not record)
            for name, address in {each.name: each.attributes.get("href", "#") for each in controls}.items():
                addresses[name].append(address)
        self._key_slots = {slot for slot, texts in columns.items() if len(set(texts)) == len(texts) > len(records) / 2}
        common = {name: led_to for name, led_to in addresses.items() if len(led_to) > max(len(records) / 2, 1)}
        pages = {name: led_to[0] for name, led_to in common.items() if _is_one_page(led_to)}
        names_of = Counter(page for name, page in pages.items() if name)
        self.tools = {name for name in common if name not in pages or names_of[pages[name]] > 1}
        """The names of the controls that most records have. Links to one page, such as an owner's, are data, unless
        links of another name lead there too: then a script does their work."""

    def key(self, record: Element) -> list[Cell]:
        """Returns its first cell, its name and its codes, and only as much else as it takes to tell it from the rest."""
        own = [each for each in self._data(record) if not each.is_aside]
        telling = [each for each in own if each.slot in self._key_slots]
        name = next((each for each in telling if _may_be_a_name(each.text)), None)
        if not name:
            unique = [each for each in own if len(self._holders[each.text]) == 1 and not each.text.isdigit()]
            return self._completed(record, [*own[:1], *telling[:1], *unique][:_MOST_KEY_CELLS])
        at = telling.index(name)
        before = [each for each in telling[:at] if each.text.isdigit() or not _is_a_figure(each.text)]
        key = [own[0], *before, name, *(each for each in telling[at:] if _CODE.fullmatch(each.text))]
        if not any(_CODE.fullmatch(each.text) for each in key):
            key += (each for each in telling[at:] if _lasts(each, own))
        return self._completed(record, [*dict.fromkeys(key)][:_MOST_KEY_CELLS])

    def marks(self, record: Element) -> list[Cell]:
        """Returns its key and all else that no other record shows. That changes overnight, but not between two steps."""
        key = self.key(record)
        return [
            each
            for each in self._records[record]
            if each in key or (len(self._holders[each.text]) == 1 and self._is_a_mark(each, key))
        ]

    def _is_a_mark(self, cell: Cell, key: list[Cell]) -> bool:
        if cell.text in self.tools or (cell.element.interactive and cell.slot not in self._key_slots):
            return False
        return (
            not (_is_a_figure(cell.text) and any(_may_be_a_name(each.text) for each in key)) or cell.text[0].isalpha()
        )

    def _data(self, record: Element) -> list[Cell]:
        cells = self._records[record]
        tools = _tools_by_layout(cells) if len(self._records) == 1 else []
        return [
            each for each in cells if each not in tools and not (each.element.interactive and each.text in self.tools)
        ]

    def _completed(self, record: Element, key: list[Cell]) -> list[Cell]:
        """Adds cells until no other record has them all. Numbers come last, since they may only count."""
        cells, chosen = self._records[record], set(key)
        rivals = set.intersection(*sorted((self._holders[each.text] for each in key), key=len)) if key else None
        for cell in sorted(self._data(record) or cells, key=lambda each: _is_a_figure(each.text)):
            if rivals is not None and len(rivals) == 1:
                break
            holders = self._holders[cell.text]
            if rivals is None or not rivals <= holders:
                rivals = holders if rivals is None else rivals & holders
                chosen.add(cell)
        return [each for each in cells if each in chosen]


def _is_one_page(addresses: list[str]) -> bool:
    return len(set(addresses)) == 1 and not addresses[0].endswith("#") and not addresses[0].startswith("javascript:")


def _may_be_a_name(text: str) -> bool:
    return has_letters(text) and not (_is_a_figure(text) or (_DATE.search(text) and not _CODE.fullmatch(text)))


def _lasts(cell: Cell, own: list[Cell]) -> bool:
    """Of the links after a record's name, only one in a titled column, or the first, may be part of that name."""
    element = cell.element
    if element.closest("heading"):
        return True
    if element.interactive:
        return cell is not own[-1] and (
            cell.is_titled or cell is next(each for each in own if each.element.interactive)
        )
    return not (is_prose(element) or _is_a_figure(cell.text))


def _tools_by_layout(cells: Sequence[Cell]) -> list[Cell]:
    """With no other row to compare, a link is a tool if its column has no title, or it shares its cell with links."""
    in_a_cell = {each: each.element.closest("cell") for each in cells}
    links = Counter(holder for each, holder in in_a_cell.items() if each.element.interactive)
    if not any(each.is_titled and not each.element.interactive for each in cells):
        links.clear()  # the first of them may be all that names the row
    return [
        each
        for each, holder in in_a_cell.items()
        if each.element.interactive
        and any(other.is_titled for other in cells)
        and (not each.is_titled or (links[holder] > 1 and not each.element.has("bold")))
    ]
