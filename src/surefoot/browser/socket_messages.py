"""Passes each outgoing WebSocket message to the window's inspector as a request, and reports the replies to writes.

A script in the page holds each message until it is told "stop" (drop it), "pass" (send it) or "write" (send it, and
report the replies). The inspector marks a write, a message that may change data, by giving an `on_answer` callback.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext, Page

from surefoot.browser.interceptor import Answer, Inspector
from surefoot.policy.answers import call_id, refusal_in
from surefoot.policy.requests import Request

_BINDING = "__surefootSocket"
MAY_END_FIRST = f"if (window.{_BINDING}) {_BINDING}.mayEndFirst = true;"
"""This script tells a page that the browser may outlive our process. Any other page waits for the gate for ever."""
_SECONDS_TO_BE_REFUSED = 5.0
"""The first message after a write may be an unrelated broadcast, so a refusal within this time still counts."""

_listeners: WeakKeyDictionary[Page | BrowserContext, SocketMessages | None] = WeakKeyDictionary()
"""A binding lasts as long as its page, which we may attach to more than once."""


@dataclass
class _PendingWrite:
    socket: str
    call_id: object
    on_answer: Callable[[Answer], None]
    is_heartbeat: bool
    answered_at: float | None = None


class SocketMessages:
    def __init__(self, holder: Page | BrowserContext, inspector: Callable[[], Inspector | None]) -> None:
        self._holder = holder
        self._inspector = inspector
        self._awaited: list[_PendingWrite] = []

    async def open(self) -> None:
        """Exposes the binding. Call it before adding `main-world/sockets.js`, which uses the binding."""
        holder = self._holder
        is_bound = holder in _listeners or (isinstance(holder, Page) and holder.context in _listeners)
        _listeners[holder] = self

        async def on_call(
            source: dict[str, Any], kind: object, socket: object = "", url: object = "", text: object = ""
        ) -> str:
            listener = _listeners.get(source["page"]) or _listeners.get(source["context"])
            if listener and kind == "sending":
                return await listener._sending(str(socket), Request.on_a_socket(str(url), str(text)))
            if listener and kind == "received":
                listener._received(str(socket), str(text))
            return "pass"

        if not is_bound:
            await holder.expose_binding(_BINDING, on_call)

    def close(self) -> None:
        if _listeners.get(self._holder) is self:
            _listeners[self._holder] = None

    async def _sending(self, socket: str, message: Request) -> str:
        if not (inspector := self._inspector()):
            return "pass"
        verdict = await inspector(message)
        if verdict.on_answer:
            self._awaited.append(_PendingWrite(socket, call_id(message.body), verdict.on_answer, message.is_heartbeat))
        return "stop" if not verdict.allowed else "write" if verdict.on_answer else "pass"

    def _received(self, socket: str, text: str) -> None:
        """Matches a reply to its request by call id if both have one, and otherwise by order."""
        now, answers = time.monotonic(), call_id(text)
        self._awaited = [each for each in self._awaited if now - (each.answered_at or now) < _SECONDS_TO_BE_REFUSED]
        on_its_socket = [each for each in self._awaited if each.socket == socket]
        if Request.on_a_socket("", text).is_heartbeat:
            on_its_socket = [each for each in on_its_socket if each.is_heartbeat]
        by_id = [each for each in on_its_socket if answers is not None and each.call_id == answers]
        by_order = [each for each in on_its_socket if answers is None or each.call_id is None]
        unanswered = [each for each in by_order if each.answered_at is None]
        is_refusal = refusal_in(text) is not None
        # A refusal that finds every write answered goes to the latest, whose first answer may have been a broadcast.
        for awaited in by_id[:1] or unanswered[:1] or by_order[-1:] * is_refusal:
            awaited.on_answer(Answer(None, text, is_message=True))
            awaited.answered_at = now
            if by_id or is_refusal:
                self._awaited.remove(awaited)
