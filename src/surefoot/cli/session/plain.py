"""Sends a session's simplest command lines without the parser, whose import takes longer than most actions do."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from surefoot.cli.output import read_text
from surefoot.cli.session.client import run_command, run_in_session

_ANY_NUMBER = range(sys.maxsize)
_PLAIN_FORMS = {
    "open": (range(1, 2), ()),
    "observe": (range(1), ("--all",)),
    "find": (_ANY_NUMBER, ()),
    "act": (_ANY_NUMBER, ()),
    "extract": (_ANY_NUMBER, ("--all-pages",)),
    "think": (range(1), ()),
    "logs": (range(1), ("--console", "--network", "--all")),
    "screenshot": (range(1), ("--marks", "--full")),
    "close": (range(1), ()),
    "exec": (range(1, 2), ()),
}
"""Gives each command's number of words and its switches. A command line with nothing else skips the slow parser."""


def run_if_plain(arguments: Sequence[str]) -> int | None:
    """Runs a command that has only words and switches, and returns its exit code. Returns None for any other."""
    if not arguments or arguments[0] not in _PLAIN_FORMS:
        return None
    command, *rest = arguments
    word_counts, switches = _PLAIN_FORMS[command]
    session = None
    if "--session" in rest[:-1]:
        at = rest.index("--session")
        session, rest = rest[at + 1], rest[:at] + rest[at + 2 :]
    words = [each for each in rest if each not in (*switches, "--json")]
    if len(words) not in word_counts or any(each.startswith("-") for each in (*words, session or "")):
        return None
    if command == "exec":
        if session is None:
            return None
        return run_in_session(session, "program", read_text(words[0]), "--json" in rest, name=Path(words[0]).name)
    switched = {each.removeprefix("--").replace("-", "_"): True for each in switches if each in rest}
    return run_command(session, "--json" in rest, command, *words, **switched)
