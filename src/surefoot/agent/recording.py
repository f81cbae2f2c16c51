"""Records a person's clicks and typing in the browser as steps, from which a recipe can be made.

A gesture's `page` is the tree as it was during the event. Its `path` numbers the event's node and ancestors, and
`texts` that node's text children. "fill" begins an entry, and each "typed" gives its value so far. "navigate" comes
from the browser, and "arrive" from the page itself. A "drop" turns the "click" before it into a drag.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Callable
from functools import partial

from surefoot.browser.interceptor import Verdict
from surefoot.browser.recorder import Gesture, listen
from surefoot.browser.tab import Tab
from surefoot.browser.window import Window
from surefoot.core.errors import PageError
from surefoot.core.outcome import Outcome, Step, Write
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import spaced
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.signature import signature_of
from surefoot.perception.snapshotter import snapshot_of
from surefoot.policy.requests import Request
from surefoot.safety.cause import Cause
from surefoot.safety.gate import classify
from surefoot.safety.ledger import Ledger, Sending
from surefoot.safety.reads import Reads

_SECONDS_BETWEEN_LOOKS = 0.1


class Recording:
    def __init__(self, window: Window, on_step: Callable[[Step], None] = lambda _: None) -> None:
        self._window = window
        self._on_step = on_step
        self._ledger = Ledger()
        self._tabs: set[Tab] = set()
        self._steps: list[Step] = []
        self._secret_fills: set[Step] = set()
        self._idle: set[Step] = set()
        """These clicks were on no control. They count only if they cause a write or a navigation."""

    @property
    def steps(self) -> list[Step]:
        return [each for each in self._steps if each not in self._idle or each.outcome.writes or each.outcome.navigated]

    async def start(self) -> None:
        await self._window.inspect_with(self._inspect, self._window.rules.scope)
        await self._follow_new_tabs()

    async def until_closed(self) -> None:
        while not all(each.closed for each in self._window.tabs):
            await self._follow_new_tabs()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _follow_new_tabs(self) -> None:
        for tab in set(self._window.tabs) - self._tabs:
            self._tabs.add(tab)
            with contextlib.suppress(PageError):  # it may have closed already
                await listen(tab, self._hear)

    async def _inspect(self, request: Request) -> Verdict:
        """Adds a write to the last step, unless the page sent it by itself after loading."""
        outcome = self._steps[-1].outcome if self._steps else None
        cause = Cause(self._window.tab.url, by_a_person=True)
        if not outcome or classify(request, cause, self._window.traffic.own, Reads()) != "write":
            return Verdict()
        if outcome.navigated or (outcome.writes and request.kind != "Document"):
            return Verdict()
        write = Write(request.method, request.url)
        outcome.writes.append(write)
        self._ledger.enter(write, Sending(Cause()))
        return Verdict(on_answer=partial(self._ledger.answer, write))

    def _hear(self, gesture: Gesture) -> None:
        last = self._steps[-1] if self._steps else None
        match gesture["kind"]:
            case "arrive" if last:
                last.outcome.navigated, last.outcome.url = True, gesture["url"]
            case "navigate":
                arrived = Outcome("navigate", url=gesture["url"], navigated=True)
                self._add(Step("user", "navigate", {"url": gesture["url"]}, arrived))
            case "dialog":
                answer = {name: gesture[name] for name in ("accept", "text")}
                self._add(Step("user", "dialog", answer, Outcome("dialog")))
            case "typed" if last and last.action == "fill" and last not in self._secret_fills:
                last.params["text"] = gesture["value"]
            case "drop" if last and last.action == "click":
                page = snapshot_of(json.loads(gesture["page"]))
                if place := _element_of(gesture, page):
                    last.action, last.params = "drag", {"to": place.name}
                    last.destination = signature_of(place, page, False)
                    self._idle.discard(last)
            case "click" | "fill" | "select" | "check" | "upload" | "press" | "hover":
                page = snapshot_of(json.loads(gesture["page"]))
                if element := _element_of(gesture, page):
                    self._add_on(element, page, gesture)
                elif gesture["kind"] == "press":
                    self._add(Step("user", "press", {"key": gesture["key"]}, Outcome("press"), page.url))

    def _add_on(self, element: Element, page: Snapshot, gesture: Gesture) -> None:
        kind = gesture["kind"]
        if kind == "click" and (element.options or (element.tag == "input" and (element.is_toggle or element.is_file))):
            return  # its change is the step
        commits = kind == "click" and looks_like_commit(element)
        signature, params = signature_of(element, page, commits), _parameters(gesture, element)
        step = Step("user", kind, params, Outcome(kind), page.url, signature.identity, commits, signature=signature)
        last = self._steps[-1] if self._steps else None
        is_on_the_same = last and last.target and (last.target.role, last.target.name) == (element.role, element.name)
        if last and kind in ("fill", "check") and last.action == "click" and is_on_the_same and not last.outcome.writes:
            self._steps.pop()  # that click only focused the field
        if not element.interactive and kind == "click":
            self._idle.add(step)
        if gesture.get("secret"):
            self._secret_fills.add(step)
        self._add(step)

    def _add(self, step: Step) -> None:
        self._steps.append(step)
        if step not in self._idle:
            self._on_step(step)


def _element_of(gesture: Gesture, page: Snapshot) -> Element | None:
    """Returns the control that the event passed through, or else the text that was clicked."""
    by_number = {each.node.number: each for each in page.elements if each is not page.root}
    path = [by_number[number] for number in gesture["path"] if number in by_number]
    numbers = (*gesture["texts"], *gesture["path"][:1]) if gesture["kind"] in ("click", "hover", "drop") else ()
    texts = (by_number[each] for each in numbers if each in by_number)
    fallback = next((each for each in texts if each.role == "text"), None)
    if gesture["kind"] == "drop":  # it may be an empty column
        fallback = fallback or next((each for each in path if each.name), None)
    return next((each for each in path if each.interactive), fallback)


def _parameters(gesture: Gesture, element: Element) -> dict[str, object]:
    match gesture["kind"]:
        case "fill":
            name = "_".join(spaced(element.name).split()[:3]).upper()
            return {"text": f"{{{name if name[:1].isalpha() else 'PASSWORD'}}}" if gesture["secret"] else ""}
        case "select":
            return {"option": gesture["options"] if element.has("multiple") else "".join(gesture["options"])}
        case "check":
            return {"on": gesture["on"]}
        case "upload":
            return {"file": gesture["value"]}
        case "press":
            return {"key": gesture["key"]}
    return {"button": "right"} if gesture.get("right") else {}
