"""`surefoot demo`."""

from __future__ import annotations

import shlex

from surefoot.cli.flags import BrowserFlags, RunFlags, WatchFlags
from surefoot.cli.output import say_aside
from surefoot.cli.run import run


def demo(*, flags: BrowserFlags | None = None, watching: WatchFlags | None = None, json: bool = False) -> int:
    """Serve a small shop on this machine and buy a kettle in it, with no model and no key.

    Parameters
    ----------
    json
        Print the result as one JSON object.
    """
    from surefoot.demo import GOAL, serve

    with serve() as shop:
        say_aside(f"$ {shlex.join(['surefoot', 'run', GOAL, '--url', shop.url])}")
        given = vars(flags or BrowserFlags()) | vars(watching or WatchFlags())
        return run(GOAL, flags=RunFlags(url=shop.url, **given), json=json)
