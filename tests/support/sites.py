"""A real local server whose pages a test writes. `url` and `elsewhere` reach it as two different sites."""

import asyncio
import contextlib
import inspect
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

# Every page can call post(path, data) and say(text).
PRELUDE = """<!doctype html><meta charset="utf-8"><script>
const post = (path, data = {}) => fetch(path, {method: "POST", body: JSON.stringify(data)});
const say = (text) => document.body.append(Object.assign(document.createElement("p"), {textContent: text}));
</script>"""


@dataclass
class Seen:
    method: str
    path: str
    fields: dict
    body: bytes
    headers: dict


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def html(markup, status=200, **headers):
    return Reply(PRELUDE + markup, status, {name.replace("_", "-"): value for name, value in headers.items()})


def as_json(data, status=200):
    return Reply(json.dumps(data), status, {"Content-Type": "application/json"})


def redirect(to):
    return Reply("", 303, {"Location": to})


async def until(condition):
    """Waits for a function, plain or async, to give something true."""
    async with asyncio.timeout(60):
        while not (await met if inspect.isawaitable(met := condition()) else met):
            await asyncio.sleep(0.02)


class Site(ThreadingHTTPServer):
    """A POST with no route of its own is accepted. Every request is kept in `seen`."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.elsewhere = f"http://localhost:{self.server_port}"
        self.routes = {}
        self.seen = []
        self.closing = threading.Event()
        """For a route that hangs: wait on this."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def route(self, method, path, answer):
        """`answer` is a Reply, HTML, or a function from the Seen request to either."""
        self.routes[method, path] = answer
        return self.url + path

    def page(self, path, answer):
        return self.route("GET", path, answer)

    def posts(self, path=None):
        return [each.fields for each in self.seen if each.method == "POST" and path in (None, each.path)]

    def gets(self, path):
        return [each.fields for each in self.seen if each.method == "GET" and each.path == path]


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            fields = json.loads(body)
        except ValueError:
            fields = dict(parse_qsl(body.decode(errors="replace") or address.query, keep_blank_values=True))
        seen = Seen(self.command, address.path, fields, body, dict(self.headers))
        self.server.seen.append(seen)
        default = html("<p>Thank you.</p>") if self.command == "POST" else html("<h1>Not here</h1>", 404)
        reply = self.server.routes.get((self.command, address.path), default)
        reply = reply(seen) if callable(reply) else reply
        reply = html(reply) if isinstance(reply, str) else reply
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(content))}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = _answer

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass
