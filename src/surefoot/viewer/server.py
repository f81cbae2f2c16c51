"""Runs the live page's web server, which listens on loopback and checks each request's host, origin and token."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import Generator, Sequence
from typing import Protocol

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.types import Message, Receive, Scope, Send

from surefoot.core.errors import SurefootError
from surefoot.core.listening import listen

_LONGEST_BODY = 5_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'; form-action 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Host(Protocol):
    """Serves a live page's routes until it is closed."""

    url: str

    async def close(self) -> None: ...


class Server:
    """Serves the routes on the run's own event loop."""

    def __init__(self, routes: Sequence[BaseRoute]) -> None:
        listener = listen("127.0.0.1", 0)
        self._port, self._token = listener.getsockname()[1], secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{self._port}/{self._token}/"
        self._app = Starlette(
            routes=[Mount(f"/{self._token}", routes=routes)],
            exception_handlers={SurefootError: as_refusal},
            max_body_size=_LONGEST_BODY,
        )
        config = uvicorn.Config(
            self._serve,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # the path holds the token
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = GuestServer(config)
        self._serving = asyncio.create_task(self._uvicorn.serve([listener]))

    async def close(self) -> None:
        self._uvicorn.should_exit = True
        await self._serving

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Open the address that the run printed.", 403)
        await (self._app if self._is_from_our_page(Request(scope)) else refusal)(scope, receive, with_headers)

    def _is_from_our_page(self, request: Request) -> bool:
        """Returns whether to serve the request. Another site could reach this port by DNS rebinding, or by posting to it."""
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        token = request.scope["path"][1:].partition("/")[0]
        return (
            host in (f"127.0.0.1:{self._port}", f"localhost:{self._port}")
            and (origin == f"http://{host}" or (origin is None and request.method == "GET"))
            and secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
        )


class GuestServer(uvicorn.Server):
    """Serves without handling Ctrl-C, which is left to the program around it."""

    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None]:
        yield


async def as_refusal(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error).encode(errors="replace"), 400)
