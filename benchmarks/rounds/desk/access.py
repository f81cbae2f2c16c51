"""Send visitors to the login page, as a private board would."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login


def members_only(respond):
    def guard(request):
        if request.user.is_authenticated or request.path == settings.LOGIN_URL:
            return respond(request)
        return redirect_to_login(request.get_full_path())

    return guard
