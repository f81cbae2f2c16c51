"""Implements `surefoot replay`, `record` and `export`, the commands that work on recipe files."""

from __future__ import annotations

from pathlib import Path

from surefoot.cli.flags import BrowserFlags, JsonFlag, OutFlag, RunFlags, SessionFlag
from surefoot.cli.output import say, say_to_stderr
from surefoot.core.errors import UsageError
from surefoot.core.outcome import Step


def replay(
    recipe: Path,
    /,
    *,
    flags: RunFlags | None = None,
    json: JsonFlag = False,
    out: OutFlag = None,
    session: SessionFlag = None,
) -> int:
    """Replay a recipe, checking each target and each effect.

    Parameters
    ----------
    recipe
        Give a YAML file from --save or `surefoot record`. --var gives its variables other values.
    """
    from surefoot.agent.recipe_files import refuse_unknown_variables
    from surefoot.cli.run import run
    from surefoot.recipes.files import read_recipe

    flags, read = flags or RunFlags(), read_recipe(recipe)
    refuse_unknown_variables(read, recipe, flags.run_options()["variables"])
    flags.confirm |= read.confirm
    return run(recipe.absolute(), flags=flags, json=json, out=out, session=session)  # type: ignore[arg-type]


def record(url: str, /, *, save: Path, flags: BrowserFlags | None = None) -> None:
    """Do a chore yourself, and keep it as a recipe. Close the window, or press Ctrl-C, to finish.

    Parameters
    ----------
    url
        Start from this page.
    save
        Write the recipe to this YAML file. What you type in password fields is not in it.
    """
    import asyncio
    import contextlib

    from surefoot.agent.recipe_files import save_steps
    from surefoot.agent.recording import Recording
    from surefoot.api.browser import Browser
    from surefoot.api.internal import steps_of, window_of
    from surefoot.recipes.files import check_destination

    check_destination(save)
    options = (flags or BrowserFlags()).browser_options()
    options["headed"] = not options["cdp"]
    steps: list[Step] = []

    async def watch() -> None:
        async with Browser(**options) as browser:
            page = await browser.open(url)
            recording = Recording(
                window_of(page), lambda step: say_to_stderr(f"{step.action} {step.target.name if step.target else ''}")
            )
            await recording.start()
            say_to_stderr("recording: close the window, or press Ctrl-C, when you are done")
            try:
                await recording.until_closed()
            finally:
                steps.extend([*steps_of(page), *recording.steps])

    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(watch())
    recipe = save_steps(steps, save)
    secrets = "".join(f" --secret {each}" for each in recipe.secret_names)
    say(f"saved {len(recipe.program.splitlines())} steps: surefoot replay {save}{secrets}")


def export(recipe: Path, /, *, out: Path | None = None) -> None:
    """Turn a recipe into a plain Playwright script, with assertions, that runs without Surefoot.

    Parameters
    ----------
    recipe
        Give a YAML file from --save or `surefoot record`.
    out
        Write the script to this .py file, and not to standard output.
    """
    from surefoot.agent.recipe_files import check_program
    from surefoot.recipes.export import as_script
    from surefoot.recipes.files import read_recipe

    if out and out.suffix != ".py":
        raise UsageError(f"--out {out}: the name of a script ends in .py")
    read = read_recipe(recipe)
    check_program(read, recipe)
    script = as_script(read)
    if out:
        out.write_text(script, encoding="utf-8")
        say_to_stderr(f"wrote {out}")
    else:
        say(script.rstrip())
