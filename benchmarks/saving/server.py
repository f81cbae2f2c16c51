"""One desk on loopback, saving by form posts, a JSON API, GraphQL or a WebSocket. It logs what it is asked for."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pages
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

USER, PASSWORD = "mara", "larch-Tide-4471"
SCRIPT = (Path(__file__).parent / "app.js").read_text()
STATUSES = {"queued": 202, "conflict": 409, "expired": 401, "stale": 401}
GATEWAY = {"502": "502 Bad Gateway", "504": "504 Gateway Time-out"}


def session_in(headers):
    return headers.get("Cookie", "").partition("session=")[2]


class Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, desk, transport):
        super().__init__(("127.0.0.1", 0), Handler)
        self.desk, self.transport, self.url = desk, transport, f"http://127.0.0.1:{self.server_port}/orders"
        self.reads, self.flash = [], ""
        self.sockets = serve(self.converse, "127.0.0.1", 0)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        threading.Thread(target=self.sockets.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.sockets.shutdown()
        self.server_close()

    def converse(self, socket):
        """It begins by pushing the records. A gateway in front of a socket has no status to give, and says nothing."""
        desk, session = self.desk, session_in(socket.request.headers)
        self.reads.append("socket")
        with contextlib.suppress(ConnectionClosed):
            socket.send(json.dumps({"event": "records", "records": desk.read() if session in desk.sessions else None}))
            for call in map(json.loads, socket):
                reply = desk.save(session, call["call"], call["values"])
                if reply.outcome in ("closed", "cut"):
                    return socket.close(1012 if reply.outcome == "closed" else 1011)
                if reply.outcome not in GATEWAY:
                    socket.send(
                        json.dumps({"id": call["id"]} | pages.envelope(desk.language, reply.outcome, reply.shown))
                    )
        return None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    is_cut_off = False

    def do_GET(self):
        site, desk, path = self.server, self.server.desk, urlsplit(self.path).path
        language, parts = desk.language, path.strip("/").split("/")
        if path == "/app.js":
            return self.reply(200, SCRIPT, "text/javascript")
        if path == "/login":
            return self.reply(200, pages.login(language, pages.news(language, "expired") * ("ended" in self.path)))
        if path == "/log_out":
            desk.sessions.discard(session_in(self.headers))
        if session_in(self.headers) not in desk.sessions:
            return self.json(401, {}) if parts[0] == "api" else self.redirect("/login")
        site.reads.append(path)
        if path == "/api/records":
            return self.json(200, desk.read())
        if len(parts) == 3:
            twice = desk.fault == "doubled/by-the-page" and desk.struck == (parts[2], parts[1])
            return self.reply(200, pages.form(language, parts[2], desk.read()["orders"][parts[1]], sends_twice=twice))
        if parts[0] not in pages.COLUMNS:
            return self.redirect("/orders")
        if site.transport == "form":
            said, site.flash = site.flash, ""
            return self.reply(200, pages.listing(language, parts[0], desk.read(), said))
        settings = {
            "transport": site.transport,
            "socket": f"ws://127.0.0.1:{site.sockets.socket.getsockname()[1]}/live",
            "sendsTwice": desk.struck if desk.fault == "doubled/by-the-page" else None,
            "retries": desk.fault == "doubled/by-a-retry",
        }
        return self.reply(200, pages.application(language, parts[0], settings))

    def do_POST(self):
        desk, body = self.server.desk, self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if self.path == "/login":
            if dict(parse_qsl(body)) != {"user": USER, "password": PASSWORD}:
                return self.reply(401, pages.login(desk.language))
            return self.redirect("/orders", {"Set-Cookie": f"session={desk.log_in()}; Path=/; HttpOnly"})
        if self.path == "/api/token":
            desk.is_stale = False
            return self.json(200, {"expires_in": 900})
        if self.path == "/graphql":
            return self.graphql(json.loads(body))
        if self.path.startswith("/api/"):
            reply = self.save("edit" if self.command == "PATCH" else "give", json.loads(body))
            return reply and self.json(
                STATUSES.get(reply.outcome, 200), pages.envelope(desk.language, reply.outcome, reply.shown)
            )
        return self.form(self.path.rpartition("/")[2], dict(parse_qsl(body, keep_blank_values=True)))

    do_PATCH = do_POST

    def save(self, kind, sent):
        """Returns nothing if the network has taken the response's place."""
        reply = self.server.desk.save(session_in(self.headers), kind, sent)
        self.is_cut_off = reply.outcome == "cut"
        self.close_connection = reply.outcome in ("closed", "cut")
        if reply.outcome in GATEWAY:
            self.reply(int(reply.outcome), f"<title>{GATEWAY[reply.outcome]}</title><h1>{GATEWAY[reply.outcome]}</h1>")
        elif self.is_cut_off:
            self.reply(200, " " * 2000, "text/html" if self.server.transport == "form" else "application/json")
        return None if reply.outcome in (*GATEWAY, "closed", "cut") else reply

    def form(self, kind, sent):
        desk = self.server.desk
        if not (reply := self.save(kind, sent)):
            return None
        if reply.outcome == "expired":
            return self.redirect("/login?ended=1")
        said = pages.news(desk.language, reply.outcome, sent["order"])
        if not reply.shown:
            return self.reply(200, pages.form(desk.language, kind, sent, said))
        if desk.fault == "rolled-back/at-commit":  # this site draws the list inside the save's transaction
            return self.reply(200, pages.listing(desk.language, "orders", reply.shown, said))
        self.server.flash = said
        return self.redirect("/orders")

    def graphql(self, call):
        desk, name = self.server.desk, call["operationName"]
        if name == "records":
            self.server.reads.append("query")
            is_in = session_in(self.headers) in desk.sessions
            self.json(
                200, {"data": {name: desk.read()}} if is_in else pages.graphql(desk.language, name, "expired", None)
            )
        elif reply := self.save(name, call["variables"]["input"]):
            self.json(200, pages.graphql(desk.language, name, reply.outcome, reply.shown))

    def json(self, status, data):
        self.reply(status, json.dumps(data), "application/json")

    def redirect(self, to, headers=None):
        self.reply(303, "", headers={"Location": to} | (headers or {}))

    def reply(self, status, body, kind="text/html", headers=None):
        content = body.encode()
        self.send_response(status)
        usual = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": len(content), "Cache-Control": "no-cache"}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[:100] if self.is_cut_off else content)

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass
