"""Tools from outside: those of the MCP servers in the settings, and those that a page offers through WebMCP."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ValidationError, model_validator

from surefoot.actions.context import Doing
from surefoot.actions.registry import built_in
from surefoot.core.errors import PageError, Refused, UsageError
from surefoot.core.events import Event
from surefoot.core.options import explain
from surefoot.core.settings import settings

if TYPE_CHECKING:
    from mcp import Client

    from surefoot.actions.driver import Driver

Json = dict[str, Any]

_SECONDS_FOR_A_TOOL = 60.0
_MOST_PAGE_TOOLS = 32
_LONGEST_SCHEMA = 4_000


@dataclass(frozen=True)
class OutsideTool:
    name: str
    description: str
    schema: Json
    call: Callable[[Json], Awaitable[Any]]
    only_reads: bool = False
    """Otherwise a call of it is a commit. A server that the user has named is believed about this; a page is not."""


class _Server(BaseModel):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] | None = None
    url: str = ""

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        return self


class _Servers(BaseModel):
    mcpServers: dict[str, _Server]


def named_servers() -> dict[str, _Server]:
    """Raises `UsageError` if the file that the settings name cannot be used."""
    if not (path := settings().mcp_servers):
        return {}
    try:
        return _Servers.model_validate_json(path.expanduser().read_text("utf-8-sig")).mcpServers
    except ValidationError as error:
        raise UsageError(f"SUREFOOT_MCP_SERVERS: {path}: {explain(error)}") from None
    except (OSError, UnicodeError) as error:
        raise UsageError(f"SUREFOOT_MCP_SERVERS: {error}") from None


@asynccontextmanager
async def connected(driver: Driver) -> AsyncIterator[None]:
    """For a while, the servers' tools are the driver's. A server that does not answer is reported and left out."""
    servers = named_servers()
    offers: dict[str, asyncio.Future[list[OutsideTool]]] = {name: asyncio.Future() for name in servers}
    holders = [asyncio.create_task(_hold_open(name, servers[name], offers[name])) for name in servers]
    try:
        for name, offer in offers.items():
            try:
                driver.tools += await asyncio.wait_for(offer, _SECONDS_FOR_A_TOOL)
            except (PageError, TimeoutError) as error:
                await driver.events.emit(Event("notice", f"going on without the MCP server {name}: {error!r}"))
        yield
    finally:
        driver.tools = []
        for holder in holders:
            holder.cancel()
        await asyncio.gather(*holders, return_exceptions=True)


async def _hold_open(name: str, server: _Server, offer: asyncio.Future[list[OutsideTool]]) -> None:
    """In a task of its own, because the client would wrap the run's errors in its own, and cancel it on failing."""
    from mcp import Client, StdioServerParameters

    way_in = server.url or StdioServerParameters(command=server.command, args=server.args, env=server.env)
    try:
        async with Client(way_in) as client:
            offer.set_result([each async for each in _tools_of(name, client)])
            await asyncio.Event().wait()
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if not offer.done():
            offer.set_exception(PageError(str(error)))


async def _tools_of(server: str, client: Client) -> AsyncIterator[OutsideTool]:
    from mcp import MCPError

    async def call(name: str, arguments: Json) -> str:
        try:
            result = await client.call_tool(name, arguments)
        except (MCPError, RuntimeError) as error:
            raise PageError(f"{server}: {error}") from None
        said = "\n".join(each.text for each in result.content if each.type == "text")
        if result.is_error:
            raise PageError(said)
        return said or json.dumps(result.structured_content)

    cursor = None
    while True:
        listed = await client.list_tools(cursor=cursor)
        for each in listed.tools:
            only_reads = bool(each.annotations and each.annotations.read_only_hint)
            calling = partial(call, each.name)
            yield OutsideTool(f"{server}_{each.name}", each.description or "", each.input_schema, calling, only_reads)
        if not (cursor := listed.next_cursor):
            return


async def outside_tools(driver: Driver) -> list[OutsideTool]:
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
    """A page may declare anything."""
    from jsonschema import Draft202012Validator as Validator

    is_small = isinstance(schema, dict) and len(json.dumps(schema)) <= _LONGEST_SCHEMA
    return is_small and Validator(Validator.META_SCHEMA).is_valid(schema)


@built_in()
async def call_tool(ctx: Doing, name: str, arguments: Json | None = None) -> Any:
    """Call a tool that the page offers (page_NAME) or, in a model's turn, one of an MCP server (SERVER_NAME)."""
    driver = ctx.driver
    tool = next((each for each in await outside_tools(driver) if each.name == name), None)
    if not tool:
        raise Refused("not_found", f"no tool called {name} is on offer")
    # What a server does is out of the gate's sight, so there the call itself is the write.
    earlier = [each for each in driver.steps if each is not ctx.step and each.params == ctx.step.params]
    is_spent = sum(not each.outcome.refusal for each in earlier) >= driver.ledger.times_allowed
    if tool in driver.tools and not tool.only_reads and is_spent:
        raise Refused("repeat", f"{name} has been called with these arguments already")
    ctx.outcome.summary = f"called {name}"
    try:
        answer = await asyncio.wait_for(tool.call(arguments or {}), _SECONDS_FOR_A_TOOL)
    except TimeoutError:
        raise PageError(f"{name} did not answer in {_SECONDS_FOR_A_TOOL:g} s; it may have taken effect") from None
    return driver.secrets.redact(answer if isinstance(answer, str) else json.dumps(answer))
