"""Whether what is printed for each control finds that control again, with its ref taken off.

python benchmarks/targets/run.py ADDRESS...
python benchmarks/targets/run.py SUITE      a folder whose suite.py has `tasks()`, each with a `url`
"""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import runpy
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urldefrag, urlsplit

import surefoot
from surefoot.actions.driver import Driver
from surefoot.actions.targets import resolve
from surefoot.core.errors import PageError, Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.context import described


@contextlib.contextmanager
def addresses(given: str) -> Iterator[list[str]]:
    folder = Path(given).resolve()
    if not (folder / "suite.py").exists():
        yield [given]
        return
    sys.path[:0] = [str(folder), str(folder.parent)]
    with runpy.run_path(str(folder / "suite.py"))["tasks"]() as tasks:
        yield list(dict.fromkeys(task.url for task in tasks))


async def miss(driver: Driver, page: Snapshot, control: Element) -> str:
    words = described(control).removeprefix(f"{control.ref} ")
    try:
        found = await resolve(driver, words, page, "field" if control.is_field else "clickable")
    except Refused as refusal:
        return str(refusal)
    return "" if found is control else f"{words} found {found}"


def links_on(page: Snapshot) -> list[str]:
    """One of each kind, on the same site, that does not look as if it changes anything."""
    links = (urldefrag(each.attributes.get("href", "")).url for each in page.controls if not looks_like_commit(each))
    own = (each for each in links if urlsplit(each).netloc == urlsplit(page.url).netloc)
    return list({urlsplit(each).path.translate(dict.fromkeys(b"0123456789")): each for each in own}.values())


async def check(browser: surefoot.Browser, url: str, options: argparse.Namespace, counts: Counter[str]) -> None:
    async with await browser.open(url) as opened:
        driver = Driver(opened._window, opened._snapshotter)
        if options.login:
            await driver.do("log_in", user=options.login[0], password=options.login[1])
        for link in [None, *links_on(await driver.look())[: options.follow]]:
            if link:
                await driver.do("navigate", url=link)
            page = await driver.look()
            misses = [said for each in page.controls if (said := await miss(driver, page, each))]
            counts.update(pages=1, controls=len(page.controls), misses=len(misses))
            for said in misses:
                print(f"{page.url}: {said}")


async def check_all(urls: list[str], options: argparse.Namespace, counts: Counter[str]) -> None:
    async with surefoot.Browser() as browser:
        for url in urls:
            try:
                await check(browser, url, options, counts)
            except PageError as error:
                counts.update(unreachable=1)
                print(f"{url}: {error}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", metavar="ADDRESS|SUITE")
    parser.add_argument("--follow", type=int, default=0, metavar="N", help="also check N pages that each one links to")
    parser.add_argument("--login", nargs=2, metavar=("USER", "PASSWORD"))
    options, counts = parser.parse_args(), Counter[str]()
    for source in options.sources:
        with addresses(source) as urls:
            asyncio.run(check_all(urls, options, counts))
    print(
        f"{counts['controls'] - counts['misses']:,} of {counts['controls']:,} controls found again, "
        f"on {counts['pages']} pages; {counts['unreachable']} could not be opened"
    )
    return 1 if counts["misses"] or not counts["controls"] else 0


if __name__ == "__main__":
    sys.exit(main())
