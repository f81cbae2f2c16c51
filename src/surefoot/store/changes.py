"""The lasting record of changes. Each run's journal writes to it, and it outlasts the journal."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from sqlalchemy import Select, select

from surefoot.store.tables import changes

if TYPE_CHECKING:
    from surefoot.store.database import Database
    from surefoot.store.runs import Entry


class Changes:
    def __init__(self, store: Database) -> None:
        self._store = store

    def since(
        self, when: float = 0, *, recipes: Collection[str] = (), site: str = "", statuses: Collection[str] = ()
    ) -> list[Entry]:
        """Returns them oldest first. A site stands for its subdomains too, and with no port for every port."""
        query = select(changes).where(changes.c.at >= when).order_by(changes.c.at, changes.c.run_id, changes.c.number)
        if recipes:
            query = query.where(changes.c.recipe.in_(recipes))
        if site:
            query = query.where(("." + changes.c.site + ":").contains(f".{site}:", autoescape=True))
        if statuses:
            query = query.where(changes.c.status.in_(statuses))
        return self._rows(query)

    def newest(self, since: float, text: str, most: int, skip: int = 0) -> list[Entry]:
        """Returns one page of those whose label, recipe, site or status holds each word of the text."""
        searched = changes.c.label + " " + changes.c.recipe + " " + changes.c.site + " " + changes.c.status
        query = select(changes).where(changes.c.at >= since).order_by(changes.c.at.desc()).limit(most).offset(skip)
        return self._rows(query.where(*(searched.icontains(each, autoescape=True) for each in text.split())))

    def _rows(self, query: Select[Any]) -> list[Entry]:
        with self._store.transaction() as connection:
            return [dict(row) for row in connection.execute(query).mappings()]
