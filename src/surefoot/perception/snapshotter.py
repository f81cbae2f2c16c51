"""Takes snapshots of a window's current tab. A snapshot is a tree of the page's elements, including those in frames.
It is cached until the page changes, has its secrets redacted, and carries refs such as `@e12`.

A `whole` snapshot covers the page, and not the viewport alone. Each frame's script reports three counters. `version`
rises when the page may look different, which outdates the cache. `mutations` counts changes to nodes, and `edits` those
to nodes or field values. These two form the `Edition`, by which `Refs` knows that an element is unedited.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from surefoot.browser.document import Document, Gone
from surefoot.browser.tab import Interrupted, Tab
from surefoot.browser.window import Window
from surefoot.core.allocation import collector_paused
from surefoot.core.errors import PageError
from surefoot.core.snapshot import Box, Element, Node, Option, Scroll, Snapshot
from surefoot.perception.labels import name_unlabelled
from surefoot.perception.refs import Edition, Refs
from surefoot.policy.secrets import MASK

Redact = Callable[[str], str]

_SECONDS_TO_READ = 30.0
_SECONDS_FOR_A_FRAME = 5.0
_SECONDS_FRESH = 1.0
"""A style sheet can change undetected, so even an unchanged page is read again after this long."""
_SECONDS_UNCHECKED = 0.05
"""Calls to `look` within this time, with nothing awaited between them, share a snapshot without asking the page."""


@dataclass
class _Reading:
    tab: Tab
    snapshot: Snapshot
    redact: Redact | None
    edition: Edition

    def fits(self, whole: bool, redact: Redact | None) -> bool:
        is_recent = time.time() - self.snapshot.taken_at <= _SECONDS_FRESH
        return is_recent and self.snapshot.whole == whole and self.redact == redact


class Snapshotter:
    def __init__(self, window: Window) -> None:
        self._window = window
        self.refs = Refs()
        self.masks: dict[Node, str] = {}
        """This maps each field that holds a secret, or was ever a password field, to the mask shown in place of its value."""
        self._last: dict[Tab, _Reading] = {}
        self._true_until = 0.0

    @property
    def latest(self) -> Snapshot | None:
        last = self._last.get(self._window.tab)
        return last.snapshot if last else None

    async def look(self, *, whole: bool = True, fresh: bool = False, redact: Redact | None = None) -> Snapshot:
        """Returns a snapshot of the page as it is now. A cached one is reused if it is current, unless `fresh` is set."""
        deadline = time.monotonic() + _SECONDS_TO_READ
        while True:
            tab = self._window.tab
            last = self._last.get(tab)
            if tab.dialog:
                return replace(last.snapshot if last else blank(tab), dialog=tab.dialog)
            last = last if last and not fresh and last.fits(whole, redact) else None
            if last and time.monotonic() < self._true_until:
                return last.snapshot
            try:
                async with asyncio.timeout(deadline - time.monotonic()):
                    is_current = last is not None and await tab.read(_is_current(last))
                    if not (last and is_current):
                        last = self._keep(await tab.read(_Capture(tab, whole, redact).run()))
                    self._trust_until_the_next_wait()
                    return last.snapshot
            except TimeoutError:
                raise PageError(f"the page did not answer for {_SECONDS_TO_READ:g} s") from None
            except (Gone, Interrupted):
                await asyncio.sleep(0.01)  # it navigated while being read

    async def has_changed(self) -> bool:
        """Returns True if the page differs from the latest snapshot, without taking a new one."""
        last = self._last.get(self._window.tab)
        return not (last and (last.tab.dialog or await _is_current(last)))

    def _trust_until_the_next_wait(self) -> None:
        self._true_until = time.monotonic() + _SECONDS_UNCHECKED
        asyncio.get_running_loop().call_soon(setattr, self, "_true_until", 0.0)

    def _keep(self, reading: _Reading) -> _Reading:
        self._last = {tab: each for tab, each in self._last.items() if not tab.closed} | {reading.tab: reading}
        self._mask(reading.snapshot)
        self.refs.keep_only({each.snapshot.root.node.document for each in self._last.values()})
        with collector_paused():
            self.refs.assign(reading.snapshot, reading.edition)
        return reading

    def _mask(self, snapshot: Snapshot) -> None:
        alive = {document.id for tab in self._last for document in tab.documents}
        self.masks = {node: mask for node, mask in self.masks.items() if node.document in alive}
        for field in snapshot.fields:
            if field.is_password:
                self.masks[field.node] = MASK
            elif field.value and field.node in self.masks:
                field.value = self.masks[field.node]


async def _is_current(reading: _Reading) -> bool:
    documents = reading.tab.documents
    now = await asyncio.gather(*(each.call("currentVersion") for each in documents), return_exceptions=True)
    return {each.id: version for each, version in zip(documents, now, strict=True)} == reading.snapshot.versions


def blank(tab: Tab) -> Snapshot:
    return Snapshot(tab.url, "", Element(Node("", 0), "page", "html", "", Box(0, 0, 0, 0)))


@cache
def _states(written: str) -> frozenset[str]:
    return frozenset(written.split())


class _Capture:
    def __init__(self, tab: Tab, whole: bool, redact: Redact | None) -> None:
        self._tab = tab
        self._whole = whole
        self._redact = redact
        self._versions: dict[str, int] = {}
        self._mutations: dict[str, int] = {}
        self._edits: dict[str, int] = {}
        self._truncated = False

    async def run(self) -> _Reading:
        top = await self._tab.top()
        page = await self._walk(top)
        root = Element(Node(top.id, 0), "page", "html", "", Box(0, 0, *page["size"]), attributes={"lang": page["lang"]})
        await self._build(top, page, root)
        redact = self._redact or str
        snapshot = Snapshot(
            url=redact(page["url"] if not page["url"].startswith("chrome-error:") else self._tab.url),
            title=redact(page["title"]),
            root=root,
            scroll=Scroll(*page["scroll"]),
            http_status=self._tab.http_status,
            whole=self._whole,
            truncated=self._truncated,
            taken_at=time.time(),
            versions=self._versions,
        )
        root.attributes["url"] = snapshot.url
        name_unlabelled(snapshot)
        return _Reading(self._tab, snapshot, self._redact, Edition((self._mutations, self._redact), self._edits))

    async def _walk(self, document: Document) -> dict[str, Any]:
        page = await document.walk(self._whole)
        self._versions[document.id], self._edits[document.id] = page["version"], page["edits"]
        self._mutations[document.id] = page["mutations"]
        self._truncated |= page["truncated"]
        return page

    async def _build(self, document: Document, page: dict[str, Any], holder: Element) -> None:
        with collector_paused():
            built = _elements(document.id, page["rows"], holder)
        for element in built if self._redact else ():
            _redact(element, self._redact or str)
        if holder.role == "frame":
            _inherit_from_frame(holder, built)
        if frames := [each for each in built if each.role == "frame"]:
            await asyncio.gather(*(self._enter(document, frame) for frame in frames))

    async def _enter(self, parent: Document, frame: Element) -> None:
        """Reads a frame's contents. A frame that cannot be read stays empty, so that the rest of the page is still usable."""
        with contextlib.suppress(PageError, TimeoutError):
            async with asyncio.timeout(_SECONDS_FOR_A_FRAME):
                document = await self._tab.framed(parent, frame.node.number)
                page = document and await self._walk(document)
            if document and page:
                if any(page["scroll"][2:]):
                    frame.scroll = Scroll(*page["scroll"])
                frame.name = frame.name or (self._redact or str)(page["title"])
                await self._build(document, page, frame)


def snapshot_of(walked: dict[str, Any]) -> Snapshot:
    """Builds a snapshot of one frame from data that the page sent unasked. Its elements can be described, but not acted on."""
    root = Element(Node("", 0), "page", "html", "", Box(0, 0, *walked["size"]))
    _elements("", walked["rows"], root)
    snapshot = Snapshot(walked["url"], walked["title"], root)
    name_unlabelled(snapshot)
    return snapshot


def _elements(document: str, rows: list[list[Any]], holder: Element) -> list[Element]:
    """Builds elements from the rows that the page's script returned, and attaches them under `holder`."""
    built = [holder]
    left, top = holder.box.x, holder.box.y
    for above, number, role, tag, name, states, x, y, width, height, more in rows:
        parent, box = built[above], Box(x + left, y + top, width, height)
        element = Element(Node(document, number), role, tag, name, box, _states(states), parent=parent)
        if more:
            element.value = more.get("value")
            element.attributes = more.get("attributes", {})
            if "options" in more:
                element.options = tuple(Option(*each) for each in more["options"])
            if "scroll" in more:
                element.scroll = Scroll(*more["scroll"])
        parent.children.append(element)
        built.append(element)
    return built[1:]


def _inherit_from_frame(frame: Element, inside: list[Element]) -> None:
    viewport = frame.root.box
    for element in inside:
        if frame.has("offscreen") or element.box.gap(viewport) > 0:
            element.add("offscreen")
        element.states -= {"modal"}  # A modal blocks only its own frame, where the hit test will find it.


def _redact(element: Element, redact: Redact) -> None:
    element.name = redact(element.name)
    element.value = element.value and redact(element.value)
    element.attributes = {
        name: value if name in ("type", "host") else redact(value) for name, value in element.attributes.items()
    }
    element.options = tuple(each._replace(label=redact(each.label)) for each in element.options)
