"""How a list goes on beyond what is shown: its pager, the total that it states, and joining its parts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import stem, stems, words
from surefoot.extraction.choose import tables_of
from surefoot.extraction.rows import Row, Table
from surefoot.extraction.text import joined, own_words, parts, runs, same_line
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.context import form_of

_COUNT = r"(\d[\d,]*)"
_RANGE = re.compile(rf"{_COUNT}\s*(?:-|–|—|to|\.\.+)\s*{_COUNT}\s+(?:\w+\s+)?(?:out\s+)?of\s+{_COUNT}(?![\d+])", re.I)
_SHOWING = re.compile(rf"\b(?:showing|displaying|loaded)\s+{_COUNT}\s+(?:out\s+)?of\s+{_COUNT}(?![\d+]| pages)", re.I)
_PAGE_OF = re.compile(r"\bpage\s+(\d+)\s*(?:of|/)\s*(\d+)", re.I)
_PAGE_NUMBER = re.compile(r"(?:(?:go to )?page )?(\d{1,5})", re.I)
_ARROWS = {"next_page": ("›", ">", "→", "❯", "▶", "»"), "previous_page": ("‹", "<", "←", "❮", "◀", "«")}
_TALLY = re.compile(rf"(?<![\w.+-])(?<!about )(?<!over )(?<!show ){_COUNT} ([a-z]+s)\b(?! (?:per|a|selected))", re.I)
_LONGEST_CAPTION = 120
_FARTHEST_PX = 400


@per_element
def _outside_records(root: Element) -> list[Element]:
    records = {row.element for table in tables_of(root) if table.headed for row in table.rows}
    found, stack = [], [root]
    while stack:
        element = stack.pop()
        if element not in records:
            found.append(element)
            stack += element.children[::-1]
    return found


def around(table: Table) -> list[Element]:
    """What is near a list and belongs neither to its records nor to another table, nearest first."""
    root = [table.element, *table.element.ancestors()][-1]
    own = {each for row in table.rows for each in row.element.walk()}
    rivals = [each.element.box for each in tables_of(root) if each.headed and each.element is not table.element]

    def distance(element: Element) -> float:
        return element.box.gap(table.element.box)

    def is_ours(element: Element) -> bool:
        """A pager between two tables belongs to the one above it."""
        nearer = [box for box in rivals if element.box.gap(box) < distance(element)]
        below = element.box.y >= table.element.box.y
        return distance(element) < _FARTHEST_PX and not any(box.y <= element.box.y or not below for box in nearer)

    return sorted((each for each in _outside_records(root) if each not in own and is_ours(each)), key=distance)


def _only_reads(control: Element) -> bool:
    form = form_of(control)
    posts = control.has("submits") and form is not None and form.attributes.get("method", "").lower() == "post"
    barred = any("disabled" in each.attributes.get("class", "") for each in (control.parent,) if each)
    return not (
        posts or barred or control.has("disabled") or (looks_like_commit(control) and not control.has("submits"))
    )


def _controls(table: Table) -> list[Element]:
    return [each for each in around(table) if each.interactive and not each.is_field and _only_reads(each)]


def _turner(table: Table, way: str, step: int) -> Element | None:
    controls, said = _controls(table), lexicon("reading")[way]
    relation = way[:4]

    def says_so(control: Element) -> bool:
        names = (control.name, control.attributes.get("title", ""))
        return relation in control.attributes.get("rel", "") or any(re.sub(r"\d", "", n) in said for n in names)

    arrows = (each for arrow in _ARROWS[way] for each in controls if own_words(each) == arrow and _is_in_a_pager(each))
    return next(filter(says_so, controls), None) or _numbered(table, controls, step) or next(arrows, None)


def _is_in_a_pager(arrow: Element) -> bool:
    """An arrow that is no link may be anything, unless the other arrow or a number stands with it."""
    beside = [
        own_words(each)
        for holder in islice(arrow.ancestors(), 2)
        for each in parts(holder)
        if each is not arrow and same_line(each, arrow)
    ]
    return "href" in arrow.attributes or any(
        each in chain(*_ARROWS.values()) or re.search(r"\d", each) for each in beside
    )


def _numbered(table: Table, controls: list[Element], step: int) -> Element | None:
    """In a line of page numbers, the one that is marked or cannot be clicked is the page shown."""
    numbers = {each: int(m[1]) for each in around(table) if (m := _PAGE_NUMBER.fullmatch(own_words(each)))}
    for line in runs(sorted(numbers, key=lambda each: (round(each.box.centre.y / 12), each.box.x))):
        marked = [each for each in line if _is_marked(each)] or [each for each in line if each not in controls]
        for current in marked[:1]:
            wanted = (1, numbers[current] - 1) if step < 0 and numbers[current] > 1 else (numbers[current] + step,)
            return next((each for n in wanted for each in line if each in controls and numbers[each] == n), None)
    return None


def _is_marked(number: Element) -> bool:
    classes = " ".join(each.attributes.get("class", "") for each in (number, number.parent) if each)
    return number.has("current") or number.has("selected") or not {"active", "current"}.isdisjoint(words(classes))


def stays_in_the_list(control: Element, url: str) -> bool:
    """The addresses of a list's pages differ in a query or in a number."""
    here, there = urlsplit(url), urlsplit(control.attributes.get("href", url))
    differing = set(here.path.split("/")) ^ set(there.path.split("/"))
    return not differing or bool(here.query or there.query) or any(map(str.isdigit, "".join(differing)))


def next_page(table: Table) -> Element | None:
    place = page_number(table)
    return None if place and place[0] >= place[1] else _turner(table, "next_page", 1)


def earlier_page(table: Table) -> Element | None:
    place = page_number(table)
    return None if place and place[0] <= 1 else _turner(table, "previous_page", -1)


def load_more(table: Table) -> Element | None:
    said = lexicon("reading")["load_more"]
    last = table.rows[-1].element.box.y if table.rows else table.element.box.y
    below = (each for each in _controls(table) if each.box.y >= last)
    return next(
        (each for each in below if said.begins(re.sub(r"\d", "", each.name)) or words(each.name) == ("more",)), None
    )


def goes_on(table: Table) -> bool:
    """Whether the list shows any sign of having rows that are not on the page."""
    if next_page(table) or earlier_page(table) or load_more(table) or (stated_total(table) or 0) > len(table.rows):
        return True
    panel = panel_of(table)
    drawn = sum(row.element.box.height for row in table.rows)
    return bool(panel and panel.scroll and panel.scroll.max_y > drawn and panel.within(table.element))


def has_undrawn_rows(table: Table) -> bool:
    """Whether there is room above the first row for others, as in a list that draws only what is in sight."""
    if not table.rows:
        return False
    first, panel = table.rows[0].element.box, panel_of(table)
    top = panel.box.y - panel.scroll.y if panel and panel.scroll else table.element.box.y
    return first.y - top >= first.height


def more_of(root: Element) -> Element | None:
    """The control that brings more of the main list."""
    return next((next_page(each) or load_more(each) for each in tables_of(root)), None)


def panel_of(table: Table) -> Element | None:
    inner = table.rows[0].element if table.rows else table.element
    return next((each for each in inner.ancestors() if each.scroll and each.scroll.max_y), None)


def captions(table: Table) -> Iterator[str]:
    """The lines of text round a list, nearest first."""
    near = {each: at for at, each in enumerate(around(table))}
    root = [table.element, *table.element.ancestors()][-1]
    lines = runs(each for each in parts(root) if each in near)
    return map(joined, sorted(lines, key=lambda line: near[line[0]]))


def page_number(table: Table) -> tuple[int, int] | None:
    """Which page this is, and of how many."""
    return next(((int(m[1]), int(m[2])) for line in captions(table) if (m := _PAGE_OF.search(line))), None)


def stated_total(table: Table) -> int | None:
    """The 57 of "Showing 1 to 10 of 57", or of "57 results"."""
    lines = [line for line in captions(table) if len(line) < _LONGEST_CAPTION]
    ranges = (found.groups()[-1] for line in lines if (found := _RANGE.search(line) or _SHOWING.search(line)))
    nouns = {*stems(table.title), "result", "record", "entry", "row", "match"}
    tallies = (found[1] for line in lines for found in _TALLY.finditer(line) if stem(found[2].lower()) in nouns)
    total = next(ranges, None) or next(tallies, None)
    return int(total.replace(",", "")) if total else None


def overlap(earlier: list[Row], later: list[Row], moved: float) -> int:
    """How many of the later rows were already there before the list was scrolled by `moved` pixels, or grew.

    Where rows repeat, several overlaps are possible, and their places tell which is true.
    """
    sizes = [
        size
        for size in range(1, min(len(earlier), len(later)) + 1)
        if all(_same(one, other) for one, other in zip(earlier[-size:], later, strict=False))
    ]
    return min(sizes, key=lambda size: abs(earlier[-size].element.box.y - moved - later[0].element.box.y), default=0)


def _same(one: Row, other: Row) -> bool:
    """A list gains a column when a later row has a part that the others lack."""
    return all(other.cells.get(name, text) == text for name, text in one.cells.items())


def repeated(earlier: list[Row], later: Table) -> int:
    """How many rows begin a page that ended the one before. Only a link or an id shows them to be the same records."""
    names = [row.link or row.cells.get(later.id_column or "") for row in later.rows]
    return overlap(earlier, later.rows, 0) if all(names) and len(set(names)) == len(names) else 0
