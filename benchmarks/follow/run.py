"""From an index to one file: `follow` beside a plain Playwright loop, on the library reference of Debian's python3-doc.

apt-get install python3-doc
.venv/bin/python benchmarks/follow/run.py [--docs FOLDER] [--pages 300] [--rounds 1]

Both start a browser, read the same index, take each page's title and its "Source code" line, and write a CSV file.
"""

import argparse
import asyncio
import contextlib
import csv
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.async_api import async_playwright

import surefoot
from surefoot.browser.executable import find_browser

READ = """() => ({
  title: document.querySelector("h1")?.innerText ?? "",
  source: [...document.querySelectorAll("p > strong:first-child")]
    .find((each) => /^Source code/i.test(each.textContent))?.parentElement.innerText.replace(/^Source code:?/i, "") ?? "",
})"""


@contextlib.contextmanager
def served(docs, pages):
    """The manual, with an index of so many of its library's pages."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "docs").symlink_to(docs)
        listed = sorted(docs.glob("library/*.html"))[:pages]
        items = "".join(f'<li><a href="docs/library/{each.name}">{each.stem}</a>' for each in listed)
        Path(folder, "index.html").write_text(f"<!doctype html><meta charset=utf-8><h1>Modules</h1><ul>{items}</ul>")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [sys.executable, "-u", "-m", "http.server", "-b", "127.0.0.1", "-d", folder, str(port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                server.stdout.readline()
                yield f"http://127.0.0.1:{port}/"
            finally:
                server.terminate()


async def with_playwright(url, out):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser())
        page = await browser.new_page()
        await page.goto(url)
        with out.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["title", "source code"])
            for href in await page.eval_on_selector_all("li a", "(links) => links.map((each) => each.href)"):
                await page.goto(href, wait_until="domcontentloaded")
                writer.writerow((await page.evaluate(READ)).values())


async def with_surefoot(url, out):
    async with surefoot.Browser() as browser:
        followed = await (await browser.open(url)).follow("title and source code of each module", out=out)
        assert followed.ok, followed.problem


def timed(work, url, out):
    started = time.perf_counter()
    asyncio.run(work(url, out))
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = [["".join(cell.split()) for cell in row] for row in csv.reader(file)]
    return time.perf_counter() - started, rows[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc/python3-doc/html"))
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=1, help="the sides take turns, and medians are given")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, served(options.docs, options.pages) as url:
        os.environ["SUREFOOT_HOME"] = home
        rounds = []
        for _ in range(options.rounds):
            ours, our_rows = timed(with_surefoot, url, Path(home, "ours.csv"))
            plain, plain_rows = timed(with_playwright, url, Path(home, "plain.csv"))
            rounds.append((ours, plain, ours / plain))
    ours, plain, ratio = map(statistics.median, zip(*rounds, strict=True))
    differing = [pair for pair in zip(our_rows, plain_rows, strict=True) if pair[0] != pair[1]]
    for one, other in differing:
        print(f"differs: {one} against {other}")
    print(f"{len(our_rows)} pages, {len(our_rows) - len(differing)} read alike (white space aside)")
    print(f"surefoot {ours:.1f} s, plain loop {plain:.1f} s, ratio {ratio:.2f}")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
