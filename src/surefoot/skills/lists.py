"""Defines the `rows` action, which chooses a list on the page and reads all of it, with `ListWalker` to turn its pages.

Menus, tabs and strips of figures are lists too, so a list that is large, or that the caller's words name, is preferred.
`relevance` is the share of those words in its title and columns, and `headed` means that it has column headers. A
notice such as "No orders" gives no rows, unless a real list stands beside it. Words that name none of several rivals
are refused.
"""

from __future__ import annotations

from functools import partial
from typing import Annotated, TypedDict

from pydantic import Field

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import Refused
from surefoot.core.snapshot import SITE_FRAME, Element, Snapshot
from surefoot.core.text import clip
from surefoot.extraction import paging
from surefoot.extraction.captions import stated_total
from surefoot.extraction.cards import URL
from surefoot.extraction.choose import choose_table, empty_notice, lists_of, prominence, relevance, topic_words
from surefoot.extraction.facts import main_heading
from surefoot.extraction.filters import filters_of
from surefoot.extraction.rows import Row, Table
from surefoot.extraction.state import all_with_state, with_state
from surefoot.grounding.terms import meet, terms
from surefoot.perception.page_state import search_boxes
from surefoot.policy.paging import Pager
from surefoot.skills.list_search import searched, undo_search
from surefoot.skills.looking import current_list
from surefoot.skills.walker import MOST_PAGES, ListWalker

Pages = Annotated[int, Field(ge=1)]
Name = Annotated[str, Field(min_length=1)]

_LARGEST_LEAD = 10
"""A list that is this many times as prominent as another is plainly the main one."""


class RowData(TypedDict):
    cells: dict[str, str]
    url: str


@skill(effect="reads")
async def rows(
    ctx: StepContext,
    what: str | None = None,
    all_pages: bool = True,
    max_pages: Pages = MOST_PAGES,
    search: Name | None = None,
    next: Name | None = None,
    more: Name | None = None,
) -> list[RowData]:
    """Read all the rows of the list that `what` names, or of the main one. A tick, star or switch is "true" or "false".

    `search` goes into the list's search box. `next` or `more` names the control that turns the page or adds rows.
    """
    pick = partial(_likeliest, what or "")
    if search:
        page = await searched(ctx.driver, search, pick)
    else:
        await undo_search(ctx.driver)
        page, _ = await current_list(ctx.driver, pick)
    table = None if search and not pick(page) else _list_named(what or "", page)
    if not table:
        notice = empty_notice(page.modal or page.root)
        ctx.outcome.summary = "read 0 rows" + (f': the page says "{clip(notice.text, 80)}"' if notice else "")
        return []
    ctx.outcome.remarks += _remarks_on_other_lists(what or "", table, page.modal or page.root)
    filters = filters_of(table, search_boxes(page))
    table = await read_list(ctx, table, all_pages, max_pages, Pager(next, more))
    data = [as_data(row, cells) for row, cells in zip(table.rows, all_with_state(table.rows), strict=True)]
    ctx.outcome.summary += f": {', '.join(data[0]['cells'])}" if data else ""
    ctx.outcome.listing = {
        "columns": [each for each in table.columns if each != URL],
        "filters": {label: "" if value == search else value for label, value in filters.items()},
    }
    return data


async def list_on_page(driver: BaseDriver, what: str) -> Table | None:
    """Returns the visible part of the list that `what` names, once it has loaded, or None if it is empty."""
    page, _ = await current_list(driver, partial(_likeliest, what))
    return _list_named(what, page)


def _chosen(what: str, scope: Element) -> Table | None:
    lists = lists_of(scope)
    return choose_table(what, [each for each in lists if _counts(what, each, scope)] or lists)


def _counts(what: str, table: Table, scope: Element) -> bool:
    return _is_large(table, scope) or relevance(what, table) >= 0.5


def _is_named(what: str, table: Table, scope: Element) -> bool:
    return _is_large(table, scope) and relevance(what, table) > 0


def _likeliest(what: str, page: Snapshot) -> Table | None:
    """Returns the list that `what` means, or None while there are only the site's menus or a notice that it is empty."""
    scope = page.modal or page.root
    table = _chosen(what, scope)
    if not table or not _counts(what, table, scope):
        return None
    return None if _notice_instead(what, table, scope) else table


def _notice_instead(what: str, table: Table | None, scope: Element) -> Element | None:
    """Returns the notice of an empty list if that, and not the table, is what the words are about."""
    if not (notice := empty_notice(scope)) or not table:
        return notice
    if _is_named(what, table, scope):
        return None
    names_the_notice = meet(topic_words(what), terms(notice.text))  # as "orders" does "No orders yet"
    return notice if names_the_notice or not _is_main(table, notice) else None


def _list_named(what: str, page: Snapshot) -> Table | None:
    """Returns the list that `what` means, or raises. It returns None if that says it is empty, and never takes another."""
    scope = page.modal or page.root
    table = _chosen(what, scope)
    if _notice_instead(what, table, scope):
        return None
    if not table:
        raise Refused("not_found", "there is no table or list here")
    is_unnamed = topic_words(what) and not (
        relevance(what, table) or meet(topic_words(what), terms(main_heading(scope)))
    )
    if is_unnamed and (rivals := [each for each in _others(table, scope) if _is_a_rival(each, table)]):
        listed = "; ".join(f'{each}, from "{_first(each)}"' for each in (table, *rivals[:3]))
        raise Refused("ambiguous", f'no list here is called "{what}", and there are several: {listed}')
    return table


def _others(table: Table, scope: Element) -> list[Table]:
    return [each for each in lists_of(scope) if each is not table and _is_large(each, scope) and _is_apart(each, table)]


def _is_a_rival(other: Table, table: Table) -> bool:
    """Tabs, figures and a pager are lists too, but nobody could mean them in place of the main one."""
    return (
        other.headed == table.headed
        and len(other.columns) > 1
        and prominence(other) * _LARGEST_LEAD > prominence(table)
    )


def _remarks_on_other_lists(what: str, table: Table, scope: Element) -> list[str]:
    is_named = _is_named(what, table, scope)
    others = _others(table, scope)
    named = "".join(f'; also here: {each}, from "{_first(each)}"' for each in others[:3])
    return [f"this is the main list{named}"] if not is_named and (others or topic_words(what)) else []


def _is_large(table: Table, scope: Element) -> bool:
    return table.headed or (not table.element.closest(*SITE_FRAME) and table.element.box.width > scope.box.width / 6)


def _is_main(table: Table, notice: Element) -> bool:
    """A list in the site's frame, or a strip of tabs or figures above the notice, is not what the page is about."""
    is_a_strip = not table.headed and table.element.box.bottom <= notice.box.y and table.element.box.height < 120
    return not (is_a_strip or table.element.closest(*SITE_FRAME))


def _is_apart(one: Table, other: Table) -> bool:
    return not (one.element.within(other.element) or other.element.within(one.element))


def _first(table: Table) -> str:
    return clip(table.rows[0].cells[table.name_column], 30) if table.rows else ""


def as_data(row: Row, cells: dict[str, str] | None = None) -> RowData:
    return {"cells": {name: text for name, text in (cells or with_state(row)).items() if name != URL}, "url": row.link}


async def read_list(ctx: StepContext, table: Table, all_pages: bool, most_pages: int, pager: Pager) -> Table:
    """Returns the list, whole if `all_pages` is set, and leaves the page as it was. The outcome says how much was read."""
    outcome, pages = ctx.outcome, 1
    if all_pages:
        walker = ListWalker(ctx.driver, table, most_pages, pager)
        table, pages = await walker.whole(), walker.pages
        outcome.problem = walker.problem or outcome.problem
    elif paging.has_more_rows(table):
        total = stated_total(table)
        outcome.remarks.append(
            f"the list goes on{f' to {total:,} rows' if total else ''}: ask for all pages to get the rest"
        )
    if spanned := [name for name in table.columns if any(name in row.spanned for row in table.rows)]:
        outcome.remarks.append(
            f"cells that span rows are repeated in each, so do not add them up: {', '.join(spanned)}"
        )
    outcome.summary = f"read {len(table.rows):,} rows of {table}" + (f" from {pages} pages" if pages > 1 else "")
    return table
