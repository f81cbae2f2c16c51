"""Puts each WebSocket message to the gate, as a request, and passes on what answers a write."""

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
_SECONDS_TO_BE_REFUSED = 5.0
"""What comes first may be no answer at all, but news for everyone. So a refusal that follows it still counts."""

_listeners: WeakKeyDictionary[Page | BrowserContext, SocketMessages | None] = WeakKeyDictionary()
"""A binding lasts as long as its page, which may be lent to us more than once."""


@dataclass
class _Awaited:
    socket: str
    call_id: object
    on_answer: Callable[[Answer], None]
    is_heartbeat: bool
    answered_at: float | None = None


class SocketMessages:
    def __init__(self, holder: Page | BrowserContext, inspector: Callable[[], Inspector | None]) -> None:
        self._holder = holder
        self._inspector = inspector
        self._awaited: list[_Awaited] = []

    async def open(self) -> None:
        """Before `main-world/sockets.js` is added, which calls the binding."""
        holder = self._holder
        is_bound = holder in _listeners or (isinstance(holder, Page) and holder.context in _listeners)
        _listeners[holder] = self

        async def hear(
            source: dict[str, Any], kind: object, socket: object = "", url: object = "", text: object = ""
        ) -> str:
            listener = _listeners.get(source["page"]) or _listeners.get(source["context"])
            if listener and kind == "sending":
                return await listener._sending(str(socket), Request.on_a_socket(str(url), str(text)))
            if listener and kind == "received":
                listener._received(str(socket), str(text))
            return "pass"

        if not is_bound:
            await holder.expose_binding(_BINDING, hear)

    def close(self) -> None:
        if _listeners.get(self._holder) is self:
            _listeners[self._holder] = None

    async def _sending(self, socket: str, message: Request) -> str:
        if not (inspector := self._inspector()):
            return "pass"
        verdict = await inspector(message)
        if verdict.on_answer:
            self._awaited.append(_Awaited(socket, call_id(message.body), verdict.on_answer, message.is_heartbeat))
        return "stop" if not verdict.allowed else "write" if verdict.on_answer else "pass"

    def _received(self, socket: str, text: str) -> None:
        """An answer is known by the id of its call if both have one, and else by its turn."""
        now, answers = time.monotonic(), call_id(text)
        self._awaited = [each for each in self._awaited if now - (each.answered_at or now) < _SECONDS_TO_BE_REFUSED]
        on_its_socket = [each for each in self._awaited if each.socket == socket]
        if Request.on_a_socket("", text).is_heartbeat:
            on_its_socket = [each for each in on_its_socket if each.is_heartbeat]
        by_id = [each for each in on_its_socket if answers is not None and each.call_id == answers]
        by_turn = [each for each in on_its_socket if answers is None or each.call_id is None]
        unanswered = [each for each in by_turn if each.answered_at is None]
        is_refusal = refusal_in(text) is not None
        for awaited in by_id[:1] or unanswered[:1] or by_turn[-1:] * is_refusal:
            awaited.on_answer(Answer(None, text, is_message=True))
            awaited.answered_at = now
            if by_id or is_refusal:
                self._awaited.remove(awaited)
