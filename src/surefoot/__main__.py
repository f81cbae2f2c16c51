"""Starts the `surefoot` command as quickly as it can.

A session is a browser that a background process keeps open between commands. A command for one that needs no argument
parser is sent to that process at once, by `run_if_plain`. Any other command imports the whole command line.
"""

import atexit
import contextlib
import gc
import io
import sys
from collections.abc import Sequence

from surefoot.cli.session.plain import run_if_plain

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a letter that its encoding lacks must not lose a result
    try:
        if (code := run_if_plain(arguments)) is not None:
            return code
    except (Exception, KeyboardInterrupt) as error:
        from surefoot.cli.exits import end_with

        return end_with(error, "--json" in arguments)
    # The cycle collector would search the libraries' objects again and again as they are imported, and once more at exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    with _prelaunch_for(arguments):
        from surefoot.cli import app

        return app.main(arguments)


def _prelaunch_for(arguments: Sequence[str]) -> contextlib.AbstractContextManager[None]:
    """Starts Playwright during the imports, if the command will launch a browser. A session has one already."""
    flags = {each.partition("=")[0] for each in arguments}
    if not arguments or arguments[0] not in ("run", "exec", "replay") or flags & {"--session", "--help", "-h"}:
        return contextlib.nullcontext()
    from surefoot.browser.prelaunch import prelaunch

    return prelaunch()


if __name__ == "__main__":
    sys.exit(main())
