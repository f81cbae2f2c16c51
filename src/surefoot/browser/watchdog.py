"""Detects a page script that never ends, and stops it. The page stays open and keeps what was typed into it."""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import dataclass
from typing import Any, Protocol

from playwright.async_api import CDPSession

from surefoot.browser.cdp import Background, send
from surefoot.browser.document import script
from surefoot.core.errors import PageError
from surefoot.core.settings import settings
from surefoot.core.snapshot import NativeDialog

_PROBES_PER_LIMIT = 10
"""The page is probed this many times within the time limit."""
_LEAST_SHARE = 0.1
"""A script is charged at least this share of the elapsed time, so that one that only blocks is stopped too."""
_MOST_DIALOGS_OF_ONE_SCRIPT = 10


class Page(Protocol):
    session: CDPSession
    navigations: int
    awaits_server: bool
    interventions: dict[str, None]

    @property
    def sessions(self) -> list[CDPSession]: ...
    @property
    def closed(self) -> bool: ...
    @property
    def loading(self) -> bool: ...
    @property
    def is_awaited(self) -> bool: ...
    @property
    def dialog(self) -> NativeDialog | None: ...
    async def evaluate(self, source: str, /) -> Any: ...


@dataclass
class _Stall:
    seconds: float = 0.0
    thread_time: float | None = None
    while_loading: bool = False

    def charge(self, thread_time: float | None, passed: float) -> None:
        """Adds processor time if it is known, not elapsed time, so that a busy machine does not make a script overdue."""
        is_known = thread_time is not None and self.thread_time is not None
        used = (thread_time or 0) - (self.thread_time or 0) if is_known else passed
        self.seconds += max(used, passed * _LEAST_SHARE)
        self.thread_time = thread_time


class Watchdog:
    def __init__(self, tab: Page) -> None:
        self._tab = tab
        self._limit = settings().script_seconds
        self._probes: dict[CDPSession, asyncio.Task[object]] = {}
        self._stalls: dict[asyncio.Task[object], _Stall] = {}
        self._unstoppable: set[asyncio.Task[object]] = set()
        """Holds the probes that were still unanswered when their script was told to stop."""
        self._dialogs = 0
        self._stopped_on: int | None = None
        """Holds the tab's navigation count when a script was last stopped."""
        self._background = Background()
        self._background.start(self._watch())

    async def close(self) -> None:
        await self._background.cancel()

    def _probe(self, session: CDPSession) -> asyncio.Task[object]:
        """Returns a task that finishes as soon as no script is running."""
        probe = self._probes.get(session)
        if not probe or probe.done():
            probe = self._probes[session] = self._background.start(send(session, "Runtime.evaluate", expression="0"))
        return probe

    async def _watch(self) -> None:
        tab, interval = self._tab, min(1.0, self._limit / _PROBES_PER_LIMIT)
        self._background.start(send(tab.session, "Performance.enable"))
        while not tab.closed:
            await asyncio.sleep(interval)
            self._probes = {session: probe for session, probe in self._probes.items() if not probe.done()}
            is_exempt = tab.dialog or tab.awaits_server or not tab.is_awaited
            probes = {} if is_exempt else {self._probe(session): session for session in tab.sessions}
            stalled = probes.keys() & self._stalls.keys()
            self._stalls = {probe: self._stalls.get(probe) or _Stall(while_loading=tab.loading) for probe in probes}
            for probe in stalled:
                self._stalls[probe].charge(await self._thread_time(probes[probe], interval), interval)
                if not probe.done():
                    self._stop_if_overdue(probe, probes[probe])

    async def _thread_time(self, session: CDPSession, patience: float) -> float | None:
        """Returns the script thread's processor time, which the browser reports even while a script runs."""
        with contextlib.suppress(PageError, TimeoutError):
            found = await asyncio.wait_for(send(session, "Performance.getMetrics"), patience * _PROBES_PER_LIMIT / 2)
            return next((each["value"] for each in found["metrics"] if each["name"] == "ThreadTime"), None)
        return None

    def _stop_if_overdue(self, probe: asyncio.Task[object], session: CDPSession) -> None:
        """Stops an overdue script. A loading page gets more time, and a page that was stopped before gets less."""
        stall, again = self._stalls[probe], self._stopped_on == self._tab.navigations
        limit = self._limit * (1 / 3 if again else 2 if stall.while_loading else 1)
        if stall.seconds >= limit:
            stall.seconds = 0
            self._unstoppable = {probe, *(each for each in self._unstoppable if not each.done())}
            why = "a script of the page would not end, and was stopped"
            self.stop(
                f"{why}, so the page may be broken; SUREFOOT_SCRIPT_SECONDS allows it longer", session, for_good=again
            )

    def is_lost(self, session: CDPSession) -> bool:
        """Returns whether a frame is hung for good, as a cross-site one is if its loop began before we attached."""
        probe = self._probes.get(session)
        return probe is not None and probe in self._unstoppable and not probe.done()

    def note_dialog(self) -> bool:
        """Counts a dialog. If one script has opened too many, it stops the script and returns True."""
        session = self._tab.session
        earlier = self._probes.get(session)
        self._dialogs = self._dialogs + 1 if self._probe(session) is earlier else 1
        if self._dialogs >= _MOST_DIALOGS_OF_ONE_SCRIPT:
            self.stop("the page kept opening dialogs, and its script was stopped", session, for_good=True)
        return self._dialogs >= _MOST_DIALOGS_OF_ONE_SCRIPT

    def stop(self, why: str, session: CDPSession, *, for_good: bool) -> None:
        """Stops the running script. `for_good` also cancels the page's timers, which would start it again."""
        self._stopped_on = self._tab.navigations
        self._tab.interventions[why] = None
        if for_good:  # sent first, so that it is the next thing to run
            self._background.start(send(session, "Runtime.evaluate", expression=script("main-world/calm")))
        self._background.start(send(session, "Runtime.terminateExecution"))

    async def calm(self) -> None:
        """Cancels the timers of a page that still responds."""
        with contextlib.suppress(PageError):
            await self._tab.evaluate(script("main-world/calm"))
