"""Reads HTML tables and ARIA grids as rows, in these steps.

1. `_lines` lists the rows as they are drawn. A line is one such row, though a grid may build it from several elements.
2. `_split` separates the head, which is the lines of column titles, from the body.
3. `_anchors` picks one cell to mark each column's position, and `_place` puts every cell in the column that it is drawn
   under. That one rule covers spans, pinned columns, and the grids that keep their head in a table of its own.
4. `_read` names the columns, drops those with neither title nor data, and sets group headings and totals apart.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from surefoot.core.snapshot import Element, per_element
from surefoot.extraction.rows import Row, Table, distinct
from surefoot.extraction.text import joined, own_words, parts, same_line, shown, value_parts
from surefoot.extraction.totals import Totals
from surefoot.grounding.results import opener_of
from surefoot.perception.columns import columns, rows
from surefoot.perception.context import heading_of

GROUP = "Group"
"""This column holds the text of the group heading above a row."""

_LABELLED = re.compile(r"\w: \S|\d (?:out )?of \d")
"""It matches labelled facts and pagers, which are often made of header cells too."""
_BESIDE_A_TITLE = re.compile(r"\d+|\D*\d[\d.,]* ?[-–] ?\d[\d.,]* \D+\d.*")
"""It matches a column's rank in the sort order, or the range of rows that is shown."""
_SORT_MARKS = re.compile(r"[▲▼△▽↑↓⇅↕⬆⬇▴▾\ue000-\uf8ff]")
_GLYPHS = re.compile(r"[\ue000-\uf8ff] ?")
"""It matches the characters of an icon font."""


@dataclass(eq=False)
class _Line:
    row: Element
    cells: list[Element]
    pinned: tuple[Element, ...] = ()

    def join(self, other: _Line) -> None:
        self.cells = sorted(self.cells + other.cells, key=lambda each: each.box.x)
        self.pinned += (other.row, *other.pinned)

    @property
    def filled(self) -> list[Element]:
        return [each for each in self.cells if cell_text(each)]


@per_element
def cell_text(cell: Element) -> str:
    """Returns a cell's text without its buttons.

    Failing that, it returns their text, its checkbox's state or its icon's name.
    """
    if text := _GLYPHS.sub("", joined(_without_buttons(value_parts(cell)))).strip():
        return text
    if toggle := next((each for each in cell.walk() if each.is_toggle), None):
        return str(toggle.has("checked")).lower()
    return " ".join(each.name for each in cell.walk() if each.role == "img" and each.name)


def _without_buttons(pieces: list[Element]) -> list[Element]:
    """The buttons stay if the rest has no words, and is only an arrow or the bars between them."""
    rest = [each for each in pieces if each.role != "button"]
    is_only_marks = all(re.fullmatch(r"[|/·•,\s]*", _SORT_MARKS.sub("", own_words(each))) for each in rest)
    return pieces if is_only_marks else rest


def tables_in(root: Element) -> list[Table]:
    """Returns the tables that hold data, and not those that lay out a page, a form or labelled facts."""
    found: list[Table] = []
    lone_head: list[_Line] = []
    for element, lines in _side_by_side([each for each in root.walk() if each.role == "table"]):
        head, body = _split(lines)
        if not head and lone_head and body and _lines_up(lone_head[-1], body):
            head = lone_head  # the table before was only this one's head
            found.pop()
        lone_head = [] if body else head
        if head or _is_plain_data(element, body):
            found.append(_read(element, head, body, lines))
    return found


def _side_by_side(tables: list[Element]) -> list[tuple[Element, list[_Line]]]:
    """Returns each table with its lines. Pinned columns that are a table of their own are joined to the one they touch."""
    found: list[tuple[Element, list[_Line]]] = []
    for table in tables:
        lines, (left, known) = _lines(table), found[-1] if found else (table, [])
        is_level = len(known) == len(lines) > 1 and all(
            abs(a.row.box.y - b.row.box.y) <= 2 for a, b in zip(known, lines, strict=True)
        )
        if is_level and abs(left.box.right - table.box.x) <= 2:
            for one, other in zip(known, lines, strict=True):
                one.join(other)
        else:
            found.append((table, lines))
    return found


def labelled_cells(row: Element) -> list[tuple[Element, Element]]:
    """Returns the label and value cells of a row that alternates between the two."""
    cells = list(dict.fromkeys(columns(row)))
    pairs = list(zip(cells[::2], cells[1::2], strict=False))
    marked = [(label, value) for label, value in pairs if _is_title(label) or label.text.endswith(":")]
    marked = [(label, value) for label, value in marked if value.role != "columnheader"]
    return marked if len(cells) % 2 == 0 and len(marked) == sum(bool(label.text) for label, _ in pairs) else []


def _lines(table: Element) -> list[_Line]:
    """Returns the rows as they are drawn. A grid may keep its rows in any order, and a row in several elements."""
    lines: list[_Line] = []
    for row in sorted(rows(table), key=lambda each: each.box.y) if table.tag != "table" else rows(table):
        line = _Line(row, list(dict.fromkeys(columns(row))))
        if lines and table.tag != "table" and line.cells and _continues(lines[-1], line):
            lines[-1].join(line)
        elif line.cells:
            lines.append(line)
    if table.tag != "table":  # a head that sticks is drawn over rows that have scrolled past it
        lines.sort(key=lambda line: not all(each.role == "columnheader" for each in line.cells))
    return lines


def _continues(line: _Line, other: _Line) -> bool:
    """Returns whether `other` is more of the same row, as where a grid draws its pinned columns in another container."""
    heads = [all(each.role == "columnheader" for each in one.cells) for one in (line, other)]
    is_apart = line.row.parent is not other.row.parent or abs(line.cells[0].box.x - other.cells[0].box.x) > 2
    return abs(line.row.box.y - other.row.box.y) <= 1 and is_apart and heads[0] == heads[1]


def _is_title(cell: Element) -> bool:
    texts = [each for each in cell.walk() if each.role == "text"]
    return cell.role in ("columnheader", "rowheader") or (bool(texts) and all(each.has("bold") for each in texts))


def _split(lines: list[_Line]) -> tuple[list[_Line], list[_Line]]:
    """Returns the head and the body. A caption above the head, or a line of filters below it, is in neither."""
    head: list[_Line] = []
    for at, line in enumerate(lines):
        titles = [each for each in line.cells if _title(each)]
        is_a_caption = not head and at < 2 and len(line.cells) == 1 and any(len(each.cells) > 1 for each in lines[at:])
        if is_a_caption or (head and _holds_filters(line, head[-1], lines[at + 1 :])):
            continue
        # The cell with the "select all" checkbox is often not marked as the others are.
        judged = [each for each in titles if not any(part.is_toggle for part in each.walk())] or titles or line.cells
        if not head and not _begins_the_head(line, titles, judged, below=lines[at + 1 :]):
            return [], lines
        if head and (len(line.cells) == 1 or any(each.role != "columnheader" for each in judged)):
            return head, lines[at:]
        if titles:
            head.append(line)
    # Every line looked like titles. That is an empty table, unless they are too many or are the labels of a form.
    is_a_form = len(head) > 1 and any(each.is_field and not each.is_toggle for line in head for each in line.row.walk())
    return ([], lines) if is_a_form or len(head) > 3 else (head, [])


def _begins_the_head(line: _Line, titles: list[Element], judged: list[Element], below: list[_Line]) -> bool:
    """Returns whether the `judged` cells are header cells, bold or sorting links, and the line holds no data."""
    if not (all(map(_is_title, judged)) or _sorts(judged, below)):
        return False
    if len(titles) == 1:  # beside a field or an icon, it is a label with its value
        return len(line.filled) <= 1
    return not any(_LABELLED.search(_title(each)) for each in titles)


def _holds_filters(line: _Line, titles: _Line, below: list[_Line]) -> bool:
    """Returns whether the line is the last of the header's own group of rows, and has only boxes to filter by."""
    group, inside = titles.row.parent, list(line.row.walk())
    if (
        line.row.parent is not group
        or (group and group.role == "table")
        or any(each.row.parent is group for each in below)
    ):
        return False
    has_titles = any(each.role in ("text", "columnheader") for each in inside)
    return not has_titles and any(each.has("editable") for each in inside)


def _sorts(titles: list[Element], below: list[_Line]) -> bool:
    """Returns whether these plain cells are titles that sort: they are all links, and the rows below are not."""

    def all_links(cells: list[Element]) -> bool:
        return all(each.role == "link" for cell in cells for each in parts(cell))

    return (
        len(titles) > 1 and bool(below) and all_links(titles) and not any(all_links(each.filled) for each in below[:5])
    )


def _title(cell: Element) -> str:
    pieces = _without_buttons([each for each in value_parts(cell) if not each.is_field])
    worded = [each for each in pieces if not _BESIDE_A_TITLE.fullmatch(own_words(each))]
    return _SORT_MARKS.sub("", joined(worded or pieces)).strip()


def _lines_up(head: _Line, body: list[_Line]) -> bool:
    widest = max(body, key=lambda line: len(line.cells))
    return len(widest.cells) > 1 and all(any(abs(a.box.x - b.box.x) < 12 for b in head.cells) for a in widest.cells)


def _is_plain_data(table: Element, body: list[_Line]) -> bool:
    """Returns whether a table with no head is a list of records, and not a layout, a form or labelled facts."""
    full = [line for line in body if len(line.filled) > 1]
    lays_out = any(each.role in ("table", "form", "navigation") or each.has("editable") for each in [*table.walk()][1:])
    labelled = sum(bool(labelled_cells(line.row)) for line in full) * 2 > len(full)
    return len(full) > 1 and not lays_out and not labelled and all(len(line.row.text) < 600 for line in full)


def _covers(cell: Element, column: Element) -> bool:
    return cell.box.x <= column.box.centre.x < cell.box.right


def _anchors(head: list[_Line], body: list[_Line]) -> list[Element]:
    """Returns one cell for each column: the lowest titles, unless a line of the body has more cells."""
    titles = [each for line in head for each in line.cells]
    lowest = [each for each in titles if not any(o.box.y > each.box.y and _covers(each, o) for o in titles)]
    widest = max((line.cells for line in body), key=len, default=[])
    anchors = sorted(lowest, key=lambda each: each.box.x) or widest
    if head and not all(same_line(anchors[0], each) for each in anchors):  # stacked for a narrow screen
        anchors = head[-1].cells
    if len(widest) > len(anchors) and all(same_line(widest[0], each) for each in widest):
        return widest  # a title stands over several cells, or some cells have none
    return anchors


def _read(table: Element, head: list[_Line], body: list[_Line], lines: list[_Line]) -> Table:
    anchors, head_cells = _anchors(head, body), [each for line in head for each in line.cells]
    placed = _place(body, anchors)
    # A column's title joins all the cells over it: "2031" above "Q1" gives "2031 Q1".
    over = [[each for each in head_cells if each is at or _is_over(each, at, head_cells)] for at in anchors]
    titles = [" ".join(dict.fromkeys(map(_column_title, each))).strip() for each in over]
    is_data = [_holds_data([cells[at] for _, cells in placed if cells]) for at in range(len(anchors))]
    kept = [at for at in range(len(anchors)) if is_data[at] or _is_titled(over[at], over)]
    names = dict(zip(kept, distinct(titles[at] or f"column {at + 1}" for at in kept), strict=True))
    is_grouped = len(placed) > 1 and not placed[0].cells and GROUP not in names.values()
    totals = Totals()  # it sorts the rows into records and totals
    group = ""
    for line, cells in placed:
        if not cells:
            group = cell_text(line.filled[0])
            totals.begin_a_group()
            continue
        values = {names[at]: (cell_text(cell) or _icons(cell)) if (cell := cells[at]) else "" for at in kept}
        repeats_the_head = head and all(text in ("", name) for name, text in values.items())
        if any(values.values()) and not repeats_the_head:
            link = opener.attributes.get("href", "") if (opener := opener_of(line.row)) else ""
            spanned = frozenset(names[at] for at in kept if cells[at] and cells[at] not in line.cells)
            row = Row(values | ({GROUP: group} if is_grouped else {}), line.row, link, line.pinned, spanned)
            totals.add(row, cells, is_near_the_end=line in body[-4:], is_last=line is body[-1])
    caption = next((each.text for each in table.children if each.role == "heading"), "")
    banner = shown(lines[0].row) if head and lines and len(lines[0].cells) == 1 and lines[0] not in head + body else ""
    title = caption or table.name or banner or heading_of(table)
    all_names = [*names.values(), GROUP] if is_grouped else [*names.values()]
    controls = frozenset(names[at] for at in kept if not is_data[at])
    return Table(table, title, all_names, totals.records, headed=bool(head), summary=totals.summary, controls=controls)


def _is_over(cell: Element, anchor: Element, titled: list[Element]) -> bool:
    is_higher = anchor not in titled or (cell.box.y < anchor.box.y and cell.parent is not anchor.parent)
    return is_higher and _covers(cell, anchor)


def _column_title(cell: Element) -> str:
    return _title(cell) or _SORT_MARKS.sub("", _icons(cell)).strip()


def _icons(cell: Element) -> str:
    """Returns the names that the view shows for a cell's icons, which stand in where it has no words."""
    drawn = (each for each in cell.walk() if each.states.isdisjoint(("on_hover", "tool", "borrowed")))
    return " ".join(dict.fromkeys(each.name for each in drawn if each.role in ("img", "link", "button") and each.name))


def _is_titled(heads: list[Element], columns: list[list[Element]]) -> bool:
    """Returns whether a column has a title to itself. A "select all" checkbox is no title."""
    selects_rows = any(each.is_toggle for head in heads[-1:] for each in head.walk())
    return any(map(_title, heads)) and columns.count(heads) == 1 and not selects_rows


class _Placed(NamedTuple):
    line: _Line
    cells: list[Element | None]


def _place(body: list[_Line], anchors: list[Element]) -> list[_Placed]:
    """Returns each line with its cell in each column. A group's heading, which runs across the table, gets no cells."""
    placed: list[_Placed] = []
    above: list[Element | None] = [None] * len(anchors)
    for line in (each for each in body if each.filled):
        cells: list[Element | None] = list(line.cells)
        if len(cells) != len(anchors):
            from_above = [each for each in above if each and each.box.bottom > line.row.box.centre.y + 2]  # by rowspan
            cells = [next((each for each in line.cells + from_above if _covers(each, at)), None) for at in anchors]
            if len(line.filled) == 1 and cells.count(line.filled[0]) > max(1, len(anchors) / 2):
                placed.append(_Placed(line, []))
                continue
        placed.append(_Placed(line, cells))
        above = cells
    return placed


def _holds_data(cells: list[Element | None]) -> bool:
    """Returns false for a column of checkboxes that select rows, or of the same buttons in every row."""
    filled = [each for each in cells if each and cell_text(each)]
    worded = [each for cell in filled for each in value_parts(cell)]
    if not worded:  # an icon is data if it is not in every row alike
        is_pictured = not any(each.interactive for cell in filled for each in cell.walk())
        return is_pictured and len({cell_text(each) if each else "" for each in cells}) > 1
    if len({*map(cell_text, filled)}) > 1:
        return True
    # With one text throughout, links are actions if each row's leads elsewhere ("Edit"), and data if not ("Sales").
    links_act = len(filled) > 1 and len({each.attributes.get("href") for each in worded}) >= len(filled)
    return not all(each.role == "button" or (each.role == "link" and links_act) for each in worded)
