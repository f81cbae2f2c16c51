"""`surefoot demo`."""

from __future__ import annotations

import contextlib
import os
import shlex
import tempfile
import textwrap
import time
from pathlib import Path

from surefoot.cli.flags import BrowserFlags, ModelFlags, RunFlags, WatchFlags
from surefoot.cli.output import say_to_stderr
from surefoot.cli.run import run


def demo(
    *,
    stay: bool = False,
    serve: bool = False,
    port: int = 8750,
    flags: BrowserFlags | None = None,
    watching: WatchFlags | None = None,
    json: bool = False,
) -> int:
    """Serve a small shop on this machine and buy a kettle in it, with no model and no key. Then show the program that it kept.

    Parameters
    ----------
    stay
        Keep the shop open afterwards, until Ctrl-C, to try goals of your own.
    serve
        Open the pages of `surefoot serve` on the shop, with three chores. Nothing is kept afterwards.
    port
        The port for --serve (8750).
    json
        Print the result as one JSON object.
    """
    from surefoot import demo
    from surefoot.recipes.files import read_recipe

    with demo.serve() as shop:
        if serve:
            return _serve_chores(shop.url, port)
        say_to_stderr(f"$ {shlex.join(['surefoot', 'run', demo.GOAL, '--url', shop.url])}")
        given = vars(flags or BrowserFlags()) | vars(watching or WatchFlags())
        with tempfile.TemporaryDirectory() as folder:
            recipe = Path(folder, "kettle.yaml")
            code = run(demo.GOAL, flags=RunFlags(url=shop.url, save=recipe, **given), json=json)
            if recipe.exists():
                program = textwrap.indent(read_recipe(recipe).program, "    ")
                say_to_stderr(
                    f"\nThe chore is kept as this program. A model writes the same for harder goals.\n\n{program}"
                )
        if not stay:
            say_to_stderr(
                "The shop has closed. With --stay it stays open, for the command above and goals of your own."
            )
            return code
        with contextlib.suppress(KeyboardInterrupt):
            say_to_stderr(f"The shop is open at {shop.url} until Ctrl-C. Try the command above in another terminal.")
            while True:
                time.sleep(1)
    return code


def _serve_chores(shop_url: str, port: int) -> int:
    """The service has a home of its own, so that the user's store is left alone."""
    from surefoot.cli.serve import ServeFlags, serve
    from surefoot.core.settings import settings
    from surefoot.demo import write_recipes

    with tempfile.TemporaryDirectory(prefix="surefoot-demo-") as folder:
        models = [each.strip() for each in (settings().model or "").split(",") if each]
        os.environ.update(SUREFOOT_HOME=folder, SUREFOOT_STORE="", SUREFOOT_ALERTS="")
        write_recipes(recipes := Path(folder, "recipes"), shop_url)
        say_to_stderr(f"The demo shop is at {shop_url}")
        return serve(recipes=recipes, flags=ServeFlags(port=port), models=ModelFlags(model=models))
