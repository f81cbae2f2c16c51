"""`surefoot demo`."""

from __future__ import annotations

import contextlib
import shlex
import tempfile
import textwrap
import time
from pathlib import Path

from surefoot.cli.flags import BrowserFlags, RunFlags, WatchFlags
from surefoot.cli.output import say_aside
from surefoot.cli.run import run


def demo(
    *, stay: bool = False, flags: BrowserFlags | None = None, watching: WatchFlags | None = None, json: bool = False
) -> int:
    """Serve a small shop on this machine and buy a kettle in it, with no model and no key. Then show the program that it kept.

    Parameters
    ----------
    stay
        Keep the shop open afterwards, until Ctrl-C, to try goals of your own.
    json
        Print the result as one JSON object.
    """
    from surefoot.demo import GOAL, serve
    from surefoot.recipes.files import read_recipe

    with serve() as shop:
        say_aside(f"$ {shlex.join(['surefoot', 'run', GOAL, '--url', shop.url])}")
        given = vars(flags or BrowserFlags()) | vars(watching or WatchFlags())
        with tempfile.TemporaryDirectory() as folder:
            recipe = Path(folder, "kettle.yaml")
            code = run(GOAL, flags=RunFlags(url=shop.url, save=recipe, **given), json=json)
            if recipe.exists():
                program = textwrap.indent(read_recipe(recipe).program, "    ")
                say_aside(
                    f"\nThe chore is kept as this program. A model writes the same for harder goals.\n\n{program}"
                )
        if not stay:
            say_aside("The shop has closed. With --stay it stays open, for the command above and goals of your own.")
            return code
        with contextlib.suppress(KeyboardInterrupt):
            say_aside(f"The shop is open at {shop.url} until Ctrl-C. Try the command above in another terminal.")
            while True:
                time.sleep(1)
    return code
