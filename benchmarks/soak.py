"""Many actions and runs in one process, watching for anything that grows.

    python benchmarks/soak.py [--actions 1000] [--runs 200]

Every run has a page of its own, and the actions share one. It exits with 1 if something has leaked.
"""

import argparse
import asyncio
import gc
import itertools
import os
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil

import surefoot

PAGE = b"""<!doctype html><form method=post action=/save><label>Name <input name=name></label>
<label><input type=checkbox name=news> News</label><button>Save</button></form>
<a href=/next>Next</a> <a href=/help target=_blank>Help</a><iframe srcdoc="<button>Inside</button>"></iframe>"""
SAVED = b"<p role=status>Saved.</p><a href=/help target=_blank>Help</a> <a href=/>Next</a>"
ROUND = (
    ("fill", {"target": "Name", "text": "{KEY}"}),
    ("check", {"target": "News"}),
    ("click", {"target": "Inside"}),
    ("click", {"target": "Save"}),
    ("click", {"target": "Help"}),
    ("tab", {"do": "close"}),
    ("click", {"target": "Next"}),
    ("click", {"target": "Next"}),
    ("scroll", {"direction": "down"}),
    ("reload", {}),
)
SAMPLES = 5
ROOM = {"python MB": 10, "driver MB": 60, "browser MB": 100, "descriptors": 2, "tabs": 0, "tasks": 0}
"""How much each may grow after the first sample, which is taken once caches have filled."""


class Site(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(SAVED if self.command == "POST" else PAGE)

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


async def sample(browser):
    await asyncio.sleep(2)  # closed tabs' processes end in their own time
    gc.collect()
    me = psutil.Process()
    driver, *chromium = me.children(recursive=True)
    return {
        "python MB": me.memory_info().rss // 2**20,
        "driver MB": driver.memory_info().rss // 2**20,
        "browser MB": sum(each.memory_full_info().uss for each in chromium if each.status() != "zombie") // 2**20,
        "descriptors": me.num_fds(),
        "tabs": sum(len(context.pages) for context in browser._engine._browser.contexts),
        "tasks": len(asyncio.all_tasks()),
    }


async def soak(browser, name, count, once):
    """Returns the names of the figures that grew."""
    samples = []
    print(f"{name:>8}", *ROOM, sep=" | ")
    for done in range(1, count + 1):
        await once(done)
        if done % (count // SAMPLES) == 0:
            samples.append(await sample(browser))
            print(f"{done:8}", *(f"{value:{len(key)}}" for key, value in samples[-1].items()), sep=" | ", flush=True)
    return [f"{key} over the {name}" for key, room in ROOM.items() if samples[-1][key] - samples[0][key] > room]


async def main(url, actions, runs):
    guards = {"allow": ["127.0.0.1"], "secrets": {"KEY": "s3cr3t-value"}}
    steps = itertools.cycle(ROUND)

    async def act(_):
        action, params = next(steps)
        outcome = await shared.do(action, **params)
        assert outcome.ok, outcome

    async def run(number):
        async with await browser.open(url, **(guards if number % 2 else {})) as page:
            result = await page.run(f'type "Person {number}" into Name and click Save')
        assert result.status == "done", result.reason

    async with surefoot.Browser() as browser:
        async with await browser.open(url, **guards) as shared:
            grown = await soak(browser, "actions", actions, act)
        grown += await soak(browser, "runs", runs, run)
    print("grew: " + ", ".join(grown) if grown else "nothing grew")
    return bool(grown)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=200)
    with tempfile.TemporaryDirectory() as home, ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        os.environ["SUREFOOT_HOME"] = home
        threading.Thread(target=server.serve_forever, daemon=True).start()
        raise SystemExit(asyncio.run(main(f"http://127.0.0.1:{server.server_port}/", **vars(parser.parse_args()))))
