"""Stops a new run from repeating a write that a recently interrupted run sent without getting a response."""

from __future__ import annotations

import os
import socket
import time
from functools import cached_property
from typing import TYPE_CHECKING

from surefoot.core.errors import Refused
from surefoot.core.outcome import Write
from surefoot.safety.repeats import sent_before

if TYPE_CHECKING:
    from surefoot.store.runs import Runs

FINAL_STATUSES = ("done", "failed")
_MOST_RUNS = 500
_SECONDS_REMEMBERED = 24 * 3600


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


class EarlierRuns:
    def __init__(self, runs: Runs, own_id: str) -> None:
        self._runs = runs
        self._own_id = own_id

    @cached_property
    def _unknown_writes(self) -> list[tuple[str, Write]]:
        since = time.time() - _SECONDS_REMEMBERED
        unended = self._runs.latest(_MOST_RUNS, leaving_out=(*FINAL_STATUSES, "stuck"))
        recent = (each for each in unended if each.updated > since and each.id != self._own_id)
        writes = ((run.id, write) for run in recent if not run.is_alive for write in self._runs.writes(run.id))
        return [(run_id, write) for run_id, write in writes if write.was_lost and not write.is_aside]

    def refuse_repeat(self, write: Write) -> None:
        """Raises `Refused` if an earlier run may have sent this write. It blocks, since it may read the store."""
        for run_id, earlier in self._unknown_writes:
            if earlier.is_same_as(write):
                raise Refused(
                    "needs_human",
                    f"that would send {sent_before(earlier)}, after the run {run_id}. Check the site, then give "
                    f"`surefoot resume {run_id}` --fate accepted if it went through, or --fate refused if it did not",
                )
