from django.contrib.auth import get_user_model, login
from django.shortcuts import redirect
from django.urls import include, path


def signed_in(request, rest=""):
    """The start of the tasks that are not about signing in."""
    login(request, get_user_model().objects.get(username="noor"))
    return redirect(f"/admin/{rest}")


urlpatterns = [
    path("start/", signed_in),
    path("start/<path:rest>", signed_in),
    path("admin/", include("wagtail.admin.urls")),
    path("documents/", include("wagtail.documents.urls")),
    path("", include("wagtail.urls")),
]
