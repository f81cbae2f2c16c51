"""Serves the demo shop over HTTP on the loopback address, for `surefoot demo` and the tutorial."""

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

from surefoot.demo.pages import Form, Page, asset
from surefoot.demo.shop import InvalidForm, Order, Shop, Visitor

_STATIC = {"/static/shop.css": "text/css", "/static/shop.js": "text/javascript", "/static/icon.svg": "image/svg+xml"}
_LARGEST_FORM = 65_536


@dataclass(frozen=True)
class Site:
    url: str
    orders: list[Order]
    """The list grows as orders are placed."""


@dataclass(frozen=True)
class _Redirect:
    to: str


@contextmanager
def serve(port: int = 0) -> Iterator[Site]:
    """Runs a fresh shop until the block ends. Port 0 picks a free port."""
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
            title = f"Results for “{query}”" if query else "Good things for slow mornings"
            return Page("catalogue", title, products=shop.search(query), query=query)
        case "GET", ["products", slug] if product := shop.products.get(slug):
            return Page("product", product.name, product=product, form=Form({"quantity": "1"}, {}))
        case "POST", ["products", slug] if product := shop.products.get(slug):
            try:
                shop.add(visitor, product, form)
            except InvalidForm as invalid:
                return Page("product", product.name, 422, product=product, form=Form(form, invalid.errors))
            return _Redirect(f"/basket?added={slug}")
        case "GET", ["basket"] if not visitor.basket:
            return Page("notice", "Your basket is empty")
        case "GET", ["basket"]:
            added = shop.products.get(form.get("added", ""))
            return Page("basket", "Your basket", lines=shop.lines(visitor), added=added)
        case "POST", ["basket", "remove"]:
            del visitor.basket[form.get("product", ""), form.get("colour", "")]
            return _Redirect("/basket")
        case _, ["checkout"] if not visitor.basket:
            return _Redirect("/basket")
        case "GET", ["checkout"]:
            return Page("checkout", "Checkout", lines=shop.lines(visitor), form=Form({}, {}))
        case "POST", ["checkout"]:
            try:
                return _Redirect(f"/orders/{shop.place_order(visitor, form).number}")
            except InvalidForm as invalid:
                return Page("checkout", "Checkout", 422, lines=shop.lines(visitor), form=Form(form, invalid.errors))
        case "GET", ["orders", number] if number in visitor.orders:
            return Page("confirmation", f"Order {number}", order=visitor.orders[number])
    return Page("notice", "Page not found", 404)


# HTTPServer is avoided because it looks up this machine's name as it starts, which can take seconds.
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
        with suppress(ConnectionError):  # Browsers drop connections that they opened speculatively.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing, because the terminal shows the run."""

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if path in _STATIC:
            self._send(200, {"Content-Type": _STATIC[path]}, asset(path.removeprefix("/")))
        else:
            self._respond(path, query)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if length.isdecimal() and int(length) <= _LARGEST_FORM:
            self._respond(self.path.partition("?")[0], self.rfile.read(int(length)).decode(errors="replace"))
        else:
            self.send_error(400, f"A form needs a Content-Length of at most {_LARGEST_FORM}")

    def _respond(self, path: str, encoded_form: str) -> None:
        form = {name: value.strip() for name, value in parse_qsl(encoded_form)}
        cookies = dict(each.strip().partition("=")[::2] for each in self.headers.get("Cookie", "").split(";"))
        headers = {"Cache-Control": "no-store"}
        if "fernhill_visitor" not in cookies:
            cookies["fernhill_visitor"] = token = secrets.token_hex(16)
            headers["Set-Cookie"] = f"fernhill_visitor={token}; Path=/; HttpOnly; SameSite=Lax"
        with self.server.lock:
            visitor = self.server.visitors[cookies["fernhill_visitor"]]
            response = _route(self.server.shop, visitor, self.command, path, form)
            items = visitor.basket.total()
        if isinstance(response, _Redirect):
            self._send(303, headers | {"Location": response.to}, "")
        else:
            body = response.render(items=items, ask_about_cookies="fernhill_consent" not in cookies)
            self._send(response.status, headers | {"Content-Type": "text/html; charset=utf-8"}, body)

    def _send(self, status: int, headers: Mapping[str, str], text: str) -> None:
        body = text.encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
