"""`surefoot serve` and `surefoot login`."""

from __future__ import annotations

import os
import re
import socket
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from surefoot.cli.flags import BrowserFlags, GuardFlags, ModelFlags
from surefoot.cli.output import say, say_to_stderr
from surefoot.cli.prompts import stop_on_signal
from surefoot.core.errors import UsageError
from surefoot.core.listening import listen


@Parameter(name="*")
@dataclass(kw_only=True)
class ServeFlags:
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8750
    """The port to listen on (8750); 0 takes any that is free."""
    host: str = "127.0.0.1"
    """The address to listen on (127.0.0.1). For other machines, prefer a proxy with TLS."""
    public_url: str | None = None
    """Where people reach the service, such as https://chores.example.com, for the links in alerts."""
    alert: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """An Apprise URL to send alerts to, such as mailto://… or slack://…. SUREFOOT_ALERTS may hold several."""
    concurrency: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=64))] = 2
    """The most runs at a time, here and in each worker (2)."""
    remote: bool = False
    """Leave the runs to `surefoot worker`, apart from those that a person watches."""
    screenshots: bool = False
    """Keep a picture of each step of every run."""
    strict: bool = False
    """Do not repair a recipe: stop at the first thing that has changed."""
    enable: list[str] = field(default_factory=list)
    """An action that recipes may otherwise not use, such as one that runs JavaScript."""
    max_steps: int = 50
    """The most steps that a run may take (50)."""
    timeout: float = 300
    """The most seconds that a run may take (300)."""
    proxy: str | None = None
    """For the browser, such as http://user:password@host:3128."""


def serve(
    *,
    recipes: Path,
    flags: ServeFlags | None = None,
    guards: GuardFlags | None = None,
    models: ModelFlags | None = None,
) -> int:
    """Run a folder of recipes on their schedules and on request, with approvals, alerts, an API and web pages.

    Parameters
    ----------
    recipes
        The folder of recipes. It is made if need be, and changes to its files are picked up.
    """
    from pydantic_core import to_jsonable_python

    from surefoot.core.options import RunOptions
    from surefoot.policy.rules import Rules
    from surefoot.service.server import serving
    from surefoot.service.service import Config, Service
    from surefoot.service.vault import own_secret
    from surefoot.store.opening import open_store

    flags, folder, store = flags or ServeFlags(), recipes.expanduser().absolute(), open_store()
    guards = guards or GuardFlags()
    options = guards.guard_options() | (models or ModelFlags()).model_options()
    options |= {name: getattr(flags, name) for name in ("screenshots", "strict", "enable", "max_steps", "timeout")}
    options |= {
        "files": [each.absolute() for each in guards.file],
        "folder": guards.folder and guards.folder.absolute(),
    }
    # What is wrong with them is said now. With --remote, only the workers need the secrets' values.
    Rules.of(RunOptions.of(options | ({"secrets": []} if flags.remote else {})))
    if flags.remote and store.is_sqlite:
        raise UsageError("--remote needs workers, which share a PostgreSQL: set SUREFOOT_STORE to its URL")
    if flags.public_url and not re.fullmatch(r"https?://[^/?#@\s]+/?", flags.public_url):
        raise UsageError("--public-url is a site with no path, such as https://chores.example.com")
    token = own_secret("token", may_be_short=flags.host == "127.0.0.1" and not flags.public_url)
    with _listener(flags.host, flags.port) as listener, stop_on_signal("runs") as stop:
        here = f"http://{f'[{flags.host}]' if ':' in flags.host else flags.host}:{listener.getsockname()[1]}"
        config = Config(
            _made(folder),
            (flags.public_url or here).rstrip("/"),
            options=to_jsonable_python({name: each for name, each in options.items() if name != "secrets"}),
            secrets=guards.secret,
            browser={"proxy": flags.proxy},
            alerts=[*flags.alert, *os.environ.get("SUREFOOT_ALERTS", "").split()],
            concurrency=flags.concurrency,
            remote=flags.remote,
        )
        with serving(Service(config, store), listener, token):
            say(f"Serving the recipes in {folder} at {here}")
            if os.environ.get("SUREFOOT_TOKEN"):
                say("Log in with the token in SUREFOOT_TOKEN.")
            else:
                say(f"Token: {token}\nOpen {config.address}/login#{token}")
            while not stop.wait(1):  # on Windows, a wait with no end does not hear Ctrl-C
                pass
    return 0


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise UsageError(f"--recipes {folder} is not a folder, and cannot be made: {error.strerror}") from None
    return folder


def _listener(host: str, port: int) -> socket.socket:
    try:
        return listen(host, port)
    except OSError as error:
        raise UsageError(f"cannot listen on {host}:{port} ({error.strerror}): give another --port") from None


def login(url: str, /, *, user: str = "", flags: BrowserFlags | None = None) -> int:
    """Sign in to a site by hand, once, for the chores of `surefoot serve`. Close the window, or press Ctrl-C, when you are in.

    Parameters
    ----------
    url
        The page at which the chores start.
    user
        The name that the chores give to log_in. Leave it out for chores that do not log in by themselves.
    """
    import asyncio
    import contextlib

    from surefoot.policy.addresses import full_url
    from surefoot.service.accounts import Account
    from surefoot.service.hand_login import HandLogin
    from surefoot.service.records import Records
    from surefoot.store.memory import site_of
    from surefoot.store.opening import open_store

    options = (flags or BrowserFlags()).browser_options()
    account, accounts = Account(site_of(url := full_url(url)), user), Records(open_store()).accounts
    by_hand = HandLogin(url, options | {"headed": not options["cdp"]})
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(by_hand.watch(lambda: say_to_stderr("Sign in, and then close the window or press Ctrl-C.")))
    accounts.keep_login(account, by_hand.login())
    accounts.unpause(account)
    say(f"Kept the login of {account}.")
    return 0
