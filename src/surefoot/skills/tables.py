"""Defines the actions that sort a table by a column and go to one of a list's pages."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import skill
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold
from surefoot.extraction.captions import around
from surefoot.extraction.named import are_the_same_name, lists_in_sight
from surefoot.extraction.values import Notation, is_blank
from surefoot.skills.looking import loaded

_MOST_CLICKS = 3
"""A header may cycle through ascending, descending and unsorted."""


@skill(effect="sets")
async def sort_by(ctx: StepContext, column: Annotated[str, Field(min_length=1)], descending: bool = False) -> None:
    """Click a column's head until the rows run in that order."""
    page = ctx.before
    ctx.outcome.summary = f"sorted by {column}, {'descending' if descending else 'ascending'}"
    for _ in range(_MOST_CLICKS):
        await ctx.must("click", target=_head(column, page))
        if _is_sorted(column, page := await loaded(ctx.driver), descending):
            return
    ctx.outcome.summary, ctx.outcome.problem = f"tried to sort by {column}", "the rows do not come out in that order"


def _head(column: str, page: Snapshot) -> Element:
    heads = [each for each in page.elements if each.closest("columnheader") or each.role == "columnheader"]
    named = [each for each in heads if are_the_same_name(column, each.name) and not each.is_field]
    if len({each.closest("table") for each in named}) != 1:
        raise Refused("ambiguous" if named else "not_found", f'"{column}" is not the title of exactly one column here')
    return next((each for each in named if each.interactive), named[-1])


def _is_sorted(column: str, page: Snapshot, descending: bool) -> bool:
    for table in lists_in_sight(page.root):
        for name in (each for each in table.columns if are_the_same_name(column, each)):
            values = _comparable([each for each in table.column(name) if not is_blank(each)], page)
            return values == sorted(values, reverse=descending)
    return False


def _comparable(cells: list[str], page: Snapshot) -> list[Any]:
    """Returns the cells as dates or as numbers if all of them are, and otherwise as text."""
    notation = Notation.of(page, cells)
    days, numbers = list(map(notation.day, cells)), list(map(notation.number, cells))
    return days if None not in days else numbers if None not in numbers else list(map(fold, cells))


@skill()
async def go_to_page(ctx: StepContext, number: Annotated[int, Field(ge=1)]) -> None:
    """Click this number in the pager of the main list."""
    page = ctx.before
    beside = (each for table in lists_in_sight(page.modal or page.root)[:1] for each in around(table))
    numbered = [each for each in beside if each.interactive and are_the_same_name(str(number), each.text or each.name)]
    if not numbered:
        raise Refused("not_found", f"the list's pager does not offer page {number}")
    await ctx.adopt("click", target=numbered[0])
