"""Listening to a person at the browser. Nothing is changed or held up."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from surefoot.browser.cdp import send
from surefoot.browser.document import bundle
from surefoot.browser.tab import Tab

Gesture = dict[str, Any]
"""Its `kind` is one that `scripts/record.js` reports; or `dialog`, `navigate` (by the address bar) or `arrive`."""

_WORLD, _BINDING = "surefoot recorder", "surefootRecord"


async def listen(tab: Tab, hear: Callable[[Gesture], None]) -> None:
    """From now on, in the tab's page and in each that follows it."""
    session = tab.session
    page_asked = asks = False

    def on_report(event: dict[str, Any]) -> None:
        if event["name"] == _BINDING:
            hear(json.loads(event["payload"]))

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

    session.on("Runtime.bindingCalled", on_report)
    session.on("Page.frameRequestedNavigation", on_asked)
    session.on("Page.frameNavigated", on_arrival)
    session.on("Page.javascriptDialogOpening", on_dialog)
    session.on("Page.javascriptDialogClosed", on_answer)
    await send(session, "Runtime.enable")
    await send(session, "Runtime.addBinding", name=_BINDING, executionContextName=_WORLD)
    await send(
        session, "Page.addScriptToEvaluateOnNewDocument", source=bundle("record"), worldName=_WORLD, runImmediately=True
    )
