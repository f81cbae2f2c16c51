"""A light site with a login and one form, so that what is measured is the client."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

PASSWORD = "larch-Tide-4471"
COUNTRIES = ("France", "Germany", "Ireland")

_HEAD = "<!doctype html><link rel=icon href=data:,>"
_LOGIN = """<title>Log in</title><form method=post action=/login><label>Username <input name=user></label>
<label>Password <input name=password type=password></label><button>Log in</button></form>"""
_FORM = f"""<h1>New customer</h1><form method=post action=/add><label>Name <input name=name></label>
<label>Email <input name=email></label><label>City <input name=city></label><label for=country>Country</label>
<select id=country name=country><option>{"<option>".join(("", *COUNTRIES))}</select><button>Save</button></form>"""
_ONE_CLICK = """<p role=status></p><button onclick="fetch('/quick', {method: 'POST', body: location.search.slice(1)})
.then(() => this.previousSibling.append('Saved.'))">Save</button>"""
_ADDED = "<p role=status>The customer was added successfully.</p>"


class Form(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/add"
        self.records, self.times = [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path.startswith("/add?"):
            return self._reply(200, _HEAD + _ONE_CLICK)
        page = {"/add": _FORM, "/added": _ADDED}.get(self.path, "")
        return self._reply(200, _HEAD + (page if self.headers["Cookie"] else _LOGIN))

    def do_POST(self):
        fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/login":
            return self._reply(303, Location="/add", Set_Cookie="session=1")
        self.server.records.append(list(fields.values()))
        self.server.times.append(time.monotonic())
        return self._reply(200) if self.path == "/quick" else self._reply(303, Location="/added")

    def _reply(self, status, body="", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
