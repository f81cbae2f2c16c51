"""Starting a browser costs more than most tests do, so those that are not about starting one borrow it."""


class Lent:
    """The tests' own browser, which the code under test may open pages in but not close."""

    def __init__(self, browser):
        self._browser, self._pages = browser, []

    async def open(self, **options):
        self._pages.append(await self._browser.open(**options))
        return self._pages[-1]

    async def close(self):
        for page in self._pages:
            await page.close()
