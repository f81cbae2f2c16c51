from playwright.async_api import async_playwright
from protocol import BROWSER, VIEWPORT, serve


class Playwright:
    async def start(self):
        self.playwright = await async_playwright().start()
        self.browser = await self.playwright.chromium.launch(executable_path=BROWSER)
        self.page = await self.browser.new_page(viewport=VIEWPORT)

    async def open(self, url):
        await self.page.goto(url)

    async def view(self):
        return await self.page.aria_snapshot(mode="ai")

    async def form(self, steps):
        for step in steps:
            await self._take(*step)
            await self.view()

    async def replay(self, url, steps, _):
        """The script that someone would write by hand."""
        await self.open(url)
        for step in steps:
            await self._take(*step)
        await self.page.get_by_text("added successfully").wait_for()

    async def chore(self, url, steps, recipe):
        """Makes the same check as a proof: the page, loaded afresh, shows the product."""
        await self.replay(url, steps, recipe)
        await self.open(url)
        await self.page.get_by_text(steps[0][3]).wait_for()

    async def _take(self, action, _, label, value):
        if action == "click":
            await self.page.get_by_role("button", name=label, exact=True).click()
            return
        field = self.page.get_by_role("combobox", name=label) if action == "select" else self.page.get_by_label(label)
        await (
            field.check()
            if action == "check"
            else field.fill(value)
            if action == "fill"
            else field.select_option(value)
        )

    async def close(self):
        await self.browser.close()
        await self.playwright.stop()


serve(Playwright())
