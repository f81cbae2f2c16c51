"""A page to work: by single actions, or by whole goals."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.agent.run import Run
from surefoot.browser.window import Window
from surefoot.core.events import Events, Listener
from surefoot.core.options import RunOptions
from surefoot.core.outcome import Outcome
from surefoot.core.result import Result
from surefoot.perception.eyes import Eyes


class Page:
    """The current tab of a window. It follows a popup that opens, and comes back when that closes."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._eyes = Eyes(window)
        self._events = Events()
        self.closed = False

    @property
    def url(self) -> str:
        return self._window.tab.url

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Calls `listener`, sync or async, with each event. Returns the function that ends the subscription."""
        return self._events.subscribe(listener)

    async def do(self, action: str, /, **params: Any) -> Outcome:
        """One action of the registry, with exact parameters."""
        return await Driver(self._window, self._eyes, events=self._events).do(action, **params)

    async def run(self, goal: str, **options: Any) -> Result:
        """Carries out a goal, from this page unless `url` is given."""
        open_url = None if self.url == "about:blank" else self.url
        return await self._carry_out(Run(Brief.of(goal, RunOptions.of(options), open_url), self._events))

    async def _carry_out(self, run: Run) -> Result:
        return await run.carry_out(self._window, self._eyes)

    async def close(self) -> None:
        if not self.closed:
            self.closed = True
            await self._window.close()
