"""A browser, and the pages opened in it."""

from __future__ import annotations

from typing import Any, Self

from surefoot.api.page import Page
from surefoot.browser.engine import Engine
from surefoot.core.errors import PageError
from surefoot.core.options import BrowserOptions
from surefoot.policy.addresses import full_url


class Browser:
    """Use as `async with Browser() as browser`. The process starts with the first page."""

    def __init__(self, **options: Any) -> None:
        self._options = BrowserOptions.of(options)
        self._engine: Engine | None = None
        self._pages: list[Page] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def open(self, url: str | None = None) -> Page:
        """A page with cookies of its own. Raises `PageError` if the address cannot be reached."""
        address = url and full_url(url)
        self._engine = self._engine or await Engine.start(self._options)
        page = Page(await self._engine.new_window())
        self._pages = [*(each for each in self._pages if not each.closed), page]
        if address:
            outcome = await page.do("navigate", url=address)
            if not outcome.ok and not outcome.http_status:
                await page.close()
                raise PageError(outcome.problem or outcome.summary)
        return page

    async def close(self) -> None:
        for page in self._pages:
            await page.close()
        engine, self._engine = self._engine, None
        if engine:
            await engine.close()
