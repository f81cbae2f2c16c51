"""One page that lasts from call to call, behind the session commands and the MCP server."""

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
    """`options` hold for its page. An `actor` other than the user cannot widen them by the addresses that it opens."""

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
        """The folder in which its actor may keep recipes, and from which it may replay them."""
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
        """Whether the browser has gone from under an open page."""
        return self._page is not None and all(tab.closed for tab in self._page._window.tabs)

    async def open(self, url: str, **options: Any) -> Outcome:
        """Goes to an address, or a path on this site. The outcome's change is the whole view."""
        address = self._address(url)
        Rules.of(RunOptions.of(options), address)  # what is wrong with them is said before a browser starts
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
        """Returns the start for a run on this page. A start is trusted, so it must be one that the page may reach anyway."""
        address = self._address(url)
        if not self._page:
            await self.open("about:blank")
        if why := self.page._window.rules.scope.bars(address):
            raise UsageError(why)
        return address

    def _address(self, url: str) -> str:
        return urljoin(self._page.url, url) if self._page and url.startswith("/") else full_url(url)

    def limit_on_changes(self, asked: int | None) -> int | None:
        """The session's own limit can only be lowered."""
        return min((each for each in (asked, self._options.get("max_changes")) if each is not None), default=None)

    def hold_options(self, options: Mapping[str, Any]) -> None:
        """Makes them hold until the session ends."""
        self.page._hold_options(options)

    async def meanwhile(self) -> list[str]:
        """How the page has changed since the last command read it."""
        if not (self._page and (before := self._page._snapshotter.latest)) or self._page._window.tab.crashed:
            return []
        try:
            now = await self._page._driver().look(whole=before.whole)
        except PageError:  # the command will meet it too, and say so
            return []
        if now.dialog:
            return [] if before.dialog else [f"a dialog has opened: {now.dialog}"]
        lines = change(before, now)
        left_out = len(lines) - _MOST_LINES_OF_CHANGE
        return lines[:_MOST_LINES_OF_CHANGE] + ([f"and {left_out} more lines"] if left_out > 0 else [])

    async def close(self) -> None:
        self._page = None
        await self._browser.close()
