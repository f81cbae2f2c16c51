"""A recipe has one home: the store, or else the file that it was saved as, to which the store only points."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot.recipes.files import parsed, read_recipe
from surefoot.recipes.format import Heading, Recipe

if TYPE_CHECKING:
    from surefoot.store.recipes import StoredRecipe


def pointer_to(path: Path, recipe: Recipe) -> dict[str, Any]:
    """The heading stays in the store, so that a goal is known as this file's even when the file cannot be read."""
    heading = {name: each for name, each in recipe.plain().items() if name in Heading.model_fields}
    return heading | {"file": str(path.absolute())}


def heading_of(stored: StoredRecipe) -> Heading:
    return Heading.model_validate({name: each for name, each in stored.recipe.items() if name in Heading.model_fields})


def recipe_of(stored: StoredRecipe) -> Recipe:
    """Returns the recipe as its home has it now. Raises `UsageError` if that cannot be read."""
    return read_recipe(stored.file) if stored.file else parsed(stored.recipe, stored.id)
