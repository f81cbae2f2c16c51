"""Pauses requests before they leave the browser, so that a write can be journalled or blocked.
It uses CDP's browser-wide `Fetch` domain, which sees popups, workers and the redirects that Playwright's routing misses.

Each request is traced to its owner, the window that sent it, whose inspector returns a verdict. If the verdict has
callbacks, the response is paused too, and is followed through its redirects until there is an answer to report.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol

from playwright.async_api import CDPSession

from surefoot.browser.cdp import Background, send
from surefoot.browser.socket_scope import SocketScope
from surefoot.browser.traffic import Resends, Traffic
from surefoot.core.errors import PageError
from surefoot.policy.requests import Request

_CAN_WRITE = ("Document", "XHR", "Fetch", "Ping")
_LONGEST_BODY_READ = 200_000
_MOST_REDIRECTS_KEPT = 50


@dataclass(frozen=True)
class Answer:
    """Describes the response to a write. An HTTP response that was lost has no status."""

    status: int | None
    body: str = ""
    """It is read only for short JSON, where a 200 may hide an error, and for HTML that a script was redirected to."""
    headers: Mapping[str, str] = field(default_factory=dict)
    redirected_by: int | None = None
    """Holds the status of the redirect that turned the write into the GET that this answers."""
    is_message: bool = False
    """It is true for a WebSocket message, which has no status."""
    was_resent: bool = False
    """It is true if the browser retried the request by itself, as it does when a reused connection breaks."""

    @property
    def is_a_redirect(self) -> bool:
        return self.status in (301, 302, 303, 307, 308) and "location" in self.headers


@dataclass(frozen=True)
class Verdict:
    """Holds an inspector's decision on a request, and the callbacks that follow its outcome."""

    allowed: bool = True
    on_answer: Callable[[Answer], None] | None = None
    on_end: Callable[[], None] | None = None
    """It is called when the response arrives, for a request whose response is not read."""
    on_follow: Callable[[], None] | None = None
    """It is called when a redirect of the write is followed."""


@dataclass(frozen=True)
class _Watched:
    verdict: Verdict
    traffic: Traffic
    redirected_by: int | None = None


Inspector = Callable[[Request], Awaitable[Verdict]]


class Owner(Protocol):
    inspector: Inspector | None
    borrowed: bool
    """It is true if the window's context is shared or the user's."""
    traffic: Traffic
    socket_scope: SocketScope | None
    """It is set while the window is restricted to certain hosts. Every request is then paused."""

    credentials: dict[str, tuple[str, str]]
    """Maps each origin to the user and password for its HTTP authentication."""

    def resends_in(self, frame_id: str) -> Resends | None: ...

    def is_tab(self, frame_id: str) -> bool: ...

    def close_blocked_popup(self, frame_id: str, is_popup: bool) -> None: ...

    def owns(self, frame_id: str, target: dict[str, Any] | None) -> bool: ...


class Interceptor:
    def __init__(self, session: CDPSession, proxy_login: tuple[str, str] | None, is_in_the_users_browser: bool) -> None:
        """Handling sites' authentication challenges means handling the proxy's too, hence `proxy_login`."""
        self.session = session
        self.is_in_the_users_browser = is_in_the_users_browser
        self._proxy_login = proxy_login
        self.owners: list[Owner] = []
        self._awaiting: dict[str, _Watched] = {}
        self._redirected: dict[str, _Watched] = {}
        self._background = Background()
        self._challenged: deque[str] = deque(maxlen=100)
        session.on("Fetch.requestPaused", self._on_paused)
        session.on("Fetch.authRequired", lambda event: self._background.start(self._answer_challenge(event)))

    async def open(self) -> None:
        """Pausing a request costs time, so only those that can be writes are paused, unless an owner wants them all."""
        everything = any(each.socket_scope for each in self.owners)
        patterns = [{"urlPattern": "*"}] if everything else [{"resourceType": kind} for kind in _CAN_WRITE]
        await send(self.session, "Fetch.enable", patterns=patterns, handleAuthRequests=True)

    async def close(self) -> None:
        await self._background.cancel()
        with contextlib.suppress(PageError):
            await send(self.session, "Fetch.disable")

    def _on_paused(self, event: dict[str, Any]) -> None:
        answered = "responseStatusCode" in event or "responseErrorReason" in event
        self._background.start(self._handle_response(event) if answered else self._handle_request(event))

    async def _handle_request(self, event: dict[str, Any]) -> None:
        paused, awaited = event["requestId"], None
        verdict = Verdict(allowed=False)  # if the inspector raises, the request is blocked
        redirected = self._redirected.pop(event.get("redirectedRequestId", ""), None)
        try:
            frame_id = event.get("frameId", "")
            owner, is_popup = await self._owner_of(frame_id)
            if owner and owner.inspector:
                if owner.socket_scope:
                    await owner.socket_scope.wait_until_applied()
                request = replace(_request(event, is_popup or owner.is_tab(frame_id)), follows_a_write=bool(redirected))
                verdict = await owner.inspector(request)
                if request.is_main_navigation and not verdict.allowed:
                    owner.close_blocked_popup(frame_id, is_popup)
                # A request that meets an HTTP challenge is rightly sent again, and a PUT or DELETE is safe to repeat.
                resends = None if owner.credentials else owner.resends_in(frame_id)
                if resends and verdict.on_answer and "networkId" in event and request.method not in ("PUT", "DELETE"):
                    resends.watch(event["networkId"], partial(verdict.on_answer, Answer(None, was_resent=True)))
                    await asyncio.sleep(0)  # so that the watch begins before the request leaves
                has_callbacks = verdict.on_answer or verdict.on_end
                awaited = redirected or (_Watched(verdict, owner.traffic) if has_callbacks else None)
            else:
                verdict = Verdict()
        finally:
            if verdict.allowed:
                if awaited:
                    self._awaiting[paused] = awaited
                if redirected and redirected.verdict.on_follow:
                    redirected.verdict.on_follow()
                await send(self.session, "Fetch.continueRequest", requestId=paused, interceptResponse=bool(awaited))
            else:
                # "Aborted" leaves the page as it is, where any other reason would put an error page in its place.
                await send(self.session, "Fetch.failRequest", requestId=paused, errorReason="Aborted")

    async def _handle_response(self, event: dict[str, Any]) -> None:
        """Reports a response. A body of unknown length may be a stream, so it is released first and read as it arrives."""
        paused, awaited = event["requestId"], self._awaiting.pop(event["requestId"], None)
        resume = partial(send, self.session, "Fetch.continueRequest", requestId=paused)
        if awaited and awaited.verdict.on_end:
            awaited.verdict.on_end()
        if not (awaited and (on_answer := awaited.verdict.on_answer)):
            await resume()
            return
        headers = {each["name"].lower(): each["value"] for each in event.get("responseHeaders", ())}
        answer = Answer(event.get("responseStatusCode"), headers=headers, redirected_by=awaited.redirected_by)
        length = headers.get("content-length", "")
        if answer.is_a_redirect:
            turns_into_a_get = answer.status == 303 or (
                answer.status in (301, 302) and event["request"]["method"] != "GET"
            )
            redirected_by = awaited.redirected_by or (answer.status if turns_into_a_get else None)
            self._redirected = dict([*self._redirected.items()][-_MOST_REDIRECTS_KEPT:])
            self._redirected[paused] = replace(awaited, redirected_by=redirected_by)
        elif _body_matters(answer, event["resourceType"]) and not length.isdigit():
            with awaited.traffic.expecting(event["request"]["url"]) as body:
                try:
                    await resume()
                    answer = replace(answer, body=(await body())[:_LONGEST_BODY_READ])
                finally:
                    on_answer(answer)
            return
        elif _body_matters(answer, event["resourceType"]) and int(length) <= _LONGEST_BODY_READ:
            read = await self._body_of(paused)
            is_cut_off = read is not None and len(read) < int(length) and "content-encoding" not in headers
            is_lost = is_cut_off and answer.status not in (204, 205, 304) and not answer.redirected_by
            answer = Answer(None) if is_lost else replace(answer, body=(read or b"").decode(errors="replace"))
        on_answer(answer)
        await resume()

    async def _body_of(self, paused: str) -> bytes | None:
        with contextlib.suppress(PageError):
            read = await send(self.session, "Fetch.getResponseBody", requestId=paused)
            return base64.b64decode(read["body"]) if read["base64Encoded"] else str(read["body"]).encode()
        return None

    async def _answer_challenge(self, event: dict[str, Any]) -> None:
        """Offers credentials once for each request, so that a wrong password ends in the site's own 401."""
        paused, challenge = event["requestId"], event["authChallenge"]
        owner, _ = await self._owner_of(event.get("frameId", ""))
        answer = {"response": "Default"}
        is_the_proxy, asked = challenge.get("source") == "Proxy", f"{paused} {challenge.get('source')}"
        known = self._proxy_login if is_the_proxy else owner and owner.credentials.get(challenge["origin"])
        if known and asked not in self._challenged:
            answer = {"response": "ProvideCredentials", "username": known[0], "password": known[1]}
        elif owner and not owner.borrowed:
            answer = {"response": "CancelAuth"}
        self._challenged.append(asked)
        await send(self.session, "Fetch.continueWithAuth", requestId=paused, authChallengeResponse=answer)

    async def _owner_of(self, frame_id: str) -> tuple[Owner | None, bool]:
        """Returns the frame's window, and whether the frame is a popup that the window has not adopted yet."""
        if owner := next((each for each in self.owners if each.owns(frame_id, None)), None):
            return owner, False
        # A popup's first request arrives before the event that announces the popup.
        try:
            target = (await send(self.session, "Target.getTargetInfo", targetId=frame_id))["targetInfo"]
        except PageError:
            target = {}
        # A window with a socket scope knows all its frames, so it is asked before those that guess.
        owners = sorted(self.owners, key=lambda each: not each.socket_scope)
        return next((each for each in owners if each.owns(frame_id, target)), None), target.get("type") == "page"


def _body_matters(answer: Answer, resource_type: str) -> bool:
    kind = answer.headers.get("content-type", "").partition(";")[0]
    if answer.redirected_by:
        return kind == "text/html" and resource_type != "Document"
    return kind.endswith(("/json", "+json"))


def _request(event: dict[str, Any], of_a_tab: bool) -> Request:
    asked = event["request"]
    parts = (base64.b64decode(each.get("bytes", "")) for each in asked.get("postDataEntries", ()))
    body = asked.get("postData") or b"".join(parts).decode(errors="replace")
    kind, headers = event["resourceType"], {name.lower(): value for name, value in asked["headers"].items()}
    return Request(asked["method"], asked["url"], kind, body, of_a_tab and kind == "Document", headers)
