"""Decides which news deserves an alert, and writes repairs back to their files.

A job is one run of a chore, and its `fingerprint` stands for the chore and its inputs. Its `outcome` has "recipe" if it
repaired the recipe, "paused" if the site refused its password, and "by_a_person" if someone stopped or refused it.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from urllib.parse import quote

from surefoot.batch.row_keys import digest
from surefoot.recipes.files import parsed, write_repair
from surefoot.service.alerts import Alerts, Tone
from surefoot.service.intake import fingerprint_of
from surefoot.service.jobs import Job
from surefoot.service.library import Chore
from surefoot.service.records import Records
from surefoot.service.state import State
from surefoot.viewer.render import unref

_ON_REQUEST = ""
_SECONDS_BETWEEN_ALERTS_OF_A_SHEET = 3600


class Reporter:
    def __init__(self, records: Records, alerts: Alerts) -> None:
        self._records, self._alerts = records, alerts
        self._health = State(records.store, "health")
        self._broken: set[str] = set(self._health.get("broken files", []))

    def report_files(self, chores: Mapping[str, Chore]) -> None:
        """Alerts when a file can no longer be run, since it would otherwise miss its schedules unnoticed."""
        broken = {name for name, each in chores.items() if each.problem}
        for name in broken - self._broken:
            title = f"{name} cannot be run"
            self._alerts.add(f"file {name}", "failure", title, chores[name].problem, f"/chores/{quote(name, '')}")
        if broken != self._broken:
            self._health.set("broken files", sorted(broken))
            self._broken = broken

    def report(self, job: Job, chore: Chore | None) -> None:
        """Each alert is stored before the state that would hold it back, so a crash may repeat one and cannot lose one."""
        # A paused account gets an alert of its own, and a person who is watching or teaching a run needs none.
        is_unwatched = job.chore and not job.is_attended
        if job.question and job.question.kind != "account" and is_unwatched and self._may_call_for(job):
            self._alert(job, "warning", "is waiting for you", job.question.text)
        if not job.has_ended or not chore or job.outcome.get("by_a_person"):
            return
        if "recipe" in job.outcome:
            self._report_repair(job, chore)
        if "paused" in job.outcome or not job.dry_run:
            self._report_health(job, chore)
        if job.status == "done" and not job.dry_run and not chore.problem and chore.recipe.alert_on_new_data:
            self._report_data(job)

    def _may_call_for(self, job: Job) -> bool:
        """A sheet's rows ask one after another, so they send one alert an hour."""
        if job.origin != "sheet":
            return True
        first, when = self._health.get(key := f"asking {job.series}", ["", 0])
        if first == job.id or time.time() - when > _SECONDS_BETWEEN_ALERTS_OF_A_SHEET:
            self._health.set(key, [job.id, time.time()])
            return True
        return False

    def _report_health(self, job: Job, chore: Chore) -> None:
        """A chore is failing until each of its schedules that failed has succeeded again, or has been changed."""
        schedules = () if chore.problem else chore.recipe.schedules
        sources = {_ON_REQUEST, *(fingerprint_of(self._records, chore, each.variables) for each in schedules)}
        was_failing = set(self._health.get(key := f"failing {job.chore}", []))
        failing = was_failing & sources
        if job.status == "done":
            failing -= {_ON_REQUEST, job.fingerprint}
            if was_failing and not failing:
                self._alert(job, "success", "works again", job.reason)
        else:
            needs_checking = job.status == "needs_human" and job.outcome.get("has_written")
            if not failing or needs_checking or "paused" in job.outcome:
                self._alert(
                    job, "failure", "needs a person" if job.status == "needs_human" else "has failed", job.reason
                )
            failing.add(job.fingerprint if job.origin == "schedule" else _ON_REQUEST)
        if failing != was_failing:
            self._health.set(key, sorted(failing))

    def _report_repair(self, job: Job, chore: Chore) -> None:
        decrypted = self._records.vault.decrypted
        old, new = (
            parsed(each, job.chore) for each in (decrypted(job.request)["recipe"], decrypted(job.outcome["recipe"]))
        )
        is_written = write_repair(chore.file.path, old, new) or chore.file.recipe == new
        kept = (
            "Its file has been rewritten."
            if is_written
            else "Its file is left as it is, and the repair is used until that changes."
        )
        if self._health.get(key := f"repair {job.chore}") != (repair := digest(new.plain())):
            self._alert(job, "warning", "was repaired", f"The site has changed, and the recipe was repaired. {kept}")
            self._health.set(key, repair)

    def _report_data(self, job: Job) -> None:
        run = self._records.store.runs.get(job.id)
        found = [((run and run.result) or {}).get(name) for name in ("answer", "data", "printed")]
        before, now = self._health.get(key := f"data {job.fingerprint}"), self._records.vault.digest(found)
        if before not in (None, now):
            self._alert(job, "info", "has new data", "Its data differs from that of its last run with these inputs.")
        self._health.set(key, now)

    def _alert(self, job: Job, tone: Tone, news: str, text: str) -> None:
        key = f"{job.id} {job.question.id if job.question else job.turn} {news}"
        self._alerts.add(key, tone, f"{job.chore} {news}", unref(text), f"/runs/{job.id}")
