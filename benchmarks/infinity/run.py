"""Run tasks of WebArena-Infinity through `surefoot run` with a model, and then again with none.

Each run is judged by the task's own verifier. The checkout's servers and verifiers are run as they are, with no sandbox.
"""

import json
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from itertools import groupby
from pathlib import Path

import requests

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "rounds"))

from command import chosen_models, parser_for, reported, sampled  # noqa: E402
from judge import Task, verdict_on  # noqa: E402
from scores import report  # noqa: E402
from solvers import Solver, idle, plain_browser, product  # noqa: E402

APPS = (
    "elation-prescriptions",
    "gitlab-plan-and-track",
    "gmail",
    "handshake-career-exploration",
    "linear-account-settings",
)
TASKS = "real-tasks.json"
SECONDS_TO_ANSWER = 30


@contextmanager
def served(app: Path) -> Iterator[str]:
    """Yields the application's URL. Its server takes the first state that a page sends as the one to reset to."""
    command = [sys.executable, HERE.absolute() / "serve.py"]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, cwd=app, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            if not (port := server.stdout.readline().strip()):
                log.seek(0)
                raise SystemExit(f"{app.name} did not start:\n{log.read()}")
            url = f"http://127.0.0.1:{port}"
            with plain_browser() as browser:
                page = browser.new_page()
                with page.expect_response(lambda each: each.request.method == "PUT" and each.url == f"{url}/api/state"):
                    page.goto(url)
            yield url
        finally:
            server.terminate()


def verified(verifier: Path, url: str) -> tuple[bool, str]:
    """Returns the verifier's verdict and message. One that raises on the state has not passed, as in their own harness."""
    verify = runpy.run_path(str(verifier))["verify"]
    try:
        return verify(url)
    except requests.RequestException:
        raise  # The server has gone, which says nothing of the run.
    except Exception as error:
        return False, f"The verifier raised {error!r}."


def attempts(app: Path, listed: dict, url: str, solve: Solver, repeat: int) -> Iterator[dict]:
    """Yields the runs of one task. They share a home, so a later one may replay what the first learned."""
    task = Task(f"{app.name}/{listed['id']}", "goal", "/", listed["instruction"])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for run in range(1, repeat + 1):
            requests.post(f"{url}/api/reset", timeout=SECONDS_TO_ANSWER).raise_for_status()
            started = time.perf_counter()
            result = solve(task, url + task.path, home, run == 1)
            seconds = time.perf_counter() - started
            achieved, message = verified(app / listed["verify"], url)
            yield {
                "id": task.id,
                "kind": listed["difficulty"],
                "goal": task.goal,
                "run": run,
                "verdict": verdict_on(result, achieved),
                "verifier": message,
                "seconds": round(seconds, 2),
                "result": result,
            }


def runs(tasks: list[tuple[Path, dict]], solve: Solver, repeat: int) -> Generator[dict, None, None]:
    for app, its_tasks in groupby(tasks, key=lambda each: each[0]):
        with served(app) as url:
            for _, listed in its_tasks:
                yield from attempts(app, listed, url, solve, repeat)


def main() -> None:
    parser = parser_for(__doc__, repeat=2)
    parser.add_argument("checkout", type=Path, help="your clone of github.com/web-arena-x/webarena-infinity")
    parser.add_argument("--apps", nargs="+", default=APPS, metavar="NAME", help=f"folders of apps/ ({', '.join(APPS)})")
    parser.add_argument("--solver", choices=("product", "idle"), default="product", help="idle tests the verifiers")
    options = parser.parse_args()
    apps = [options.checkout / "apps" / each for each in sorted(set(options.apps))]
    if missing := [each for each in apps if not (each / TASKS).is_file()]:
        parser.error(f"{missing[0] / TASKS} is not there: check the path of the checkout, and --apps")
    tasks = [
        (app, listed)
        for app in apps
        for listed in json.loads((app / TASKS).read_text("utf-8"))
        if fnmatch(f"{app.name}/{listed['id']}", options.only)
    ]
    tasks = sampled(parser, tasks, options.sample, options.seed)
    solver = idle() if options.solver == "idle" else product(chosen_models(parser, options.model), options.timeout)
    with solver as solve:
        rows = reported(runs(tasks, solve, options.repeat), options.out)
    print(report(f"WebArena-Infinity, {options.solver}", rows))


if __name__ == "__main__":
    main()
