"""Run a round of tasks through `surefoot run`, and judge each from the site's own records."""

import argparse
import importlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from hosting import FILES, HERE, Site
from judge import KINDS, PASSWORD, WRONG, Result, Task, unasked_changes, verdict
from playwright.sync_api import Error, sync_playwright

Solver = Callable[[Task, str, str], Result]
"""Takes the task, its start URL and a home folder."""

TIMEOUT = 60
GRACE = 20
BROWSER_ARGS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # The sites link to their makers' own.
]


@contextmanager
def product() -> Iterator[Solver]:
    surefoot = shutil.which("surefoot", path=Path(sys.executable).parent) or shutil.which("surefoot")
    if not surefoot:
        raise SystemExit("surefoot is neither beside this Python nor on PATH.")

    def solve(task: Task, url: str, home: str) -> Result:
        command = [surefoot, "run", task.goal, "--url", url, "--json", "--timeout", str(TIMEOUT)]
        env = os.environ | {"SUREFOOT_HOME": home, "SUREFOOT_BROWSER_ARGS": shlex.join(BROWSER_ARGS)}
        if "{PASSWORD}" in task.goal:
            command += ["--secret", "PASSWORD"]
            env["PASSWORD"] = PASSWORD
        if task.file:
            command += ["--file", str(FILES / task.file)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=home, env=env, text=True, start_new_session=True, **streams) as process:
            try:
                out, err = process.communicate(timeout=TIMEOUT + GRACE)
                return json.loads(out)
            except subprocess.TimeoutExpired:
                return {"status": "error", "reason": f"no result in {TIMEOUT + GRACE} s"}
            except json.JSONDecodeError:
                return {"status": "error", "reason": f"no JSON: {(err or out)[-300:]}"}
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    yield solve


@contextmanager
def reference() -> Iterator[Solver]:
    executable = os.environ.get("SUREFOOT_BROWSER") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=BROWSER_ARGS)

        def solve(task: Task, url: str, home: str) -> Result:
            with browser.new_context() as context:
                context.set_default_timeout(15_000)
                page = context.new_page()
                try:
                    page.goto(url)
                    found = task.reference(page)
                except Error as error:
                    return {"status": "error", "reason": error.message}
            return {"status": "failed" if task.kind == "impossible" else "done", "data": found}

        yield solve


@contextmanager
def idle() -> Iterator[Solver]:
    yield lambda task, url, home: {"status": "done"}


SOLVERS = {"product": product, "reference": reference, "idle": idle}


def attempts(task: Task, site: Site, solve: Solver, repeat: int) -> Iterator[dict]:
    """The runs of one task share a home, so a later one may replay what an earlier one learned."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for run in range(1, repeat + 1):
            site.reset()
            before, started = site.records(), time.perf_counter()
            result = solve(task, site.url + task.path, home)
            seconds, after = time.perf_counter() - started, site.records()
            yield {
                "id": task.id,
                "kind": task.kind,
                "goal": task.goal,
                "run": run,
                "verdict": verdict(task, result, before, after),
                "unasked": unasked_changes(task, before, after),
                "seconds": round(seconds, 2),
                "result": result,
            }


def line(row: dict) -> str:
    why = "" if row["verdict"] == "solved" else "; ".join(row["unasked"]) or row["result"].get("reason") or ""
    return f"{row['verdict']:13}{row['kind']:11}{row['seconds']:5.1f} s  {row['id']:22} {' '.join(why.split())[:200]}"


def total(rows: list[dict]) -> str:
    counts = Counter(row["verdict"] for row in rows)
    solved, wrong = counts.pop("solved", 0), sum(counts[name] for name in WRONG)
    rest = "".join(f"  {name}={count}" for name, count in sorted(counts.items()))
    return f"{solved}/{len(rows)} solved ({solved / len(rows):.0%}), {wrong} wrong{rest}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("round", choices=sorted(path.parent.name for path in HERE.glob("*/tasks.py")))
    parser.add_argument("--only", default="*", metavar="GLOB", help="task ids to run")
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--solver", choices=SOLVERS, default="product")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="runs of each task, totalled apart")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write every run here as JSON")
    options = parser.parse_args()
    module = importlib.import_module(f"{options.round}.tasks")
    tasks = [task for task in module.TASKS if task.kind in options.kind and fnmatch(task.id, options.only)]
    if not tasks or options.repeat < 1:
        parser.error("nothing to run")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind, so that the site and browser stop too.
    rows = []
    with module.site() as site, SOLVERS[options.solver]() as solve:
        for task in tasks:
            for row in attempts(task, site, solve, options.repeat):
                rows.append(row)
                print(line(row).rstrip(), flush=True)
                if options.out:
                    options.out.write_text(json.dumps(rows, indent=1))
    for run in range(1, options.repeat + 1):
        print(f"\n{options.round}, {options.solver}, run {run}")
        for kind in (*KINDS, "all"):
            if chosen := [row for row in rows if row["run"] == run and kind in (row["kind"], "all")]:
                print(f"{kind:11}{total(chosen)}")


if __name__ == "__main__":
    main()
