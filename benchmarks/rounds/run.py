"""Run rounds of tasks through `surefoot run` with a model, and judge each from the site's own records."""

import importlib
import tempfile
import time
from collections.abc import Generator, Iterator
from fnmatch import fnmatch
from itertools import groupby

from command import chosen_models, parser_for, reported, sampled
from hosting import HERE, Site
from judge import KINDS, Task, unasked_changes, verdict
from scores import report
from solvers import Solver, idle, product, reference

ROUNDS = sorted(path.parent.name for path in HERE.glob("*/tasks.py"))


def attempts(task: Task, site: Site, solve: Solver, repeat: int) -> Iterator[dict]:
    """The runs of one task share a home, so a later one may replay what an earlier one learned."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for run in range(1, repeat + 1):
            site.reset()
            before, started = site.records(), time.perf_counter()
            result = solve(task, site.url + task.path, home, run == 1)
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


def runs(tasks: list[tuple[str, Task]], solve: Solver, repeat: int) -> Generator[dict, None, None]:
    for name, its_tasks in groupby(tasks, key=lambda each: each[0]):
        with importlib.import_module(f"{name}.tasks").site() as site:
            for _, task in its_tasks:
                yield from (row | {"id": f"{name}/{task.id}"} for row in attempts(task, site, solve, repeat))


def main() -> None:
    parser = parser_for(__doc__, repeat=1)
    parser.add_argument("rounds", nargs="+", choices=[*ROUNDS, "all"])
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--solver", choices=("product", "reference", "idle"), default="product")
    options = parser.parse_args()
    tasks = [
        (name, task)
        for name in ROUNDS
        if {name, "all"} & {*options.rounds}
        for task in importlib.import_module(f"{name}.tasks").TASKS
        if task.kind in options.kind and fnmatch(task.id, options.only)
    ]
    tasks = sampled(parser, tasks, options.sample, options.seed)
    if options.solver == "product":
        solver = product(chosen_models(parser, options.model), options.timeout)
    else:
        solver = reference() if options.solver == "reference" else idle()
    with solver as solve:
        rows = reported(runs(tasks, solve, options.repeat), options.out)
    print(report(f"{' '.join(options.rounds)}, {options.solver}", rows))


if __name__ == "__main__":
    main()
