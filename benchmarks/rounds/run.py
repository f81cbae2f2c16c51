"""Run a round of tasks through `surefoot run` with a model, and judge each from the site's own records."""

import argparse
import importlib
import json
import os
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from fnmatch import fnmatch
from pathlib import Path

from hosting import HERE, Site
from judge import KINDS, Task, unasked_changes, verdict
from scores import line, total
from solvers import Solver, idle, product, reference

from surefoot.core.errors import UsageError
from surefoot.models import providers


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


def chosen_models(given: list[str]) -> list[str]:
    """Raises `UsageError` for a model that cannot work, which would otherwise be scored as a crash on every task."""
    models = given or os.environ.get("SUREFOOT_MODEL", "").replace(",", " ").split()
    if not models:
        raise UsageError("this benchmark needs a model: give --model PROVIDER:NAME, or set SUREFOOT_MODEL")
    for name in models:
        if name.startswith(f"{providers.CHATGPT}:"):
            raise UsageError(
                f"{name} keeps its sign-in in Surefoot's home, and each task here starts with an empty one"
            )
        providers.check(name)
    return models


def chosen_solver(options: argparse.Namespace) -> AbstractContextManager[Solver]:
    if options.solver == "product":
        return product(chosen_models(options.model), options.timeout)
    return reference() if options.solver == "reference" else idle()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("round", choices=sorted(path.parent.name for path in HERE.glob("*/tasks.py")))
    parser.add_argument(
        "--model", action="append", default=[], metavar="PROVIDER:NAME", help="required, unless SUREFOOT_MODEL is set"
    )
    parser.add_argument("--timeout", type=int, default=300, metavar="SECONDS", help="the limit of each run (300)")
    parser.add_argument("--only", default="*", metavar="GLOB", help="task ids to run")
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--solver", choices=("product", "reference", "idle"), default="product")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="runs of each task, totalled apart")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write every run here as JSON")
    options = parser.parse_args()
    module = importlib.import_module(f"{options.round}.tasks")
    tasks = [task for task in module.TASKS if task.kind in options.kind and fnmatch(task.id, options.only)]
    if not tasks or options.repeat < 1:
        parser.error("nothing to run")
    if options.timeout < 1:
        parser.error("--timeout must be at least 1 second")
    try:
        solver = chosen_solver(options)
    except UsageError as error:
        parser.error(str(error))

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind, so that the site and browser stop too.
    rows = []
    with module.site() as site, solver as solve:
        for task in tasks:
            for row in attempts(task, site, solve, options.repeat):
                rows.append(row)
                print(line(row), flush=True)
                if options.out:
                    options.out.write_text(json.dumps(rows, indent=1))
    for run in range(1, options.repeat + 1):
        print(f"\n{options.round}, {options.solver}, run {run}")
        for kind in (*KINDS, "all"):
            if chosen := [row for row in rows if row["run"] == run and kind in (row["kind"], "all")]:
                print(f"{kind:11}{total(chosen)}")


if __name__ == "__main__":
    main()
