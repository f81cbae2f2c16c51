"""Finds the element that a person who shares the window is pointing at, for goals such as "click this one"."""

from __future__ import annotations

import contextlib
import time

from surefoot.browser.tab import Tab
from surefoot.core.errors import PageError
from surefoot.core.snapshot import Element, Node, Snapshot

_SECONDS_REMEMBERED = 30.0
"""This leaves time to turn to a terminal and type the goal."""


def follow_pointer(tab: Tab) -> None:
    """Tracks the pointer as soon as each page loads, since a person may point before Surefoot has read the page."""

    async def start(_: object) -> None:
        with contextlib.suppress(PageError):
            await (await tab.top()).call("lingered")

    tab.page.on("domcontentloaded", start)


async def pointed_at(tab: Tab, page: Snapshot, since: float) -> Element | None:
    """Returns the element that the pointer last rested on. A rest that began before `since` may be ours, and is ignored."""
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
