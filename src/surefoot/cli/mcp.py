"""`surefoot mcp`."""

from __future__ import annotations

import math
import os
import secrets
import socket
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.cli.flags import BrowserFlags, GuardFlags, ModelFlags
from surefoot.cli.output import say_aside
from surefoot.core.errors import UsageError

if TYPE_CHECKING:
    from surefoot.mcp.server import Tools

_SHORTEST_TOKEN = 16


def mcp(
    *,
    http: bool = False,
    port: int | None = None,
    reply_within: float | None = None,
    enable: list[str] | None = None,
    recipes: Path | None = None,
    browser: BrowserFlags | None = None,
    guards: GuardFlags | None = None,
    models: ModelFlags | None = None,
) -> int:
    """Serve the session commands, and whole goals, as MCP tools on standard input and output.

    Parameters
    ----------
    http
        Serve streamable HTTP on 127.0.0.1 instead. Clients send the token in SUREFOOT_MCP_TOKEN, or the one printed.
    port
        The port for --http (8765); 0 takes any that is free.
    reply_within
        For a client that cancels long calls: after this many seconds, a call gives a handle to wait for.
    enable
        An action that clients may otherwise not use, such as evaluate, which runs JavaScript.
    recipes
        A folder in which clients may keep their programs as recipes, and from which they may replay any.
    """
    import asyncio

    from surefoot.api.browser import Browser
    from surefoot.core.options import RunOptions
    from surefoot.mcp.server import Tools
    from surefoot.policy.rules import Rules

    guards = guards or GuardFlags()
    if homeless := [each for each in guards.secret if "@" not in each]:
        raise UsageError(f"the client chooses the sites, so say which the secret is for: --secret {homeless[0]}@HOST")
    if port is not None and not (http and 0 <= port < 65536):
        raise UsageError("--port takes a number from 0 to 65535, and goes with --http")
    if reply_within is not None and not 0 < reply_within < math.inf:
        raise UsageError("--reply-within takes a number of seconds")
    if recipes and not (recipes := recipes.expanduser().absolute()).is_dir():
        raise UsageError(f"--recipes {recipes} is not a folder that exists")
    options = {"enable": enable or [], **guards.guard_options(), **(models or ModelFlags()).model_options()}
    Rules.of(RunOptions.of(options))  # what is wrong with them is said now, and not at the first call
    tools = Tools(
        Browser(**(browser or BrowserFlags()).browser_options()), reply_within=reply_within, recipes=recipes, **options
    )
    asyncio.run(_serve(tools, (8765 if port is None else port) if http else None))
    return 0


async def _serve(tools: Tools, port: int | None) -> None:
    from surefoot.mcp.transports import http_server, serve_stdio

    try:
        if port is None:
            return await serve_stdio(tools.server)
        given = os.environ.get("SUREFOOT_MCP_TOKEN")
        if given and len(given) < _SHORTEST_TOKEN:
            raise UsageError(f"SUREFOOT_MCP_TOKEN must have at least {_SHORTEST_TOKEN} characters")
        token = given or secrets.token_urlsafe(24)
        with socket.create_server(("127.0.0.1", port)) as listener:
            shown = "$SUREFOOT_MCP_TOKEN" if given else token
            say_aside(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp\nAuthorization: Bearer {shown}")
            await http_server(tools.server, listener, token).serve([listener])
    finally:
        await tools.close()
