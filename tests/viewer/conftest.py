"""A run that is paused at its start page, with its live page open in another window."""

import asyncio
from dataclasses import dataclass

import pytest
from playwright.async_api import Page, expect

from surefoot.viewer.live import Live

expect.set_options(timeout=30_000)


@dataclass
class Watching:
    run: asyncio.Task
    viewer: Page
    url: str

    async def press(self, name):
        await self.viewer.get_by_role("button", name=name, exact=True).click()

    async def sees(self, part, text):
        await expect(self.viewer.locator(f"#{part}")).to_contain_text(text)

    async def submit(self, label, text, button):
        await self.viewer.get_by_label(label, exact=True).fill(text)
        await self.press(button)

    async def step_to(self, *shown):
        """Presses Step once for each, and waits until the page says it."""
        for each in shown:
            await self.press("Step")
            await self.sees("call", each)

    async def take_over(self):
        await self.press("Take over")
        await self.sees("status", "You are in control")

    async def hand_back(self, button="Hand back"):
        await self.press(button)
        await expect(self.viewer.locator("#status")).to_have_text("Paused")

    async def finish(self):
        await self.press("Resume")
        return await asyncio.wait_for(self.run, 60)

    async def click_in_picture(self, page, selector):
        await expect(self.viewer.locator("#picture")).to_be_visible()
        target = await page._window.tab.page.locator(selector).bounding_box()
        scale = (await self.viewer.locator("#picture").bounding_box())["width"] / 1280
        place = {"x": (target["x"] + 8) * scale, "y": (target["y"] + 8) * scale}
        await self.viewer.locator("#picture").click(position=place)


@pytest.fixture
async def watch(browser, page, site):
    """Starts a run, paused at its start page, and opens its live page."""
    context, runs, faults = await browser._engine._browser.new_context(), [], []
    context.on("weberror", faults.append)

    async def watch(markup, goal, asks=(), by=page.run, **options):
        said = asyncio.Queue()
        live = Live(said.put_nowait, paused=True)
        options |= dict.fromkeys(asks, live.ask)
        runs.append(asyncio.create_task(by(goal, url=site.page("/", markup), watcher=live, **options)))
        url = (await asyncio.wait_for(said.get(), 30)).split()[-1]
        watching = Watching(runs[-1], await context.new_page(), url)
        await watching.viewer.goto(url)
        await watching.sees("status", "You are in control" if "hand_over" in asks else "Paused")
        return watching

    yield watch
    for run in runs:
        run.cancel()
    await asyncio.gather(*runs, return_exceptions=True)
    await context.close()
    assert not faults
