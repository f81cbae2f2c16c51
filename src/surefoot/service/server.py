"""The web server: the API, the pages, the MCP endpoint and the live pages, all behind the token."""

from __future__ import annotations

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from functools import partial
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from surefoot.core.errors import SurefootError
from surefoot.core.figures import printable
from surefoot.service import api, chore_pages, run_pages
from surefoot.service.auth import Guard, Token
from surefoot.service.errors import status_of
from surefoot.service.rendering import page
from surefoot.service.service import Service
from surefoot.service.tools import mcp_server
from surefoot.viewer.live import Live
from surefoot.viewer.server import GuestServer, as_refusal

BODY_BYTES = 1_000_000
SHEET_BYTES = 10_000_000


@contextlib.contextmanager
def serving(service: Service, listener: socket.socket, token: str) -> Iterator[None]:
    """Serves on the runner's own loop, since a live page works its run's browser."""
    live_pages: dict[str, ASGIApp] = {}
    app = _application(service, Token(token, service.config.address), live_pages)
    server = GuestServer(uvicorn.Config(app, ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=2))

    def new_live(run_id: str) -> Live:
        return Live(lambda _: None, host=partial(_HostedLivePage, live_pages, run_id))

    with service.running(new_live) as loop:
        served = asyncio.run_coroutine_threadsafe(server.serve([listener]), loop)
        try:
            yield
        finally:
            server.should_exit = True
            served.result()


class _HostedLivePage:
    def __init__(self, live_pages: dict[str, ASGIApp], run_id: str, routes: Sequence[BaseRoute]) -> None:
        self._live_pages, self._run_id, self.url = live_pages, run_id, f"/runs/{run_id}/live/"
        live_pages[run_id] = Starlette(routes=routes, exception_handlers={SurefootError: as_refusal})

    async def close(self) -> None:
        self._live_pages.pop(self._run_id, None)


def _application(service: Service, token: Token, live_pages: dict[str, ASGIApp]) -> ASGIApp:
    async def live_page(scope: Scope, receive: Receive, send: Send) -> None:
        run_id = scope["path_params"]["run_id"]
        ended = RedirectResponse("..", 303) if scope["path"].endswith("/live/") else Response(status_code=404)
        await live_pages.get(run_id, ended)(scope, receive, send)

    no_second_check = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # `Guard` has made it
    mcp = mcp_server(service).streamable_http_app(stateless_http=True, transport_security=no_second_check)

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with mcp.router.lifespan_context(mcp):
            yield

    app = FastAPI(
        title="Surefoot",
        version=version("surefoot"),
        docs_url=None,  # FastAPI's own pages load their scripts from another site
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers=dict.fromkeys((SurefootError, HTTPException, RequestValidationError), _refusal),
    )
    app.state.service, app.state.token, app.state.live_pages = service, token, live_pages
    app.include_router(api.router)
    for pages in (chore_pages, run_pages):
        app.include_router(pages.router, include_in_schema=False)
    app.router.routes.append(Route("/mcp", mcp))
    app.mount("/runs/{run_id}/live", live_page)
    app.mount("/static", StaticFiles(packages=[("surefoot.service", "static"), ("surefoot.viewer", "static")]))

    async def within_limits(scope: Scope, receive: Receive, send: Send) -> None:
        limit = SHEET_BYTES if scope.get("path", "").endswith("/sheet") else BODY_BYTES
        await RequestBodyLimitMiddleware(app, limit)(scope, receive, send)

    return Guard(within_limits, token)


async def _refusal(request: Request, error: Exception) -> Response:
    """No message repeats what was sent, which may be a password."""
    headers = None
    if isinstance(error, HTTPException):
        status, why, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        status, why = 422, "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
    else:
        assert isinstance(error, SurefootError)
        status, why = status_of(error), str(error)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": printable(why)}, status, headers)
    return await asyncio.to_thread(page, request, "refusal", status, why=why)
