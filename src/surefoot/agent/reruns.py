"""Keeps two runs of the same chore and inputs from writing at once, by a lock in the store, which machines may share.

A `Brief` has a program, a recipe (`chosen`) or a goal as written (`template`). `credentials.named` hides passwords.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import time
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.agent.brief import Brief
from surefoot.core.errors import Refused
from surefoot.core.text import clip

if TYPE_CHECKING:
    from surefoot.recipes.format import Recipe
    from surefoot.store.runs import StoredRun
    from surefoot.store.store import Store

SECONDS_BETWEEN_HEARTBEATS = 20.0
_HEARTBEAT_TIMEOUT_SECONDS = 120.0
_LONGEST_NAME = 200


def name_of(brief: Brief, recipe: Recipe | None = None) -> str:
    """Returns what the chore is called in the record of changes: its file's stem, or else its goal.

    A recipe's goal is the same for all inputs, and holds no password.
    """
    if brief.chosen and brief.chosen.name:
        return brief.chosen.name
    if brief.program:
        return Path(brief.program.name).stem
    goal = recipe.goal if recipe else brief.credentials.named(brief.template)
    return clip(goal, _LONGEST_NAME)


def key_of(brief: Brief) -> str:
    """Returns the lock's key, which is a hash of the program or goal, the start URL and the inputs."""
    source = brief.program.code if brief.program else brief.chosen.recipe.program if brief.chosen else brief.template
    same = [source, brief.secrets.redact(brief.start or ""), dict(brief.options.variables)]
    return hashlib.sha256(brief.credentials.named(json.dumps(same, sort_keys=True)).encode()).hexdigest()


def is_under_way(run: StoredRun) -> bool:
    """Returns whether the run is still going. One on another machine is, for as long as its heartbeat continues."""
    return time.time() - run.updated < _HEARTBEAT_TIMEOUT_SECONDS if run.is_alive is None else run.is_alive


def was_interrupted(run: StoredRun) -> bool:
    """Returns whether the run was cut short after writing. One that ended by itself, however badly, was not."""
    is_unfinished = run.status in ("running", "interrupted", "error") or bool(run.state.get("cut_short"))
    return is_unfinished and any(each["writes"] for each in run.state.get("changes", {}).get("intents", ()))


class ChoreLock:
    """Locks a chore at the run's first write, so that chores which only read can run side by side.

    It fails if another run has held the lock since this one began, because what this one has read may be out of date.
    """

    def __init__(self, store: Store, key: str, run_id: str) -> None:
        self._chores, self.key, self._run_id = store.chores, key, run_id
        self._last_id, self.last = self._chores.holder(key)
        self.is_held = False
        self.why_barred = ""
        """This explains why the run may not begin at all."""

    def refuse_if_taken(self) -> None:
        if self.why_barred:
            raise Refused("needs_human", self.why_barred)
        if self.last and self.last.id != self._run_id and is_under_way(self.last):
            raise Refused("needs_human", f"the same chore is under way, as the run {self.last.id} on {self.last.owner}")

    async def acquire(self) -> None:
        if not self.is_held:
            self.is_held = await asyncio.to_thread(self._chores.claim, self.key, self._run_id, self._last_id)
        if not self.is_held:
            raise Refused("needs_human", "another run of the same chore has begun to write since this one began")
