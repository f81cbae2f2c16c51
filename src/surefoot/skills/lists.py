"""Reading a list as rows."""

from __future__ import annotations

from typing import Annotated, TypedDict

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.extraction import paging
from surefoot.extraction.cards import URL
from surefoot.extraction.choose import choose_table, empty_notice, lists_of, relevance, topic_words
from surefoot.extraction.rows import Row, Table
from surefoot.extraction.state import all_with_state, with_state
from surefoot.extraction.text import SITE_FRAME
from surefoot.grounding.terms import meet, terms
from surefoot.skills.walker import MOST_PAGES, ListWalker, loaded

Pages = Annotated[int, Field(ge=1)]


class RowData(TypedDict):
    cells: dict[str, str]
    url: str


@skill(effect="reads")
async def rows(
    ctx: StepContext, what: str | None = None, all_pages: bool = True, max_pages: Pages = MOST_PAGES
) -> list[RowData]:
    """The rows of the list that `what` names, or of the main one. A tick, star or switch is "true" or "false"."""
    page = await loaded(ctx.driver)
    if not (table := _list_named(ctx, what or "", page)):
        return []
    table = await read_list(ctx, table, all_pages, max_pages)
    data = [as_data(row, cells) for row, cells in zip(table.rows, all_with_state(table.rows), strict=True)]
    ctx.outcome.summary += f": {', '.join(data[0]['cells'])}" if data else ""
    return data


def _list_named(ctx: StepContext, what: str, page: Snapshot) -> Table | None:
    """None for a list that says it is empty. Some other list on the page must not then stand in for it."""
    scope = page.modal or page.root
    lists, notice = lists_of(scope), empty_notice(scope)
    likely = [each for each in lists if _is_large(each, scope) or relevance(what, each) >= 0.5]
    table = choose_table(what, likely or lists)
    is_named = table is not None and _is_large(table, scope) and relevance(what, table) > 0
    is_main = table and notice and _is_main(table, notice) and not meet(topic_words(what), terms(notice.text))
    if notice and not (is_named or is_main):
        ctx.outcome.summary = f'read 0 rows: the page says "{clip(notice.text, 80)}"'
        return None
    if not table:
        raise Refused("not_found", "there is no table or list here")
    others = [each for each in lists if each is not table and _is_large(each, scope) and _is_apart(each, table)]
    if not is_named and (others or topic_words(what)):
        named = "".join(f'; also here: {each}, from "{_first(each)}"' for each in others[:3])
        ctx.outcome.remarks.append(f"this is the main list{named}")
    return table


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


async def read_list(ctx: StepContext, table: Table, all_pages: bool, most_pages: int) -> Table:
    """The list, whole if asked, with the page left as it was. The outcome says how much was read."""
    outcome, pages = ctx.outcome, 1
    if all_pages:
        walker = ListWalker(ctx.driver, table, most_pages)
        table, pages = await walker.whole(), walker.pages
        if walker.short:
            outcome.problem = f"stopped short after {len(table.rows):,} rows: {walker.short}"
        await walker.go_back()
    elif paging.goes_on(table):
        total = paging.stated_total(table)
        outcome.remarks.append(
            f"the list goes on{f' to {total:,} rows' if total else ''}: ask for all pages to get the rest"
        )
    if spanned := [name for name in table.columns if any(name in row.spanned for row in table.rows)]:
        outcome.remarks.append(
            f"cells that span rows are repeated in each, so do not add them up: {', '.join(spanned)}"
        )
    outcome.summary = f"read {len(table.rows):,} rows of {table}" + (f" from {pages} pages" if pages > 1 else "")
    return table
