"""Reports what a person does in a tab, so that it can be recorded. It neither changes nor delays the page."""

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
    """Reports each gesture from now on, in the current page and every later one."""
    session = tab.session
    page_navigated = needs_answer = False

    def on_asked(event: dict[str, Any]) -> None:
        nonlocal page_navigated
        page_navigated |= event["frameId"] == tab.frame_id and event["disposition"] == "currentTab"

    def on_arrival(event: dict[str, Any]) -> None:
        nonlocal page_navigated
        if event["frame"]["id"] == tab.frame_id:
            hear({"kind": "arrive" if page_navigated else "navigate", "url": event["frame"]["url"]})
            page_navigated = False

    def on_dialog(event: dict[str, Any]) -> None:
        nonlocal needs_answer
        needs_answer = event["type"] in ("confirm", "prompt")

    def on_answer(event: dict[str, Any]) -> None:
        if needs_answer:
            hear({"kind": "dialog", "accept": event["result"], "text": event["userInput"] or None})

    async def on_frame(frame: Frame) -> None:
        """Listens in a cross-site frame, which has its own process and CDP session. Other frames have neither."""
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
