"""The live page's server. It answers only on loopback, under its own name, to its own page, with its token."""

from __future__ import annotations

import asyncio
import contextlib
import json
import secrets
import threading
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from surefoot.core.errors import SurefootError

_LONGEST_BODY = 5_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'; form-action 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Reply:
    body: bytes | str = b""
    kind: str = "text/plain"
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


Responder = Callable[[str, dict[str, Any]], Coroutine[Any, Any, Reply]]
"""Given such as `GET state` or `POST do/pause`, and the query or the body."""


class Server(ThreadingHTTPServer):
    """Its threads only carry bytes. `respond` runs on the loop that made the server, as the run does."""

    request_queue_size = 32

    def __init__(self, respond: Responder) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond, self.loop = respond, asyncio.get_running_loop()
        self.token = secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}/"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    async def close(self) -> None:
        await asyncio.to_thread(self.shutdown)
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def _answer(self) -> None:
        reply = self._reply()
        body = reply.body.encode(errors="replace") if isinstance(reply.body, str) else reply.body
        kind = reply.kind + "; charset=utf-8" * isinstance(reply.body, str)
        self.send_response(reply.status)
        for name, value in {**_HEADERS, **reply.headers, "Content-Type": kind, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = _answer

    def _reply(self) -> Reply:
        path, _, query = self.path.partition("?")
        token, slash, route = path[1:].partition("/")
        if not self._is_from_our_page() or not secrets.compare_digest(token.encode(), self.server.token.encode()):
            return Reply("Open the address that the run printed.", status=403)
        if not slash:
            return Reply(status=308, headers={"Location": f"{path}/"})
        try:
            given = self._body() if self.command == "POST" else dict(parse_qsl(query))
            work = self.server.respond(f"{self.command} {route}", given)
            return asyncio.run_coroutine_threadsafe(work, self.server.loop).result()
        except (SurefootError, ValueError) as error:
            return Reply(str(error), status=400)
        except CancelledError:
            return Reply("The run has ended.", status=410)

    def _is_from_our_page(self) -> bool:
        """Another site could reach this port by a name of its own that leads here, or by posting to it."""
        host, origin = self.headers.get("Host"), self.headers.get("Origin")
        is_our_name = host in [f"{name}:{self.server.server_port}" for name in ("127.0.0.1", "localhost")]
        return is_our_name and (origin == f"http://{host}" or (origin is None and self.command == "GET"))

    def _body(self) -> dict[str, Any]:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= _LONGEST_BODY:
            raise ValueError(f"that is longer than the limit of {_LONGEST_BODY:,} bytes")
        given = json.loads(self.rfile.read(length) or "{}")
        if not isinstance(given, dict):
            raise ValueError("send a JSON object")
        return given

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: Any) -> None:
        """The path holds the token."""
