"""Sends real mouse, keyboard and touch input, at full speed or at a person's pace.

A click on an element is armed first: `scripts/press.js` then cancels it if the element has moved or its row has
changed. Disarming gives a verdict: `hit`, `missed` (cancelled as it landed), `withheld` (the row changed after the
button went down) or `unseen` (no mouse event arrived). A document's `owner` is its parent document and frame element.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import math
import random
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Literal, NamedTuple

from surefoot.browser.cdp import send
from surefoot.browser.document import Document, Gone
from surefoot.browser.keys import MODIFIERS, KeyEvent, key_events, key_name, one_line, select_all_events
from surefoot.browser.tab import Interrupted, Tab
from surefoot.core.errors import PageError, Refused
from surefoot.core.options import Pace
from surefoot.core.snapshot import Node, Point

Button = Literal["left", "right", "middle"]

# A pause starts after the last event is handled, so these are shorter than the 95 and 120 ms that the page should see.
_KEY_SECONDS = (0.045, 0.085)
_PRESS_SECONDS = (0.06, 0.11)
_SECONDS_A_FIELD = 3.0
_PAINTS_FOR_A_FRAME = 4
_MOST_KEYS = 400
"""Longer text is inserted in one piece, like a paste."""


class Unreachable(PageError):
    """The element is visible, but a pointer cannot hit any point of it."""


class Witnesses(NamedTuple):
    """Lists the nodes, such as a row's cells, whose text must be unchanged since `version` for a click to go ahead."""

    numbers: Sequence[int] = ()
    version: int = 0


_NO_WITNESSES = Witnesses()


class Focus(NamedTuple):
    """Describes the field that has the focus after a click."""

    node: Node
    is_own: bool
    """It is true for the clicked element, and false for a field that the click opened."""
    kind: Literal["line", "lines", "rich", "code"]
    text: str
    is_inert: bool
    """It is true if no script listens to the field and the click started nothing. Text is then inserted, not typed."""

    @classmethod
    def told(cls, clicked: Node, by_page: dict[str, Any] | None) -> Focus | None:
        if not by_page:
            return None
        node = Node(clicked.document, by_page["number"])
        return cls(node, by_page["own"], by_page["kind"], by_page["text"], by_page.get("inert", False))


class Input:
    def __init__(self, current: Callable[[], Tab], pace: Pace, touch: bool) -> None:
        self._current = current
        self._human = pace == "human"
        self.touch = touch
        self.knows_listeners = False
        """It is true if no extension or injected script can listen for keys, so that every key listener is known."""
        self.pointer = Point(0, 0)
        self._pressed_in: Tab | None = None
        self.pace = pace
        self.left_field: Node | None = None
        """Holds the field that a fill has just left, which is the target of the next key press."""
        self.last_input = 0.0
        self.holding_open = False
        """It is true if a menu may be open only while hovered. The next move then goes in a straight line."""

    @property
    def pressing(self) -> bool:
        return self._pressed_in is not None

    @property
    def may_insert(self) -> bool:
        return self.knows_listeners and not self._human

    @property
    def position(self) -> Point:
        return self.pointer

    async def _input(self, work: Coroutine[Any, Any, None]) -> None:
        # The input has been delivered when it opens a dialog or closes the tab.
        with contextlib.suppress(Interrupted):
            await self._current().attempt(work)
        self.last_input = time.time()

    async def aim(self, node: Node, armed_with: Witnesses | None = None) -> Point:
        """Scrolls as needed, and returns a point in the top frame's viewport that hits the element."""
        tab = self._current()
        spot = [random.uniform(0.3, 0.7) if self._human else 0.5 for _ in "xy"]
        document = tab.document_of(node)
        found = await (tab.call(node, "aimAndArm", spot, *armed_with) if armed_with else tab.call(node, "aim", spot))
        scrolled = found.get("scrolled")
        while document.owner and "miss" not in found:
            if scrolled:
                await tab.attempt(document.call("nextPaint"))
            document, frame = document.owner
            through = "aimThroughFrameAndArm" if armed_with else "aimThroughFrame"
            found = await tab.call(Node(document.id, frame), through, found["x"], found["y"])
            scrolled = scrolled or found.get("scrolled")
        match found.get("miss"):
            case "hidden":
                raise Gone("it was hidden when the pointer arrived")
            case "covered":
                raise Refused("covered", "it is covered" + (found["by"] and f' by "{found["by"]}"'))
            case "unreachable":
                raise Unreachable("no pointer can reach it")
        if scrolled:  # input is routed by what was last painted
            await tab.attempt(document.call("nextPaint"))
            if document.id != node.document:
                await tab.attempt(document.call("nextPaint"))
        return Point(found["x"], found["y"])

    async def click(
        self, node: Node, witnesses: Witnesses = _NO_WITNESSES, button: Button = "left", count: int = 1
    ) -> Focus | None:
        """Raises `Gone`, having clicked nothing, if the element or a witness changed before the press landed."""
        return await self._guarded_press(node, witnesses, lambda point: self.click_at(point, button, count))

    async def confirm(self, node: Node, witnesses: Witnesses) -> None:
        if not await self._current().call(node, "stillTrue", *witnesses):
            raise Gone("it changed as it was reached")

    async def click_by_script(self, node: Node) -> None:
        await self._input(self._current().document_of(node).call("click", node.number))

    async def press_on(self, node: Node, witnesses: Witnesses) -> None:
        try:
            await self._guarded_press(node, witnesses, self.press)
        except Gone:
            await self.release()
            raise

    async def _guarded_press(
        self, node: Node, witnesses: Witnesses, press: Callable[[Point], Coroutine[Any, Any, None]]
    ) -> Focus | None:
        tab = self._current()
        document = tab.document_of(node)
        try:
            await press(await self.aim(node, armed_with=witnesses))
        finally:
            verdict, focus = "hit", None
            with contextlib.suppress(PageError):  # the press took the page away, or opened a dialog
                verdict, focus = await tab.attempt(_disarm(document))
        if verdict == "withheld":
            raise PageError("its row changed while the button was down, so the click was held back")
        if verdict == "missed":
            raise Gone("it moved or changed as the pointer arrived")
        if verdict == "unseen" and document.owner:  # a frame takes input only once it has been painted where it is
            for _ in range(_PAINTS_FOR_A_FRAME):
                await tab.attempt(document.call("nextPaint"))
            raise Gone("the press did not reach its frame")
        return Focus.told(node, focus)

    async def click_at(self, point: Point, button: Button = "left", count: int = 1) -> None:
        page, self.left_field = self._current().page, None
        if self.touch and button == "left":
            for _ in range(count):
                await self._input(page.touchscreen.tap(*point))
            return
        if not self._human:
            self.pointer = point
            await self._input(page.mouse.click(*point, button=button, click_count=count))
            return
        await self.move(point)
        for nth in range(1, count + 1):
            await self._input(page.mouse.down(button=button, click_count=nth))
            await self._pause(*_PRESS_SECONDS)
            await self._input(page.mouse.up(button=button, click_count=nth))

    async def move(self, to: Point, steps: int = 1) -> None:
        mouse, start = self._current().page.mouse, self.pointer
        distance = math.dist(start, to)
        if self._human:
            steps = max(steps, min(24, 6 + int(distance / 40)))
        arcs, self.holding_open = self._human and not self.holding_open, False
        bulge = random.uniform(0.04, 0.12) * random.choice((-1, 1)) if arcs else 0
        dx, dy = to.x - start.x, to.y - start.y
        for step in range(1, steps):
            along = (1 - math.cos(math.pi * step / steps)) / 2
            offset = bulge * math.sin(math.pi * along)
            await self._input(mouse.move(start.x + dx * along - dy * offset, start.y + dy * along + dx * offset))
            await self._pause(0.004, 0.012)
        await self._input(mouse.move(*to))
        self.pointer = to

    async def press(self, at: Point | None = None) -> None:
        if at:
            await self.move(at)
        self._pressed_in = self._current()
        await self._input(self._pressed_in.page.mouse.down())

    async def release(self) -> None:
        tab, self._pressed_in = self._pressed_in, None
        if tab:
            with contextlib.suppress(PageError):
                await tab.attempt(tab.page.mouse.up())

    async def rest(self) -> None:
        """Releases the button. At a person's pace, it also moves the pointer off the page."""
        await self.release()
        if self._human and not self.touch and self.pointer.x > 0:
            await self.move(Point(-1, self.pointer.y))

    async def wheel(self, at: Point, dx: float, dy: float) -> None:
        await self.move(at)
        await self._input(self._current().page.mouse.wheel(dx, dy))

    async def key(self, combination: str) -> None:
        keyboard, name = self._current().page.keyboard, key_name(combination)
        try:
            await self._input(keyboard.press(name))
        except PageError as error:
            for held in MODIFIERS.intersection(name.split("+")):  # they were pressed before the invalid key
                await self._input(keyboard.up(held))
            raise Refused("invalid", f"key: {error}") from None

    async def repeat(self, key: str, times: int) -> None:
        if self._human:
            for _ in range(times):
                await self.key(key)
        else:
            await self._send(key_events(key) * times)

    async def insert(self, text: str, into: Node) -> None:
        """Inserts text as an input method would. In a one-line field, line breaks become spaces, or they would act as Enter."""
        await self._insert(await self._fit_line_breaks(text, into))

    async def _insert(self, text: str) -> None:
        if text:
            await self._input(self._current().page.keyboard.insert_text(text))

    async def _fit_line_breaks(self, text: str, into: Node | None) -> str:
        tab = self._current()
        documents = [each for each in tab.documents if not into or each.id == into.document]
        if one_line(text) == text:
            return text
        for document in documents:
            with contextlib.suppress(Gone):
                if await tab.attempt(document.call("focusIsOneLine")):
                    return one_line(text)
        return text

    async def type(self, text: str, into: Node | None = None, over: bool = False, slowly: bool = False) -> None:
        """Presses a key for each character that has one. A tab or a line break is put in as text: its key would act.

        Keys for `into` are kept from the rest of the page, and if no script listens to it, the text is inserted whole.
        `over` selects all first. `slowly` waits for each key.
        """
        text = await self._fit_line_breaks(text, into)
        runs = [(False, text)] if len(text) > _MOST_KEYS else _runs(text)
        keys = sum(len(run) for has_keys, run in runs if has_keys)
        may_insert = self.may_insert and bool(text) and not slowly
        if into and await self._current().call(into, "expectText", keys, may_insert, over):
            await self._insert(text)
            return
        pause_scale = min(1.0, _SECONDS_A_FIELD / (len(text) * _KEY_SECONDS[1] or 1))
        waiting = select_all_events() if over else []
        for has_keys, run in runs:
            if not has_keys:
                await self._send(waiting)
                await self._insert(run)
                waiting = []
                continue
            for character in run:
                waiting += key_events(character)
                if self._human or slowly:
                    await self._send(waiting)
                    await self._pause(_KEY_SECONDS[0] * pause_scale, _KEY_SECONDS[1] * pause_scale, always=slowly)
                    waiting = []
        await self._send(waiting)

    async def _send(self, events: list[KeyEvent]) -> None:
        """Sends the events concurrently, which is safe because the browser delivers them in order."""

        async def together() -> None:
            await asyncio.gather(*(send(session, "Input.dispatchKeyEvent", **each) for each in events))

        session = self._current().session
        if events:
            await self._input(together())

    async def _pause(self, shortest: float, longest: float, always: bool = False) -> None:
        if self._human or always:
            await asyncio.sleep(random.uniform(shortest, longest))


async def _disarm(document: Document) -> tuple[str, dict[str, Any] | None]:
    """Disarms the document and its ancestors. Returns the outcome of the press, and the focused field."""
    try:
        reply = await document.call("disarm")
        return reply["verdict"], reply["focus"]
    finally:
        if document.owner:
            await _disarm(document.owner[0])


def _runs(text: str) -> list[tuple[bool, str]]:
    """Splits text into runs of printable ASCII, which has keys, and runs of anything else."""
    return [(has_keys, "".join(run)) for has_keys, run in itertools.groupby(text, lambda each: " " <= each <= "~")]
