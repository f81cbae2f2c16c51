"""Serve this round's pages, records and refusals through the back end of the `controls` round."""

import threading
import time
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

from components.records import refusal, starting_records
from controls.server import Backend
from hosting import Site, listen, node_modules

PINS = """@ionic/core@8.4.1 @mui/material@5.16.7 @primevue/themes@4.2.5 ag-grid-community@32.3.3 air-datepicker@3.5.3
antd@5.22.5 codemirror@5.65.18 dayjs@1.11.13 fullcalendar@6.1.15 htm@3.1.1 imask@7.6.1 primevue@4.2.5 quasar@2.17.4
react@18.3.1 react-dom@18.3.1 tinymce@6.8.5 uikit@3.21.16 vue@3.5.13"""
PAGES = {f"/{path.name}": path for path in (Path(__file__).parent / "pages").glob("*.html")}
SECONDS_TO_REPLY = {"addresses": 1.2, "connections": 2.5, "vans": 1.5, "alerts": 0.8, "claims": 0.5}


class ComponentsBackend(Backend):
    def reset(self):
        self.records = starting_records()

    def api(self, method, name, body):
        kind = name.split("/")[0]
        error = method != "GET" and refusal(kind, self.records.get(name, {}) | body)
        reply = ("422 Unprocessable Content", {"error": error}) if error else super().api(method, name, body)
        time.sleep(SECONDS_TO_REPLY.get(kind, 0))  # After the write, so that none lands in the next task's records.
        return reply

    def __call__(self, environ, start_response):
        if page := PAGES.get(environ["PATH_INFO"]):
            start_response("200 OK", [("Content-Type", "text/html")])
            return [page.read_bytes()]
        return super().__call__(environ, start_response)


@contextmanager
def site():
    backend = ComponentsBackend(node_modules(*PINS.split()))
    with listen(backend) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Site(f"http://127.0.0.1:{server.server_port}", backend.reset, lambda: deepcopy(backend.records))
        finally:
            server.shutdown()
