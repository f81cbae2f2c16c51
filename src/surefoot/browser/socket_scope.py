"""Restricts a window's WebSockets to the allowed hosts. A handshake cannot be paused, so other hosts are taken offline.

CDP does that for one target at a time. The roots, which are the tabs and service workers that the window `owns`, are
attached as they appear. Their cross-site frames and workers start paused, and resume once the rules apply. A shared
worker cannot be confined, so the `unshare` script removes that API. `on_socket` is told the URL of a barred socket.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import CDPSession

from surefoot.browser.cdp import Background, send
from surefoot.browser.document import script
from surefoot.core.errors import PageError
from surefoot.policy.scope import Scope

Post = Callable[..., Awaitable[object]]

_ROOTS = ("page", "service_worker")
_UNTHROTTLED = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
_serial = itertools.count(1)


def _conditions(scope: Scope) -> list[dict[str, Any]]:
    """Returns the scope as CDP network rules, of which the first match wins."""
    rules = [(each, True) for pattern in scope.deny for each in pattern.globs]
    rules += ((each, False) for pattern in scope.allowed for each in pattern.globs)
    rules += [("*:*", True)] if scope.allow else []
    return [{"urlPattern": f"ws{{s}}?://{hosts}/*", "offline": offline, **_UNTHROTTLED} for hosts, offline in rules]


class SocketScope:
    def __init__(
        self,
        browser: CDPSession,
        scope: Scope,
        owns: Callable[[str, dict[str, Any]], bool],
        on_socket: Callable[[str], Awaitable[object]],
    ) -> None:
        self.scope = scope
        self.frame_ids: set[str] = set()
        """Holds every frame of the window, including those that have not been read."""
        self._browser = browser
        self._owns = owns
        self._on_socket = on_socket
        self._roots: dict[str, asyncio.Task[None]] = {}
        self._posts: dict[str, Post] = {}
        self._background = Background()
        self._listeners: dict[str, Callable[[dict[str, Any]], None]] = {
            "Target.targetCreated": lambda event: self._on_target(event["targetInfo"]),
            "Target.targetDestroyed": lambda event: self._forget(event["targetId"]),
            "Target.receivedMessageFromTarget": self._on_message,
        }
        self._root_sessions: dict[str, str] = {}

    async def install(self) -> None:
        for event, listener in self._listeners.items():
            self._browser.on(event, listener)
        await send(self._browser, "Target.setDiscoverTargets", discover=True)
        for target in (await send(self._browser, "Target.getTargets"))["targetInfos"]:
            self._on_target(target)
        await self.wait_until_applied()

    async def wait_until_applied(self) -> None:
        """Waits until the scope applies to every known target."""
        if pending := [each for each in self._roots.values() if not each.done()]:
            await asyncio.wait(pending)

    async def uninstall(self) -> None:
        for event, listener in self._listeners.items():
            self._browser.remove_listener(event, listener)
        await self._background.cancel()
        for session_id in self._root_sessions.values():
            with contextlib.suppress(PageError):
                await send(self._browser, "Target.detachFromTarget", sessionId=session_id)

    def _on_target(self, target: dict[str, Any]) -> None:
        target_id = target["targetId"]
        if target["type"] in _ROOTS and target_id not in self._roots and self._owns(target_id, target):
            self._roots[target_id] = self._background.start(self._attach(target_id))

    def _forget(self, target_id: str) -> None:
        self._roots.pop(target_id, None)
        self._posts.pop(self._root_sessions.pop(target_id, ""), None)
        self.frame_ids.discard(target_id)

    async def _attach(self, target_id: str) -> None:
        session_id = (await send(self._browser, "Target.attachToTarget", targetId=target_id))["sessionId"]
        self._root_sessions[target_id] = session_id
        await self._confine(session_id, target_id, lambda method, **params: send(self._browser, method, **params))

    async def _confine(self, session_id: str, target_id: str, through: Post) -> None:
        """Applies the scope to a target. Playwright cannot reach a worker's session, so messages go through its parent's."""

        def post(method: str, **params: Any) -> Awaitable[object]:
            message = json.dumps({"id": next(_serial), "method": method, "params": params})
            return through("Target.sendMessageToTarget", sessionId=session_id, message=message)

        self._posts[session_id] = post
        self.frame_ids.add(target_id)
        await post("Network.enable", maxTotalBufferSize=0)
        await post("Network.emulateNetworkConditionsByRule", matchedNetworkConditions=_conditions(self.scope))
        await post("Page.enable")
        await post("Page.addScriptToEvaluateOnNewDocument", source=script("main-world/unshare"), runImmediately=True)
        await post("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True)
        await post("Runtime.runIfWaitingForDebugger")

    def _on_message(self, wrapped: dict[str, Any]) -> None:
        if not (post := self._posts.get(wrapped["sessionId"])):
            return
        message = json.loads(wrapped["message"])
        event = message.get("params", {})
        match message.get("method"):
            case "Target.receivedMessageFromTarget":
                self._on_message(event)
            case "Target.attachedToTarget":
                self._background.start(self._confine(event["sessionId"], event["targetInfo"]["targetId"], post))
            case "Target.detachedFromTarget":
                self._posts.pop(event["sessionId"], None)
            case "Page.frameAttached":
                self.frame_ids.add(event["frameId"])
            case "Page.frameDetached" if event.get("reason") != "swap":
                self.frame_ids.discard(event["frameId"])
            case "Network.webSocketCreated":
                self._background.start(self._report_if_barred(event["url"]))

    async def _report_if_barred(self, url: str) -> None:
        if self.scope.bars(url):
            await self._on_socket(url)
