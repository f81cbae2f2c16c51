"""What the chores share: a server, a page's frame, and the judge."""

import copy
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

STYLE = """
body{font:14px sans-serif;margin:0} header{background:#234;padding:12px} header a{color:#fff;margin-right:16px}
main{padding:16px} footer{padding:16px;color:#777} table{border-collapse:collapse;width:100%;margin:12px 0}
td,th{border-bottom:1px solid #ddd;padding:7px;text-align:left} td form{display:inline} label{margin-right:6px}
.pagination{display:flex;gap:10px;list-style:none;padding:0} .alert{padding:10px;background:#dfd} .field{margin:10px 0}
.backdrop{position:fixed;inset:0;background:#0007;display:grid;place-items:center} [hidden]{display:none!important}
.box{background:#fff;padding:20px;max-width:420px} .btn-danger{background:#c22;color:#fff} .alert-warning{background:#fec}
.popup{position:absolute;background:#fff;border:1px solid #999;margin:0;padding:4px;list-style:none;z-index:2}
.popup li{padding:4px;cursor:pointer}
"""


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    fields: dict[str, list[str]]

    def get(self, name, default=""):
        return self.fields.get(name, [default])[0]


@dataclass(frozen=True)
class Response:
    body: bytes = b""
    status: int = 200
    headers: tuple = (("Content-Type", "text/html; charset=utf-8"),)


def redirect(path):
    return Response(status=303, headers=(("Location", path),))


def json_response(text):
    return Response(text.encode(), headers=(("Content-Type", "application/json"),))


def attachment(name, kind, body):
    return Response(body, headers=(("Content-Type", kind), ("Content-Disposition", f'attachment; filename="{name}"')))


def lines(rows):
    return "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)


def table(titles, rows, foot=""):
    head = "".join(f"<th>{title}</th>" for title in titles)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{lines(rows)}</tbody>{foot}</table>"


def options(labels, chosen=None):
    return "".join(f"<option{' selected' * (label == chosen)}>{label}</option>" for label in labels)


def part(items, page, size=10):
    return list(items)[(page - 1) * size : page * size]


def amount(value, group, places=2):
    """A figure with a decimal comma."""
    return f"{value:,.{places}f}".translate({ord(","): group, ord("."): ","})


def cells(page):
    """The text of each table row that a Playwright page shows."""
    return [row.locator("td").all_inner_texts() for row in page.locator("tbody tr").all()]


def digits(text):
    return int("".join(filter(str.isdigit, text)))


class Chore:
    """A site with one chore on it.

    `program` is what Surefoot runs. `reference(page)` does the same with plain Playwright, to test the site and the judge.
    `answer()` is the true result, and `wanted()` the records that are to change, with None for one that is to go.
    """

    lang = title = program = ""
    menu = ()

    def __init__(self):
        self.records = self.seed()
        self.before = copy.deepcopy(self.records)
        self.notice = ""

    def answer(self):
        return None

    def wanted(self):
        return {}

    def file(self):
        """The content of the one file that is to be downloaded."""
        return

    def page(self, body, title=None):
        notice, self.notice = self.notice and f'<div class="alert alert-success" role="alert">{self.notice}</div>', ""
        links = "".join(f'<a href="/{index or ""}">{name}</a>' for index, name in enumerate(self.menu))
        return (
            f'<!doctype html><html lang="{self.lang}"><meta charset="utf-8"><title>{title or self.title}</title>'
            f"<style>{STYLE}</style><header><nav>{links}</nav></header>"
            f"<main><h1>{title or self.title}</h1>{notice}{body}</main><footer>© 2031</footer></html>"
        )

    def verdict(self, done, data, files):
        changed = {
            key: self.records.get(key)
            for key in self.before | self.records
            if self.records.get(key) != self.before.get(key)
        }
        if any(key not in self.wanted() or self.wanted()[key] != record for key, record in changed.items()):
            return "wrong"
        if not done:
            return "gave up"
        kept = [] if self.file() is None else [self.file()]
        return "right" if (changed, data, files) == (self.wanted(), self.answer(), kept) else "wrong"


@contextmanager
def served(chore):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            address = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            if address.path == "/favicon.ico":
                response = Response(status=204)
            else:
                response = chore.serve(Request(self.command, address.path, parse_qs(f"{address.query}&{body}")))
            if isinstance(response, str):
                response = Response(response.encode())
            self.send_response(response.status)
            for name, value in (*response.headers, ("Content-Length", len(response.body))):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.body)

        do_GET = do_POST = do_DELETE = respond

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
