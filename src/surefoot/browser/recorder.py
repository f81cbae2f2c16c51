"""Listening to a person at the browser. Nothing is changed or held up."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable
from typing import Any

from playwright.async_api import CDPSession, Frame
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import send
from surefoot.browser.document import bundle
from surefoot.browser.tab import Tab
from surefoot.core.errors import PageError

Gesture = dict[str, Any]
"""Its `kind` is one that `scripts/record.js` reports; or `dialog`, `navigate` (by the address bar) or `arrive`."""

_WORLD, _BINDING = "surefoot recorder", "surefootRecord"


async def listen(tab: Tab, hear: Callable[[Gesture], None]) -> None:
    """From now on, in the tab's page and in each that follows it."""
    session = tab.session
    page_asked = asks = False

    def on_asked(event: dict[str, Any]) -> None:
        nonlocal page_asked
        page_asked |= event["frameId"] == tab.frame_id and event["disposition"] == "currentTab"

    def on_arrival(event: dict[str, Any]) -> None:
        nonlocal page_asked
        if event["frame"]["id"] == tab.frame_id:
            hear({"kind": "arrive" if page_asked else "navigate", "url": event["frame"]["url"]})
            page_asked = False

    def on_dialog(event: dict[str, Any]) -> None:
        nonlocal asks
        asks = event["type"] in ("confirm", "prompt")

    def on_answer(event: dict[str, Any]) -> None:
        if asks:
            hear({"kind": "dialog", "accept": event["result"], "text": event["userInput"] or None})

    async def on_frame(frame: Frame) -> None:
        """A frame from another site has a process, and so a session, of its own. Any other has none to give."""
        if frame.parent_frame and frame not in listened:
            with contextlib.suppress(PlaywrightError, PageError):
                own = await tab.page.context.new_cdp_session(frame)
                listened.add(frame)
                await send(own, "Page.enable")
                await _report_gestures(own, hear)

    listened: set[Frame] = set()
    tab.page.on("framenavigated", on_frame)
    session.on("Page.frameRequestedNavigation", on_asked)
    session.on("Page.frameNavigated", on_arrival)
    session.on("Page.javascriptDialogOpening", on_dialog)
    session.on("Page.javascriptDialogClosed", on_answer)
    await _report_gestures(session, hear)
    for frame in tab.page.frames:
        await on_frame(frame)


async def _report_gestures(session: CDPSession, hear: Callable[[Gesture], None]) -> None:
    def on_report(event: dict[str, Any]) -> None:
        if event["name"] == _BINDING:
            hear(json.loads(event["payload"]))

    session.on("Runtime.bindingCalled", on_report)
    await send(session, "Runtime.enable")
    await send(session, "Runtime.addBinding", name=_BINDING, executionContextName=_WORLD)
    await send(
        session, "Page.addScriptToEvaluateOnNewDocument", source=bundle("record"), worldName=_WORLD, runImmediately=True
    )
