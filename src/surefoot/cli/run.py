"""`surefoot run` and `surefoot exec`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from surefoot.cli.flags import RunFlags, read_text
from surefoot.cli.output import say_aside, say_json
from surefoot.cli.progress import show_event, show_result
from surefoot.cli.session.client import request
from surefoot.core.result import EXIT_CODES, Result

if TYPE_CHECKING:
    from surefoot.programs.source import Program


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
    flags = flags or RunFlags()
    if session is not None:
        return _in_session(session, "recipe" if isinstance(goal, Path) else "goal", str(goal), flags, json, out)
    return _alone(goal, flags, json, out)


def exec_(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    flags: RunFlags | None = None,
    json: bool = False,
    out: Path | None = None,
    session: str | None = None,
) -> int:
    """Run a program: sandboxed Python that calls click, fill, rows and the other checked steps.

    Parameters
    ----------
    file
        The program, or - for standard input. It reads a --var as inputs["NAME"], and a --secret as secret("NAME").
    json
        Print the result as one JSON object.
    out
        Write the data to this file: .csv, .xlsx, .json, .jsonl or .txt.
    session
        Run it in the page of this session, where its variables last.
    """
    flags, code = flags or RunFlags(), read_text(file)
    if session is not None:
        return _in_session(session, "program", code, flags, json, out, "" if file == "-" else Path(file).name)
    from surefoot.programs.source import Program

    return _alone(Program(code) if file == "-" else Program(code, Path(file).name), flags, json, out)


def _alone(goal: str | Path | Program, flags: RunFlags, as_json: bool, out: Path | None) -> int:
    from surefoot.api.run import run_alone, wait_for
    from surefoot.cli.prompts import with_the_terminal

    if out:
        from surefoot.store.data_files import check_destination

        check_destination(out)
    options = with_the_terminal(flags) | flags.browser_options()
    result = wait_for(run_alone(goal, partial(show_event, as_json=as_json), options))
    return finish(result, as_json, out)


def _in_session(
    session: str, kind: str, source: str, flags: RunFlags, as_json: bool, out: Path | None, name: str = ""
) -> int:
    told, code = request(
        session,
        True,
        "run",
        kind,
        source,
        options=flags.run_options() | {"secrets": flags.secret_values(flags.url)},
        browser=flags.given_browser_options(),
        person=flags.person_options(),
        out=out,
        shows_prints=not as_json,
        name=name,
    )
    say_json(told) if as_json else show_result(told)
    return code


def finish(result: Result, as_json: bool, out: Path | None = None) -> int:
    """Prints a run's result and gives its exit code."""
    if out:
        from surefoot.cli.out_file import write_out

        result = write_out(result, out, say_aside)
    say_json(result.to_json()) if as_json else show_result(result)
    return EXIT_CODES[result.status]
