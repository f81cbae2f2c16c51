"""Starts the runs that recipes' schedules ask for.

DBOS's own scheduler is not used: it fires twice in the hour that daylight saving repeats, and after downtime it makes
either every missed run or none.
"""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime

from surefoot.batch.row_keys import digest
from surefoot.recipes.format import Schedule
from surefoot.service.intake import Intake
from surefoot.service.jobs import UNFINISHED
from surefoot.service.library import Chore
from surefoot.service.records import Records
from surefoot.service.state import State


class Scheduler:
    def __init__(self, records: Records, intake: Intake) -> None:
        self._jobs, self._intake = records.jobs, intake
        self._state = State(records.store, "schedule")
        self._served_until: dict[str, float] = self._state.all()

    def start_what_is_due(self, chores: Mapping[str, Chore], now: float) -> None:
        """However many of its times have passed, a schedule gets one run, and only once its last one has ended."""
        current = {
            f"{chore.name}/{digest(each.cron, each.timezone, each.variables)}": (chore, each)
            for chore in chores.values()
            if not chore.problem
            for each in chore.recipe.schedules
        }
        for key in self._served_until.keys() - current.keys():
            chore = chores.get(key.partition("/")[0])
            if not (chore and chore.problem):  # a broken file's missed run is made once it is mended
                self._state.remove(key)
                del self._served_until[key]
        for key, (chore, schedule) in current.items():
            if key not in self._served_until or self._start_if_due(key, chore, schedule, now):
                self._state.set(key, now)
                self._served_until[key] = now

    def _start_if_due(self, key: str, chore: Chore, schedule: Schedule, now: float) -> bool:
        due = next_time(schedule, self._served_until[key])
        if not due or due.timestamp() > now or self._jobs.of_series(key, 1, UNFINISHED):
            return False
        once = f"schedule {key} {due.timestamp()}"
        self._intake.run(chore.name, schedule.variables, "schedule", idempotency_key=once, series=key)
        return True


def next_time(schedule: Schedule, after: float) -> datetime | None:
    return next(schedule.times_after(after), None)
