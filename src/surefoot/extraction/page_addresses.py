"""Predicts the addresses of a list's later pages, so that they can be loaded before the pager reaches them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from surefoot.extraction.captions import page_number, span
from surefoot.extraction.paging import href_of, pressable, url_of
from surefoot.extraction.rows import Table
from surefoot.policy.paging import is_same_page

_NUMBER = re.compile(r"(?<!\d)([1-9]\d{0,8})(?!\d)")


def later_addresses(table: Table, href: str) -> Iterator[str]:
    """Yields `href`, which the pager gives as the next page, and those that follow it by the same step.

    It yields nothing unless `href` is this page's address with one number raised. It ends at the last page that this
    one links to or counts, so no page is requested that the site has not said is there.
    """
    here, there = _NUMBER.split(url_of(table)), _NUMBER.split(href)  # the numbers are at the odd indexes
    if len(here) != len(there) or not is_same_page(url_of(table), href):
        return
    differing = [at for at, piece in enumerate(there) if piece != here[at]]
    if len(differing) != 1 or not (at := differing[0]) % 2 or (step := int(there[at]) - int(here[at])) < 0:
        return
    before, after = "".join(there[:at]), "".join(there[at + 1 :])
    pattern = re.compile(rf"{re.escape(before)}(\d{{1,9}}){re.escape(after)}")
    linked = (int(found[1]) for each in pressable(table) if (found := pattern.fullmatch(href_of(each))))
    last = max([int(here[at]) + step * _pages_left(table), *linked])
    yield from (f"{before}{number}{after}" for number in range(int(there[at]), last + 1, step))


def _pages_left(table: Table) -> int:
    if place := page_number(table):
        return place[1] - place[0]
    stated = span(table)
    return math.ceil((stated.total - stated.last) / (stated.last - stated.first + 1)) if stated else 1
