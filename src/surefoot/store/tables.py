"""Defines the store's tables. Any change needs a new `VERSION`, and a migration from each earlier one."""

from __future__ import annotations

from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, MetaData, Table, Text

VERSION = 3
"""Version 2 lacks only `state_lists`, and version 1 also the four tables after it."""

metadata = MetaData()

version = Table("surefoot_version", metadata, Column("version", Integer, nullable=False))

runs = Table(
    "surefoot_runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("goal", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("owner", Text, nullable=False),  # the process that last worked on the run, as HOST:PID
    Column("started", Double, nullable=False, index=True),
    Column("updated", Double, nullable=False),
    Column("options", JSON, nullable=False),
    Column("state", JSON, nullable=False),  # what resuming needs: the page, cookies, notes and spending
    Column("result", JSON),
)

steps, writes = (
    Table(
        name,
        metadata,
        Column("run_id", ForeignKey(runs.c.id), primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("entry", JSON, nullable=False),
    )
    for name in ("surefoot_steps", "surefoot_writes")
)

recipes = Table(
    "surefoot_recipes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False, index=True),
    Column("recipe", JSON, nullable=False),
    Column("created", Double, nullable=False),
    Column("accessed", Double, nullable=False),
    Column("uses", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
)

memories = Table(
    "surefoot_memories",
    metadata,
    Column("id", Text, primary_key=True),
    Column("site", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("accessed", Double, nullable=False),
    Column("expires", Double),
    Column("uses", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
)

state_lists = Table(
    "surefoot_state_lists",
    metadata,
    Column("run_id", ForeignKey(runs.c.id), primary_key=True),
    Column("path", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("entry", JSON, nullable=False),
)
"""Holds the lists in a run's `state` that grow with the run, so that saving them does not rewrite them."""

changes = Table(
    "surefoot_changes",
    metadata,
    Column("run_id", Text, primary_key=True),  # no foreign key: the record outlasts its run's journal
    Column("number", Integer, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("site", Text, nullable=False),
    Column("recipe", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("writes", JSON, nullable=False),
)

chores = Table(
    "surefoot_chores",
    metadata,
    Column("key", Text, primary_key=True),
    Column("run_id", Text, nullable=False),
)
"""Holds the run that last wrote for each chore, so that a repeated command does not send its writes twice."""

change_counts = Table(
    "surefoot_change_counts",
    metadata,
    Column("recipe", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("most", Integer, nullable=False),
)
"""Holds the most changes that one run of each recipe has made, which sets its default limit."""

upgrades = Table(
    "surefoot_upgrades",
    metadata,
    Column("from_version", Integer, primary_key=True),
    Column("at", Double, nullable=False),
)
