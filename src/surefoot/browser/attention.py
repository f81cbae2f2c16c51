"""What a person who shares the window is pointing at. It is asked of the page each time, and kept nowhere."""

from __future__ import annotations

import contextlib
import time

from surefoot.browser.tab import Tab
from surefoot.core.errors import PageError
from surefoot.core.snapshot import Element, Node, Snapshot

_SECONDS_REMEMBERED = 30.0
"""Time enough to turn to a terminal and type "click this one"."""


def follow_pointer(tab: Tab) -> None:
    """From the moment that each page has loaded, since a person may go there and point before anything has looked."""

    async def start(_: object) -> None:
        with contextlib.suppress(PageError):
            await (await tab.top()).call("lingered")

    tab.page.on("domcontentloaded", start)


async def pointed_at(tab: Tab, page: Snapshot, since: float) -> Element | None:
    """What a pointer last lingered on. A stay that began before `since` may have been our own pointer's."""
    stays = []
    for document in tab.documents:
        with contextlib.suppress(PageError):
            if stay := await tab.attempt(document.call("lingered")):
                stays.append((stay["began"] / 1000, stay["ended"] / 1000, document.id, stay["numbers"]))
    began, ended, where, numbers = max(stays, default=(0, 0, "", []))
    if began <= since or time.time() - ended > _SECONDS_REMEMBERED:
        return None
    under = [element for number in numbers if (element := page.by_node.get(Node(where, number)))]
    return next((each for each in under if each.interactive), under[0] if under else None)
