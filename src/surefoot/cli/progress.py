"""A run as it is shown in a terminal: each step as it happens, then the answer. Piped, it is the same words, plain."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, TextIO

from surefoot.cli.output import printable, say
from surefoot.core.events import Event
from surefoot.core.figures import as_grid, as_text, dollars, seconds
from surefoot.core.outcome import Step
from surefoot.core.result import Result

if TYPE_CHECKING:
    from rich.console import RenderableType

_STYLES = {"done": "green", "stuck": "yellow", "needs_human": "yellow", "failed": "red", "error": "red"}
_UNWRAPPED = 100_000


def show_event(event: Event) -> None:
    if event.kind in ("success", "failure") and event.step and not event.depth:
        _show_step(event.step)
    elif event.kind == "notice":
        _write(sys.stderr, (event.text, "cyan"))


def show_result(result: Result) -> None:
    _write(sys.stdout, (f"{result.status}:", f"bold {_STYLES[result.status]}"), (f" {result.reason}", ""))
    for number, each in enumerate(result.plan, 1):
        confidence = "page not seen yet" if each.confidence is None else f"confidence {each.confidence:.2f}"
        say(f"{number}. {each.step} ({confidence}; else {each.fallback})")
    if result.answer is not None:
        _write(sys.stdout, (result.answer, "bold"))
    if (data := result.to_json()["data"]) is not None:
        if grid := as_grid(data):
            _show_table(grid)
        else:
            say(as_text(data))
    usage = result.usage
    spent = (
        f"{len(result.steps)} step{'s' * (len(result.steps) != 1)}",
        seconds(usage.seconds),
        f"{usage.model_calls} model call{'s' * (usage.model_calls != 1)}",
        dollars(usage.cost_usd),
    )
    _write(sys.stderr, (f"run {result.run_id}: {', '.join(spent)}", "dim"))


def _show_step(step: Step) -> None:
    first, *rest = step.outcome.lines()
    spent = seconds(step.seconds) + (f", {dollars(step.cost_usd)}" if step.cost_usd else "")
    trouble = "" if step.outcome.ok else "red"
    pieces = [(f"{step.by}:", trouble or "green"), (f" {first}", trouble), (f" ({spent})", "dim")]
    _write(sys.stderr, *pieces, *((f"\n    {line}", trouble or "dim") for line in rest))


def _show_table(grid: list[list[str]]) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    names, *rows = ([Text(" ".join(printable(cell).split())) for cell in line] for line in grid)
    table = Table(box=box.SIMPLE_HEAD if sys.stdout.isatty() else None, show_edge=False, pad_edge=False)
    for name in names:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*row)
    _draw(sys.stdout, table)


def _write(stream: TextIO, *pieces: tuple[str, str]) -> None:
    """Each piece is some text and its style."""
    if not stream.isatty():
        print(printable("".join(text for text, _ in pieces)), file=stream, flush=True)
        return
    from rich.text import Text

    _draw(stream, Text.assemble(*((printable(text), style) for text, style in pieces)), soft_wrap=True)


def _draw(stream: TextIO, drawing: RenderableType, soft_wrap: bool = False) -> None:
    from rich.console import Console

    styled = stream.isatty() and not os.environ.get("NO_COLOR")
    width = None if stream.isatty() else _UNWRAPPED
    Console(file=stream, width=width, color_system="auto" if styled else None, soft_wrap=soft_wrap).print(drawing)
