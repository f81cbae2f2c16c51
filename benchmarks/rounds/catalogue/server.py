"""Serve the library's staff pages on loopback."""

import re
import secrets
import socket

import uvicorn
from catalogue.models import engine
from catalogue.views import VIEWS, StaffLogin
from jinja2 import ChoiceLoader, DictLoader
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette_admin.contrib.sqla import Admin

admin = Admin(engine, title="Alder Cross Library", auth_provider=StaffLogin())
for view in VIEWS:
    admin.add_view(view)

# The stock layout imports a web font, and the site must need no network.
templates = admin.templates.env
layout, *_ = templates.loader.get_source(templates, "base.html")
templates.loader = ChoiceLoader(
    [DictLoader({"base.html": re.sub(r"@import url\(.*\);", "", layout)}), templates.loader]
)

app = Starlette(middleware=[Middleware(SessionMiddleware, secret_key=secrets.token_hex())])
admin.mount_to(app)

listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])
