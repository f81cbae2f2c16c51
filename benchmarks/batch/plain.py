"""The chore as a plain Playwright script: plain.py ROWS URL AT_ONCE."""

import asyncio
import csv
import os
import sys
from pathlib import Path

from playwright.async_api import async_playwright, expect

from surefoot.browser.executable import find_browser


async def add(page, rows, url):
    for row in rows:
        await page.goto(url)
        for name in ("Name", "Email", "City"):
            await page.get_by_label(name).fill(row[name])
        await page.get_by_label("Country").select_option(label=row["Country"])
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_role("status")).to_contain_text("added", timeout=30_000)


async def main(path, url, at_once):
    rows = csv.DictReader(Path(path).read_text().splitlines())
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser())
        page = await browser.new_page()
        await page.goto(url)
        await page.get_by_label("Username").fill("mara")
        await page.get_by_label("Password").fill(os.environ["PASSWORD"])
        await page.get_by_role("button", name="Log in").click()
        await page.get_by_label("Email").wait_for()
        state = await page.context.storage_state()
        pages = [page, *[await browser.new_page(storage_state=state) for _ in range(int(at_once) - 1)]]
        await asyncio.gather(*(add(each, rows, url) for each in pages))
        await browser.close()


asyncio.run(main(*sys.argv[1:]))
