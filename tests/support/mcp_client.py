"""The official MCP client, connected to our server in this process."""

import contextlib

from lending import Lent
from mcp import Client

from surefoot.mcp.server import Tools


@contextlib.asynccontextmanager
async def connected(browser, options=None, **for_client):
    tools = Tools(Lent(browser), **options or {})
    try:
        async with Client(tools.server, **for_client) as client:
            yield client
    finally:
        await tools.close()


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.is_error, result.content[0].text
