"""The folder in which the server's user lets a client keep recipes. A client gives a name, and never a path."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from surefoot.core.errors import UsageError
from surefoot.recipes.files import read_recipe

_NAME = re.compile(r"\w[\w-]{0,59}")
_MOST_LISTED = 50


def place_for(folder: Path | None, name: str) -> Path:
    """A client never replaces a file, since the user may have edited it."""
    if os.path.lexists(path := _path(folder, name)):
        raise UsageError(f"there is a recipe {path.stem} already: choose another name, or ask the user to delete it")
    return path


def recipe_named(folder: Path | None, name: str) -> Path:
    if not (path := _path(folder, name)).is_file():
        raise UsageError(f"there is no recipe {path.stem}. {listing(path.parent)}")
    return path


def listing(folder: Path) -> str:
    return f"Recipes, with their inputs: {' '.join(_signatures(folder)) or 'none yet'}"


def _signatures(folder: Path) -> Iterator[str]:
    for path in sorted(each for each in folder.glob("*.yaml") if _NAME.fullmatch(each.stem))[:_MOST_LISTED]:
        with contextlib.suppress(UsageError):
            yield f"{path.stem}({','.join(read_recipe(path).variables)})"


def _path(folder: Path | None, name: str) -> Path:
    if not folder:
        raise UsageError("this server keeps no recipes: its user may start it with --recipes FOLDER")
    if not _NAME.fullmatch(stem := name.removesuffix(".yaml")):
        raise UsageError("a recipe's name has only letters, digits, _ and -, and at most 60 of them")
    return folder / f"{stem}.yaml"
