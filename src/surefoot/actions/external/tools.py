"""Defines `call_tool`, which calls a tool of an MCP server or one that the page offers through WebMCP.

`driver.tools` are the servers' tools. The gate, which checks the browser's requests, cannot see what they do. So unless
one `only_reads`, a call marks the open `change` block as having acted, and is refused if it has been made as often as
`times_allowed`, which is usually once. A page's tool works through the browser, where the gate sees it.
"""

from __future__ import annotations

import asyncio
import json
from contextlib import suppress
from functools import partial
from typing import Any

from surefoot.actions.context import BaseDriver, Json, OutsideTool, StepContext
from surefoot.actions.registry import built_in
from surefoot.core.errors import PageError, Refused
from surefoot.core.outcome import Step

SECONDS_FOR_A_TOOL = 60.0
_MOST_PAGE_TOOLS = 32
_LONGEST_SCHEMA = 4_000


async def outside_tools(driver: BaseDriver) -> list[OutsideTool]:
    tab, offered = driver.window.tab, []

    async def call(name: str, arguments: Json) -> Any:
        return await tab.attempt((await tab.top()).call("callPageTool", name, arguments))

    if not tab.dialog:
        with suppress(PageError):
            offered = await tab.attempt((await tab.top()).call("pageTools"))
    return driver.tools + [
        OutsideTool(f"page_{name}", driver.secrets.redact(description), schema, partial(call, name))
        for name, description, schema in offered[:_MOST_PAGE_TOOLS]
        if _is_usable(schema)
    ]


def _is_usable(schema: Any) -> bool:
    """Returns whether a page's schema is small and valid, since a page may declare anything."""
    from jsonschema import Draft202012Validator as Validator

    is_small = isinstance(schema, dict) and len(json.dumps(schema)) <= _LONGEST_SCHEMA
    return is_small and Validator(Validator.META_SCHEMA).is_valid(schema)


@built_in()
async def call_tool(ctx: StepContext, name: str, arguments: Json | None = None) -> Any:
    """Call a tool that the page offers (page_NAME) or, in a model's turn, one of an MCP server (SERVER_NAME)."""
    driver = ctx.driver
    tool = next((each for each in await outside_tools(driver) if each.name == name), None)
    if not tool:
        raise Refused("not_found", f"no tool called {name} is on offer")
    calls = (each for each in driver.steps if each is not ctx.step and each.action == ctx.step.action)
    earlier = [each for each in calls if _name_and_arguments(each) == _name_and_arguments(ctx.step)]
    is_spent = sum(not each.outcome.refusal for each in earlier) >= driver.ledger.times_allowed
    if tool in driver.tools and not tool.only_reads and is_spent:
        raise Refused("repeat", f"{name} has been called with these arguments already")
    if tool in driver.tools and not tool.only_reads and ctx.block:
        ctx.block.mark("acted")
    ctx.outcome.summary = f"called {name}"
    try:
        answer = await asyncio.wait_for(tool.call(arguments or {}), SECONDS_FOR_A_TOOL)
    except TimeoutError:
        raise PageError(f"{name} did not answer in {SECONDS_FOR_A_TOOL:g} s; it may have taken effect") from None
    return driver.secrets.redact(answer if isinstance(answer, str) else json.dumps(answer))


def _name_and_arguments(call: Step) -> tuple[Any, Any]:
    return call.params.get("name"), call.params.get("arguments") or {}
