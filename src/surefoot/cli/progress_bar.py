"""Shows the progress of long work: as a bar in a terminal, and as an occasional line anywhere else."""

import contextlib
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from surefoot.cli.output import say_to_stderr

_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress_bar(*, bar: bool = True) -> Iterator[Callable[..., None]]:
    """Yields a function to call with the number of items done, the total, and any details to show."""
    console = Console(stderr=True)
    bar = bar and console.is_terminal
    display = Progress(BarColumn(), TextColumn("{task.description}"), console=console, transient=True)
    task = display.add_task("", total=None)
    first: tuple[float, int] | None = None
    last_printed = 0.0

    def update(done: int, total: int, *details: str) -> None:
        nonlocal first, last_printed
        now, parts = time.monotonic(), [f"{done}/{total}", *details]
        first = first or (now, done)  # the first item is slow, so the estimate leaves it out
        if timed := done - first[1]:
            parts.append(f"{timedelta(seconds=round((now - first[0]) / timed * (total - done)))} left")
        display.update(task, completed=done, total=total, description=", ".join(parts))
        if not bar and (now - last_printed > _SECONDS_BETWEEN_LINES or done == total):
            last_printed = now
            say_to_stderr(", ".join(parts))

    with display if bar else contextlib.nullcontext():
        yield update
