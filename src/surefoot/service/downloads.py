"""The files that runs have downloaded. With PostgreSQL they are moved into the database, which is all that machines share."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, count
from pathlib import Path

from sqlalchemy import select

from surefoot.core.settings import settings
from surefoot.service.errors import NotFound
from surefoot.service.tables import downloads
from surefoot.store.store import Store

_BYTES_IN_A_PART = 1 << 20


class Downloads:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._root = settings().folder("service-downloads")

    def folder(self, run_id: str) -> Path:
        return self._root / run_id

    def share(self, run_id: str) -> None:
        """Moves the run's files into the database, unless that is one machine's own."""
        for path in () if self._store.is_sqlite else self.folder(run_id).glob("*"):
            with self._store.transaction() as connection:
                insert = self._store.upsert(downloads).on_conflict_do_nothing()
                for part, content in enumerate(chain(_parts_of_file(path), [b""])):  # an empty file has one part
                    connection.execute(insert, {"run_id": run_id, "name": path.name, "part": part, "content": content})
            path.unlink()

    def names(self, run_id: str) -> list[str]:
        with self._store.transaction() as connection:
            shared = connection.scalars(select(downloads.c.name).where(downloads.c.run_id == run_id).distinct())
            return sorted({*shared, *(each.name for each in self.folder(run_id).glob("*"))})

    def content(self, run_id: str, name: str) -> Iterator[bytes]:
        if name not in self.names(run_id):
            raise NotFound("this run has no such download")
        path = self.folder(run_id) / name
        return _parts_of_file(path) if path.exists() else self._shared_parts(run_id, name)

    def _shared_parts(self, run_id: str, name: str) -> Iterator[bytes]:
        query = select(downloads.c.content).where(downloads.c.run_id == run_id, downloads.c.name == name)
        for part in count():
            with self._store.transaction() as connection:
                content = connection.scalar(query.where(downloads.c.part == part))
            if content is None:
                return
            yield content

    def delete(self, run_ids: Iterable[str]) -> None:
        for each in run_ids:
            shutil.rmtree(self.folder(each), ignore_errors=True)


def _parts_of_file(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _BYTES_IN_A_PART), b"")
