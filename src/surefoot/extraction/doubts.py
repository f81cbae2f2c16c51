"""Finds the controls and counts near a list that may mean that it has more rows, though no pager was recognised.

Such a control is never pressed unless the caller names it. If nothing explains it, `rows()` raises, so that a part of a
list is not taken for the whole. A control is explained if something shows that it has another purpose, as "Export" has.
`around` gives the elements near the list. `page_number` and `span` give what the page states, as in "Page 2 of 9" and
"11 to 20 of 57". A usual page size is 10, 15, 20 and so on.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import fold, spaced
from surefoot.extraction import paging
from surefoot.extraction.captions import Span, around, lone_count, page_number, per_table, span, stated_total
from surefoot.extraction.choose import tables_of
from surefoot.extraction.facts import main_heading
from surefoot.extraction.paging import href_of, is_disabled, says, url_of
from surefoot.extraction.rows import Table
from surefoot.extraction.text import drawn_lines, joined, own_words, runs, same_line
from surefoot.perception.context import form_of
from surefoot.policy.paging import changes, is_below, is_same_page, position, stays_in_the_list

_CROSSES = ("×", "✕", "✖")
_JUST_AFTER_PX = 100
_SHORTEST_CURSOR = 16
_FEWEST_ON_A_FULL_PAGE = 3
_SET_APART = re.compile(r"(?:^|[(\[:·•|]|\s-) ?\d[\d., ]*(?:[)\]]|$)")


def doubtful_controls(table: Table) -> list[Element]:
    """Returns the unexplained controls that may bring more rows to a list whose page has not been turned."""
    if (shown := _stated_range(table)) and shown.last == shown.total:
        return []
    # In a list of bare links, such as a manual's contents, "Next" leads to the next chapter.
    is_an_index = all(each.link and each.element.text == each.cells.get(table.name_column) for each in table.rows)
    unconfirmed = [] if is_an_index else paging.unconfirmed_pagers(table)
    return [*dict.fromkeys([*unconfirmed, *_doubtful_below(table), *_second_pages(table), *_pairs_above(table)])]


def _doubtful_below(table: Table) -> Iterator[Element]:
    """Yields the unexplained links just below the list, and the buttons too if they or the list suggest a pager."""
    after = _controls_after(table)
    unknown = [each for each in after if not _is_explained(each, table)]
    enabled = [each for each in unknown if not is_disabled(each)]
    # On page one, a pager's "previous" is disabled.
    looks_like_a_pager = any(map(is_disabled, unknown)) or any(map(paging.is_marked_as_a_pager, enabled))
    may_be_full = len(table.rows) >= _FEWEST_ON_A_FULL_PAGE and stated_total(table) != len(table.rows)
    # Three or more buttons are more likely a toolbar, unless the number of rows is a usual page size.
    may_be_cut_short = may_be_full and (len(after) <= 2 or _is_a_page_size(len(table.rows)))
    for control in enabled:
        if looks_like_a_pager or href_of(control) or (may_be_cut_short and not control.closest("contentinfo")):
            yield control


def _stated_range(table: Table) -> Span | None:
    """Returns the part that the page says it shows, counted in pages or else in rows."""
    place = page_number(table)
    return Span(first=place[0], last=place[0], total=place[1]) if place else span(table)


def past_the_last_page(table: Table) -> list[Element]:
    """Returns the unexplained controls that may lead further, on a page where the pager offers nothing more."""
    links = (each for each in _controls_after(table) if href_of(each) and not is_disabled(each))
    return [each for each in (*paging.beyond_the_numbers(table, 1), *links) if not _is_explained(each, table)]


def doubtful_count(table: Table) -> str:
    """Returns a message if a list of a usual page size has a larger number over or under it that is no column's sum."""
    if not _is_a_page_size(len(table.rows)) or stated_total(table):
        return ""
    sums = {sum(int(each) for each in table.column(name) if each.isdecimal()) for name in table.columns}
    texts = (each for each in _after(table) if each.role == "text" and not each.closest("contentinfo"))
    for line in (joined(next(runs(sorted(texts, key=lambda each: each.box.y)), [])), *_counted_headings(table)):
        if (count := lone_count(line) or 0) > len(table.rows) and count not in sums:
            return f'it says "{line}"'
    return ""


def _counted_headings(table: Table) -> Iterator[str]:
    """Yields the headings that set a number apart, by a mark or as a badge.

    In "Sprint 42", or if the address has the number, it is part of a name.
    """
    root = table.element.root
    titles = {table.title, main_heading(root) if len(tables_of(root)) == 1 else ""}
    in_the_address = re.findall(r"\d+", "".join(urlsplit(url_of(table))[2:]))
    for heading in (each for each in around(table) if each.role == "heading" and each.text in titles):
        beside = (each for each in around(table) if each.role == "text" and same_line(each, heading))
        badges = [each for each in beside if each.parent in (heading.parent, heading) and each.box.x > heading.box.x]
        pieces = dict.fromkeys((*(each for each in heading.walk() if each.role == "text"), *badges))
        line = joined(pieces)
        if any(_SET_APART.search(fold(each.name)) for each in pieces) and str(lone_count(line)) not in in_the_address:
            yield line


def icon_pair(table: Table) -> tuple[Element, Element] | None:
    """Returns the likely "previous" and "next" among two or four wordless buttons after a list."""
    icons = (each for each in _controls_after(table) if "icon" in each.attributes or not own_words(each))
    line = sorted((each for each in icons if not paging.opens_something(each)), key=lambda each: each.box.x)
    half = len(line) // 2
    return (line[half - 1], line[half]) if len(line) in (2, 4) and same_line(line[0], line[-1]) else None


def icons_are_a_pager(table: Table) -> bool:
    """Returns whether the icons are a pager: this is page one of several, and only the "previous" icon is disabled."""
    shown, pair = _stated_range(table), icon_pair(table)
    has_more = shown is not None and shown.first == 1 and shown.last < shown.total
    return has_more and pair is not None and is_disabled(pair[0]) and pair[1] in paging.pressable(table)


def _is_a_page_size(count: int) -> bool:
    return count >= 10 and count % 5 == 0


@per_table
def _after(table: Table) -> list[Element]:
    """Returns the elements just below a list, where a pager would be, up to the next heading."""
    if not table.rows:
        return []
    last, box = table.rows[-1].element.box, table.element.box
    below = [each for each in around(table) if each.box.y >= last.bottom - 2]
    below = [each for each in below if each.box.right > box.x or not each.closest("navigation")]  # not a side menu
    first = min((each.box.y for each in below if each.interactive or own_words(each)), default=0)
    headings = (each.box.y for each in below if each.role == "heading")
    end = min(max(first, box.bottom) + _JUST_AFTER_PX, *headings, float("inf"))
    # A pager's own line may have been read as a list, but not as one with column titles or tall rows.
    records = {
        row.element
        for each in tables_of(table.element.root)
        for row in each.rows
        if len(row.cells) > 1 and (each.headed or row.element.box.height > _JUST_AFTER_PX / 2)
    }
    return [each for each in below if each.box.y < end and records.isdisjoint((each, *each.ancestors()))]


def _controls_after(table: Table) -> list[Element]:
    return [each for each in _after(table) if each.interactive and not each.is_field]


def _second_pages(table: Table) -> list[Element]:
    """Returns the links that are alone in setting a parameter, and set it to 2. A filter or a sort has several links."""
    url = url_of(table)
    links = {href: each for each in paging.pressable(table) if is_same_page(url, href := href_of(each)) and href}
    uses = Counter(name for href in links for name in changes(url, href))
    return [
        link
        for href, link in links.items()
        if [(uses[name], value) for name, value in changes(url, href).items()] == [(1, "2")]
        and not (link.within(table.element) or _is_explained(link, table))
    ]


def _pairs_above(table: Table) -> list[Element]:
    """Returns the second of two lone buttons above a list of a usual page size, if the first is disabled."""
    above = (each for each in around(table) if each.interactive and each.box.bottom <= table.element.box.y)
    pairs = (line for line in drawn_lines(above) if [*map(is_disabled, line)] == [True, False] and not line[1].is_field)
    unknown = [pair[1] for pair in pairs if not (_is_a_tool(pair[0]) or _is_explained(pair[1], table))]
    return unknown if _is_a_page_size(len(table.rows)) else []


def _is_explained(control: Element, table: Table) -> bool:
    """Returns whether the control's address, form or words show that it is no pager."""
    if (href := href_of(control)) and ("download" in control.attributes or not _may_lead_on(href, table)):
        return True
    form = form_of(control) if control.has("submits") else None
    if form and not ("name" in control.attributes or _may_turn(form, table)):  # a named button may send page=2
        return True
    if form:
        sends_a_field = any(each.has("editable") or each.is_field for each in form.walk())
    else:
        sends_a_field = any(each.has("editable") and same_line(each, control) for each in around(table))
    return (
        sends_a_field
        or paging.opens_something(control)
        or paging.changes_the_period(control, table)
        or paging.leads_back(control)
        or control.attributes.get("href", "").endswith("#top")
        or control.role in ("tab", "menuitem", "option")
        or own_words(control).isdecimal()  # `paging` judges page numbers
        or own_words(control) in _CROSSES
        or (is_disabled(control) and says(control, "next_page"))
        or _is_a_tool(control)
    )


def _is_a_tool(control: Element) -> bool:
    """Returns whether the control's words say that it adds, exports or the like, and do not also say "more"."""
    page = lexicon("page")
    if control.name in page["next_step"] or any(says(control, each, anywhere=True) for each in ("more", "next_by_age")):
        return False
    return page["commit"].begins(control.name) or says(control, "tool", anywhere=True)


def _may_turn(form: Element, table: Table) -> bool:
    """Returns whether the form may ask for another page: it has a hidden number, or it leads to this list."""
    action = form.attributes.get("action") or url_of(table)
    return "numbered" in form.attributes or is_same_page(url_of(table), action) or _may_lead_on(action, table)


def _may_lead_on(href: str, table: Table) -> bool:
    """Returns whether an address may be that of a later page, whatever it calls the page's number or its cursor."""
    url = url_of(table)
    if (at := position(href)) is not None:
        return at > (position(url) or 0) and stays_in_the_list(url, href)
    if not is_same_page(url, href):  # as /orders/seite-2 is under /orders
        return is_below(url, href) and re.search(r"\D2(/|\.\w+)?$", href.partition("?")[0]) is not None
    last_row, before = table.rows[-1].cells.values() if table.rows else (), changes(href, url)

    def may_be_later(name: str, value: str) -> bool:
        if value.isdecimal() and before.get(name, "").isdecimal():
            return int(value) > int(before[name])
        # A cursor is a number, a key of the last row (after=Smith), or a long token.
        return bool(re.search(r"\d", value)) or value in last_row or len(value) >= _SHORTEST_CURSOR

    sizes = lexicon("reading")["size_field"]
    return any(may_be_later(name, value) for name, value in changes(url, href).items() if spaced(name) not in sizes)
