"""Defines the `sql` action, which queries the rows read so far, so that sums and rankings are computed exactly."""

from __future__ import annotations

import asyncio
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.registry import built_in
from surefoot.extraction.sql import Rows, query_rows

_SECONDS = 10.0


def rows_so_far(ctx: StepContext, *, computed: bool) -> list[Rows]:
    """Returns the lists of rows that steps have produced, oldest first. `computed` includes the results of `sql`."""
    steps = (each for each in (*ctx.driver.history.steps, *ctx.driver.steps) if computed or each.action != "sql")
    given = (each.outcome.data for each in steps if each.outcome.ok and each.action != "tab")
    return [data for data in given if isinstance(data, list) and all(isinstance(row, dict) for row in data)]


@built_in(effect="reads", opt_in=True)
async def sql(ctx: StepContext, query: str) -> list[dict[str, Any]]:
    """Run one SQLite SELECT over rows already read: `rows` is the latest list; `rows1`, `rows2`... are all, in order."""
    read = rows_so_far(ctx, computed=False)
    tables = {name: rows for number, rows in enumerate(read, 1) if (name := f"rows{number}") in query.lower()}
    if read:
        tables["rows"] = read[-1]
    found = await asyncio.to_thread(query_rows, query, tables, min(_SECONDS, ctx.driver.budget.seconds_left))
    ctx.outcome.summary = f"computed {len(found):,} row{'s' * (len(found) != 1)}: {query}"
    return found
