"""Defines a session: one page that stays open between calls, for `surefoot open` and the MCP server."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from surefoot.api.browser import Browser
from surefoot.api.page import Page
from surefoot.core.errors import PageError, UsageError
from surefoot.core.events import Listener
from surefoot.core.options import RunOptions
from surefoot.core.outcome import Outcome
from surefoot.perception.view import change
from surefoot.policy.address_secrets import by_names
from surefoot.policy.addresses import full_url
from surefoot.policy.rules import Rules

_MOST_LINES_OF_CHANGE = 6


class Session:
    """Applies `options` to its page. Only the actor `user` can widen the allowed hosts by opening a URL."""

    def __init__(
        self,
        browser: Browser,
        options: Mapping[str, Any] = {},
        *,
        actor: str = "user",
        listener: Listener | None = None,
        recipes: Path | None = None,
    ) -> None:
        self.recipes = recipes
        """The actor may save recipes in this folder, and replay them from it."""
        self._browser = browser
        self._options = options
        self._actor = actor
        self._listener = listener
        self._page: Page | None = None

    @property
    def page(self) -> Page:
        if not self._page:
            raise UsageError("no page is open: open a URL first")
        return self._page

    @property
    def is_open(self) -> bool:
        return self._page is not None

    @property
    def is_lost(self) -> bool:
        """Returns True if the browser closed or crashed while the page was open."""
        return self._page is not None and all(tab.closed for tab in self._page._window.tabs)

    async def open(self, url: str, **options: Any) -> Outcome:
        """Navigates to a URL, or to a path on the current site. The outcome's `change` holds the whole view."""
        address = self._address(url)
        Rules.of(RunOptions.of(options), address)  # validates the options before a browser starts
        if not self._page:
            self._page = await self._browser.open(**self._options)
            self._page._actor = self._actor
            if self._listener:
                self._page.subscribe(self._listener)
        if self._actor == "user":
            self._page._hold_options(options, address)
            address = by_names(address)
        outcome = await self._page.do("navigate", url=address)
        if outcome.ok or outcome.http_status:
            outcome.change = str(await self._page.observe()).splitlines()
        return outcome

    async def start_at(self, url: str) -> str:
        """Returns the start URL for a run. Runs trust their start, so one that the page may not reach is refused."""
        address = self._address(url)
        if not self._page:
            await self.open("about:blank")
        if why := self.page._window.rules.scope.bars(address):
            raise UsageError(why)
        return address

    def _address(self, url: str) -> str:
        return urljoin(self._page.url, url) if self._page and url.startswith("/") else full_url(url)

    def max_changes(self, asked: int | None) -> int | None:
        """Returns the lower of the requested limit and the session's own."""
        return min((each for each in (asked, self._options.get("max_changes")) if each is not None), default=None)

    def hold_options(self, options: Mapping[str, Any]) -> None:
        """Applies the options until the session ends."""
        self.page._hold_options(options)

    async def meanwhile(self) -> list[str]:
        """Returns lines that describe how the page has changed since the last command read it."""
        if not (self._page and (before := self._page._snapshotter.latest)) or self._page._window.tab.crashed:
            return []
        try:
            now = await self._page._driver().look(whole=before.whole)
        except PageError:  # the command itself will hit the same error, and report it
            return []
        if now.dialog:
            return [] if before.dialog else [f"a dialog has opened: {now.dialog}"]
        lines = change(before, now)
        left_out = len(lines) - _MOST_LINES_OF_CHANGE
        return lines[:_MOST_LINES_OF_CHANGE] + ([f"and {left_out} more lines"] if left_out > 0 else [])

    async def close(self) -> None:
        self._page = None
        await self._browser.close()
