"""Finds a list's pager: the controls that turn its pages or load more rows, and the signs that it has other pages.

`_page_control` lists the candidates in order of trust: the next page's number, a control labelled "Next" or "Previous",
another page number, a link whose address has the right position (a page number or offset), an arrow, and a dropdown of
pages. The first whose address stays in this list wins. `doubts.py` reports the rest, and `skills/list_cursor.py` does the pressing.

`step` is 1 forwards and -1 backwards. `around` gives the elements near the list. `page_number` and `span` give what the page
states, as in "Page 2 of 9" and "11 to 20 of 57".
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import clip, fold, spaced, words
from surefoot.extraction.captions import around, page_number, per_table, span, stated_total
from surefoot.extraction.choose import tables_of
from surefoot.extraction.rows import Table
from surefoot.extraction.text import drawn_lines, own_words, parts, same_line
from surefoot.grounding.commits import clearly_commits, is_marked_as_writing, looks_like_commit
from surefoot.policy.paging import (
    changes,
    is_same_page,
    names_a_date,
    only_changes_position,
    position,
    stays_in_the_list,
)

_PAGE_NUMBER = re.compile(r"(?:(?:go to )?page |\[ ?)?(\d{1,5})(?: ?\])?", re.I)
_ARROWS = {"next": ("›", ">", "→", "❯", "▶", "»", ">>"), "prev": ("‹", "<", "←", "❮", "◀", "«", "<<")}
_ELLIPSES = ("...", "…", "•••")
_PAGER_MARKUP = re.compile(r"pagina|pager|paging|page-?nav", re.I)
_YEAR = re.compile(r"(?<!\d)(?:199|20\d)\d(?!\d)")
_UNSPACED = re.compile(r"[\u3040-\u9fff\u1100-\u11ff]")  # Japanese, Chinese and Korean


def url_of(table: Table) -> str:
    return table.element.root.attributes.get("url", "")


def href_of(control: Element) -> str:
    """Returns the address that a link loads, or "" for a control that works by script."""
    href, url = control.attributes.get("href", ""), control.root.attributes.get("url", "")
    is_here = href.partition("#")[0] == url.partition("#")[0] and not re.search("#[/!]", href)
    return href if href.startswith(("http", "file")) and not is_here else ""


def _names(control: Element) -> list[str]:
    names = (control.name, own_words(control), control.attributes.get("title", ""), control.attributes.get("hint", ""))
    return [re.sub(r"\d", "", each) for each in names if each]


def says(control: Element, word_list: str, *, anywhere: bool = False) -> bool:
    """Returns whether one of the control's names, without digits, is in the word list, or with `anywhere` holds a phrase of it."""
    phrases, names = lexicon("reading")[word_list], _names(control)
    if not anywhere:
        return any(name in phrases for name in names)
    unspaced = [each for each in map(fold, phrases.listed) if _UNSPACED.match(each)]
    return any(phrases.occurs_in(name) or any(each in fold(name) for each in unspaced) for name in names)


def is_disabled(control: Element) -> bool:
    """A class such as `disabled:opacity-50` only says how it would look, and does not count."""
    classes = (control.parent or control).attributes.get("class", "").split()
    return control.has("disabled") or any("disabled" in each and ":" not in each for each in classes)


@per_table
def pressable(table: Table) -> list[Element]:
    """Returns the enabled controls near the list that do not look as if they change data."""
    near = (each for each in around(table) if each.interactive and not each.is_field and not is_disabled(each))
    near = (each for each in near if not changes_the_period(each, table))
    return [each for each in near if not _is_a_commit(each)]


def _is_a_commit(control: Element) -> bool:
    """A "Next" whose address may write is still a sign of more rows, though the gate will not let it be followed."""
    if control.role == "link" and is_marked_as_writing(control) and says(control, "next_page"):
        return False
    return clearly_commits(control) if control.has("submits") else looks_like_commit(control)


def changes_the_period(control: Element, table: Table) -> bool:
    """Returns whether the control leads to another period's list, as the arrows round "May 2031" do."""
    if href := href_of(control):
        return names_a_date(url_of(table), href)
    line = [each for each in around(table) if not each.children]
    line = sorted({each for each in line if same_line(each, control)}, key=lambda each: each.box.x)
    return any(
        control in (left, right) and left.interactive and right.interactive and _YEAR.search(own_words(middle))
        for left, middle, right in zip(line, line[1:], line[2:], strict=False)
    ) and not (page_number(table) or span(table))


def _stays_in_list(control: Element, table: Table) -> bool:
    """Returns whether the control stays in this list. A manual's "next" leads to a chapter, and a basket's to checkout."""
    return not href_of(control) or stays_in_the_list(url_of(table), href_of(control))


def is_marked_as_a_pager(control: Element) -> bool:
    holders = (control, *islice(control.ancestors(), 3))
    marks = (f"{each.attributes.get('class')} {each.attributes.get('id')}" for each in holders)
    return any(map(_PAGER_MARKUP.search, marks))


def _labelled_as(table: Table, way: str) -> Iterator[Element]:
    """Yields the controls whose words or markup say "next" or "prev", wherever they really lead."""
    for control in pressable(table):
        classes = words(
            " ".join(spaced(each.attributes.get("class", "")) for each in (control, control.parent) if each)
        )
        has_the_class = way in classes or (way == "prev" and "previous" in classes)
        if (
            way in control.attributes.get("rel", "").replace("previous", "prev").split()
            or says(control, f"{way}_page")
            or (href_of(control) and says(control, f"{way}_by_age", anywhere=True))  # as in "Older posts"
            or (has_the_class and is_marked_as_a_pager(control))
            or (way == "prev" and says(control, "back") and _is_beside_a_pager(control, table))
        ):
            yield control


def _is_beside_a_pager(back: Element, table: Table) -> bool:
    """Returns whether a "Back" belongs to a pager. One that stands alone leaves the list."""
    if href := href_of(back):
        return is_same_page(url_of(table), href)
    beside = (each for each in around(table) if not each.children and same_line(each, back))
    return bool(page_number(table) or span(table)) or any(says(each, "next_page") for each in beside)


def _page_control(table: Table, step: int, at: int = 1) -> Element | None:
    way = "next" if step > 0 else "prev"
    current, offered = _numbers(table)
    candidates = chain(
        # The number comes first, since beside page numbers, "Next" may lead to the next ten of them.
        [offered[current + 1]] if step > 0 and current and current + 1 in offered else [],
        _labelled_as(table, way),
        _numbered(table, step, at),
        _by_address(table, step),
        (each for each in _arrows(table, way) if href_of(each) or _is_placed_as_a_pager(each, table)),
        _menus(table, step),
    )
    return next((each for each in candidates if _stays_in_list(each, table)), None)


def _arrows(table: Table, way: str) -> Iterator[Element]:
    found = (each for arrow in _ARROWS[way] for each in pressable(table) if own_words(each) == arrow)
    return filter(_is_in_a_pager, found)


def _is_placed_as_a_pager(arrow: Element, table: Table) -> bool:
    """Returns whether an arrow stands where a pager would: below the list, or above one that states its page or range."""
    is_whole = span(table) == (1, len(table.rows), len(table.rows))
    return arrow.box.y >= table.element.box.y or (place_of(table) is not None and not is_whole)


def unconfirmed_pagers(table: Table) -> list[Element]:
    """Returns the controls that claim to lead to more rows, but whose address or position does not agree."""
    worded = (each for each in (*_labelled_as(table, "next"), *_offers_more(table)) if not _stays_in_list(each, table))
    return [
        *worded,
        *(each for each in _arrows(table, "next") if not (href_of(each) or _is_placed_as_a_pager(each, table))),
    ]


def leads_back(control: Element) -> bool:
    return own_words(control) in _ARROWS["prev"] or says(control, "prev_page") or says(control, "back")


def _menus(table: Table, step: int) -> Iterator[Element]:
    """Yields the dropdowns of page numbers that have a page in that direction."""
    for each in around(table):
        is_numbered = each.options and all(one.label == str(at) for at, one in enumerate(each.options, 1))
        if is_numbered and says(each, "page", anywhere=True) and not each.options[-1 if step > 0 else 0].selected:
            yield each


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


class _PageNumbers(NamedTuple):
    current: int | None
    offered: dict[int, Element]


@per_table
def _numbers(table: Table) -> _PageNumbers:
    """Returns the first line of numbers near the list that offers a neighbour of the current page. Years are not pages."""
    numbers = {each: int(m[1]) for each in around(table) if (m := _PAGE_NUMBER.fullmatch(own_words(each)))}
    for line in drawn_lines(numbers):
        if all(_YEAR.fullmatch(str(numbers[each])) for each in line):
            continue
        offered = {numbers[each]: each for each in line if each in pressable(table)}
        # The current page is highlighted, or cannot be clicked, or links to this address, or is the gap in "1 2 4 5".
        marked = [each for each in line if _is_marked(each)] or [each for each in line if each not in offered.values()]
        here = [each for each in line if each.attributes.get("href") == url_of(table) and "#" not in url_of(table)]
        gaps = [each + 1 for each in offered if each + 1 not in offered and each + 2 in offered]
        current = next((numbers[each] for each in marked or here), gaps[0] if len(gaps) == 1 else None)
        neighbours = {2} if current is None else {current - 1, current + 1}
        if offered.keys() & neighbours:
            return _PageNumbers(current, offered)
    return _PageNumbers(None, {})


def _numbered(table: Table, step: int, at: int) -> Iterator[Element]:
    """Yields the page numbers that lead that way. `at` stands in for the current page if none is marked."""
    current, offered = _numbers(table)
    if step > 0:
        wanted = [(at if current is None else current) + 1]
    elif current is None:
        wanted = [1]
    else:  # going back is a way to the start, so page 1 is best
        wanted = [1, current - 1] if current > 1 else []
    yield from (offered[each] for each in wanted if each in offered)
    if wanted:  # a pager that offers ten pages at a time leads to the next ten by an ellipsis
        yield from (each for each in beyond_the_numbers(table, step) if own_words(each) in _ELLIPSES)


def beyond_the_numbers(table: Table, step: int) -> list[Element]:
    """Returns the controls on the line of the page numbers, after them (`step` 1) or before them (-1)."""
    if not (offered := _numbers(table).offered):
        return []
    edge = offered[max(offered) if step > 0 else min(offered)]
    return [each for each in pressable(table) if same_line(each, edge) and (each.box.x - edge.box.x) * step > 0]


def previous_control(before: Table, after: Table, onward: str) -> Element | None:
    """Finds a "previous" control in any language, from the list `before` and `after` its first turn by the control `onward`.

    It is the one left of `onward` that was disabled or absent on page one, and can be pressed now.
    """
    was_usable = {each.name for each in pressable(before)}
    for table in (before, after):
        if control := named_control(table, onward):
            left = (each for each in around(table) if same_line(each, control) and each.box.x < control.box.x)
            for each in (each for each in left if each.interactive and not own_words(each).isdecimal()):
                back = usable(named_control(after, locator_of(each, table)))
                if back in pressable(after) and (is_disabled(each) or each.name not in was_usable):
                    return back
    return None


def locator_of(control: Element, table: Table) -> str:
    """Returns the name or ref by which `named_control` finds this control again."""
    is_unique = control.name and sum(each.name == control.name for each in around(table) if each.interactive) == 1
    return control.name if is_unique or own_words(control) else control.ref


def _is_marked(number: Element) -> bool:
    classes = " ".join(each.attributes.get("class", "") for each in (number, number.parent) if each)
    return number.has("current") or number.has("selected") or not {"active", "current"}.isdisjoint(words(classes))


@per_table
def _positions(table: Table) -> dict[int, Element]:
    """Returns, by page number or offset, the links whose address differs from the page's in that alone."""
    links = (each for each in pressable(table)[::-1] if only_changes_position(url_of(table), href_of(each)))
    return {at: each for each in links if (at := position(href_of(each))) is not None}


def _by_address(table: Table, step: int) -> Iterator[Element]:
    """Yields the links whose position leads that way. It may count pages or rows, and from 0 or from 1."""
    now, offered, size = position(url_of(table)), _positions(table), len(table.rows)
    if step < 0:
        wanted = sorted(each for each in offered if each < (now or 0))
    elif now is None:  # a link to page=1 is this page or, counted from 0, the next, so then nothing is certain
        wanted = [] if 1 in offered else [2, size, size + 1]
    else:
        wanted = [now + 1, now + size]
    return (offered[each] for each in wanted if each in offered and each != now)


def next_page(table: Table, at: int = 1) -> Element | None:
    """Returns the control that leads to the next page. `at` is the current page, as the caller has counted."""
    place = page_number(table)
    return None if place and place[0] >= place[1] else _page_control(table, step=1, at=at)


def earlier_page(table: Table) -> Element | None:
    return None if place_of(table) == 1 else _page_control(table, step=-1)


def place_of(table: Table) -> int | None:
    """Returns a number that is 1 on the first page and larger on each later one, if the page shows any."""
    stated = page_number(table) or span(table)
    return stated[0] if stated else _numbers(table).current


def skipped_page(before: Table, after: Table) -> int | None:
    """Returns the first page that a turn has skipped, according to the list's own page numbers."""
    was, now = ((page_number(each) or _numbers(each))[0] for each in (before, after))
    return was + 1 if was and now and now > was + 1 else None


def _offers_more(table: Table) -> Iterator[Element]:
    said = lexicon("reading")["load_more"]
    last = table.rows[-1].element.box.y if table.rows else table.element.box.y
    below = (each for each in pressable(table) if each.box.y >= last and not opens_something(each))
    return (each for each in below if any(map(said.begins, _names(each))) or says(each, "more"))


def load_more(table: Table) -> Element | None:
    return next((each for each in _offers_more(table) if _stays_in_list(each, table)), None)


def opens_something(control: Element) -> bool:
    return control.has_a_popup or control.tag == "summary"


def named_control(table: Table, name: str) -> Element | None:
    """Returns the control near the list that has this name, apart from case, arrows and counts. It may be disabled."""

    def bare(text: str) -> object:
        return words(re.sub(r"\d", "", text)) or fold(text)

    near = [each for each in around(table) if each.interactive and not each.is_field]
    named = [each for each in near if fold(name) in (fold(each.name), fold(own_words(each)), each.ref)]
    named = named or [each for each in near if bare(name) in (bare(each.name), bare(own_words(each)))]
    return min(named, key=is_disabled, default=None)


def usable(control: Element | None) -> Element | None:
    return control if control and not is_disabled(control) else None


def has_more_rows(table: Table) -> bool:
    """Returns whether the list clearly has rows that are not on the page."""
    if next_page(table) or earlier_page(table) or load_more(table) or (stated_total(table) or 0) > len(table.rows):
        return True
    panel = panel_of(table)
    drawn = sum(row.element.box.height for row in table.rows)
    # A virtual list draws only the rows in view, so it scrolls farther than they reach.
    is_virtual = panel and panel.scroll and panel.scroll.max_y > drawn and panel.within(table.element)
    return bool(is_virtual or sign_of_later(table) or sign_of_earlier(table))


def sign_of_earlier(table: Table, onward: Element | None = None) -> str:
    """Returns a message if this is not the list's first page. The link `onward` shows which parameter counts pages."""
    href = href_of(onward) if onward else ""
    counters = (value for name, value in changes(href, url_of(table)).items() if name in changes(url_of(table), href))
    counted = next((int(each) for each in counters if each.isdecimal() and len(each) < 5), None)
    is_later = (place_of(table) or position(url_of(table)) or counted or 1) > 1
    return "it does not begin at its first page, and no way back was found" if is_later else ""


def sign_of_later(table: Table, at: int = 1, dead_end: Element | None = None) -> str:
    """Returns a message if this is not the list's last page. `dead_end` is a link that is known to lead past the end."""
    if place := page_number(table):
        return f"it says that this is page {place[0]} of {place[1]}" if place[0] < place[1] else ""
    current, offered = _numbers(table)
    later = [each for number, each in offered.items() if number > (current or at)]
    reached = position(href_of(dead_end) if dead_end else "") or position(url_of(table)) or 1
    later += (each for number, each in _positions(table).items() if number > reached)
    later += _menus(table, 1)
    return f"it offers later pages ({quoted_name(later[0])})" if later else ""


def quoted_name(control: Element) -> str:
    return f'"{clip(control.name, 60)}"' if control.name else str(control)


def has_undrawn_rows(table: Table) -> bool:
    """Returns whether there is room for rows above the first, as in a virtual list, which draws only what is in view."""
    if not table.rows:
        return False
    first, panel = table.rows[0].element.box, panel_of(table)
    top = panel.box.y - panel.scroll.y if panel and panel.scroll else table.element.box.y
    return first.y - top >= first.height


def next_control_of(root: Element) -> Element | None:
    """Returns the control that brings more rows of the main list."""
    return next((next_page(each) or load_more(each) for each in tables_of(root)), None)


def panel_of(table: Table) -> Element | None:
    """Returns the box in which the list's rows scroll, if they do."""
    inner = table.rows[0].element if table.rows else table.element
    return next((each for each in inner.ancestors() if each.scroll and each.scroll.max_y), None)
