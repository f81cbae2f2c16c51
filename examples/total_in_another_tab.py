"""Download a CSV, total it with SQL, and enter the total in a form in another tab."""

import asyncio
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import surefoot


async def claim_expenses(browser: surefoot.Browser, site: str) -> surefoot.Result:
    async with await browser.open(site) as page:
        download = await page.do("download", target="Download as CSV")
        await page.do("read_file", name=download.downloads[0])
        summed = await page.do("sql", query="SELECT printf('%.2f', sum(Amount)) AS total FROM rows")
        await page.do("tab", do="new", url="/claim.html")
        return await page.run("set Total to {total} and click Send claim", variables=summed.data[0])


class Expenses(SimpleHTTPRequestHandler):
    """The pages in expenses/, and somewhere to send the form."""

    def do_POST(self) -> None:
        claim = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"Thank you. Your claim was received: " + claim)

    def log_message(self, *_: object) -> None:
        pass


async def main() -> None:
    pages = partial(Expenses, directory=Path(__file__).with_name("expenses"))
    with ThreadingHTTPServer(("127.0.0.1", 0), pages) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        async with surefoot.Browser() as browser:
            result = await claim_expenses(browser, f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()
    print(result.status, result.reason, *result.evidence, sep="\n")


if __name__ == "__main__":
    asyncio.run(main())
