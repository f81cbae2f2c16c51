"""A run as it is shown in a terminal: each step as it happens, then the answer. Piped, it is the same words, plain."""

from __future__ import annotations

import sys
from typing import Any

from surefoot.cli.output import Pieces, draw, say, write_pieces
from surefoot.core.changes import table
from surefoot.core.events import Event, news_of_changes
from surefoot.core.figures import as_grid, as_text, dollars, on_one_line, seconds
from surefoot.core.outcome import Step
from surefoot.core.result import Result

_STYLES = {"done": "green", "stuck": "yellow", "needs_human": "yellow", "failed": "red", "error": "red"}


def progress_of(event: Event) -> Pieces:
    """Nothing for an event that is not shown."""
    if event.kind in ("success", "failure") and event.step and not event.depth:
        return _step_line(event.step)
    if news := news_of_changes(event):
        return [(news, "dim" if event.kind == "pass" else "bold")]
    return [(event.text, "cyan")] if event.kind == "notice" else []


def show_event(event: Event, as_json: bool) -> None:
    """With `as_json`, standard output is kept for the result, which holds what was printed."""
    if event.kind == "print" and not as_json:
        say(event.text.removesuffix("\n"))
    elif pieces := progress_of(event):
        write_pieces(sys.stderr, pieces)


def show_result(result: Result | dict[str, Any]) -> None:
    """A session's result comes as its JSON."""
    told = result.to_json() if isinstance(result, Result) else result
    status, usage, steps = told["status"], told["usage"], len(told["steps"])
    write_pieces(sys.stdout, [(f"{status}:", f"bold {_STYLES[status]}"), (f" {told['reason']}", "")])
    for number, each in enumerate(
        (each for each in told.get("plan", ()) if each["fallback"]), 1
    ):  # not a user's own lines
        confidence = "page not seen yet" if each["confidence"] is None else f"confidence {each['confidence']:.2f}"
        say(f"{number}. {each['step']} ({confidence}; else {each['fallback']})")
    _show_changes(told)
    if told["answer"] is not None:
        write_pieces(sys.stdout, [(told["answer"], "bold")])
    if (data := told["data"]) is not None:
        if grid := as_grid(data):
            _show_table(grid)
        else:
            say(as_text(data))
    spent = (
        f"{steps} step{'s' * (steps != 1)}",
        seconds(usage["seconds"]),
        f"{usage['model_calls']} model call{'s' * (usage['model_calls'] != 1)}",
        dollars(usage["cost_usd"]),
    )
    write_pieces(sys.stderr, [(f"run {told['run_id']}: {', '.join(spent)}", "dim")])


def _show_changes(told: dict[str, Any]) -> None:
    """A plan comes with the run's notes, which say what inputs were left at their learned values."""
    is_a_plan = any(each["status"] == "planned" for each in told["changes"])
    if lines := table(told["changes"]) + told["notes"] * is_a_plan:
        say("\n".join(lines))


def _step_line(step: Step) -> Pieces:
    first, *rest = step.outcome.lines()
    spent = seconds(step.seconds) + (f", {dollars(step.cost_usd)}" if step.cost_usd else "")
    trouble = "" if step.outcome.ok else "red"
    pieces = [(f"{step.by}:", trouble or "green"), (f" {first}", trouble), (f" ({spent})", "dim")]
    return [*pieces, *((f"\n    {line}", trouble or "dim") for line in rest)]


def _show_table(grid: list[list[str]]) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    names, *rows = ([Text(on_one_line(cell)) for cell in line] for line in grid)
    table = Table(box=box.SIMPLE_HEAD if sys.stdout.isatty() else None, show_edge=False, pad_edge=False)
    for name in names:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*row)
    draw(sys.stdout, table)
