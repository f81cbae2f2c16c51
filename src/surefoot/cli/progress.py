"""Prints a run: each step as it happens, and then the result. Piped output has the same words, without styles."""

from __future__ import annotations

import sys
from typing import Any

from surefoot.cli.output import Pieces, draw, say, write_pieces
from surefoot.core.changes import table
from surefoot.core.events import Event, progress_line
from surefoot.core.figures import as_grid, as_text, dollars, on_one_line, seconds
from surefoot.core.outcome import Step
from surefoot.core.result import Result

_STYLES = {"done": "green", "stuck": "yellow", "needs_human": "yellow", "failed": "red", "error": "red"}


def progress_of(event: Event) -> Pieces:
    """Returns the line to show for an event, which is empty if the event is not shown."""
    if event.kind in ("success", "failure") and event.step and not event.depth:
        return _step_line(event.step)
    if news := progress_line(event):
        return [(news, "dim" if event.kind == "pass" else "bold")]
    return [(event.text, "cyan")] if event.kind == "notice" else []


def show_event(event: Event, as_json: bool) -> None:
    """Prints an event. With `as_json`, the program's prints are left to the result, which includes them."""
    if event.kind == "print" and not as_json:
        say(event.text.removesuffix("\n"))
    elif pieces := progress_of(event):
        write_pieces(sys.stderr, pieces)


def show_result(result: Result | dict[str, Any]) -> None:
    """Prints a result, or the JSON form in which a session returns one."""
    report = result.to_json() if isinstance(result, Result) else result
    status, usage, steps = report["status"], report["usage"], len(report["steps"])
    write_pieces(sys.stdout, [(f"{status}:", f"bold {_STYLES[status]}"), (f" {report['reason']}", "")])
    planned = (each for each in report.get("plan", ()) if each["fallback"])  # a user's own lines have no fallback
    for number, each in enumerate(planned, 1):
        confidence = "page not seen yet" if each["confidence"] is None else f"confidence {each['confidence']:.2f}"
        say(f"{number}. {each['step']} ({confidence}; else {each['fallback']})")
    _show_changes(report)
    if report["answer"] is not None:
        write_pieces(sys.stdout, [(report["answer"], "bold")])
    if (data := report["data"]) is not None:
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
    write_pieces(sys.stderr, [(f"run {report['run_id']}: {', '.join(spent)}", "dim")])


def _show_changes(report: dict[str, Any]) -> None:
    """Prints the changes. A plan also gets the run's notes, which name inputs left at their learned values."""
    is_a_plan = any(each["status"] == "planned" for each in report["changes"])
    if lines := table(report["changes"]) + (report["notes"] if is_a_plan else []):
        say("\n".join(lines))


def _step_line(step: Step) -> Pieces:
    first, *rest = step.outcome.lines()
    spent = seconds(step.seconds) + (f", {dollars(step.cost_usd)}" if step.cost_usd else "")
    error_style = "" if step.outcome.ok else "red"
    pieces = [(f"{step.by}:", error_style or "green"), (f" {first}", error_style), (f" ({spent})", "dim")]
    return [*pieces, *((f"\n    {line}", error_style or "dim") for line in rest)]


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
