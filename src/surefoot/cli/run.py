"""`surefoot run`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from surefoot.cli.flags import RunFlags
from surefoot.cli.output import say_json
from surefoot.core.result import EXIT_CODES, Result


def run(
    goal: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    flags: RunFlags | None = None,
    json: bool = False,
    out: Path | None = None,
) -> int:
    """Carry out a goal, given in plain words, in a real browser.

    Parameters
    ----------
    goal
        What to do. {NAME} stands for a --var or a --secret.
    json
        Print the result as one JSON object.
    out
        Write the data to this file: .csv, .xlsx, .json or .jsonl.
    """
    from surefoot.api.run import run as run_goal
    from surefoot.cli.progress import show_event

    flags = flags or RunFlags()
    result = run_goal(goal, on_event=show_event, **flags.run_options(), **flags.browser_options())
    return finish(result, json, out)


def finish(result: Result, as_json: bool, out: Path | None = None) -> int:
    """Prints a run's result and gives its exit code."""
    from surefoot.cli.progress import show_result

    if as_json:
        say_json(result.to_json())
    else:
        show_result(result)
    return EXIT_CODES[result.status]
