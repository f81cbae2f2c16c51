"""The recipes that runs have learned, each with how well it has served."""

from __future__ import annotations

import hashlib
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import delete, select, update

from surefoot.store.tables import recipes

if TYPE_CHECKING:
    from surefoot.store.database import Database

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
    """In a row."""

    @property
    def file(self) -> Path | None:
        """Its home, if it was saved. `recipe` then holds only its heading."""
        return Path(self.recipe["file"]) if "file" in self.recipe else None

    @property
    def is_worth_trying(self) -> bool:
        """A file always is, since its user may have mended it."""
        return self.failures < _FAILURES_TO_RETIRE or self.file is not None


class Recipes:
    def __init__(self, store: Database) -> None:
        self._store = store

    def keep(self, recipe: dict[str, Any]) -> str:
        """Returns its id. It replaces any with the same start, goal and fixed values. The least used lately make room."""
        identity = json.dumps([recipe["url"], recipe.get("goal"), recipe.get("fixed")], sort_keys=True)
        same, now = hashlib.sha256(identity.encode()).hexdigest()[:12], time.time()
        fresh = {"recipe": recipe, "accessed": now, "failures": 0}
        row = {"id": same, "url": recipe["url"], "created": now, "uses": 0}
        for_the_page = select(recipes.c.id).where(recipes.c.url == recipe["url"]).order_by(recipes.c.accessed.desc())
        with self._store.transaction() as connection:
            insert = self._store.upsert(recipes).values(row | fresh)
            connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=fresh))
            connection.execute(delete(recipes).where(recipes.c.id.in_(for_the_page.offset(_MOST_FOR_A_PAGE))))
        return same

    def starting_at(self, url: str) -> list[StoredRecipe]:
        """Those still worth trying, best first."""
        return [each for each in self._where(recipes.c.url == url) if each.is_worth_trying]

    def all(self) -> list[StoredRecipe]:
        return self._where()

    def _where(self, *conditions: Any) -> list[StoredRecipe]:
        query = select(recipes).where(*conditions).order_by(recipes.c.failures, recipes.c.accessed.desc())
        with self._store.transaction() as connection:
            return [StoredRecipe(**row) for row in connection.execute(query).mappings()]

    def score(self, recipe_id: str, *, served: bool) -> None:
        counts = {"uses": recipes.c.uses + 1, "failures": 0} if served else {"failures": recipes.c.failures + 1}
        with self._store.transaction() as connection:
            connection.execute(update(recipes).where(recipes.c.id == recipe_id).values(accessed=time.time(), **counts))

    def forget(self, ids: list[str]) -> None:
        with self._store.transaction() as connection:
            for each in ids:
                connection.execute(delete(recipes).where(recipes.c.id == each))
