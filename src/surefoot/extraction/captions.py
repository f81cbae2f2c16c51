"""Reads the text around a list for what it says of the list's length, such as "Page 2 of 9" or "57 results".

The numbers must fit the rows that are shown, so that this also works in languages whose words are not known. A caption is
a short line of text near the list. Patterns are regular expressions in which `N` is a count (a whole number that is no
price, time or size), and `<of>` is that word in any known language.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, wraps
from typing import NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import fold, has_letters, stem, stems
from surefoot.extraction.choose import tables_of
from surefoot.extraction.rows import Table
from surefoot.extraction.text import joined, own_words, runs
from surefoot.policy.paging import only_changes_position

T = TypeVar("T")

_COUNT = r"(?<![\d.,:£$€¥#])(\d{1,3}(?:[.,' ]\d{3})+|\d+)(?![.,:]?\d|\s?(?:[%£$€¥+]|[kmgt]i?b\b))"
_NOT_A_COUNT = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{2,4}\b")
"""It matches a date, which has one kind of separator. "26-36/36" is a range."""
_COUNT_AND_NOUN = r"(?<!about )(?<!over )(?<!show )(?<![\w+-])N (\w+)\b(?! (?:<per>|a\b))"
"""It matches "57 orders", but not an estimate or a page size: "about 57 orders", "show 20 orders", "20 orders per page"."""
_YEARS = range(1990, 2100)
_LONGEST_CAPTION = 120
_FARTHEST_PX = 400


class Span(NamedTuple):
    """Holds the 11, 20 and 57 of "11 to 20 of 57"."""

    first: int
    last: int
    total: int


def per_table(function: Callable[[Table], T]) -> Callable[[Table], T]:
    """Caches a function's result for as long as the table's snapshot lasts."""
    results = per_element(lambda _: dict[Table, T]())

    @wraps(function)
    def cached(table: Table) -> T:
        known = results(table.element)
        if table not in known:
            known[table] = function(table)
        return known[table]

    return cached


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


@per_table
def around(table: Table) -> list[Element]:
    """Returns the elements near a list that belong neither to its rows nor to another table, nearest first."""
    root = table.element.root
    own = {each for row in table.rows for each in row.element.walk()}
    other_tables = [each.element.box for each in tables_of(root) if each.headed and each.element is not table.element]
    dialog, url = table.element.closest("dialog"), root.attributes.get("url", "")

    def distance(element: Element) -> float:
        return element.box.gap(table.element.box)

    def is_ours(element: Element) -> bool:
        links_to_a_page = "href" in element.attributes and only_changes_position(url, element.attributes["href"])
        if (distance(element) >= _FARTHEST_PX and not links_to_a_page) or (dialog and not element.within(dialog)):
            return False
        nearer = [box for box in other_tables if element.box.gap(box) < distance(element)]
        # A pager between two tables belongs to the one above it, even if the one below is nearer.
        return all(table.element.box.y <= element.box.y < box.y for box in nearer)

    return sorted((each for each in _outside_records(root) if each not in own and is_ours(each)), key=distance)


@per_table
def _captions(table: Table) -> list[str]:
    """Returns the short lines of text around a list, nearest first. Links, such as page numbers, are left out."""
    near = {each: at for at, each in enumerate(around(table))}
    pieces = (each for each in _outside_records(table.element.root) if each in near and not each.children)
    lines = runs(each for each in pieces if own_words(each) and (each.is_field or not each.interactive))
    texts = (fold(joined(each)) for each in sorted(lines, key=lambda line: near[line[0]]))
    echoes = re.compile("|".join(map(re.escape, _searched_words(table))) or "$^")
    return [_NOT_A_COUNT.sub("", echoes.sub("…", each)) for each in texts if len(each) < _LONGEST_CAPTION]


def _searched_words(table: Table) -> list[str]:
    """Returns what the address searches for. A caption may repeat it, and the 6000 of "6000 grit" counts nothing."""
    values = (fold(each) for _, each in parse_qsl(urlsplit(table.element.root.attributes.get("url", "")).query))
    return [each for each in values if has_letters(each) and re.search(r"\d", each)]


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """Compiles a pattern, expanding each `N` and each `<word list>`."""

    def phrases(name: re.Match[str]) -> str:
        listed = sorted(map(fold, lexicon("reading")[name[1]].listed), key=len, reverse=True)
        return f"(?<![a-zа-я])(?:{'|'.join(map(re.escape, listed))})(?![a-zа-я])"

    return re.compile(re.sub(r"<(\w+)>", phrases, template.replace("N", _COUNT)))


def _found(template: str, table: Table) -> list[tuple[int, ...]]:
    matches = (each for line in _captions(table) for each in _pattern(template).finditer(line))
    return [tuple(_count(number) for number in each.groups() if number) for each in matches]


def lone_count(line: str) -> int | None:
    """Returns the only number in a short line, unless it is an amount, a date or a year."""
    said = _NOT_A_COUNT.sub("", fold(line))
    counts = [_count(each) for each in _pattern("N").findall(said)]
    return counts[0] if len(counts) == 1 and counts[0] not in _YEARS and len(said) < _LONGEST_CAPTION / 2 else None


def _count(written: str) -> int:
    return int(re.sub(r"\D", "", written))


@per_table
def page_number(table: Table) -> tuple[int, int] | None:
    """Returns the current page and the number of pages, if the page states them."""
    worded = (r"<page>\.?:? ?N ?(?:<page>)?,? ?(?:/|<of>|/ ?<of>) ?N", r"N ?(?:/|<of>) ?N ?<page>")
    found = [each for template in worded for each in _found(template, table)]  # "Page 2 of 9", or "2 / 9 pages"
    # A bare "2 / 9" counts pages, but "20 / 57" beside 20 rows counts rows.
    found += ((at, last) for at, last in _found(r"^\W*N ?/ ?N\W*$", table) if at != len(table.rows) or at == 1)
    return next(((at, last) for at, last in found if at <= last), None)


@per_table
def span(table: Table) -> Span | None:
    """Returns the range that the page states. One that begins at row 0 is counted from 1."""
    stated = _stated_span(table)
    return Span(1, stated.last + 1, stated.total) if stated and stated.first == 0 < len(table.rows) else stated


def _stated_span(table: Table) -> Span | None:
    """In an unknown language, a range is recognised by its covering as many rows as are shown."""
    for first, last, total in _found(r"N ?(?:[-~〜]|\.\.+|<to>) ?N ?(?:\w+ )?(?:/|<of>) ?N", table):
        if first <= last <= total:
            return Span(first, last, total)
    for line in _captions(table):
        for found in _pattern(r"N(?=\D{1,7}N)").finditer(line):  # two close counts, with the total after or before
            first, last = _count(found[1]), _count(found[2])
            others = _pattern("N").findall(f"{line[found.end(2) :]} | {line[: found.start()]}")
            totals = [each for each in map(_count, others) if each >= last and each not in _YEARS]
            if totals and last - first + 1 == len(table.rows) > 1:
                return Span(first, last, totals[0])
    return None


@per_table
def stated_total(table: Table) -> int | None:
    """Returns the number of rows in the whole list, from the first kind of statement that the page makes."""
    if stated := span(table):  # "Showing 1 to 10 of 57"
        return stated.total
    if (counted := table.element.attributes.get("aria-rowcount", "")).isdecimal():
        drawn = sum(each.role == "row" for each in table.element.walk())
        if int(counted) > drawn:  # it counts the rows of titles too
            return int(counted) - (drawn - len(table.rows))
    for shown, total in _found(r"N ?(?:[^\W\d]+ )?(?:/|<of>) ?N", table):  # "10 orders of 57", but not "Page 10 of 57"
        if shown == len(table.rows) <= total and (shown, total) != page_number(table) and total not in _YEARS:
            return total
    nouns = {each for each in stems(table.title) if len(each) > 2}
    for line in _captions(table):
        for found in _pattern(_COUNT_AND_NOUN).finditer(line):
            counts_rows = stem(found[2]) in nouns or found[2] in lexicon("reading")["results"]
            if counts_rows and _count(found[1]) not in _YEARS:
                return _count(found[1])
    if totals := _found(r"<all> ?N ?<results>|<results> ?: ?N", table):  # "共57条", or "Results: 57"
        return totals[0][0]
    in_the_title = _pattern(r"\(N\)$").search(fold(table.title))  # "Orders (57)"
    return _count(in_the_title[1]) if in_the_title and _count(in_the_title[1]) not in _YEARS else None
