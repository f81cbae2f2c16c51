"""Finds the record (a row or card) that a `row=` argument means. Bob is not Bobby, nor Muller Müller.

`matches` tries the rows of the page's lists, then records outside any list, and then texts that were cut short with "…".
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from rapidfuzz import fuzz, process

from surefoot.core.snapshot import CELL_ROLES, SITE_FRAME, Element, Snapshot, per_element
from surefoot.core.text import clip, fold, has_letters
from surefoot.extraction.card_columns import UNNAMED, cells_of
from surefoot.extraction.cards import URL
from surefoot.extraction.choose import lists_of
from surefoot.extraction.rows import Row, Table
from surefoot.extraction.state import with_state
from surefoot.extraction.text import own_words, parts, same_line, shown
from surefoot.grounding.names import as_written, is_cut_from
from surefoot.perception.records import is_ticking, key_cells, twins

_BETWEEN_VALUES = re.compile(r"\s[·•|]\s|[<>]")
_PARTS_OF_A_RECORD = ("generic", "clickable", "link", "heading", "group", "row", "listitem", "article", "cell")
_LONGEST_RECORD = 600
_ROWS_COMPARED = 10


@dataclass(frozen=True)
class Key:
    """Holds the values that a record must have, as pairs of a column and a text. An empty column means any."""

    values: tuple[tuple[str, str], ...]
    url: str = ""

    @classmethod
    def of(cls, record: str | Mapping[str, str]) -> Key:
        if isinstance(record, str):  # a view prints a row as "Bob | bob@example.com"
            return cls(tuple(("", each.strip()) for each in record.split(" | ") if each.strip()))
        return cls(tuple((name, text) for name, text in record.items() if name != URL), record.get(URL, ""))

    @property
    def texts(self) -> list[str]:
        return [text for _, text in self.values if text]

    def __str__(self) -> str:
        return f'"{clip(" | ".join(self.texts) or self.url, 80)}"'


@dataclass(frozen=True, eq=False)
class Found:
    row: Row
    table: Table | None
    """It is None for a record that is not part of a list."""

    @property
    def name(self) -> str:
        """Returns the first cell whose words tell this row from the others, trying the list's name column first."""
        cells = self.row.cells
        columns = [self.table.name_column, *cells] if self.table and self.table.name_column else cells
        return next(
            (cells[each] for each in columns if has_letters(cells[each]) and not self._is_alike_in_all(each)), ""
        )

    def _is_alike_in_all(self, column: str) -> bool:
        """A column of buttons names no row."""
        rows = self.table.rows[:_ROWS_COMPARED] if self.table else []
        is_the_name = column.lower() in ("name", "title")
        return len(rows) > 1 and not is_the_name and len({each.cells.get(column) for each in rows}) == 1

    @property
    def identity(self) -> tuple[str, ...]:
        return self.row.link, *(text for text in self.row.cells.values() if not is_ticking(text))

    def __str__(self) -> str:
        key = [each.text for each in key_cells(self.row.element)] or filter(None, self.row.cells.values())
        return f'"{clip(" | ".join(key), 80)}"'


def distinguishing(cells: Mapping[str, str], among: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """Returns the fewest cells that identify a row among the others, so that it is found again when the rest change.

    Words are preferred to numbers, since a number may only be the row's position.
    """

    def worth(name: str) -> tuple[bool, int, bool]:
        return has_letters(cells[name]), len({each.get(name) for each in among}), name.lower() in ("name", "title")

    # A checkbox changes, and so does a ticking text, such as "5 minutes ago".
    lasting = [name for name, text in cells.items() if text not in ("", "true", "false") and not is_ticking(text)]
    key: dict[str, str] = {}
    alike = list(among)
    for name in sorted(lasting, key=worth, reverse=True):
        fewer = [each for each in alike if each.get(name) == cells[name]]
        if not key or len(fewer) < len(alike):
            key[name], alike = cells[name], fewer
    return key if key and len(alike) == 1 else dict(cells)


def matches(key: Key, page: Snapshot) -> list[Found]:
    """Returns the innermost records that fit, preferring those outside the site's menus. Several mean an ambiguous key."""
    # A card is both in its group's list and in that of all the groups, which is the more prominent.
    by_element = {row.element: Found(row, table) for table in lists_of(page.root)[::-1] for row in table.rows}
    listed = [each for element, each in by_element.items() if not page.behind_modal(element)]
    exact = [each for each in listed if _has_all(key, each)]
    if not exact and key.texts:
        exact = _unlisted(key, page, {piece for each in listed for piece in (each.row.element, *each.row.pinned)})
    found = exact or [each for each in listed if _has_the_start(key, each.row)]
    outer = {holder for each in found for holder in each.row.element.ancestors()}
    found = [each for each in found if each.row.element not in outer]
    return [each for each in found if not each.row.element.closest(*SITE_FRAME)] or found


def own_rows(key: Key, found: list[Found]) -> list[Found]:
    """Prefers the rows that the key names: Bob's own row comes before those that have Bob as their manager."""
    named = [each for each in found if is_its_own(key, each)]
    return [each for each in named if each.name in key.texts] or named or found


def is_its_own(key: Key, found: Found) -> bool:
    return as_written(found.name) in map(as_written, key.texts)


def nearest(key: Key, rows: Iterable[Row]) -> list[str]:
    """Returns the cells that are most like the key, for an error message."""
    texts = dict.fromkeys(text for row in rows for text in row.cells.values() if text)
    asked = max(key.texts, key=len, default="")
    holding = [each for each in texts if fold(asked) in fold(each)]
    alike = [
        each for each, _, _ in process.extract(asked, list(texts), scorer=fuzz.ratio, processor=fold, score_cutoff=60)
    ]
    return [f'"{clip(text, 60)}"' for text in [*dict.fromkeys(holding + alike)][:3]]


def _has_all(key: Key, found: Found) -> bool:
    row = found.row
    if key.url and row.link and key.url != row.link:
        return False

    def has(name: str, text: str) -> bool:
        held = next((each for column, each in with_state(row).items() if as_written(column) == as_written(name)), None)
        is_headed = found.table is not None and found.table.headed
        # A card's unnamed parts are numbered ("text 2") by comparing it with the other cards, which may have changed.
        may_have_moved = not is_headed and held != text and name.partition(" ")[0] in UNNAMED
        if held is not None and not may_have_moved:
            return as_written(held) == as_written(text)
        if held is None and text in ("", "false"):  # a row that is not starred may have no such column
            return True
        if name and is_headed:  # a column that is named is the only one that counts
            return False
        return as_written(text) in _values(row.element) or as_written(text) in map(as_written, row.cells.values())

    return bool(key.texts or row.link) and all(has(*each) for each in key.values)


@per_element
def _values(record: Element) -> frozenset[str]:
    """Returns each whole value in a record: a cell, a piece of text, or two neighbours, such as first and last name."""
    pieces = [own_words(each) for each in parts(record) if each.role != "button" or each is record]
    whole = [shown(each) for each in record.walk() if each.role in (*CELL_ROLES, "heading", "link") or each is record]
    split = [part for each in pieces for part in _BETWEEN_VALUES.split(each)]
    pairs = [joint.join(each) for each in pairwise(pieces) for joint in (" ", ": ", "::")]
    return frozenset(as_written(each) for each in (*pieces, *whole, *split, *pairs))


def _has_the_start(key: Key, row: Row) -> bool:
    """Returns whether the key fits once cells that a view has cut short with "…" are allowed for."""
    pieces = [own_words(each) for each in parts(row.element)]

    def has(text: str) -> bool:
        is_cut = text.endswith("…") and any(is_cut_from(text, each) for each in (*pieces, *row.cells.values()))
        return is_cut or as_written(text) in _values(row.element)

    return bool(key.texts) and not any(name for name, _ in key.values) and all(map(has, key.texts))


def _unlisted(key: Key, page: Snapshot, listed: set[Element]) -> list[Found]:
    """Returns the matching records outside any list, such as a lone card or one line of a settings page."""
    first = as_written(max(key.texts, key=len))
    pieces = [each for each in parts(page.root) if as_written(own_words(each)) == first and not page.behind_modal(each)]
    pieces = [each for each in pieces if listed.isdisjoint(each.ancestors()) and not each.is_field]
    records = dict.fromkeys(record for each in pieces if (record := _record_around(each)))
    found = (Found(Row(cells_of([each])[0], each), None) for each in records)
    return [each for each in found if _has_all(key, each)]


def _record_around(piece: Element) -> Element | None:
    """Grows a piece of text into its record, by taking in what is beside it and buttons below, but no other record."""
    record = piece
    for holder in takewhile(lambda each: each.role in _PARTS_OF_A_RECORD, piece.ancestors()):
        others = [each for each in holder.children if each is not record]
        # Another line with both text and controls is another record.
        belong = all(same_line(record, each) or not _has_controls(each) or _is_all_controls(each) for each in others)
        if len(holder.text) > _LONGEST_RECORD or not belong or (_has_controls(record) and len(twins(record)) > 1):
            break
        record = holder
        if record.role in ("row", "listitem", "article") or any(_has_controls(each) for each in others):
            break
    return record if record.children or record.interactive else None


def _has_controls(element: Element) -> bool:
    return any(each.interactive for each in element.walk())


def _is_all_controls(element: Element) -> bool:
    return all(each.interactive or each.has("label") for each in element.walk() if not each.children)
