"""Reading a list as rows."""

from __future__ import annotations

from typing import TypedDict

from surefoot.actions.context import StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.extraction import paging
from surefoot.extraction.cards import URL
from surefoot.extraction.choose import choose_table, lists_of, relevance, topic_words
from surefoot.extraction.rows import Row, Table
from surefoot.extraction.state import all_with_state, with_state
from surefoot.skills.walker import MOST_PAGES, ListWalker, loaded


class RowData(TypedDict):
    cells: dict[str, str]
    url: str


@skill(effect="reads")
async def rows(ctx: StepContext, what: str | None = None, all_pages: bool = True) -> list[RowData]:
    """The rows of the list that `what` names, or of the main one. A tick, star or switch is "true" or "false"."""
    page = await loaded(ctx.driver)
    scope = page.modal or page.root
    table = choose_table(what or "", lists_of(scope))
    if not table:
        if lexicon("page")["empty"].occurs_in(scope.text):
            ctx.outcome.summary = "read 0 rows: the list is empty"
            return []
        raise Refused("not_found", "there is no table or list here")
    if what and topic_words(what) and not relevance(what, table):
        ctx.outcome.remarks.append(f'nothing is called "{what}", so this is the main list')
    table = await read_list(ctx, table, all_pages)
    data = [as_data(row, cells) for row, cells in zip(table.rows, all_with_state(table.rows), strict=True)]
    ctx.outcome.summary += f": {', '.join(data[0]['cells'])}" if data else ""
    return data


def as_data(row: Row, cells: dict[str, str] | None = None) -> RowData:
    return {"cells": {name: text for name, text in (cells or with_state(row)).items() if name != URL}, "url": row.link}


async def read_list(ctx: StepContext, table: Table, all_pages: bool, most_pages: int = MOST_PAGES) -> Table:
    """The list, whole if asked, with the page left as it was. The outcome says how much was read."""
    outcome, pages = ctx.outcome, 1
    if all_pages:
        walker = ListWalker(ctx.driver, table, most_pages)
        table, pages = await walker.whole(), walker.pages
        if walker.short:
            outcome.problem = f"stopped short after {len(table.rows):,} rows: {walker.short}"
        await walker.go_back()
    elif paging.goes_on(table):
        outcome.remarks.append("the list goes on: ask for all pages to get the rest")
    outcome.summary = f"read {len(table.rows):,} rows of {table}" + (f" from {pages} pages" if pages > 1 else "")
    return table
