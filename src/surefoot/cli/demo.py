"""`surefoot demo`."""

from __future__ import annotations

import contextlib
import shlex
import time

from surefoot.cli.flags import BrowserFlags, RunFlags, WatchFlags
from surefoot.cli.output import say_aside
from surefoot.cli.run import run


def demo(
    *, stay: bool = False, flags: BrowserFlags | None = None, watching: WatchFlags | None = None, json: bool = False
) -> int:
    """Serve a small shop on this machine and buy a kettle in it, with no model and no key.

    Parameters
    ----------
    stay
        Keep the shop open afterwards, until Ctrl-C, to try goals of your own.
    json
        Print the result as one JSON object.
    """
    from surefoot.demo import GOAL, serve

    with serve() as shop:
        say_aside(f"$ {shlex.join(['surefoot', 'run', GOAL, '--url', shop.url])}")
        given = vars(flags or BrowserFlags()) | vars(watching or WatchFlags())
        code = run(GOAL, flags=RunFlags(url=shop.url, **given), json=json)
        if not stay:
            say_aside("The shop has closed. With --stay it stays open, for the command above and goals of your own.")
            return code
        with contextlib.suppress(KeyboardInterrupt):
            say_aside(f"The shop is open at {shop.url} until Ctrl-C. Try the command above in another terminal.")
            while True:
                time.sleep(1)
    return code
