"""Turns an exception into a command's error message and exit code."""

from __future__ import annotations

import os
import sys
import traceback

from surefoot.cli.errors import SessionError
from surefoot.cli.output import say_json, say_to_stderr
from surefoot.core.errors import SurefootError, UsageError
from surefoot.core.result import EXIT_BAD_USAGE, EXIT_CODES, EXIT_INTERRUPTED, Result


def reason_and_code(error: BaseException) -> tuple[str, int]:
    """Returns the message and the exit code. For an unexpected exception, it also prints the traceback."""
    match error:
        case SessionError(code=int(code)):
            return str(error), code
        case UsageError():
            return str(error), EXIT_BAD_USAGE
        case SurefootError() | OSError():
            return str(error), EXIT_CODES["error"]
        case KeyboardInterrupt():
            return "interrupted", EXIT_INTERRUPTED
    traceback.print_exception(error)
    return f"a fault in Surefoot itself: {type(error).__name__}: {error}", EXIT_CODES["error"]


def end_with(error: BaseException, as_json: bool) -> int:
    """Prints the error and returns the exit code. With `--json`, it also prints one object shaped like a result."""
    if isinstance(error, BrokenPipeError):  # the reader of our output, such as `head`, has exited
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_CODES["error"]
    reason, code = reason_and_code(error)
    reason = " ".join(reason.split())
    say_to_stderr(f"surefoot: {reason}")
    if as_json:
        say_json(Result("", "error", reason).to_json())
    return code
