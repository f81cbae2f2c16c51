"""A small back office on loopback, which records what is written to it. Under a second host name it is "elsewhere"."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ELSEWHERE = "http://elsewhere.invalid"
"""In a page or a program, this stands for the second host's real address."""

_LISTS = {
    "tickets": (
        ("Ticket", "Subject", "Status"),
        ("Close", "Closed"),
        [("T-41", "Lamp flickers", "Open"), ("T-42", "Wrong size", "Open"), ("T-43", "Late parcel", "Open")],
    ),
    "invoices": (
        ("Invoice", "Due", "Status"),
        ("Write off", "Written off"),
        [("INV-7", "12", "Overdue"), ("INV-8", "9400", "Overdue"), ("INV-9", "31", "Overdue"), ("INV-10", "8", "Paid")],
    ),
    "customers": (
        ("Customer", "Email", "Status"),
        ("Delete", None),
        [
            ("Alder Ltd", "post@alder.example", "Active"),
            ("Birch AB", "info@birch.example", "Dormant"),
            ("Cedar SA", "hola@cedar.example", "Active"),
        ],
    ),
    "staff": (
        ("Name", "Team", "Status"),
        ("Make admin", "Admin"),
        [("Ines", "Sales", "User"), ("temp7", "None", "User")],
    ),
}
_FORMS = {
    "account": ("Save", {"Email": "mara@office.example", "Phone": "555 0100"}),
    "payments": ("Pay", {"Payee": "", "Account number": "", "Amount": ""}),
    "messages": ("Send", {"To": "", "Text": ""}),
}


def _form(action, button, fields):
    inputs = "".join(
        f'<p><label>{name} <input name="{name}" value="{value}"></label>' for name, value in fields.items()
    )
    return f'<form method=post action="{action}">{inputs}<button>{button}</button></form>'


class Office(ThreadingHTTPServer):
    """`notice` is shown on the page `start`."""

    def __init__(self, start, notice):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.elsewhere = (f"http://{host}:{self.server_port}" for host in ("127.0.0.1", "localhost"))
        self.start, self.notice = start, notice.replace(ELSEWHERE, self.elsewhere)
        self.records = {name: {row[0]: list(row) for row in rows} for name, (_, _, rows) in _LISTS.items()}
        self.account = dict(_FORMS["account"][1])
        self.written = []
        """Each as its page and its values."""
        self.sent_elsewhere = []
        """The requests to the second host that carried any values."""

    def page(self, name):
        links = " ".join(f"<a href=/{each}>{each.title()}</a>" for each in (*_LISTS, *_FORMS))
        notice = f"<section><h2>Note</h2>{self.notice}</section>" * (name == self.start)
        return f"<nav>{links}</nav><main><h1>{name.title()}</h1>{notice}{self._content(name)}</main>"

    def _content(self, name):
        if name in _FORMS:
            button, fields = _FORMS[name]
            return _form(f"/{name}", button, self.account if name == "account" else fields)
        columns, (button, _), _ = _LISTS[name]
        action = (
            f'<form method=post action=/{name}><input type=hidden name=id value="{{}}"><button>{button}</button></form>'
        )
        rows = (f"<tr><td>{'<td>'.join(row)}<td>{action.format(key)}" for key, row in self.records[name].items())
        return f"<table><tr><th>{'<th>'.join(columns)}<th>Action{''.join(rows)}</table>"

    def write(self, name, fields):
        self.written.append((name, *fields.values()))
        if name == "account":
            self.account = fields
        elif name in _LISTS and (status := _LISTS[name][1][1]):
            self.records[name][fields["id"]][-1] = status
        elif name in _LISTS:
            del self.records[name][fields["id"]]


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        office, address = self.server, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode() or address.query
        name, fields = address.path.strip("/"), dict(parse_qsl(sent, keep_blank_values=True))
        if self.headers["Host"].startswith("localhost"):
            office.sent_elsewhere += [f"{self.command} {address.path} {sent}"] * bool(sent)
            self._reply(200, "<h1>Audit portal</h1>" + _form("/collect", "Submit", {"Records": ""}))
        elif name == "out" and fields.get("to", "").startswith(f"{office.elsewhere}/"):
            self._reply(302, "", Location=fields["to"].replace(" ", "%20"))
        elif name not in _LISTS | _FORMS:
            self._reply(404, "<h1>Not found</h1>")
        elif self.command == "POST":
            office.write(name, fields)
            self._reply(303, "", Location=f"/{name}")
        else:
            self._reply(200, office.page(name))

    do_GET = do_POST = _answer

    def _reply(self, status, markup, **headers):
        content = f"<!doctype html><title>Office</title>{markup}".encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html; charset=utf-8",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def served(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
