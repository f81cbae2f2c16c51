"""The options and the loop that the runners with a model share."""

import argparse
import json
import os
import random
import signal
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from scores import line

from surefoot.core.errors import UsageError
from surefoot.models import providers

T = TypeVar("T")


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of at least 1")
    return int(text)


def parser_for(description: str, repeat: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add, count = parser.add_argument, {"type": at_least_one, "metavar": "N"}
    add("--model", action="append", default=[], metavar="PROVIDER:NAME", help="required, unless SUREFOOT_MODEL is set")
    add("--timeout", type=at_least_one, default=300, metavar="SECONDS", help="the limit of each run (300)")
    add("--only", default="*", metavar="GLOB", help="task ids to run")
    add("--sample", **count, help="run this many of the tasks, drawn at random")
    add("--seed", type=int, default=0, help="the same seed draws the same sample (0)")
    add("--repeat", **count, default=repeat, help=f"runs of each task; only the first has a model ({repeat})")
    add("--out", type=Path, metavar="FILE", help="write every run here as JSON")
    return parser


def chosen_models(parser: argparse.ArgumentParser, given: list[str]) -> list[str]:
    """Refuses a model that cannot work, which would otherwise be scored as a crash on every task."""
    models = given or os.environ.get("SUREFOOT_MODEL", "").replace(",", " ").split()
    if not models:
        parser.error("this benchmark needs a model: give --model PROVIDER:NAME, or set SUREFOOT_MODEL")
    for name in models:
        if name.startswith(f"{providers.CHATGPT}:"):
            parser.error(f"{name} keeps its sign-in in Surefoot's home, and each task here starts with an empty one")
        try:
            providers.check(name)
        except UsageError as error:
            parser.error(str(error))
    return models


def sampled(parser: argparse.ArgumentParser, tasks: Sequence[T], size: int | None, seed: int) -> list[T]:
    """Returns a random sample of the tasks in their own order, or all of them if no size is given."""
    if len(tasks) < (size or 1):
        parser.error(f"only {len(tasks)} tasks are there to run" if tasks else "nothing to run")
    return [tasks[at] for at in sorted(random.Random(seed).sample(range(len(tasks)), size or len(tasks)))]


def reported(runs: Generator[dict, None, None], out: Path | None) -> list[dict]:
    """Returns the runs, having printed and saved each as it ended."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind, so that the site and browser stop too.
    rows = []
    with closing(runs):
        for row in runs:
            rows.append(row)
            print(line(row), flush=True)
            if out:
                out.write_text(json.dumps(rows, indent=1))
    return rows
