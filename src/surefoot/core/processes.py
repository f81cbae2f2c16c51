"""Splits command lines and checks whether a process is alive, on any operating system."""

from __future__ import annotations

import os
import re
import shlex

_WINDOWS_PATH = re.compile(r"""(?:^|[\s="'])(?:[A-Za-z]:|\\)\\""")
_START_TIME_TOLERANCE = 2
"""The system reports a process's start time only roughly."""


def split_command(line: str) -> list[str]:
    """Splits as a shell does, but keeps the backslashes of Windows paths. Raises `ValueError` at an open quotation."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt" or _WINDOWS_PATH.search(line):
        lexer.escape = ""
    return list(lexer)


def is_still_running(pid: int, last_seen: float) -> bool:
    """Returns whether the process that had this id at `last_seen` is alive. One that began later has only reused the id."""
    import psutil  # slow to import

    try:
        process = psutil.Process(pid)
        return process.create_time() <= last_seen + _START_TIME_TOLERANCE and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)
