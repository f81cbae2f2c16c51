"""One frame's document, reached through our scripts in an isolated world."""

from __future__ import annotations

import asyncio
import itertools
import json
import time
from functools import cache, partial
from importlib.resources import files
from typing import Any

from playwright.async_api import CDPSession

from surefoot.browser.cdp import send
from surefoot.core.allocation import collector_paused
from surefoot.core.errors import PageError

_SCRIPTS = (
    "nodes",
    "activity",
    "sight",
    "styles",
    "describe",
    "icons",
    "toggles",
    "menus",
    "cover",
    "items",
    "text",
    "retyped",
    "walk",
    "aim",
    "press",
    "work",
    "edit",
    "about",
    "attention",
    "message",
    "exports",
)
_CALL = "function (name, ...args) { return surefoot[name](...args) }"
_TIMED_CALL = "async function (name, ...args) { return [await surefoot[name](...args), performance.now()] }"
_AS_NODES = {"serialization": "deep", "additionalParameters": {"includeShadowTree": "all", "maxNodeDepth": 0}}
_CLICK_EVENTS = frozenset({"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "touchstart"})
_MOST_NEW_LISTENERS = 500
_DEEPEST_SHADOW = 5
SECONDS_STILL_QUIET = 0.05
"""A page that has just been found quiet, and left alone since, is not asked again."""
_serial = itertools.count(1)


class Gone(PageError):
    """The node, or its whole document, is no longer there."""


@cache
def script(name: str) -> str:
    return files("surefoot.browser").joinpath("scripts", f"{name}.js").read_text("utf-8")


@cache
def bundle(*more: str) -> str:
    scripts = "\n".join(map(script, (*_SCRIPTS, *more)))
    made = "(() => {\n" + scripts + "\nreturn exported })()"
    return f'if (!Object.hasOwn(globalThis, "surefoot")) globalThis.surefoot = {made}; document'


def _world_of(frame_id: str) -> str:
    """In a shared world, a node that the parent's scripts touch first is no `Element` to its own frame's scripts."""
    return f"surefoot {frame_id}"


async def preload(session: CDPSession, frame_id: str) -> None:
    """Leaves the bundle with the browser for each later page of a top frame. Sending it takes longer than running it."""
    source = f"function loadSurefoot() {{ {bundle()} }}"
    await send(session, "Page.addScriptToEvaluateOnNewDocument", source=source, worldName=_world_of(frame_id))


class Document:
    def __init__(self, session: CDPSession, frame_id: str, context: int, node: dict[str, Any]) -> None:
        self.id = f"d{next(_serial)}"
        self.session = session
        self.frame_id = frame_id
        self.owner: tuple[Document, int] | None = None
        """The parent document and the number of the frame element in it."""
        self.alive = True
        self._context = context
        self._handle = node["objectId"]
        self._backend_node = node["deepSerializedValue"]["value"]["backendNodeId"]
        self._main_handle = ""
        self._listeners_at = -1
        """The version of the page's structure for which the listeners are known."""
        self._known_listeners: set[int] = set()
        self._last_walk: tuple[int | None, str] = None, ""
        """Holds the version and JSON of a whole walk. After typing, the page sends only the rows that differ from it."""
        self._after_typing: dict[str, Any] = {}
        """Holds what the page told unasked when it was last found quiet."""
        self._after_typing_until = 0.0
        self._clock_began = time.monotonic()

    @classmethod
    async def enter(cls, session: CDPSession, frame_id: str, may_be_preloaded: bool) -> Document:
        world = await send(session, "Page.createIsolatedWorld", frameId=frame_id, worldName=_world_of(frame_id))
        context = world["executionContextId"]
        evaluate = partial(send, session, "Runtime.evaluate", contextId=context, serializationOptions=_AS_NODES)
        loaded = await evaluate(expression="loadSurefoot(); document") if may_be_preloaded else None
        if not loaded or "exceptionDetails" in loaded:
            loaded = await evaluate(expression=bundle())
        return cls(session, frame_id, context, _result(loaded))

    async def call(self, function: str, *args: Any) -> Any:
        """Calls one of the functions in `scripts/exports.js`. Values reach it as arguments, never as code."""
        reply = await self._call(function, [{"value": each} for each in args], _TIMED_CALL, returnByValue=True)
        result, clock = reply["value"]
        self._clock_began = time.monotonic() - clock / 1000
        return result

    async def quiet(self, since: float, patience: float, limit: float) -> tuple[str, int]:
        """Waits for the page's own reactions, and returns its state and its version. The times are in ms."""
        state, version, self._after_typing = await self.call("quiet", since, patience, limit, self._last_walk[0])
        self._after_typing_until = time.monotonic() + SECONDS_STILL_QUIET
        return state, version

    def disturb(self) -> None:
        """Notes that what the page told when it was quiet may no longer be true."""
        self._after_typing_until = 0.0

    @property
    def _just_told(self) -> dict[str, Any]:
        return self._after_typing if time.monotonic() < self._after_typing_until else {}

    async def text_of(self, number: int) -> str:
        told = self._just_told
        return str(told["text"] if told.get("number") == number else await self.call("text", number))

    def clock_at(self, moment: float) -> float:
        """A time of ours by the page's clock, in ms. It errs only early, so nothing that came after it is missed."""
        return (moment - self._clock_began) * 1000

    async def _call(
        self, function: str, arguments: list[dict[str, Any]], caller: str = _CALL, **options: Any
    ) -> dict[str, Any]:
        self.disturb()
        try:
            reply = await send(
                self.session,
                "Runtime.callFunctionOn",
                functionDeclaration=caller,
                objectId=self._handle,
                arguments=[{"value": function}, *arguments],
                awaitPromise=True,
                **options,
            )
        except PageError as error:
            self.alive = False
            raise Gone(str(error)) from None
        return _result(reply)

    async def _handle_of(self, number: int) -> str:
        return str((await self._call("element", [{"value": number}], objectGroup=self.id))["objectId"])

    async def frame_id_of(self, number: int) -> str | None:
        described = await send(self.session, "DOM.describeNode", objectId=await self._handle_of(number))
        frame_id: str | None = described["node"].get("frameId")
        return frame_id

    async def set_files(self, number: int, paths: list[str]) -> None:
        await send(self.session, "DOM.setFileInputFiles", files=paths, objectId=await self._handle_of(number))

    async def _in_main_world(self) -> str:
        """The document as the page's own scripts hold it. Listing listeners from another world can crash the tab."""
        if not self._main_handle:
            resolved = await send(self.session, "DOM.resolveNode", backendNodeId=self._backend_node)
            self._main_handle = resolved["object"]["objectId"]
        return self._main_handle

    async def walk(self, whole: bool) -> dict[str, Any]:
        """What `scripts/walk.js` finds, once it has been told what only the browser knows."""
        if whole and (news := self._just_told.pop("page", None)):
            return _retyped(self._last_walk[1], news)
        for _ in range(_DEEPEST_SHADOW):
            found = await self.call("walk", whole, self._listeners_at) if self._listeners_at >= 0 else 0
            if isinstance(found, int):
                await self._learn_listeners(structure=found)
                found = await self.call("walk", whole, None)
            with collector_paused():
                page: dict[str, Any] = json.loads(found)
            self._last_walk = (page["version"], found) if whole else (None, "")
            if not (page["suspects"] and await self._learn_closed_roots()):
                break
        return page

    async def _learn_listeners(self, structure: int) -> None:
        """Tells the scripts which elements listen for clicks. A page cannot know that of itself."""
        handle = await self._in_main_world()
        found = await send(self.session, "DOMDebugger.getEventListeners", objectId=handle, depth=-1, pierce=True)
        nodes = (each.get("backendNodeId") for each in found["listeners"] if each["type"] in _CLICK_EVENTS)
        new = [node for node in dict.fromkeys(nodes) if node and node not in self._known_listeners]
        self._listeners_at = structure if len(new) <= _MOST_NEW_LISTENERS else -1
        new = new[:_MOST_NEW_LISTENERS]
        self._known_listeners.update(new)
        await self._hand_in("noteListeners", new)

    async def _learn_closed_roots(self) -> bool:
        """Opens the closed shadow roots of the elements that the last walk suspected. Returns whether there were any."""
        suspects = await self._call("takeSuspects", [], serializationOptions=_AS_NODES, objectGroup=self.id)
        roots = (each["value"].get("shadowRoot") for each in suspects["deepSerializedValue"]["value"])
        closed = [root["value"]["backendNodeId"] for root in roots if root and root["value"].get("mode") == "closed"]
        await self._hand_in("noteClosedRoots", closed)
        return bool(closed)

    async def _hand_in(self, function: str, backend_nodes: list[int]) -> None:
        if not backend_nodes:
            return
        where = {"executionContextId": self._context, "objectGroup": self.id}
        resolving = (send(self.session, "DOM.resolveNode", backendNodeId=node, **where) for node in backend_nodes)
        resolved = await asyncio.gather(*resolving, return_exceptions=True)
        handles = (each["object"].get("objectId") for each in resolved if isinstance(each, dict))
        await asyncio.gather(  # the page takes them in order
            self._call(function, [{"objectId": handle} for handle in handles if handle]),
            send(self.session, "Runtime.releaseObjectGroup", objectGroup=self.id),
        )


def _retyped(walked: str, news: dict[str, Any]) -> dict[str, Any]:
    """Returns an earlier walk with the rows that typing has changed."""
    with collector_paused():
        page: dict[str, Any] = json.loads(walked) | news
    for at, row in news["retyped"]:
        page["rows"][at] = row
    return page


def _result(reply: dict[str, Any]) -> dict[str, Any]:
    if thrown := reply.get("exceptionDetails"):
        said = thrown.get("exception", {}).get("description", thrown["text"])
        raise Gone("the element has left the page") if "surefoot:gone" in said else PageError(said.splitlines()[0])
    result: dict[str, Any] = reply["result"]
    return result
