"""How far some long work has got: a bar in a terminal, and a line now and then anywhere else."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from surefoot.cli.output import say_aside

_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Gives the function to call with how many are done, and of how many."""
    console, last_said = Console(stderr=True), time.monotonic()

    def say_now_and_then(done: int, total: int) -> None:
        nonlocal last_said
        if done == total or time.monotonic() - last_said > _SECONDS_BETWEEN_LINES:
            last_said = time.monotonic()
            say_aside(f"{done}/{total}")

    if not console.is_terminal:
        yield say_now_and_then
        return
    with Progress(BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), console=console, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
