"""Serve the school office on loopback."""

from admin.app import app
from hosting import announce_and_serve

announce_and_serve(app)
