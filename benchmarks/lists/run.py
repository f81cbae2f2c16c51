"""Times `rows()` against a plain Playwright loop, on a list of many pages that a local server gives.

.venv/bin/python benchmarks/lists/run.py [--pages 20] [--delays 0,100] [--pagers numbers,count,cursor] [--rounds 3]

Each side has a running browser that shows the list's first page. The loop reads the cells with one selector and opens the
address of Next, and checks nothing. The sides take turns, and both must give every row. A ratio is the median over rounds.

numbers  the page numbers round the current one, the last page's number, and Next
count    only Previous and Next, with an offset in the address, and "Showing 1 to 25 of 500"
cursor   only Next, with an opaque cursor, so that no address is known before the page that offers it has come
"""

import argparse
import asyncio
import contextlib
import hashlib
import multiprocessing
import os
import statistics
import tempfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from playwright.async_api import async_playwright

import surefoot
from surefoot.browser.executable import find_browser

ROWS_A_PAGE = 25
READ = """() => ({
  rows: [...document.querySelectorAll("tbody tr")].map((row) => [...row.cells].map((cell) => cell.innerText)),
  next: [...document.links].find((link) => link.textContent === "Next")?.href,
})"""


def order(n):
    return [f"SO-{10000 + n}", f"Customer {n * 7919 % 1000}", ("Open", "Paid", "Sent")[n % 3], f"${n * 37 % 900}.50"]


def cursor(page):
    return hashlib.sha256(str(page).encode()).hexdigest()[:24]


def pager(kind, at, pages):
    if kind == "cursor":
        return f'<a href="?after={cursor(at + 1)}">Next</a>' * (at < pages)
    if kind == "count":
        first, last = (at - 1) * ROWS_A_PAGE, at * ROWS_A_PAGE
        back, on = f'<a href="?offset={first - ROWS_A_PAGE}">Previous</a> ', f'<a href="?offset={last}">Next</a>'
        return f"<p>Showing {first + 1} to {last} of {pages * ROWS_A_PAGE}</p>" + back * (at > 1) + on * (at < pages)
    near = sorted({1, *range(max(1, at - 2), min(pages, at + 2) + 1), pages})
    numbers = " ".join(f"<b>{n}</b>" if n == at else f'<a href="?page={n}">{n}</a>' for n in near)
    return numbers + f' <a href="?page={at + 1}">Next</a>' * (at < pages)


class Orders(BaseHTTPRequestHandler):
    """Serves /KIND,PAGES,DELAY/orders."""

    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        address = urlsplit(self.path)
        if not address.path.endswith("/orders"):
            return self.send_error(404)
        kind, pages, delay = address.path.split("/")[1].split(",")
        query, pages = dict(parse_qsl(address.query)), int(pages)
        at = int(query.get("page", 1)) + int(query.get("offset", 0)) // ROWS_A_PAGE
        at = next((n for n in range(pages + 1) if cursor(n) == query.get("after")), at)
        orders = map(order, range((at - 1) * ROWS_A_PAGE, min(at, pages) * ROWS_A_PAGE))
        rows = "".join(f'<tr><td><a href="/order/{key}">{key}</a><td>{"<td>".join(rest)}' for key, *rest in orders)
        body = f"""<!doctype html><meta charset=utf-8><title>Orders</title><link rel=icon href="data:,">
        <nav><a href=/>Home</a> <a href=/customers>Customers</a></nav><h1>Orders</h1>
        <table width=800><thead><tr><th>Order<th>Customer<th>Status<th>Total</thead><tbody>{rows}</table>
        <div>{pager(kind, at, pages)}</div>""".encode()
        time.sleep(int(delay) / 1000)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def served():
    """Runs the server in a process of its own, so that it takes no time from either side's interpreter."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Orders) as server:
        process = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            process.terminate()


async def with_playwright(browser, url):
    async with await browser.new_page() as page:
        await page.goto(url)
        started, read = time.perf_counter(), await page.evaluate(READ)
        rows = read["rows"]
        while read["next"]:
            await page.goto(read["next"])
            read = await page.evaluate(READ)
            rows += read["rows"]
        return time.perf_counter() - started, rows


async def with_surefoot(browser, url):
    async with await browser.open(url) as page:
        started = time.perf_counter()
        outcome = await page.do("rows", max_pages=10_000)
        assert outcome.ok, outcome.problem or outcome.summary
        return time.perf_counter() - started, [list(row["cells"].values()) for row in outcome.data]


async def compare(site, options):
    async with async_playwright() as playwright, surefoot.Browser() as ours:
        plain = await playwright.chromium.launch(executable_path=find_browser())
        sides = ((with_surefoot, ours), (with_playwright, plain))
        for read, browser in sides:
            await read(browser, f"{site}/count,3,0/orders")  # imports and caches are not timed
        print("pager    pages  delay ms  surefoot s  plain s  ratio")
        for kind in options.pagers.split(","):
            for delay in options.delays.split(","):
                url, rounds = f"{site}/{kind},{options.pages},{delay}/orders", []
                for _ in range(options.rounds):
                    results = [await read(browser, url) for read, browser in sides]
                    assert all(rows == [*map(order, range(options.pages * ROWS_A_PAGE))] for _, rows in results)
                    rounds.append([seconds for seconds, _ in results])
                one, other = map(statistics.median, zip(*rounds, strict=True))
                ratio = statistics.median(one / other for one, other in rounds)
                print(f"{kind:8} {options.pages:5} {delay:>9} {one:11.2f} {other:8.2f} {ratio:6.2f}", flush=True)
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=20)
    parser.add_argument("--delays", default="0,100", help="the server's time for a page, in ms")
    parser.add_argument("--pagers", default="numbers,count,cursor")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, served() as site:
        os.environ["SUREFOOT_HOME"] = home
        asyncio.run(compare(site, options))


if __name__ == "__main__":
    main()
