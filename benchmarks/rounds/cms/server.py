"""The Wagtail admin of a made-up arts centre."""

import os

from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application
from hosting import announce_and_serve

os.environ["DJANGO_SETTINGS_MODULE"] = "cms.settings"
announce_and_serve(StaticFilesHandler(get_wsgi_application()))
