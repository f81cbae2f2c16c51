"""`surefoot replay`, `record` and `export`."""

from __future__ import annotations

import difflib
from pathlib import Path

from surefoot.cli.flags import RunFlags
from surefoot.core.errors import UsageError


def replay(
    recipe: Path,
    /,
    *,
    flags: RunFlags | None = None,
    json: bool = False,
    out: Path | None = None,
    session: str | None = None,
) -> int:
    """Replay a recipe, checking each target and each effect.

    Parameters
    ----------
    recipe
        A YAML file from --save or `surefoot record`. --var gives its variables other values.
    json
        Print the result as one JSON object.
    out
        Write the data to this file: .csv, .xlsx, .json, .jsonl or .txt.
    session
        Replay in the page of this session, which `surefoot open` has started.
    """
    from surefoot.cli.run import run
    from surefoot.navigators.recipe.files import read_recipe

    flags, read = flags or RunFlags(), read_recipe(recipe)
    known = [*read.variables, *read.fixed]
    for name in flags.run_options()["variables"]:
        if name not in known:  # a slip would replay the old value
            nearest = difflib.get_close_matches(name, known, n=1, cutoff=0.4)
            hint = f"did you mean {nearest[0]}?" if nearest else f"it has {', '.join(known) or 'none'}"
            raise UsageError(f"{recipe} has no variable {name}: {hint}")
    return run(recipe.absolute(), flags=flags, json=json, out=out, session=session)  # type: ignore[arg-type]
