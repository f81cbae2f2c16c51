"""Implements `surefoot mcp`, which checks its flags and starts the server in `surefoot.mcp`."""

from __future__ import annotations

import math
import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.cli.flags import BrowserFlags, GuardFlags, ModelFlags
from surefoot.cli.output import say_to_stderr
from surefoot.core.errors import UsageError
from surefoot.core.listening import listen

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
        Use this port for --http. The default is 8765, and 0 picks a free one.
    reply_within
        Reply with a handle to wait for after this many seconds, for a client that cancels long calls.
    enable
        Allow an action that is off by default, such as evaluate, which runs JavaScript.
    recipes
        Let clients save their programs as recipes in this folder, and replay any that it holds.
    """
    import asyncio

    from surefoot.api.browser import Browser
    from surefoot.core.options import RunOptions
    from surefoot.mcp.server import Tools
    from surefoot.policy.rules import Rules

    guards = guards or GuardFlags()
    if without_host := [each for each in guards.secret if "@" not in each]:
        raise UsageError(
            f"the client chooses the sites, so say which the secret is for: --secret {without_host[0]}@HOST"
        )
    if port is not None and not (http and 0 <= port < 65536):
        raise UsageError("--port takes a number from 0 to 65535, and goes with --http")
    if reply_within is not None and not 0 < reply_within < math.inf:
        raise UsageError("--reply-within takes a number of seconds")
    if recipes and not (recipes := recipes.expanduser().absolute()).is_dir():
        raise UsageError(f"--recipes {recipes} is not a folder that exists")
    options = {"enable": enable or [], **guards.guard_options(), **(models or ModelFlags()).model_options()}
    Rules.of(RunOptions.of(options))  # validates the options now, instead of at the first call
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
        with listen("127.0.0.1", port) as listener:
            shown = "$SUREFOOT_MCP_TOKEN" if given else token
            say_to_stderr(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp\nAuthorization: Bearer {shown}")
            await http_server(tools.server, listener, token).serve([listener])
    finally:
        await tools.close()
