"""The Oscar storefront and dashboard of a made-up woodworking shop."""

import os

from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from hosting import announce_and_serve

os.environ["DJANGO_SETTINGS_MODULE"] = "workshop.settings"
app = StaticFilesHandler(get_wsgi_application())
reverse("dashboard:index")  # Import the views now, so that the first task does not pay for it.
announce_and_serve(app)
