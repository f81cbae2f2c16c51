"""Queries the record of what runs have changed on sites. It is kept longer than the runs themselves."""

from __future__ import annotations

from collections.abc import Collection

from sqlalchemy import Text, cast, select

from surefoot.store.database import Repository
from surefoot.store.runs import Entry
from surefoot.store.tables import changes


class Changes(Repository):
    def since(
        self, when: float = 0, *, recipes: Collection[str] = (), site: str = "", statuses: Collection[str] = ()
    ) -> list[Entry]:
        """Returns changes, oldest first. A site also matches its subdomains, and every port if it names none."""
        query = select(changes).where(changes.c.at >= when).order_by(changes.c.at, changes.c.run_id, changes.c.number)
        if recipes:
            query = query.where(changes.c.recipe.in_(recipes))
        if site:
            query = query.where(("." + changes.c.site + ":").contains(f".{site}:", autoescape=True))
        if statuses:
            query = query.where(changes.c.status.in_(statuses))
        return self._database.rows(query)

    def newest(self, since: float, text: str, most: int, skip: int = 0) -> list[Entry]:
        """Returns one page of the changes whose label, recipe, site, status or requests contains each word of the text."""
        searched = changes.c.label + " " + changes.c.recipe + " " + changes.c.site + " " + changes.c.status
        searched += " " + cast(changes.c.writes, Text)
        query = select(changes).where(changes.c.at >= since).order_by(changes.c.at.desc()).limit(most).offset(skip)
        return self._database.rows(query.where(*(searched.icontains(each, autoescape=True) for each in text.split())))
