"""Waits for a page to settle: for the requests, timers and animations that an action started, and for nothing else. It uses no
fixed sleep, and does not wait for an idle network.

It first waits while the page is busy: loading, writing, or about to open a popup. It then waits while the page reacts:
until the action's requests have ended, and each frame reports that it is quiet. Reacting is given a few seconds, or 30
while text streams in.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from surefoot.browser.document import SECONDS_STILL_QUIET, Document
from surefoot.browser.tab import Tab
from surefoot.browser.window import Window
from surefoot.core.errors import PageError

_POLL_SECONDS = 0.004
_SECONDS_TO_ARRIVE = 5.0
"""A popup or a download that the page has requested is awaited for this long."""
_SECONDS_OF_REACTING = 5.0
"""A page that never stops setting timers or fetching counts as settled after this long."""
_SECONDS_OF_STREAMING = 30.0
_SECONDS_TO_REPLY = 0.5
_SECONDS_OF_ANY_PAGE = 1e9
"""A moment this long ago precedes the page, so every timer counts as set since then."""


@dataclass
class Moment:
    """Records the state of a window just before an action."""

    window: Window
    at: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.tab: Tab = self.window.tab
        self.navigations = self.tab.navigations
        self.popups_asked = self.tab.popups_asked
        self.tabs_opened = self.window.tabs_opened
        self.downloads = len(self.window.downloads)
        self.requests = self.window.traffic.started
        self._clocks = {each.id: each.clock_at(self.at) for each in self.tab.documents}
        self.pointer = self.window.input.position
        self.press_restyled = False
        """It is true once a press has changed its element's class or style, or landed on a canvas."""
        self.is_streaming = False
        self.versions: dict[str, int] = {}
        """Maps each document to its version when it was last found idle."""
        self.found_quiet: object = None
        """Holds the state in which the page was last found idle, so that the check need not be repeated."""
        self.found_quiet_at = 0.0

    def in_clock_of(self, document: Document) -> float:
        return self._clocks.get(document.id, document.clock_at(self.at))

    @property
    def age(self) -> float:
        return time.monotonic() - self.at

    @property
    def awaits_download(self) -> bool:
        came = len(self.window.downloads) > self.downloads or self.window.failed_downloads
        return not came and self.age < _SECONDS_TO_ARRIVE


async def settle(
    since: Moment,
    *,
    limit: float,
    writing: Callable[[], bool] = lambda: False,
    patience: float = 1.0,
) -> bool:
    """Returns False if the page was still loading or writing after `limit` seconds.

    `patience` is the longest timer worth waiting for. A native dialog ends the wait.
    """
    window = since.window
    deadline = time.monotonic() + limit
    reacting_until = time.monotonic() + _SECONDS_OF_REACTING + patience

    def popup_due() -> bool:
        asked = since.tab.popups_asked - since.popups_asked
        came = window.tabs_opened - since.tabs_opened + len(window.downloads) - since.downloads
        return asked > came and since.age < _SECONDS_TO_ARRIVE

    def busy() -> bool:
        return window.tab.loading or bool(window.arriving) or writing() or popup_due()

    while (now := time.monotonic()) < deadline:
        tab = window.tab
        if tab.dialog:
            return True
        if busy():
            reacting_until = now + _SECONDS_OF_REACTING + patience
        elif now > reacting_until and not (since.is_streaming and since.age < _SECONDS_OF_STREAMING):
            return True
        elif not window.traffic.busy_since(since.at):
            requests = window.traffic.started
            situation = (tab, tab.disturbances, requests, patience)  # any new gesture or request changes it
            if situation == since.found_quiet and now - since.found_quiet_at < SECONDS_STILL_QUIET:
                return True
            quiet = await _quiet(tab, since, patience, min(deadline, max(reacting_until, now + 1)) - now)
            if quiet and tab is window.tab and requests == window.traffic.started and not busy():
                since.found_quiet, since.found_quiet_at = situation, time.monotonic()
                return True
        await asyncio.sleep(_POLL_SECONDS)
    return not busy()


async def may_change(window: Window, seconds: float) -> bool:
    """Returns whether a pending request, timer or socket could change the page within `seconds`. It is always true of a page
    that loaded before we attached, since its pending work is unknown.
    """
    tab = window.tab
    if (
        window.loaded_before_attach
        or tab.loading
        or tab.dialog
        or window.traffic.in_flight
        or window.traffic.has_streams
    ):
        return True
    since_ever = Moment(window, at=time.monotonic() - _SECONDS_OF_ANY_PAGE)
    return not await _quiet(tab, since_ever, seconds, 0)


async def has_timers(since: Moment, seconds: float) -> bool:
    """Returns whether a timer of at most `seconds`, set since that moment, is still pending."""
    asked = (each.call("hasTimers", since.in_clock_of(each), seconds * 1000) for each in since.window.tab.documents)
    return True in await asyncio.gather(*asked, return_exceptions=True)


async def was_polled(tab: Tab, url: str, body: str) -> bool:
    """Returns whether one of the page's polling timers sent the request, or False if the page is too busy to reply."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS_TO_REPLY):
            asked = (each.call("wasPolled", url, body) for each in tab.documents)
            return True in await asyncio.gather(*asked, return_exceptions=True)
    return False


async def _quiet(tab: Tab, since: Moment, patience: float, limit: float) -> bool:
    """Asks every frame to wait until it stops reacting, notes their answers in `since`, and returns whether all did.

    A frame says "marked" if it is quiet and the press restyled its element, and "downloading" if it has asked for a file.
    """

    async def ask() -> list[bool]:
        await tab.top()
        idle_states = ("quiet", "marked") if since.awaits_download else ("quiet", "marked", "downloading")
        documents = tab.documents
        asked = (each.quiet(since.in_clock_of(each), patience * 1000, limit * 1000) for each in documents)
        answers = [
            each if isinstance(each, tuple) else ("gone", -1)
            for each in await asyncio.gather(*asked, return_exceptions=True)
        ]
        states = [state for state, _ in answers]
        since.versions = {each.id: version for each, (_, version) in zip(documents, answers, strict=True)}
        since.press_restyled, since.is_streaming = "marked" in states, "streaming" in states
        return [each in idle_states for each in states]

    try:
        async with asyncio.timeout(limit + 1):
            return all(await tab.read(ask()))
    except (PageError, TimeoutError):
        return False
