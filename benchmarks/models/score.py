#!/usr/bin/env python3
"""Score a real local model that writes programs, on the outcome goals and questions of the rounds.

The first run builds llama.cpp, and downloads and converts the model: see prepare.py. The tasks are taken in order, and
one whose goal is plain steps is left out, since it would not test the model.
"""

import argparse
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from surefoot.planners.steps.compiler import NotPlainSteps, compile_steps

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "rounds"))

from run import attempts  # noqa: E402
from scores import line, total  # noqa: E402
from solvers import product  # noqa: E402

CACHE = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "surefoot-benchmarks"
MODEL = "HuggingFaceTB/SmolLM3-3B"
ROUNDS = ["controls", "tracker", "backoffice", "components", "desk", "catalogue"]


@contextmanager
def served(model: str, threads: int) -> Iterator[str]:
    weights, program = CACHE / f"{model.rpartition('/')[2]}-Q4_0.gguf", CACHE / "build" / "bin" / "llama-server"
    if not (weights.exists() and program.exists()):
        prepare = [HERE / "prepare.py", model, weights, f"--threads={threads}"]
        subprocess.run(["uv", "run", "--script", *prepare], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = {"--model": weights, "--host": "127.0.0.1", "--port": port, "--threads": threads, "--ctx-size": 12_288}
    flags |= {"--parallel": 1, "--n-predict": 600, "--seed": 1, "--chat-template-file": HERE / "chat.jinja"}
    command = [program, "--jinja", *(str(each) for pair in flags.items() for each in pair)]
    with (CACHE / "llama-server.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while not is_ready(port):
                if server.poll() is not None:
                    sys.exit(f"llama-server did not start: see {log.name}")
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_ready(port: int) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
        return True
    return False


def needs_a_model(goal: str) -> bool:
    try:
        compile_steps(goal, secrets=["PASSWORD"])
    except NotPlainSteps:
        return True
    return False


def scored(names: list[str], url: str, seconds: int) -> Iterator[dict]:
    """Yields the run of each task, by the model that is served at `url`."""
    environment = os.environ | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
    for name in names:
        module = importlib.import_module(f"{name}.tasks")
        with module.site() as site, product([f"openai-chat:{MODEL}"], seconds, environment) as solve:
            for task in module.TASKS:
                if task.kind in ("goal", "read") and needs_a_model(task.goal):
                    (row,) = attempts(task, site, solve, 1)
                    yield row | {"id": f"{name}/{task.id}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--tasks", type=int, default=20, help="how many to score")
    parser.add_argument("--rounds", nargs="+", default=ROUNDS)
    parser.add_argument("--timeout", type=int, default=300, help="seconds for the model's run of a task")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write every run here as JSON")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind, so that the servers stop too.
    rows: list[dict] = []
    with served(MODEL, options.threads) as url, closing(scored(options.rounds, url, options.timeout)) as runs:
        for row in islice(runs, options.tasks):
            rows.append(row)
            print(line(row), flush=True)
            if options.out:
                options.out.write_text(json.dumps(rows, indent=1))
    print(f"{MODEL}: {total(rows)}" if rows else "No task was run.")


if __name__ == "__main__":
    main()
