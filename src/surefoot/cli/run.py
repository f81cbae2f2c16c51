"""Implements `surefoot run` and `surefoot exec`, in a new browser or in a session that `surefoot open` started."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.cli.flags import JsonFlag, OutFlag, RunFlags, SessionFlag, Verbatim
from surefoot.cli.output import read_text, say_json, say_to_stderr
from surefoot.cli.progress import show_event, show_result
from surefoot.cli.session.client import run_in_session
from surefoot.core.result import EXIT_CODES, Result

if TYPE_CHECKING:
    from surefoot.programs.source import Program


def run(
    goal: Verbatim,
    /,
    *,
    flags: RunFlags | None = None,
    json: JsonFlag = False,
    out: OutFlag = None,
    session: SessionFlag = None,
) -> int:
    """Carry out a goal, given in plain words, in a real browser.

    Parameters
    ----------
    goal
        Say what to do. {NAME} stands for a --var or a --secret.
    """
    flags = flags or RunFlags()
    if session is not None:
        return _in_session(session, "recipe" if isinstance(goal, Path) else "goal", str(goal), flags, json, out)
    return _in_new_browser(goal, flags, json, out)


def exec_(
    file: Verbatim,
    /,
    *,
    flags: RunFlags | None = None,
    json: JsonFlag = False,
    out: OutFlag = None,
    session: SessionFlag = None,
) -> int:
    """Run your own program, which is sandboxed Python that calls functions such as click, fill and rows.

    Parameters
    ----------
    file
        Give the program's file, or - for standard input. The program reads a --secret as secret("NAME").
    """
    flags, code = flags or RunFlags(), read_text(file)
    if session is not None:
        return _in_session(session, "program", code, flags, json, out, "" if file == "-" else Path(file).name)
    from surefoot.programs.source import Program

    return _in_new_browser(Program(code) if file == "-" else Program(code, Path(file).name), flags, json, out)


def _in_new_browser(goal: str | Path | Program, flags: RunFlags, as_json: bool, out: Path | None) -> int:
    from surefoot.api.run import run_with_options, wait_for
    from surefoot.cli.prompts import terminal_run_options

    if out:
        from surefoot.store.data_files import check_destination

        check_destination(out)
    options = terminal_run_options(flags) | flags.browser_options()
    result = wait_for(run_with_options(goal, partial(show_event, as_json=as_json), options))
    return finish(result, as_json, out)


def _in_session(
    session: str, kind: str, source: str, flags: RunFlags, as_json: bool, out: Path | None, name: str = ""
) -> int:
    return run_in_session(
        session,
        kind,
        source,
        as_json,
        options=flags.run_options() | {"secrets": flags.secret_values(flags.url)},
        browser=flags.given_browser_options(),
        person=flags.person_options(),
        out=out,
        name=name,
    )


def finish(result: Result, as_json: bool, out: Path | None = None) -> int:
    """Writes `--out`, prints the result, and returns the exit code."""
    if out:
        from surefoot.cli.out_file import write_out

        result = write_out(result, out, say_to_stderr)
    say_json(result.to_json()) if as_json else show_result(result)
    return EXIT_CODES[result.status]
