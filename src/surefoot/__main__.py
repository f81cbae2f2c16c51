"""The `surefoot` command. One that is for a session is passed on before anything slow is imported."""

import sys

from surefoot.cli.relay import is_for_a_session, relay


def main() -> int:
    arguments = sys.argv[1:]
    if is_for_a_session(arguments):
        return relay(arguments)
    from surefoot.cli import app

    return app.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
