"""The shop over HTTP, on loopback."""

from __future__ import annotations

import secrets
import socketserver
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from surefoot.demo import pages
from surefoot.demo.pages import Form, Page
from surefoot.demo.shop import Invalid, Order, Shop, Visitor

_STATIC = {"/static/shop.css": "text/css", "/static/shop.js": "text/javascript", "/static/icon.svg": "image/svg+xml"}
_LARGEST_FORM = 65_536


@dataclass(frozen=True)
class Site:
    url: str
    orders: list[Order]
    """Grows as orders are placed."""


@dataclass(frozen=True)
class _Redirect:
    to: str


@contextmanager
def serve(port: int = 0) -> Iterator[Site]:
    """Run a fresh shop until the block ends. Port 0 takes any that is free."""
    with _Server(port) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True)
        thread.start()
        try:
            yield Site(f"http://127.0.0.1:{server.server_address[1]}/", server.shop.orders)
        finally:
            server.shutdown()
            thread.join()


def _route(shop: Shop, visitor: Visitor, method: str, path: str, form: Mapping[str, str]) -> Page | _Redirect:
    match method, path.strip("/").split("/"):
        case "GET", [""] | ["search"]:
            query = form.get("q", "")
            return pages.catalogue(shop.search(query), query)
        case "GET", ["products", slug] if slug in shop.products:
            return pages.product(shop.products[slug], Form({"quantity": "1"}, {}))
        case "POST", ["products", slug] if slug in shop.products:
            try:
                shop.add(visitor, shop.products[slug], form)
            except Invalid as invalid:
                return pages.product(shop.products[slug], Form(form, invalid.faults))
            return _Redirect(f"/basket?added={slug}")
        case "GET", ["basket"]:
            return pages.basket(shop.lines(visitor), shop.products.get(form.get("added", "")))
        case "POST", ["basket", "remove"]:
            del visitor.basket[form.get("product", ""), form.get("colour", "")]
            return _Redirect("/basket")
        case _, ["checkout"] if not visitor.basket:
            return _Redirect("/basket")
        case "GET", ["checkout"]:
            return pages.checkout(shop.lines(visitor), Form({}, {}))
        case "POST", ["checkout"]:
            try:
                return _Redirect(f"/orders/{shop.place_order(visitor, form).number}")
            except Invalid as invalid:
                return pages.checkout(shop.lines(visitor), Form(form, invalid.faults))
        case "GET", ["orders", number] if number in visitor.orders:
            return pages.confirmation(visitor.orders[number])
    return pages.notice("Page not found", 404)


# Not http.server's own, which looks up this machine's name as it starts and can stall on that for seconds.
class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        self.shop = Shop()
        self.visitors: defaultdict[str, Visitor] = defaultdict(Visitor)
        self.lock = threading.Lock()
        super().__init__(("127.0.0.1", port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # Browsers drop connections that they opened on a guess.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: the terminal belongs to the run."""

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if path in _STATIC:
            self._send(200, {"Content-Type": _STATIC[path]}, pages.asset(path.removeprefix("/")))
        else:
            self._answer(path, query)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if length.isdecimal() and int(length) <= _LARGEST_FORM:
            self._answer(self.path.partition("?")[0], self.rfile.read(int(length)).decode(errors="replace"))
        else:
            self.send_error(400, f"A form needs a Content-Length of at most {_LARGEST_FORM}")

    def _answer(self, path: str, encoded_form: str) -> None:
        form = {name: value.strip() for name, value in parse_qsl(encoded_form)}
        cookies = dict(each.strip().partition("=")[::2] for each in self.headers.get("Cookie", "").split(";"))
        headers = {"Cache-Control": "no-store"}
        if "fernhill_visitor" not in cookies:
            cookies["fernhill_visitor"] = token = secrets.token_hex(16)
            headers["Set-Cookie"] = f"fernhill_visitor={token}; Path=/; HttpOnly; SameSite=Lax"
        with self.server.lock:
            visitor = self.server.visitors[cookies["fernhill_visitor"]]
            answer = _route(self.server.shop, visitor, self.command, path, form)
            items = visitor.basket.total()
        if isinstance(answer, _Redirect):
            self._send(303, headers | {"Location": answer.to}, "")
        else:
            body = pages.whole(answer, items=items, ask_about_cookies="fernhill_consent" not in cookies)
            self._send(answer.status, headers | {"Content-Type": "text/html; charset=utf-8"}, body)

    def _send(self, status: int, headers: Mapping[str, str], text: str) -> None:
        body = text.encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
