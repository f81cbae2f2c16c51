"""Who attempts a task: Surefoot with a model, and two solvers that test the judges."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from hosting import FILES
from judge import PASSWORD, Result, Task
from playwright.sync_api import Browser, Error, sync_playwright

from surefoot.browser.executable import find_browser

Solver = Callable[[Task, str, str, bool], Result]
"""It takes the task, its start URL, a home folder, and whether this is the task's first run."""

GRACE = 20
BROWSER_ARGS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # The sites link to their makers' own.
]


@contextmanager
def product(models: Sequence[str], timeout: int, environment: Mapping[str, str] = os.environ) -> Iterator[Solver]:
    """`environment` goes to `surefoot`, whose models find their keys and addresses in it. Only a task's first run has them."""
    surefoot = shutil.which("surefoot", path=Path(sys.executable).parent) or shutil.which("surefoot")
    if not surefoot:
        raise SystemExit("surefoot is neither beside this Python nor on PATH.")

    def solve(task: Task, url: str, home: str, is_first: bool) -> Result:
        command = [surefoot, "run", task.goal, "--url", url, "--json", "--timeout", str(timeout)]
        command += [f"--model={each}" for each in models] if is_first else ["--crew", "recipe"]
        env = {**environment, "SUREFOOT_HOME": home, "SUREFOOT_BROWSER_ARGS": shlex.join(BROWSER_ARGS)}
        env.pop("SUREFOOT_STORE", None)  # A shared store would carry recipes and memories from task to task.
        env.pop("SUREFOOT_MODEL", None)  # It would answer a replay's `judge`.
        if "{PASSWORD}" in task.goal:
            command += ["--secret", "PASSWORD"]
            env["PASSWORD"] = PASSWORD
        if task.file:
            command += ["--file", str(FILES / task.file)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=home, env=env, text=True, start_new_session=True, **streams) as process:
            try:
                out, err = process.communicate(timeout=timeout + GRACE)
                return json.loads(out)
            except subprocess.TimeoutExpired:
                return {"status": "error", "reason": f"no result in {timeout + GRACE} s"}
            except json.JSONDecodeError:
                return {"status": "error", "reason": f"no JSON: {(err or out)[-300:]}"}
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    yield solve


@contextmanager
def plain_browser() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_browser(), args=BROWSER_ARGS) as browser,
    ):
        yield browser


@contextmanager
def reference() -> Iterator[Solver]:
    with plain_browser() as browser:

        def solve(task: Task, url: str, home: str, is_first: bool) -> Result:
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
    yield lambda task, url, home, is_first: {"status": "done"}
