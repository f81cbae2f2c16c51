"""Lets a person watch and control a window remotely: it streams the screen, and forwards their mouse and keyboard."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import math
import time
from dataclasses import dataclass
from typing import Any, Literal

from surefoot.browser.cdp import Background, send
from surefoot.browser.input import Button
from surefoot.browser.tab import Tab
from surefoot.browser.window import Window
from surefoot.core.errors import PageError
from surefoot.core.snapshot import Point

_SECONDS_BETWEEN_FRAMES = 0.06
_SECONDS_TO_WAIT = 0.5
"""A change of tab is noticed within this time."""
_SECONDS_FOR_A_FIRST_FRAME = 1.5


@dataclass(frozen=True)
class RemoteInput:
    """`x` and `y` are fractions of the picture."""

    kind: Literal["move", "down", "up", "wheel", "key", "text"]
    x: float = 0
    y: float = 0
    button: Button = "left"
    clicks: int = 1
    dx: float = 0
    dy: float = 0
    text: str = ""


class Remote:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._streamed_tab: Tab | None = None
        self._start_again_at = math.inf
        """The screencast is restarted then if no frame has come, as can happen when it starts during a navigation."""
        self._frame = (0, b"")
        self._size = (0.0, 0.0)
        self._new_frame = asyncio.Event()
        self._background = Background()

    async def frame(self, after: int) -> tuple[int, bytes]:
        """Returns the number and JPEG of the current tab's newest frame. It waits briefly for one newer than `after`."""
        with contextlib.suppress(TimeoutError, PageError):
            async with asyncio.timeout(_SECONDS_TO_WAIT):
                if self._streamed_tab is not (tab := self._window.tab) or time.monotonic() > self._start_again_at:
                    self._start_again_at = time.monotonic() + _SECONDS_FOR_A_FIRST_FRAME
                    await asyncio.shield(self._background.start(self._switch_screencast(tab)))
                if self._frame[0] == after:
                    self._new_frame.clear()
                    await self._new_frame.wait()
        return self._frame

    async def still(self) -> bytes:
        """Returns a PNG of the current tab as it is now. The page is not touched, so a step may be under way."""
        tab = self._window.tab
        reply = await tab.read(send(tab.session, "Page.captureScreenshot", optimizeForSpeed=True))
        return base64.b64decode(reply["data"])

    def point_of(self, given: RemoteInput) -> Point:
        return Point(given.x * self._size[0], given.y * self._size[1])

    async def work(self, given: RemoteInput) -> None:
        tab, input = self._window.tab, self._window.input
        if given.kind == "key":
            return await input.key(given.text)
        if given.kind == "text":
            return await input.type(given.text)
        mouse = tab.page.mouse
        await tab.attempt(mouse.move(*self.point_of(given)))
        if given.kind == "wheel":
            await tab.attempt(mouse.wheel(given.dx, given.dy))
        elif given.kind != "move":
            press = mouse.down if given.kind == "down" else mouse.up
            await tab.attempt(press(button=given.button, click_count=given.clicks))
        return None

    async def close(self) -> None:
        await self._background.cancel()
        await self._switch_screencast(None)

    async def _switch_screencast(self, tab: Tab | None) -> None:
        before, self._streamed_tab = self._streamed_tab, tab
        if before:
            before.session.remove_listener("Page.screencastFrame", self._on_frame)
            with contextlib.suppress(PageError, TimeoutError):
                await asyncio.wait_for(send(before.session, "Page.stopScreencast"), _SECONDS_TO_WAIT)
        if tab:
            tab.session.on("Page.screencastFrame", self._on_frame)
            await send(tab.session, "Page.startScreencast", format="jpeg", quality=80)

    def _on_frame(self, event: dict[str, Any]) -> None:
        async def acknowledge(tab: Tab) -> None:
            await asyncio.sleep(_SECONDS_BETWEEN_FRAMES)
            await send(tab.session, "Page.screencastFrameAck", sessionId=event["sessionId"])

        about = event["metadata"]
        zoom = about["pageScaleFactor"] or 1  # a phone shrinks a page that was not made for it
        self._size = (about["deviceWidth"] / zoom, about["deviceHeight"] / zoom)
        self._frame = (self._frame[0] + 1, base64.b64decode(event["data"]))
        self._start_again_at = math.inf
        self._new_frame.set()
        if self._streamed_tab:
            self._background.start(acknowledge(self._streamed_tab))
