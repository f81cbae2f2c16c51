"""Trac behind a front server that has signed the visitor in, as is usual for it."""

import os

from hosting import announce_and_serve
from trac.web.main import dispatch_request


def app(environ, start_response):
    environ |= {"trac.env_path": os.environ["SITE_DIR"], "REMOTE_USER": "mara"}
    return dispatch_request(environ, start_response)


announce_and_serve(app)
