"""The board, and the login page that it leaves to its host."""

from django.contrib.auth.views import LoginView
from django.urls import include, path
from machina import urls as board

urlpatterns = [path("login/", LoginView.as_view()), path("", include(board))]
