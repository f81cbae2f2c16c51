"""The `surefoot` command: which commands there are, and how any of them ends."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, CycloptsError, Group, Parameter

from surefoot.cli import relay
from surefoot.cli.output import say_error
from surefoot.core.errors import SurefootError, UsageError
from surefoot.core.result import EXIT_BAD_USAGE, EXIT_CODES, EXIT_INTERRUPTED

# Each is imported only when it is run.
_GROUPS = {
    "Goals": ("run:run", "runs:runs", "runs:resume", "report:report", "memory:memory"),
    "Recipes": ("recipes:replay", "recipes:record", "recipes:export"),
    "Many runs": ("batch:batch", "worker:worker"),
    "A browser for your own agent": (*(f"session:{each}" for each in relay.COMMANDS), "mcp:mcp"),
    "Getting started": ("demo:demo", "doctor:doctor"),
}

app = App(
    name="surefoot",
    help="A browser agent that checks every step and pays for a model only when it must.",
    version=lambda: version("surefoot"),
    default_parameter=Parameter(negative=(), show_default=False),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for _title, _homes in _GROUPS.items():
    _group = Group.create_ordered(_title)
    for _home in _homes:
        _function = "session:open_" if _home == "session:open" else _home
        app.command(f"surefoot.cli.{_function}", name=_home.partition(":")[2], group=_group)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    as_json = "--json" in arguments
    try:
        if set(arguments) <= {"--help", "-h"}:
            for name in list(app):
                _ = app[name]  # loads it, so that the list can say what it does
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except (CycloptsError, UsageError) as error:
        say_error(str(error), as_json)
        return EXIT_BAD_USAGE
    except (SurefootError, OSError) as error:
        say_error(str(error), as_json)
    except KeyboardInterrupt:
        say_error("interrupted", as_json)
        return EXIT_INTERRUPTED
    except Exception as error:
        say_error(f"a fault in Surefoot itself: {type(error).__name__}: {error}", as_json)
        traceback.print_exc()
    return EXIT_CODES["error"]
