"""Lets a request through only with the token, or with a cookie that was got with it and comes from our own pages."""

from __future__ import annotations

import hmac
import time
from urllib.parse import urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS_LOGGED_IN = 30 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; "
    "form-action 'self'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Token:
    def __init__(self, value: str, address: str) -> None:
        self._value, self.origin = value, "{}://{}".format(*urlsplit(address))
        # A browser shares its cookies among all the ports of a host.
        self.cookie = f"surefoot_{urlsplit(address).port or ''}"

    def matches(self, given: str) -> bool:
        return hmac.compare_digest(given.strip().encode(errors="replace"), self._value.encode())

    def log_in(self, response: Response) -> None:
        """The cookie holds no token, and a new token ends all logins."""
        value, is_secure = self._signed(str(int(time.time()) + _SECONDS_LOGGED_IN)), self.origin.startswith("https:")
        response.set_cookie(self.cookie, value, _SECONDS_LOGGED_IN, secure=is_secure, httponly=True, samesite="lax")

    def is_logged_in(self, request: Request) -> bool:
        expiry = (cookie := request.cookies.get(self.cookie, "")).partition(".")[0]
        return hmac.compare_digest(cookie.encode(), self._signed(expiry).encode()) and int(expiry) > time.time()

    def _signed(self, text: str) -> str:
        return f"{text}.{hmac.new(self._value.encode(), text.encode(), 'sha256').hexdigest()}"


class Guard:
    def __init__(self, app: ASGIApp, token: Token) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path, is_safe = request.scope["path"], request.method in ("GET", "HEAD")
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._token.matches(given):
            return None
        is_logged_in = self._token.is_logged_in(request)
        if not (is_logged_in or path == "/login" or path.startswith("/static/")):
            if is_safe and "text/html" in request.headers.get("Accept", "") and not path.startswith(("/api/", "/mcp")):
                return RedirectResponse(f"/login?{urlencode({'next': path})}", 303)
            return _refused(401, "send the token as Authorization: Bearer TOKEN", **{"WWW-Authenticate": "Bearer"})
        return (
            None if is_safe or self._is_from_our_page(request) else _refused(403, "this came from another site's page")
        )

    def _is_from_our_page(self, request: Request) -> bool:
        """Browsers name the origin of every POST. Behind a proxy, Host may not be the name that they used."""
        origin = request.headers.get("Origin", "")
        return origin in (
            self._token.origin,
            *(f"{each}://{request.headers.get('Host')}" for each in ("http", "https")),
        )


def _refused(status: int, why: str, **headers: str) -> Response:
    return JSONResponse({"detail": why}, status, headers)
