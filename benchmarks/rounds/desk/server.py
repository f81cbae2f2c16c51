"""Serve the board on loopback."""

import os

from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application
from hosting import announce_and_serve

os.environ["DJANGO_SETTINGS_MODULE"] = "desk.settings"
announce_and_serve(StaticFilesHandler(get_wsgi_application()))
