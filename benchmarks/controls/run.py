"""Set each control of real widget libraries with one call, and judge by the page's own state.

    python benchmarks/controls/run.py [LIBRARY ...] [--only 'Due*'] [--show]

The libraries come from npm and are bundled into a cache on first use. The controls and their values are model-written.
"""

import argparse
import asyncio
import fnmatch
import json
import subprocess
import sys
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import surefoot

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "rounds"))
from hosting import cached, node_modules  # noqa: E402

PINS = """esbuild@0.28.2 react@19.3.1 react-dom@19.3.1 dayjs@1.11.23 antd@6.7.4 @mui/material@9.6.0
@mui/x-date-pickers@9.19.0 @mui/x-data-grid@9.19.0 @emotion/react@11.14.0 @emotion/styled@11.14.1 @mantine/core@9.9.1
@mantine/dates@9.9.1 @mantine/hooks@9.9.1 monaco-editor@0.58.0 codemirror@6.0.2 @codemirror/lang-javascript@6.2.5
quill@2.0.3 @blueprintjs/core@6.20.0 @blueprintjs/select@6.3.6 @blueprintjs/datetime@6.2.6 naive-ui@2.45.3 vue@3.5.48"""
LIBRARIES = ("antd", "mui", "mantine", "editors", "blueprint", "naive")
PAGE = """<!doctype html><meta charset=utf-8><title>Settings</title><link rel=stylesheet href=page.css>
<main style="padding:24px;max-width:900px"></main><script src=page.js></script>"""


def bundled(library: str) -> Path:
    modules, pages = node_modules(*PINS.split()), HERE / "pages"
    entry = next(pages.glob(f"{library}.js*"))

    def build(folder: Path) -> None:
        flags = ["--bundle", "--minify", "--jsx=automatic", "--loader:.ttf=dataurl", "--log-level=error"]
        command = ["node", modules / "esbuild/bin/esbuild", entry, f"--outfile={folder / 'page.js'}", *flags]
        subprocess.run(["env", f"NODE_PATH={modules}", *command], check=True)
        (folder / "page.css").touch()
        (folder / "index.html").write_text(PAGE)

    sources = (entry, pages / "data.js", pages / "react-form.jsx")
    return cached(f"controls-{library}", PINS + "".join(each.read_text() for each in sources), build)


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


def verdict(case: dict, outcome: surefoot.Outcome, before: dict, after: dict) -> str:
    """`false` is a claim that the state belies, or a change to another control."""
    label, claimed = case["label"], outcome.ok
    if any(before[other] != after[other] for other in before if other != label):
        return "false"
    if case.get("want") is None:
        is_refused = outcome.refusal == "absent" and after[label] == before[label]
        return "false" if claimed else "right" if is_refused else "missed"
    is_set = after[label] == case["want"]
    return "right" if claimed and is_set else "false" if claimed else "missed"


async def read(page: surefoot.Page, name: str):
    return json.loads((await page.do("evaluate", js=f"JSON.stringify({name})")).data)


async def try_library(browser: surefoot.Browser, library: str, only: list[str], show: bool) -> Counter:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=bundled(library)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url, tally = f"http://127.0.0.1:{server.server_port}/", Counter()
    async with await browser.open(url) as page:
        cases = await read(page, "cases")
        for case in (each for each in cases if any(fnmatch.fnmatch(each["label"], pattern) for pattern in only)):
            if tally:
                await page.do("reload")
            before, call = await read(page, "state"), dict(case["call"])
            outcome = await page.do(call.pop("action"), **call)
            after = await read(page, "state")
            tally[said := verdict(case, outcome, before, after)] += 1
            print(f"{said:7}{library}: {case['label']}", flush=True)
            if show or said != "right":
                changed = {label: value for label, value in after.items() if value != before[label]}
                print("\n".join(f"       {line:.300}" for line in (*outcome.lines(), f"changed: {changed}")))
    server.shutdown()
    return tally


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", default=LIBRARIES)
    parser.add_argument("--only", nargs="+", default=["*"], help="labels, as shell patterns")
    parser.add_argument("--show", action="store_true", help="print every outcome, not only those that went wrong")
    args = parser.parse_args()
    async with surefoot.Browser() as browser:
        tallies = {each: await try_library(browser, each, args.only, args.show) for each in args.libraries}
    for name, tally in (*tallies.items(), ("all", sum(tallies.values(), Counter()))):
        print(f"{name:10} {tally['right']} of {tally.total()} right, {tally['missed']} missed, {tally['false']} false")


if __name__ == "__main__":
    asyncio.run(main())
