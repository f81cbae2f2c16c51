"""Defines the service's tables in the store. They are created when a service or a worker first starts.

A job is a run that was asked for, and `Job` in `jobs.py` explains its columns. Its `worker` is set while a process has
a browser open for it, and its `chore` is empty while a goal is being learned. `state` holds small JSON values by key.
`downloads` holds runs' files, in parts, and is used only with PostgreSQL, where machines share no folder.
"""

from __future__ import annotations

from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text, text

from surefoot.store.store import Store

_metadata = MetaData()
_IS_HELD = text("worker IS NOT NULL AND chore != ''")

jobs = Table(
    "surefoot_jobs",
    _metadata,
    Column("id", Text, primary_key=True),
    Column("chore", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("created", Double, nullable=False, index=True),
    Column("updated", Double, nullable=False),
    Column("inputs", JSON, nullable=False),
    Column("dry_run", Boolean, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("lane", Text, nullable=False),
    Column("idempotency_key", Text, unique=True),
    Column("series", Text, nullable=False),
    Column("line", Integer, nullable=False),
    Column("turn", Integer, nullable=False),
    Column("worker", Text),
    Column("is_sent", Boolean, nullable=False),
    Column("is_attended", Boolean, nullable=False),
    Column("is_stopping", Boolean, nullable=False),
    Column("is_reported", Boolean, nullable=False),
    Column("question", JSON(none_as_null=True)),
    Column("answers", JSON, nullable=False),
    Column("outcome", JSON, nullable=False),
    Column("request", JSON, nullable=False),
    Index("surefoot_jobs_of_a_chore", "chore", "created"),
    Index("surefoot_jobs_by_status", "status", "created"),
    Index("surefoot_jobs_of_a_series", "series", "status", "line"),
    Index("surefoot_jobs_with_the_same_inputs", "fingerprint", "created"),
    Index("surefoot_jobs_to_send", "is_sent", "created"),
    Index("surefoot_jobs_to_report", "is_reported", "updated"),
    # The database itself keeps two runs of one chore from overlapping.
    Index("surefoot_one_run_of_a_chore", "chore", unique=True, sqlite_where=_IS_HELD, postgresql_where=_IS_HELD),
)

state = Table(
    "surefoot_service_state",
    _metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

downloads = Table(
    "surefoot_downloads",
    _metadata,
    Column("run_id", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)


def create_tables(store: Store) -> None:
    store.add_tables(_metadata)
