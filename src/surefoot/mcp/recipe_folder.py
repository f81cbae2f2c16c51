"""A folder of recipes, as a server offers it. A caller gives a recipe's name, and never a path."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from surefoot.agent.recipe_files import Chosen, check_program, refuse_unknown_variables
from surefoot.core.errors import UsageError
from surefoot.recipes.files import line_in, read_recipe
from surefoot.recipes.format import Recipe

_NEW_NAME = re.compile(r"\w[\w-]{0,59}")
_MOST_LISTED = 50


@dataclass(frozen=True)
class RecipeFile:
    """It holds either a recipe or the problem that keeps the file from being one."""

    path: Path
    recipe: Recipe | None = None
    problem: str = ""

    @property
    def name(self) -> str:
        return self.path.stem

    def chosen(self, inputs: Mapping[str, str]) -> Chosen:
        """Returns the recipe with these inputs. Raises `UsageError` if one is unknown or missing."""
        if not self.recipe:
            raise UsageError(self.problem)
        return with_inputs(self.recipe, self.path, inputs)


def with_inputs(recipe: Recipe, path: Path, inputs: Mapping[str, str]) -> Chosen:
    """The `Chosen` has only the file's name, so that a replay cannot write to it and no message shows its folder."""
    refuse_unknown_variables(recipe, Path(path.name), inputs)
    if missing := [name for name, default in recipe.variables.items() if default is None and name not in inputs]:
        raise UsageError(f"{path.stem} needs a value for the input {missing[0]}")
    return Chosen.of(recipe, inputs, Path(path.name))


def recipes_in(folder: Path) -> dict[str, RecipeFile]:
    """Returns the folder's YAML files by name, as they are now. A file is read again only after it has changed."""
    found: dict[str, RecipeFile] = {}
    for path in sorted(each for each in folder.glob("[!.]*") if each.suffix.lower() in (".yaml", ".yml")):
        with contextlib.suppress(OSError):  # an editor is replacing it, or it is a link that leads nowhere
            stat = path.stat()
            clash = path.stem in found and RecipeFile(path, problem=f"two files are named {path.stem}: rename one")
            found[path.stem] = clash or _read(path, (stat.st_ino, stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size))
    return found


@lru_cache(maxsize=4096)
def _read(path: Path, _version: object) -> RecipeFile:
    try:
        return RecipeFile(path, _checked(path))
    except UsageError as error:
        return RecipeFile(path, problem=str(error).replace(str(path), path.name))
    except Exception as fault:  # whatever is wrong with one file, the others must still run
        return RecipeFile(path, problem=f"{path.name} could not be read ({type(fault).__name__})")


def _checked(path: Path) -> Recipe:
    recipe = read_recipe(path)
    try:
        check_program(recipe, path)
    except UsageError as error:
        line = re.search(r"in its program, .*?line (\d+)", str(error))
        in_file = line_in(path, "program") + (int(line[1]) - 1 if line else 0)
        raise UsageError(f"{error} (line {in_file} of the file)") from None
    for at, schedule in enumerate(recipe.schedules):
        try:
            with_inputs(recipe, path, schedule.variables)
        except UsageError as error:
            raise UsageError(f"{error} (in the schedule at line {line_in(path, 'schedules', at)})") from None
    return recipe


def place_for(folder: Path | None, name: str) -> Path:
    """Returns the path for a new recipe. A caller never replaces a file, since the user may have edited it."""
    if not _NEW_NAME.fullmatch(stem := name.removesuffix(".yaml")):
        raise UsageError("a recipe's name has only letters, digits, _ and -, and at most 60 of them")
    if os.path.lexists(path := _given(folder) / f"{stem}.yaml") or stem in recipes_in(path.parent):
        raise UsageError(f"there is a recipe {stem} already: choose another name")
    return path


def recipe_named(folder: Path | None, name: str) -> RecipeFile:
    if not (found := recipes_in(_given(folder)).get(name.removesuffix(".yaml"))):
        raise UsageError(f"there is no recipe of that name. {listing(_given(folder))}")
    return found


def listing(folder: Path) -> str:
    files = recipes_in(folder).values()
    signatures = [f"{each.name}({','.join(each.recipe.variables)})" for each in files if each.recipe]
    return f"Recipes, with their inputs: {' '.join(signatures[:_MOST_LISTED]) or 'none yet'}"


def _given(folder: Path | None) -> Path:
    if not folder:
        raise UsageError("this server keeps no recipes: its user may start it with --recipes FOLDER")
    return folder
