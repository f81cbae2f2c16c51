"""Connects to the store's database: SQLite in the home folder, or the PostgreSQL that `SUREFOOT_STORE` names."""

from __future__ import annotations

import contextlib
import json
import sqlite3
import time
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, Executable, MetaData, Table, create_engine, func, inspect, make_url, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, OperationalError, SQLAlchemyError

from surefoot.core.errors import StoreError
from surefoot.store import tables
from surefoot.store.lock_patience import lock_patience

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

_SECONDS_FOR_A_LOCK = 30
_SECONDS_TO_CONNECT = 10
_CREATION_LOCK = 0x5EF007
"""This advisory lock can be any number that other users of the same PostgreSQL are unlikely to lock."""


class Database:
    def __init__(self, url: str) -> None:
        self.address = address = _parse_url(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.name = address.database if self.is_sqlite else address.render_as_string(hide_password=True)
        timeouts = {"timeout": _SECONDS_FOR_A_LOCK} if self.is_sqlite else {"connect_timeout": _SECONDS_TO_CONNECT}
        try:
            self._engine = create_engine(
                address,
                connect_args=timeouts,
                pool_pre_ping=not self.is_sqlite,
                json_serializer=partial(json.dumps, default=str),
            )
        except ImportError:
            raise StoreError(
                "a PostgreSQL store needs its driver: in Surefoot's clone, pip install '.[postgres]'"
            ) from None
        try:
            self._check_version()
        except StoreError:
            self.close()
            raise

    def add_tables(self, metadata: MetaData) -> None:
        """Creates those that are missing. The first try may fail because another process is creating them too."""
        with contextlib.suppress(StoreError), self.transaction() as connection:
            metadata.create_all(connection)
        with self.transaction() as connection:
            metadata.create_all(connection)

    def close(self) -> None:
        self._engine.dispose()

    @contextlib.contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[Connection]:
        """Opens a transaction whose commit survives a killed process, and also a power cut if it is `durable`."""
        try:
            with self._engine.begin() as connection:
                if self.is_sqlite:
                    timeout = min(_SECONDS_FOR_A_LOCK, lock_patience.get())
                    connection.exec_driver_sql(f"PRAGMA busy_timeout={timeout * 1000:.0f}")
                    connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
                    connection.exec_driver_sql("PRAGMA secure_delete=ON")
                yield connection
        except SQLAlchemyError as error:
            cause = getattr(error, "orig", error)
            why = str(cause).strip().partition("\n")[0]
            if type(cause) is sqlite3.DatabaseError:
                raise StoreError(f"the store {self.name} is damaged ({why}): move it aside to start afresh") from None
            raise StoreError(f"the store {self.name} cannot be used: {why}") from None

    def rows(self, query: Executable) -> list[dict[str, Any]]:
        with self.transaction() as connection:
            return [dict(row) for row in connection.execute(query).mappings()]

    def scalar(self, query: Executable) -> Any:
        with self.transaction() as connection:
            return connection.scalar(query)

    def execute(self, *statements: Executable) -> None:
        """Runs the statements in one transaction."""
        with self.transaction() as connection:
            for statement in statements:
                connection.execute(statement)

    def truncate_log(self) -> None:
        """Empties SQLite's write-ahead log, which still holds overwritten values. PostgreSQL's vacuum does the same."""
        if self.is_sqlite:
            with self.transaction() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        if self.is_sqlite:
            return sqlite.insert(table)
        from sqlalchemy.dialects.postgresql import insert  # slow to import

        return insert(table)

    def _check_version(self) -> None:
        """Creates or upgrades the tables. A store from a newer release is refused, and is not written to."""
        with self.transaction() as connection:
            found = _version(connection)
        found = found if found and found >= tables.VERSION else self._create_tables()
        if found > tables.VERSION:
            raise StoreError(
                f"the store {self.name} has version {found}, and this Surefoot reads up to {tables.VERSION}: upgrade it"
            )

    def _create_tables(self) -> int:
        """Adds the tables that are missing. Several processes may get here at once."""
        with self.transaction() as connection:
            if self.is_sqlite:
                with contextlib.suppress(OperationalError):  # this fails at once if another process is running it
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(_CREATION_LOCK)))
            if (found := _version(connection) or 0) >= tables.VERSION:
                return found
            tables.metadata.create_all(connection)
            if found:
                connection.execute(tables.upgrades.insert().values(from_version=found, at=time.time()))
            connection.execute(tables.version.delete())
            connection.execute(tables.version.insert().values(version=tables.VERSION))
        return tables.VERSION


class Repository:
    """Each subclass reads and writes one kind of record."""

    def __init__(self, database: Database) -> None:
        self._database = database


def _version(connection: Connection) -> int | None:
    return connection.scalar(select(tables.version)) if inspect(connection).has_table(tables.version.name) else None


def _parse_url(url: str) -> URL:
    with contextlib.suppress(ArgumentError, ValueError):
        address = make_url(url)
        if address.get_backend_name() in ("postgres", "postgresql"):
            return address.set(drivername="postgresql+psycopg")
        if address.get_backend_name() == "sqlite":
            return address.set(database=url.partition(":///")[2], query={})  # a path may hold ? and %
    raise StoreError("SUREFOOT_STORE must be a URL that begins with postgresql:// or sqlite:///")
