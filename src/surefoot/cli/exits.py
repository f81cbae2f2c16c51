"""How an exception ends a command."""

from __future__ import annotations

import os
import sys
import traceback

from surefoot.cli.errors import SessionError
from surefoot.cli.output import say_aside, say_json
from surefoot.core.errors import SurefootError, UsageError
from surefoot.core.result import EXIT_BAD_USAGE, EXIT_CODES, EXIT_INTERRUPTED, Result


def explained(error: BaseException) -> tuple[str, int]:
    """The reason to give, and the exit code. A fault of our own also prints its traceback."""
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
    """With `--json` there is exactly one object, in the shape of a run's result, whatever happens."""
    if isinstance(error, BrokenPipeError):  # whoever reads our output has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_CODES["error"]
    reason, code = explained(error)
    reason = " ".join(reason.split())
    say_aside(f"surefoot: {reason}")
    if as_json:
        say_json(Result("", "error", reason).to_json())
    return code
