from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model, login
from django.shortcuts import redirect
from django.urls import include, path
from django.views.static import serve


def signed_in(request, username, rest=""):
    """The start of the tasks that are not about signing in."""
    login(request, get_user_model().objects.get(username=username))
    return redirect(f"/{rest}")


urlpatterns = [
    path("as/<username>/", signed_in),
    path("as/<username>/<path:rest>", signed_in),
    path("i18n/", include("django.conf.urls.i18n")),
    path("media/<path:path>", serve, {"document_root": settings.MEDIA_ROOT}),
    path("", include(apps.get_app_config("oscar").urls[0])),
]
