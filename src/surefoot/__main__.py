"""The `surefoot` command. One that is for a session is passed on before anything slow is imported."""

import atexit
import gc
import sys

from surefoot.cli.relay import is_for_a_session, relay

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> int:
    arguments = sys.argv[1:]
    if is_for_a_session(arguments):
        return relay(arguments)
    # The cycle collector would search the libraries' objects again and again as they are imported, and once more at exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    from surefoot.cli import app

    return app.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
