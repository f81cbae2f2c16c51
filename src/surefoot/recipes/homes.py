"""Loads a stored recipe from the one place that holds it.

That is the store, unless the recipe was saved as a file. The store then keeps only the file's path and the recipe's
heading (its goal, URL and variables).
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot.recipes.files import parsed, read_recipe
from surefoot.recipes.format import Heading, Recipe

if TYPE_CHECKING:
    from surefoot.store.recipes import StoredRecipe


def pointer_to(path: Path, recipe: Recipe) -> dict[str, Any]:
    """Returns the store's entry for a recipe file. Its heading lets a goal be matched even if the file is unreadable."""
    heading = {name: each for name, each in recipe.plain().items() if name in Heading.model_fields}
    return heading | {"file": str(path.absolute())}


def heading_of(stored: StoredRecipe) -> Heading:
    return Heading.model_validate({name: each for name, each in stored.recipe.items() if name in Heading.model_fields})


def recipe_of(stored: StoredRecipe) -> Recipe:
    """Returns the current recipe, from its file if it has one. Raises `UsageError` if it cannot be read."""
    return read_recipe(stored.file) if stored.file else parsed(stored.recipe, stored.id)
