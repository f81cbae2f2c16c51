"""Registers the subcommands of `surefoot`, and turns any exception into a message and an exit code."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Group, Parameter

from surefoot.cli.exits import end_with
from surefoot.core.errors import UsageError

SESSION_COMMANDS = (
    "open", "observe", "find", "act", "extract", "think", "chain", "loop", "logs", "screenshot", "context", "close"
)  # fmt: skip

# Each is imported only when it is run.
_GROUPS = {
    "Goals": ("run:run", "run:exec", "changes:changes", "runs:runs", "runs:resume", "report:report", "memory:memory"),
    "Recipes": ("kept_recipes:recipes", "recipes:replay", "recipes:record", "recipes:export"),
    "Unattended": ("serve:serve", "serve:login", "batch:batch", "worker:worker"),
    "A browser for your own agent": (*(f"session.commands:{each}" for each in SESSION_COMMANDS), "mcp:mcp"),
    "Getting started": ("demo:demo", "model:model", "secrets:secret", "doctor:doctor"),
}


def _version() -> str:
    from importlib.metadata import version

    return version("surefoot")


app = App(
    name="surefoot",
    help="Surefoot is a browser agent for chores that come round again.",
    version=_version,
    default_parameter=Parameter(negative=(), show_default=False),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for _title, _paths in _GROUPS.items():
    _group = Group.create_ordered(_title)
    for _path in _paths:
        _function = f"{_path}_" if _path.endswith((":open", ":exec")) else _path
        app.command(f"surefoot.cli.{_function}", name=_path.partition(":")[2], group=_group)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    as_json = "--json" in arguments
    try:
        if set(arguments) <= {"--help", "-h"}:
            for name in list(app):
                _ = app[name]  # imports the command, so that the help can describe it
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except CycloptsError as error:
        return end_with(UsageError(str(error)), as_json)
    except (Exception, KeyboardInterrupt) as error:
        return end_with(error, as_json)
