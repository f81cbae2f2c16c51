"""Times one run of many changes at several sizes, to show whether each change costs more in a longer run.

.venv/bin/python benchmarks/many_changes.py [100 1000]
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

import surefoot

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))

from sites import Site, as_json

FORM = """<label>Name <input id=payee></label>
<button onclick="fetch('/pay', {method: 'POST', body: JSON.stringify({name: payee.value})})
    .then((each) => each.json())">Pay</button>"""
PROGRAM = """for number in range(int(inputs["count"])):
    with change(f"Pay {number}", prove=False):
        fill("Name", f"person {number}")
        click("Pay")"""


async def measure(site, counts):
    site.route("POST", "/pay", as_json({"ok": True}))
    async with surefoot.Browser() as browser:
        for at, count in enumerate([5, *counts]):  # the first run only warms up
            async with await browser.open() as page:
                began, cpu = time.perf_counter(), time.process_time()
                result = await page.exec(
                    PROGRAM, url=site.page("/", FORM), variables={"count": str(count)}, timeout=3600
                )
                seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
            assert (result.status, len(result.changes)) == ("done", count), result.reason
            if at:
                print(
                    f"{count:,} changes: {seconds / count * 1000:.0f} ms each, {cpu / count * 1000:.0f} of Python's CPU"
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Site() as site:
        os.environ["SUREFOOT_HOME"] = home
        asyncio.run(measure(site, [int(each) for each in sys.argv[1:]] or [100, 1000]))
