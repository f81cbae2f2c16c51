"""Finds the saved recipe that fits a goal, in the store or in the file that the store points to.

A recipe fits if some values for its inputs turn its own goal into this one (`brief.template`). Files are tried first,
since users edit them. For a file, the store keeps the path and a heading: the goal, URL and variables as they were
saved. The heading shows that a file was meant for this goal, even if it is now broken, missing or about another chore.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.agent.brief import Brief
from surefoot.agent.recipe_files import check_program
from surefoot.core.errors import UsageError
from surefoot.recipes.files import read_recipe
from surefoot.recipes.format import Heading, Recipe
from surefoot.recipes.homes import heading_of, recipe_of
from surefoot.recipes.values import values_for

if TYPE_CHECKING:
    from surefoot.store.recipes import StoredRecipe


@dataclass(frozen=True)
class Found:
    stored_as: str
    recipe: Recipe
    values: dict[str, str]
    file: Path | None


def recipe_for(brief: Brief, kept: Sequence[StoredRecipe]) -> Found | str:
    """Returns the recipe, or else what the user should know of a file that was passed over.

    Raises `UsageError` if the goal's file is broken, since doing the chore another way would drop the user's edits.
    """
    passed_over, save = "", brief.options.save
    for stored in sorted(kept, key=lambda each: not each.file):
        found = None
        if stored.file:
            was_its_goal = _values(brief, heading_of(stored)) is not None
            try:
                found = _in_the_file(brief, stored, stored.file)
            except UsageError as error:
                if was_its_goal:
                    how = f"Mend it, or run `surefoot recipes forget {stored.id}`"
                    raise UsageError(f"this goal's recipe is broken. {error}. {how}") from None
            if was_its_goal and not found:
                why = "now holds another chore" if stored.file.exists() else "is missing"
                passed_over = f"This goal's recipe was saved as {stored.file}, which {why}, so it is not replayed."
        else:
            with contextlib.suppress(UsageError):  # made by a newer release, or given a date that it cannot write
                if (values := _values(brief, recipe := recipe_of(stored))) is not None:
                    found = Found(stored.id, recipe, values, None)
            if found and save:  # an earlier release kept a copy of what it saved, and that must not replace the file
                found = _in_the_file(brief, stored, save) or found
        if found:
            return found
    return passed_over


def _in_the_file(brief: Brief, stored: StoredRecipe, path: Path) -> Found | None:
    if not (path.exists() and path.stat().st_size):
        return None
    recipe = read_recipe(path)
    added = {name: each for name, each in recipe.variables.items() if name not in stored.recipe.get("variables", ())}
    if recipe.url != stored.url or (values := _values(brief, recipe, added)) is None:
        return None
    check_program(recipe, path, values)
    return Found(stored.id, recipe, values, path)


def _values(brief: Brief, recipe: Heading, defaults: Mapping[str, str | None] = {}) -> dict[str, str] | None:
    """Returns the inputs, or None if the recipe does not fit.

    An input that the goal does not name must be given, or be in `defaults`: the variables that its file has gained.
    """
    if (values := values_for(recipe, brief.template, brief.options.variables)) is None:
        return None
    given = {**defaults, **brief.options.variables}
    unnamed = {name: given.get(name) for name in recipe.variables.keys() - values.keys()}
    if None in unnamed.values():
        return None
    return values | {name: each or "" for name, each in unnamed.items()} | recipe.fixed
