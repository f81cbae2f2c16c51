#!/usr/bin/env python3
"""Score a real local model that writes programs, on tasks of the rounds that `builtin` does not solve.

The first run builds llama.cpp, and downloads and converts the model: see prepare.py. `builtin` tries the tasks in
order, and the model gets each that it gives up on, with `builtin` before it in the crew as a user would have it.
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
from unittest.mock import patch

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "rounds"))

import run as rounds  # noqa: E402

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


def scored(names: list[str], environment: dict[str, str], seconds: int) -> Iterator[dict]:
    """The model's run of each possible task that `builtin` alone has just given up on."""
    for name in names:
        module = importlib.import_module(f"{name}.tasks")
        with module.site() as site, rounds.product() as solve:
            for task in (each for each in module.TASKS if each.kind in ("goal", "read")):
                with patch.dict(os.environ, SUREFOOT_MODEL=""):
                    (alone,) = rounds.attempts(task, site, solve, 1)
                if alone["verdict"] in ("gave_up", "false_failed"):
                    with patch.dict(os.environ, environment), patch.object(rounds, "TIMEOUT", seconds):
                        (row,) = rounds.attempts(task, site, solve, 1)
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
    with served(MODEL, options.threads) as url:
        environment = {
            "OPENAI_BASE_URL": url,
            "OPENAI_API_KEY": "none",
            "SUREFOOT_MODEL": f"openai-chat:{MODEL}",
        }
        with closing(scored(options.rounds, environment, options.timeout)) as runs:
            for row in islice(runs, options.tasks):
                rows.append(row)
                print(rounds.line(row).rstrip(), flush=True)
                if options.out:
                    options.out.write_text(json.dumps(rows, indent=1))
    print(f"{MODEL}: {rounds.total(rows)}" if rows else "builtin left no task for the model")


if __name__ == "__main__":
    main()
