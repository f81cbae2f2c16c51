#!/usr/bin/env python3
"""Score a real local model in choice mode: alone, after `builtin`, and beside `builtin` with no model.

    benchmarks/models/score_small_model.py RUNNER SUITE [the runner's own options]

RUNNER is a program that takes a SUITE and `--command`, runs that command for each task, and judges it from outside.
The model's server is started for the run, unless `OPENAI_BASE_URL` names one that is running.
"""

import argparse
import contextlib
import os
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

CREWS = ("model", "builtin,model", "builtin")
PORT = 8089


@contextlib.contextmanager
def served(model: str) -> Iterator[str]:
    script = Path(__file__).with_name("serve_small_model.py")
    with subprocess.Popen([script, "--model", model, "--port", str(PORT)]) as server:
        try:
            while not is_listening():
                if server.poll() is not None:
                    sys.exit("the model's server did not start")
                time.sleep(1)
            yield f"http://127.0.0.1:{PORT}/v1"
        finally:
            server.terminate()


def is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runner", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--crew", action="append", choices=CREWS, help="by default, all three")
    parser.add_argument("--results", type=Path, default=Path(), help="the folder for a JSON file for each crew")
    options, for_the_runner = parser.parse_known_args()
    running = os.environ.get("OPENAI_BASE_URL")
    with contextlib.nullcontext(running) if running else served(options.model) as url:
        for crew in options.crew or CREWS:
            command = [sys.executable, "-m", "surefoot", "run", "--crew", crew, "--max-steps", "12"]
            command += ["--model", f"openai-chat:{options.model}", "--model-mode", "choice"]
            out = options.results / f"{crew.replace(',', '-')}.json"
            print(f"crew: {crew}", flush=True)
            subprocess.run(
                [options.runner, *for_the_runner, "--command", shlex.join(command), "--out", out],
                env=os.environ | {"OPENAI_BASE_URL": url},
                check=True,
            )


if __name__ == "__main__":
    main()
