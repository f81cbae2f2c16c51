"""A batch's progress: a bar in a terminal, and a line now and then anywhere else."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from surefoot.batch.coordinator import Coordinator
from surefoot.batch.job import Ending
from surefoot.batch.plan import Plan
from surefoot.cli.output import say_aside

_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress(plan: Plan, coordinator: Coordinator, *, bar: bool) -> Iterator[Callable[[str, Ending], None]]:
    """Gives the function to call as each row ends."""
    console, total, before = Console(stderr=True), len(plan.jobs), coordinator.counts.total()
    bar = bar and console.is_terminal
    display = Progress(BarColumn(), TextColumn("{task.description}"), console=console, transient=True)
    task = display.add_task(f"{before}/{total}", total=total, completed=before)
    first_ended = last_said = 0.0

    def on_ending(row: str, ending: Ending) -> None:
        nonlocal first_ended, last_said
        now, ended = time.monotonic(), coordinator.counts.total()
        first_ended = first_ended or now
        if ending.status not in ("done", "previewed"):
            say_aside(f"line {plan.lines[row]}: {ending.status}: {ending.reason}")
        parts = [f"{ended}/{total}", *(f"{count} {name}" for name, count in coordinator.counts.items())]
        parts.append(f"${coordinator.cost_usd:.2f}")
        if timed := ended - before - 1:  # the first row is slow, and says nothing of the others
            parts.append(f"{timedelta(seconds=round((now - first_ended) / timed * (total - ended)))} left")
        display.update(task, completed=ended, description=", ".join(parts))
        if not bar and (now - last_said > _SECONDS_BETWEEN_LINES or ended == total):
            last_said = now
            say_aside(", ".join(parts))

    with display if bar else contextlib.nullcontext():
        yield on_ending
