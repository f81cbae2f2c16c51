"""Finds the link that opens each row's own page, for `--follow` and for `click("open", row=...)`.

A link that acts on its row, as by deleting it, must never be taken for one. So `opener_of`, which guesses from one row,
is believed only if every row's link says View or the like, or if the rows together show that its links are titles: a
title differs from row to row, and an action repeats.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import fold, has_letters
from surefoot.extraction.rows import Row
from surefoot.extraction.text import own_words, parts
from surefoot.grounding.results import opener_of
from surefoot.perception.columns import column_title
from surefoot.policy.paging import is_same_page

_MOST_STATES = 3
"""A link that toggles a record's state has at most this many wordings."""


def controls_of(row: Row) -> list[Element]:
    return [each for each in row.walk() if each.interactive and not each.is_field]


def own_links(rows: list[Row], list_url: str, name: str | None = None) -> list[Element | None]:
    """Returns each row's link, or None. If `name` is given, only the control of that name counts.

    Otherwise it is a link such as View, if every row has one, else the row's title, else a link such as `/orders/17`.
    """
    if name:
        return [_named(row, fold(name)) for row in rows]
    openers = [opener_of(row.element) or _linked(row) for row in rows]
    if all(each and lexicon("page")["shows_a_record"].begins(each.name) for each in openers):
        return openers
    members = (next((each for each in controls_of(row) if _is_a_member(each, list_url)), None) for row in rows)
    return [title or member for title, member in zip(_titles(rows, openers), members, strict=True)]


def _linked(row: Row) -> Element | None:
    return next((each for each in controls_of(row) if row.link and each.attributes.get("href") == row.link), None)


def _named(row: Row, name: str) -> Element | None:
    """Returns the row's control of that name, or the only control in the column of that name."""
    named = [each for each in controls_of(row) if fold(each.name) == name][:1]
    named = named or [each for each in controls_of(row) if fold(column_title(each)) == name]
    return named[0] if len(named) == 1 else None


def _is_a_member(link: Element, list_url: str) -> bool:
    """Returns whether the link is like `/orders/17` under `/orders`, which leaves no room for a verb."""
    href = link.attributes.get("href", "")
    above, _, key = href.rstrip("/").rpartition("/")
    is_a_key = re.fullmatch(r"\d+|[\da-f-]{24,36}", key) is not None and not urlsplit(href).query
    return is_a_key and is_same_page(list_url, above)


class _Place(NamedTuple):
    leads: bool
    """This is true if the link is its row's heading or first words."""
    column: str | None
    """This is the column's title, which is "" if it has none, and None outside a table."""


def _titles(rows: list[Row], openers: list[Element | None]) -> list[Element | None]:
    """Returns each row's title link. Titles stand in the same place in every row, and their texts differ."""
    places = [_place(link, row) if link else None for row, link in zip(rows, openers, strict=True)]
    if not (counted := Counter(filter(None, places))):
        return [None] * len(rows)
    [(place, _)] = counted.most_common(1)
    found = {row: link for row, link, at in zip(rows, openers, places, strict=True) if link and at == place}
    wordings = len({_wording(link, row, place.leads) for row, link in found.items()})
    # A few wordings may be the states of one action, such as Lock and Unlock. They count as titles only if they lead
    # their rows or show the number in their address, and never in a column that has no title.
    has_another_sign = place.column != "" and (place.leads or all(map(_is_in_its_address, found.values())))
    are_titles = wordings > len(found) / 2 and (wordings > _MOST_STATES or has_another_sign)
    return [found.get(row) if are_titles else None for row in rows]


def _place(link: Element, row: Row) -> _Place:
    first = next((each for each in parts(row.element) if has_letters(own_words(each)) or each.within(link)), link)
    leads = first.within(link) or any(
        each.role == "heading" for each in (*link.ancestors(), *link.walk()) if each.within(row.element)
    )
    return _Place(leads, column_title(link) if row.element.role == "row" and link is not row.element else None)


def _wording(link: Element, row: Row, leads: bool) -> str:
    """Returns the link's text without words from the rest of the row, so that "Delete Ada" is "Delete"."""
    said = fold(link.text if link.children else own_words(link))
    for each in parts(row.element):
        # A number after a leading link is only a figure: a quantity of 1 must not be cut from "Order 1".
        other, may_be_an_id = fold(own_words(each)), not leads or each.box.x < link.box.x
        if not each.within(link) and other != said and (has_letters(other) or may_be_an_id):
            said = said.replace(other, "")
    return said


def _is_in_its_address(link: Element) -> bool:
    """Returns whether the link shows a number from its own address, as "INV-17" does for `/invoices/17`."""
    address = re.findall(r"\d+", "".join(urlsplit(link.attributes.get("href", ""))[2:]))
    return any(each in address for each in re.findall(r"\d+", link.text))


def plain_text(row: Row) -> Element | None:
    """Returns a text at which a clickable row can be clicked without pressing any of its controls."""
    controls = [each for each in row.walk() if each.interactive and each is not row.element]
    return next((each for each in parts(row.element) if not any(map(each.within, controls))), None)
