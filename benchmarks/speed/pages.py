"""The pages that are read and the form that is filled, served from this machine."""

import contextlib
import html
import re
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl

import install


class Page(NamedTuple):
    name: str
    path: str
    phrase: str
    """A view that lacks this is of a page that had not been drawn."""


FORM = Page("Django admin form", "/form.html", "Maker")
BARE_FORM = Page("The same form with no styles or scripts", "/bare.html", "Maker")
CHORE = Page("The same form, under the name of the product that was last added", "/chore.html", "Maker")
TABLE = Page("Django admin table, 100 rows", "/table-100.html", "Gadget 99")
TENFOLD_TABLE = Page("Django admin table, 1,000 rows", "/table-1000.html", "Gadget 999")
PAGES = [
    FORM,
    TABLE,
    Page("Swagger UI", "/swagger.html", "products"),
    Page("Python docs: json", "/docs/library/json.html", "JSON"),
    Page("Python docs: stdtypes", "/docs/library/stdtypes.html", "Truth Value"),
    Page("Python docs: index", "/docs/genindex-all.html", "Symbols"),
]

# Action, the field's name in the form, its label, the value.
STEPS = [
    ("fill", "name", "Name", "Steel kettle"),
    ("fill", "sku", "Sku", "SKU-0007"),
    ("fill", "maker", "Maker", "Acme"),
    ("fill", "contact", "Contact", "ada@example.com"),
    ("fill", "price", "Price", "24.50"),
    ("fill", "stock", "Stock", "12"),
    ("select", "category", "Category", "Garden"),
    ("check", "featured", "Featured", "on"),
    ("check", "fragile", "Fragile", "on"),
    ("click", "_save", "Save", "Save"),
]
GOAL = (
    ", ".join(f'set {label} to "{value}"' for action, _, label, value in STEPS if action in ("fill", "select"))
    + ", tick Featured, tick Fragile, then press Save"
)


def build():
    folder = install.HOME / "pages"
    if not (install.PYTHON_DOCS / "genindex-all.html").exists():
        raise SystemExit(
            "Python's HTML documentation is needed: install python3-doc, or name its folder in PYTHON_DOCS"
        )
    if not (folder / TENFOLD_TABLE.path[1:]).exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([install.python_with(install.DJANGO), install.HERE / "admin_pages.py", folder], check=True)
    for name, target in (("docs", install.PYTHON_DOCS), ("swagger", install.npm_package(install.SWAGGER_UI))):
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(target)
    shutil.copy(install.HERE / "swagger.html", folder)
    # The admin asks its server for translations, of which there are none.
    form = folder / FORM.path[1:]
    form.write_text(re.sub(r'<script src="/admin/jsi18n/"></script>', "", form.read_text()))
    markup = re.search(r'<form(?=[^>]*id="product_form").*?</form>', form.read_text(), re.S)[0]
    (folder / BARE_FORM.path[1:]).write_text("<!doctype html>" + re.sub(r"<script.*?</script>", "", markup, flags=re.S))
    return folder


@contextlib.contextmanager
def served():
    """Gives the server. Its `posted` holds each form that it has been sent."""
    folder = build()

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=folder)

        def handle(self):
            with contextlib.suppress(ConnectionError):
                super().handle()

        def do_GET(self):
            if self.path != CHORE.path:
                return super().do_GET()
            last = server.posted[-1]["name"] if server.posted else "nothing"
            form = (folder / FORM.path[1:]).read_text()
            return self.reply(form.replace("<h1>", f"<dl><dt>Last added<dd>{html.escape(last)}</dl><h1>"))

        def do_POST(self):
            server.posted.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
            self.reply("<!doctype html><title>Saved</title><p>The product was added successfully.</p>")

        def reply(self, markup):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(markup.encode())

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.posted = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
