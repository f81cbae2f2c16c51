"""Stores the recipes that runs have learned, each with counts of its uses and failures."""

from __future__ import annotations

import hashlib
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import delete, select, update

from surefoot.store.database import Repository
from surefoot.store.tables import recipes

_MOST_FOR_A_PAGE = 200
_FAILURES_TO_RETIRE = 2


@dataclass(frozen=True)
class StoredRecipe:
    id: str
    url: str
    recipe: dict[str, Any]
    created: float
    accessed: float
    uses: int
    failures: int
    """Counts consecutive failures."""

    @property
    def file(self) -> Path | None:
        """Returns the recipe's file, if it was saved to one. `recipe` then holds only the header."""
        return Path(self.recipe["file"]) if "file" in self.recipe else None

    @property
    def is_worth_trying(self) -> bool:
        """Returns False after repeated failures, unless the recipe has a file, which its user may have fixed."""
        return self.failures < _FAILURES_TO_RETIRE or self.file is not None


class Recipes(Repository):
    def keep(self, recipe: dict[str, Any]) -> str:
        """Saves a recipe and returns its id. It replaces one with the same start URL, goal and fixed values.

        Past the limit for one URL, the least recently used recipes are deleted.
        """
        identity = json.dumps([recipe["url"], recipe.get("goal"), recipe.get("fixed")], sort_keys=True)
        recipe_id, now = hashlib.sha256(identity.encode()).hexdigest()[:12], time.time()
        fresh = {"recipe": recipe, "accessed": now, "failures": 0}
        row = {"id": recipe_id, "url": recipe["url"], "created": now, "uses": 0}
        for_the_page = select(recipes.c.id).where(recipes.c.url == recipe["url"]).order_by(recipes.c.accessed.desc())
        with self._database.transaction() as connection:
            insert = self._database.upsert(recipes).values(row | fresh)
            connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=fresh))
            connection.execute(delete(recipes).where(recipes.c.id.in_(for_the_page.offset(_MOST_FOR_A_PAGE))))
        return recipe_id

    def starting_at(self, url: str) -> list[StoredRecipe]:
        """Returns the recipes for this start URL that are still worth trying, best first."""
        return [each for each in self._where(recipes.c.url == url) if each.is_worth_trying]

    def all(self) -> list[StoredRecipe]:
        return self._where()

    def _where(self, *conditions: Any) -> list[StoredRecipe]:
        query = select(recipes).where(*conditions).order_by(recipes.c.failures, recipes.c.accessed.desc())
        return [StoredRecipe(**row) for row in self._database.rows(query)]

    def score(self, recipe_id: str, *, served: bool) -> None:
        counts = {"uses": recipes.c.uses + 1, "failures": 0} if served else {"failures": recipes.c.failures + 1}
        self._database.execute(update(recipes).where(recipes.c.id == recipe_id).values(accessed=time.time(), **counts))

    def forget(self, ids: list[str]) -> None:
        self._database.execute(*(delete(recipes).where(recipes.c.id == each) for each in ids))
