"""Forty back-office chores, four in each of ten languages, each run as a program with no model.

.venv/bin/python benchmarks/languages/run.py [--only GLOB ...] [--solver surefoot|reference|idle]

The sites, programs and judges are model-written. A run is right if it is done, with the true answer, file and records.
It gave up if it is not done and changed nothing unasked. Anything else is wrong, and makes the exit code 1.

Two solvers test the sites and judges without Surefoot: `reference` is plain Playwright and must get all right, and
`idle` says done at once and must get all wrong. `reference` uses SUREFOOT_BROWSER, else `chromium` on PATH.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

import czech
import finnish
import greek
import hungarian
import korean
import polish
import portuguese
import swedish
import turkish
import vietnamese
from chore import served
from playwright.sync_api import sync_playwright


def with_surefoot(chore, url, folder):
    import surefoot

    os.environ["SUREFOOT_HOME"] = str(folder / "home")
    with surefoot.Browser(downloads=folder / "files") as browser:
        result = browser.open(url).exec(chore.program, url=url, timeout=90)
    files = [path.read_bytes() for path in folder.glob("files/*")]
    changes = ", ".join(change.status for change in result.changes)
    return result.status == "done", result.data, files, f"{result.status} {changes} {result.reason or ''}"


def with_playwright(chore, url, folder):
    with sync_playwright() as playwright:
        path = os.environ.get("SUREFOOT_BROWSER") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=path).new_page()
        downloads = []
        page.on("download", lambda download: downloads.append(download))
        page.goto(url)
        data = chore.reference(page)
        return True, data, [download.path().read_bytes() for download in downloads], ""


LANGUAGES = (polish, swedish, turkish, korean, portuguese, czech, finnish, greek, vietnamese, hungarian)
SOLVERS = {"surefoot": with_surefoot, "reference": with_playwright, "idle": lambda *_: (True, None, [], "")}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=["*"], help="the chores to run, such as 'polish.*'")
    parser.add_argument("--solver", choices=SOLVERS, default="surefoot")
    options = parser.parse_args()
    verdicts = Counter()
    for language in LANGUAGES:
        for kind in language.CHORES:
            name = f"{language.__name__}.{kind.__name__}"
            if not any(fnmatch(name, glob) for glob in options.only):
                continue
            chore = kind()
            with tempfile.TemporaryDirectory() as folder, served(chore) as url:
                done, data, files, note = SOLVERS[options.solver](chore, url, Path(folder))
            verdict = chore.verdict(done, data, files)
            verdicts[verdict] += 1
            print(f"{name:24}{verdict:9}{note}", flush=True)
            if verdict == "wrong" and data != chore.answer():
                print(f"    gave {data!r}\n    true {chore.answer()!r}")
    print(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in ("right", "gave up", "wrong")))
    return int(verdicts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
