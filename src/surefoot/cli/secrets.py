"""Implements `surefoot secret`, which keeps passwords and other secrets in the system's keyring."""

from __future__ import annotations

import getpass
import sys

from cyclopts import App

from surefoot.cli.flags import JsonFlag
from surefoot.cli.output import say, say_json
from surefoot.core.errors import UsageError
from surefoot.policy import secret_sources
from surefoot.policy.secrets import Secrets

secret = App(name="secret", help="Keep secrets in the system's keyring, each for its own site.")


@secret.command(name="set")
def set_(name: str, /, *, command: str = "") -> None:
    """Keep a secret for a site. Its value is asked for without echo, or read from standard input.

    Parameters
    ----------
    name
        Give NAME@HOST, such as PASSWORD@office.example. A run uses it with --secret NAME.
    command
        Keep this command in place of a value, such as "op read op://Work/Office/password". It is tried once now.
    """
    if "@" not in name:
        raise UsageError("say which site the secret is for, as in `surefoot secret set PASSWORD@office.example`")
    Secrets({name: "-" * 3})  # the name and the hosts are checked before the value is asked for
    value = secret_sources.from_a_command(name.partition("@")[0], command) if command else _read_value(name)
    Secrets({name: value})
    secret_sources.keep(name, "" if command else value, command)
    say(f"kept {name}: give --secret {name.partition('@')[0]}")


@secret.default
@secret.command(name="list")
def list_(*, json: JsonFlag = False) -> None:
    """List the secrets that are kept, without their values."""
    sources = {name: "command" if command else "keyring" for name, command in sorted(secret_sources.kept().items())}
    if json:
        return say_json({"secrets": [{"name": name, "source": source} for name, source in sources.items()]})
    return say("\n".join(f"{name}  {source}" for name, source in sources.items()) or "no secret is kept")


@secret.command
def remove(name: str, /) -> None:
    """Delete a kept secret.

    Parameters
    ----------
    name
        Give NAME@HOST, or NAME if only one has that name.
    """
    found = [each for each in secret_sources.kept() if name in (each, each.partition("@")[0])]
    if len(found) != 1:
        raise UsageError(
            f"{'several secrets are' if found else 'no secret is'} kept as {name}: see `surefoot secret list`"
        )
    secret_sources.remove(found[0])
    say(f"removed {found[0]}")


def _read_value(name: str) -> str:
    value = getpass.getpass(f"{name}: ") if sys.stdin.isatty() else sys.stdin.read().rstrip("\r\n")
    if not value:
        raise UsageError("no value was given, so nothing was kept")
    return value
