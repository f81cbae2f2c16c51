"""Connects to the MCP servers that the settings name, so that a model can call their tools."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel, ValidationError, model_validator

from surefoot.actions.context import Json, OutsideTool
from surefoot.actions.driver import Driver
from surefoot.actions.external.mcp_results import as_text
from surefoot.actions.external.tools import SECONDS_FOR_A_TOOL
from surefoot.browser.window import Window
from surefoot.core.errors import PageError, UsageError
from surefoot.core.events import Event
from surefoot.core.options import explain
from surefoot.core.settings import settings

if TYPE_CHECKING:
    from mcp import Client


class _Server(BaseModel):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] | None = None
    url: str = ""
    headers: dict[str, str] = {}
    disabled: bool = False

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url) and not self.disabled:
            raise ValueError("give either a command or a url")
        if self.headers and not self.url:
            raise ValueError("headers go with a url")
        return self


class _Servers(BaseModel):
    mcpServers: dict[str, _Server]


def named_servers() -> dict[str, _Server]:
    """Raises `UsageError` if the file that the settings name cannot be used."""
    if not (path := settings().mcp_servers):
        return {}
    try:
        servers = _Servers.model_validate_json(path.expanduser().read_text("utf-8-sig")).mcpServers
    except ValidationError as error:
        raise UsageError(f"SUREFOOT_MCP_SERVERS: {path}: {explain(error)}") from None
    except (OSError, UnicodeError) as error:
        raise UsageError(f"SUREFOOT_MCP_SERVERS: {error}") from None
    return {name: each for name, each in servers.items() if not each.disabled}


@asynccontextmanager
async def connected(driver: Driver) -> AsyncIterator[None]:
    """Gives the driver the servers' tools within the context. A server that does not answer is reported and skipped."""
    servers = named_servers()
    offers: dict[str, asyncio.Future[list[OutsideTool]]] = {name: asyncio.Future() for name in servers}
    holders = [asyncio.create_task(_hold_open(name, servers[name], driver.window, offers[name])) for name in servers]
    tools: list[OutsideTool] = []
    try:
        for name, offer in offers.items():
            try:
                tools += await asyncio.wait_for(offer, SECONDS_FOR_A_TOOL)
            except (PageError, TimeoutError) as error:
                await driver.events.emit(Event("notice", f"going on without the MCP server {name}: {error!r}"))
        with driver.offering(tools):
            yield
    finally:
        for holder in holders:
            holder.cancel()
        await asyncio.gather(*holders, return_exceptions=True)


async def _hold_open(name: str, server: _Server, window: Window, offer: asyncio.Future[list[OutsideTool]]) -> None:
    """Keeps a connection open. It needs its own task, or the client would wrap the run's errors and cancel it on failure."""
    try:
        async with _client_of(server) as client:
            offer.set_result([each async for each in _tools_of(name, client, window)])
            await asyncio.Event().wait()
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if not offer.done():
            offer.set_exception(PageError(str(error)))


@asynccontextmanager
async def _client_of(server: _Server) -> AsyncIterator[Client]:
    import httpx2
    from mcp import Client, StdioServerParameters
    from mcp.client.streamable_http import streamable_http_client

    if server.command:
        async with Client(StdioServerParameters(command=server.command, args=server.args, env=server.env)) as client:
            yield client
        return
    async with (
        httpx2.AsyncClient(headers=server.headers, timeout=httpx2.Timeout(SECONDS_FOR_A_TOOL, read=None)) as http,
        Client(streamable_http_client(server.url, http_client=http)) as client,
    ):
        yield client


async def _tools_of(server: str, client: Client, window: Window) -> AsyncIterator[OutsideTool]:
    from mcp import MCPError

    async def call(name: str, arguments: Json) -> str:
        try:
            result = await client.call_tool(name, arguments)
        except (MCPError, RuntimeError) as error:
            raise PageError(f"{server}: {error}") from None
        said = as_text(result, name, window)
        if result.is_error:
            raise PageError(said)
        return said

    cursor = None
    while True:
        listed = await client.list_tools(cursor=cursor)
        for each in listed.tools:
            only_reads = bool(each.annotations and each.annotations.read_only_hint)
            calling = partial(call, each.name)
            yield OutsideTool(f"{server}_{each.name}", each.description or "", each.input_schema, calling, only_reads)
        if not (cursor := listed.next_cursor):
            return
