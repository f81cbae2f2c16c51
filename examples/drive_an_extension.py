"""Load the extension in word-count/, set its option, use its popup, and write to its worker.

Run it with a page and a word: python drive_an_extension.py https://example.com domain
"""

import asyncio
import sys
from pathlib import Path

import surefoot

EXTENSION = Path(__file__).with_name("word-count")


async def count_word(browser: surefoot.Browser, url: str, word: str) -> None:
    async with await browser.open(url) as page:
        await page.do("extension", page="options")
        await page.run('set Word to "{word}" and click Save', variables={"word": word})
        await page.do("tab", do="close")

        await page.do("extension", page="popup")
        counted = await page.act("click Count")
        print("the popup:", counted.messages[0].text)
        await page.do("tab", do="close")

        print("the worker:", (await page.do("message", to="worker", data={"get": "word"})).data)
        print("the content script:", (await page.do("message", data={"count": word})).data)


async def main(url: str, word: str) -> None:
    async with surefoot.Browser(extensions=[EXTENSION]) as browser:
        await count_word(browser, url, word)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
