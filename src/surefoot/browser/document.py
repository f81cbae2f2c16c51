"""Calls the JavaScript in `scripts/` on one frame's document, in an isolated world that the page cannot reach. The scripts
refer to each DOM node by a number. A walk is their reading of the page, as a flat list of rows. Scripts cannot see click
listeners or closed shadow roots, so this file looks those up through CDP and hands them over.
"""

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

_SCRIPTS = """
    nodes activity sight styles describe icons toggles menus cover items clickable hidden-controls controls text retyped walk
    aim drop press choices widgets selectors edit selection about attention message exports
"""
_CALL = "function (name, ...args) { return surefoot[name](...args) }"
_TIMED_CALL = "async function (name, ...args) { return [await surefoot[name](...args), performance.now()] }"
_AS_NODES = {"serialization": "deep", "additionalParameters": {"includeShadowTree": "all", "maxNodeDepth": 0}}
_CLICK_EVENTS = frozenset({"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "touchstart"})
_MOST_NEW_LISTENERS = 500
_DEEPEST_SHADOW = 5
SECONDS_STILL_QUIET = 0.05
"""For this long, a page that was found idle and has not been touched since is not checked again."""
_serial = itertools.count(1)


class Gone(PageError):
    """The node, or its whole document, is no longer there."""


@cache
def script(name: str) -> str:
    return files("surefoot.browser").joinpath("scripts", f"{name}.js").read_text("utf-8")


@cache
def bundle(*more: str) -> str:
    scripts = "\n".join(map(script, (*_SCRIPTS.split(), *more)))
    made = "(() => {\n" + scripts + "\nreturn exported })()"
    return f'if (!Object.hasOwn(globalThis, "surefoot")) globalThis.surefoot = {made}; document'


def _world_of(frame_id: str) -> str:
    """Names a world for each frame. In a shared one, a node that the parent touches first is no `Element` to its frame."""
    return f"surefoot {frame_id}"


async def preload(session: CDPSession, frame_id: str) -> None:
    """Registers the bundle for every later page of a top frame, because sending it takes longer than running it."""
    source = f"function loadSurefoot() {{ {bundle()} }}"
    await send(session, "Page.addScriptToEvaluateOnNewDocument", source=source, worldName=_world_of(frame_id))


class Document:
    def __init__(self, session: CDPSession, frame_id: str, context: int, node: dict[str, Any]) -> None:
        self.id = f"d{next(_serial)}"
        self.session = session
        self.frame_id = frame_id
        self.owner: tuple[Document, int] | None = None
        """Holds the parent document and the number of the frame element in it."""
        self.alive = True
        self._context = context
        self._handle = node["objectId"]
        self._backend_node = node["deepSerializedValue"]["value"]["backendNodeId"]
        self._main_handle = ""
        self._listeners_at = -1
        """Holds the version of the page's structure for which the click listeners are known, or -1 if there is none."""
        self._known_listeners: set[int] = set()
        self._last_walk: tuple[int | None, str] = None, ""
        """Holds the version and JSON of a whole walk. After typing, the page sends only the rows that differ from it."""
        self._after_typing: dict[str, Any] = {}
        """Caches the field's text and the changed rows that the page sent with its last reply to `quiet`."""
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
        """Waits for the page to stop reacting, and returns its state and its version. The times are in ms."""
        state, version, self._after_typing = await self.call("quiet", since, patience, limit, self._last_walk[0])
        self._after_typing_until = time.monotonic() + SECONDS_STILL_QUIET
        return state, version

    def disturb(self) -> None:
        """Invalidates the cache that `quiet` filled."""
        self._after_typing_until = 0.0

    @property
    def _cached_reply(self) -> dict[str, Any]:
        return self._after_typing if time.monotonic() < self._after_typing_until else {}

    async def text_of(self, number: int) -> str:
        cached = self._cached_reply
        return str(cached["text"] if cached.get("number") == number else await self.call("text", number))

    def clock_at(self, moment: float) -> float:
        """Converts a monotonic time to the page's clock, in ms. It errs only early, so no later event is missed."""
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
        """Returns the document's handle in the page's own world. Listing listeners from another world can crash the tab."""
        if not self._main_handle:
            resolved = await send(self.session, "DOM.resolveNode", backendNodeId=self._backend_node)
            self._main_handle = resolved["object"]["objectId"]
        return self._main_handle

    async def walk(self, whole: bool) -> dict[str, Any]:
        """Returns the result of `scripts/walk.js`, after giving it the click listeners and closed shadow roots.

        The script returns a number, its new structure version, if nodes were added since the listeners were looked up.
        It counts as suspects the elements that may hide a closed root. Each root that is opened calls for another walk.
        """
        if whole and (changes := self._cached_reply.pop("page", None)):
            return _retyped(self._last_walk[1], changes)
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
        """Tells the scripts which elements have click listeners, which only CDP can find out."""
        handle = await self._in_main_world()
        found = await send(self.session, "DOMDebugger.getEventListeners", objectId=handle, depth=-1, pierce=True)
        nodes = (each.get("backendNodeId") for each in found["listeners"] if each["type"] in _CLICK_EVENTS)
        new = [node for node in dict.fromkeys(nodes) if node and node not in self._known_listeners]
        self._listeners_at = structure if len(new) <= _MOST_NEW_LISTENERS else -1
        new = new[:_MOST_NEW_LISTENERS]
        self._known_listeners.update(new)
        await self._call_with_nodes("noteListeners", new)

    async def _learn_closed_roots(self) -> bool:
        """Opens the closed shadow roots of the elements that the last walk suspected. Returns whether there were any."""
        suspects = await self._call("takeSuspects", [], serializationOptions=_AS_NODES, objectGroup=self.id)
        roots = (each["value"].get("shadowRoot") for each in suspects["deepSerializedValue"]["value"])
        closed = [root["value"]["backendNodeId"] for root in roots if root and root["value"].get("mode") == "closed"]
        await self._call_with_nodes("noteClosedRoots", closed)
        return bool(closed)

    async def _call_with_nodes(self, function: str, backend_nodes: list[int]) -> None:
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


def _retyped(walked: str, changes: dict[str, Any]) -> dict[str, Any]:
    """Returns an earlier walk with the rows that typing has changed."""
    with collector_paused():
        page: dict[str, Any] = json.loads(walked) | changes
    for at, row in changes["retyped"]:
        page["rows"][at] = row
    return page


def _result(reply: dict[str, Any]) -> dict[str, Any]:
    if thrown := reply.get("exceptionDetails"):
        description = thrown.get("exception", {}).get("description", thrown["text"])
        raise (
            Gone("the element has left the page")
            if "surefoot:gone" in description
            else PageError(description.splitlines()[0])
        )
    result: dict[str, Any] = reply["result"]
    return result
