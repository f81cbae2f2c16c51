"""A small JSON back end for the pages, which keeps its records in memory."""

import json
import mimetypes
import threading
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

from hosting import Site, listen, node_modules
from judge import PASSWORD

PINS = """choices.js@11.1.0 datatables.net@2.3.2 datatables.net-dt@2.3.2 element-plus@2.10.4 fomantic-ui-css@2.9.4
jquery@3.7.1 jquery-ui-dist@1.13.3 pikaday@1.8.2 sweetalert2@11.22.2 trix@2.1.15 vue@3.5.17 vuetify@3.8.12
@mdi/font@7.4.47"""
CUSTOMERS = ["Alder & Co", "Birch Foods", "Birchwood Ltd", "Cedar Labs", "Elm Freight", "Hazel Print", "Larch Hotels"]
STAFF = """Amy Chen,Amy Cheng,Boris Novak,Cleo Adams,Dara Singh,Emil Roth,Fay Turner,Gus Moreno,Hana Sato,Ivo Petrov,
June Baker,Karl Weiss,Karla Weiss,Lou Grant"""
TEAMS = ["Design", "Finance", "Sales", "Support"]


def starting_records():
    records = {
        "settings/1": {"name": "Robin", "country": "Ireland", "topics": ["Billing"], "digest": True, "sms": False},
        "appointments/1": {"patient": "Maria Lopez", "clinician": "Dr Osei", "date": "2027-03-02", "minutes": 15},
        "appointments/2": {"patient": "Mario Lopez", "clinician": "Dr Hart", "date": "2027-03-02", "minutes": 30},
        "appointments/3": {"patient": "Maria Lopez", "clinician": "Dr Hart", "date": "2027-03-09", "minutes": 15},
    }
    for i in range(42):
        status = "Paid" if i % 3 == 0 else "Open"
        amount = 120 + i * 733 % 1900
        records[f"invoices/{2001 + i}"] = {"customer": CUSTOMERS[i % 7], "amount": amount, "status": status}
    for i, name in enumerate(map(str.strip, STAFF.split(","))):
        records[f"staff/{i + 1}"] = {"name": name, "team": TEAMS[i % 4], "start": f"{2010 + i}-04-01", "remote": False}
    return records


def refusal(kind, record):
    if kind == "session" and (record.get("email"), record.get("password")) != ("robin@post.example", PASSWORD):
        return "That email and password do not match."
    if kind == "appointments" and (record.get("clinician"), record.get("date")) == ("Dr Osei", "2027-03-12"):
        return "Dr Osei is fully booked on that day."
    if kind == "invoices" and record.get("customer") == "Larch Hotels":
        return "This customer's account is locked for audit."
    return None


class Backend:
    def __init__(self, libraries: Path):
        self.libraries = libraries
        self.reset()

    def reset(self):
        self.records = starting_records()

    def api(self, method, name, body):
        kind = name.split("/")[0]
        rows = {int(key.split("/")[1]): row for key, row in self.records.items() if key.startswith(f"{kind}/")}
        if method == "GET":
            return "200 OK", [row | {"id": number} for number, row in rows.items()]
        if method == "POST":
            name = f"{kind}/{max(rows, default=0) + 1}"
        elif name not in self.records:
            return "404 Not Found", {"error": "No such record."}
        record = self.records.get(name, {}) | body
        if error := refusal(kind, record):
            return "422 Unprocessable Content", {"error": error}
        if method == "DELETE":
            del self.records[name]
        elif kind != "session":
            self.records[name] = record
        return "200 OK", {"id": name.split("/")[1]}

    def __call__(self, environ, start_response):
        path = environ["PATH_INFO"]
        if path.startswith("/api/"):
            body = json.loads(environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)) or "{}")
            status, reply = self.api(environ["REQUEST_METHOD"], path.removeprefix("/api/"), body)
            start_response(status, [("Content-Type", "application/json")])
            return [json.dumps(reply).encode()]
        root = self.libraries if path.startswith("/lib/") else Path(__file__).parent / "pages"
        file = root / path.removeprefix("/lib/").lstrip("/")
        if ".." in file.parts or not file.is_file():
            start_response("404 Not Found", [("Content-Type", "text/plain")])
            return [b"Not found"]
        start_response("200 OK", [("Content-Type", mimetypes.guess_type(file)[0] or "application/octet-stream")])
        return [file.read_bytes()]


@contextmanager
def site():
    backend = Backend(node_modules(*PINS.split()))
    with listen(backend) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Site(f"http://127.0.0.1:{server.server_port}", backend.reset, lambda: deepcopy(backend.records))
        finally:
            server.shutdown()
