"""Serve the back office on loopback."""

from backoffice.app import app
from hosting import announce_and_serve

announce_and_serve(app)
