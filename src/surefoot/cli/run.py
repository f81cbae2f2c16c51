"""`surefoot run`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from surefoot.cli.flags import RunFlags
from surefoot.cli.output import say_aside, say_json
from surefoot.core.errors import UsageError
from surefoot.core.result import EXIT_CODES, Result


def run(
    goal: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    flags: RunFlags | None = None,
    json: bool = False,
    out: Path | None = None,
    session: str | None = None,
) -> int:
    """Carry out a goal, given in plain words, in a real browser.

    Parameters
    ----------
    goal
        What to do. {NAME} stands for a --var or a --secret.
    json
        Print the result as one JSON object.
    out
        Write the data to this file: .csv, .xlsx, .json, .jsonl or .txt.
    session
        Carry on in the page of this session, which `surefoot open` has started.
    """
    from surefoot.api.run import run as run_alone
    from surefoot.cli.hosted import run_in_session
    from surefoot.cli.progress import show_event
    from surefoot.cli.prompts import with_the_terminal
    from surefoot.extraction.files import check_destination

    flags = flags or RunFlags()
    if out:
        check_destination(out)
    run_goal = run_in_session if session else run_alone
    result = run_goal(goal, on_event=show_event, **with_the_terminal(flags), **flags.browser_options())
    return finish(result, json, out)


def finish(result: Result, as_json: bool, out: Path | None = None) -> int:
    """Prints a run's result and gives its exit code."""
    from surefoot.cli.progress import show_result

    if out and result.status == "done":
        result = _written(result, out)
    if as_json:
        say_json(result.to_json())
    else:
        show_result(result)
    return EXIT_CODES[result.status]


def _written(result: Result, out: Path) -> Result:
    """If the file cannot be written the data is still printed, so the run's work is not lost."""
    from surefoot.extraction.files import write_data

    data = result.answer if result.data is None else result.data
    if data is None:
        say_aside(f"surefoot: the run gave no data, so {out} was not written")
        return result
    try:
        write_data(data, out)
    except (OSError, ValueError, UsageError) as error:
        return replace(result, status="error", reason=f"The run was done, but {out} was not written: {error}")
    say_aside(f"wrote {out}")
    return result
