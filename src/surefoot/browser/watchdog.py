"""Noticing that a page's script will never end, and ending it. The page stays as it is, with what was typed in it."""

from __future__ import annotations

import asyncio
import contextlib
from typing import TYPE_CHECKING

from playwright.async_api import CDPSession

from surefoot.browser.cdp import Background, send
from surefoot.browser.document import script
from surefoot.core.errors import PageError

if TYPE_CHECKING:
    from surefoot.browser.tab import Tab

_SECONDS_STUCK = 10.0
_BEATS = 10
"""How often in that time the page is asked whether it is there."""
_MOST_DIALOGS_OF_ONE_SCRIPT = 10


class Watchdog:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._probes: dict[CDPSession, asyncio.Task[object]] = {}
        self._missed: dict[asyncio.Task[object], int] = {}
        self._defiant: set[asyncio.Task[object]] = set()
        """Probes that were still unanswered when their script was told to stop."""
        self._dialogs = 0
        self._stopped_on: int | None = None
        """The page on which a script was last stopped."""
        self._background = Background()
        self._background.start(self._watch())

    async def close(self) -> None:
        await self._background.cancel()

    def _probe(self, session: CDPSession) -> asyncio.Task[object]:
        """It is answered as soon as no script is running."""
        probe = self._probes.get(session)
        if not probe or probe.done():
            probe = self._probes[session] = self._background.start(send(session, "Runtime.evaluate", expression="0"))
        return probe

    async def _watch(self) -> None:
        tab = self._tab
        while not tab.closed:
            await asyncio.sleep(_SECONDS_STUCK / _BEATS)
            self._probes = {session: probe for session, probe in self._probes.items() if not probe.done()}
            is_excused = tab.dialog or tab.awaits_server or not tab.is_awaited
            probes = {} if is_excused else {self._probe(session): session for session in tab.sessions}
            self._missed = {probe: self._missed.get(probe, -1) + 1 for probe in probes}
            again = self._stopped_on == tab.navigations
            for probe, session in probes.items():
                if self._missed[probe] >= (_BEATS // 3 if again else _BEATS):
                    self._missed[probe] = 0
                    self._defiant = {probe, *(each for each in self._defiant if not each.done())}
                    self.stop("a script of the page would not end, and was stopped", session, for_good=again)

    def is_lost(self, session: CDPSession) -> bool:
        """A frame from another site cannot be stopped if its loop began before we had a session with it."""
        probe = self._probes.get(session)
        return probe is not None and probe in self._defiant and not probe.done()

    def note_dialog(self) -> bool:
        """Whether the script that has just opened a dialog has opened too many, and is being stopped."""
        session = self._tab.session
        earlier = self._probes.get(session)
        self._dialogs = self._dialogs + 1 if self._probe(session) is earlier else 1
        if self._dialogs >= _MOST_DIALOGS_OF_ONE_SCRIPT:
            self.stop("the page kept opening dialogs, and its script was stopped", session, for_good=True)
        return self._dialogs >= _MOST_DIALOGS_OF_ONE_SCRIPT

    def stop(self, why: str, session: CDPSession, *, for_good: bool) -> None:
        """`for_good` also cancels the page's timers, which would start the script again."""
        self._stopped_on = self._tab.navigations
        self._tab.mishaps[why] = None
        if for_good:  # sent first, so that it is the next thing to run
            self._background.start(send(session, "Runtime.evaluate", expression=script("main-world/calm")))
        self._background.start(send(session, "Runtime.terminateExecution"))

    async def calm(self) -> None:
        """Cancels the timers of a page that is still answering."""
        with contextlib.suppress(PageError):
            await self._tab.evaluate(script("main-world/calm"))
