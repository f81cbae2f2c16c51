"""Applies a person's decision on a run: to approve, refuse or stop it, or to settle a change whose fate is unknown.

A waiting run asks about a `plan` of changes, one `step`, a login's `code`, a `person` to attend (as for a CAPTCHA), or
an `account` whose password was refused. If a `worker` still has its browser open, it goes on there. Otherwise it is
queued again with the `answers` so far. An attended run is watched and starts at once. A new goal has no `chore` yet.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from surefoot.core.errors import UsageError
from surefoot.core.outcome import Fate
from surefoot.service.accounts import account_of
from surefoot.service.errors import Conflict, NotFound
from surefoot.service.intake import Intake
from surefoot.service.jobs import Job
from surefoot.service.questions import Answers, Question
from surefoot.service.records import Records
from surefoot.service.requests import RunRequest

_MOVED_ON = "the run has moved on since it was last shown: look at it again"


class Decisions:
    def __init__(self, records: Records, intake: Intake) -> None:
        self._records, self._jobs, self._intake = records, records.jobs, intake

    def job(self, run_id: str) -> Job:
        if not (job := self._jobs.get(run_id)):
            raise NotFound("there is no run with that id")
        return job

    def approve(
        self, run_id: str, changes: Sequence[str] | None = None, code: str | None = None, question_id: str | None = None
    ) -> None:
        """Answers yes. Any change left out of `changes` is struck. A `question_id` must be the current question's."""
        job, question = self._asking(run_id, question_id)
        if question.kind == "person" and job.worker:
            raise Conflict("the run is waiting on its live page: finish there, and hand back")
        if question.kind == "person":
            self._intake.refuse_too_many_attended()
        answers = self._answers(job.answers, question, changes, code)
        if question.kind == "account":
            self._try_the_password_again(job)
        elif not (
            self._jobs.change(job, status="running", reason="", question=None, answers=answers)
            if job.worker
            else self._jobs.requeue(job, answers=answers, is_attended=question.kind == "person" or not job.chore)
        ):
            raise Conflict(_MOVED_ON)

    def refuse(self, run_id: str, question_id: str | None = None) -> None:
        self._end(self._asking(run_id, question_id)[0], "A person refused it.")

    def stop(self, run_id: str) -> None:
        """A run that is under way finishes the change that it is making."""
        if (job := self.job(run_id)).has_ended:
            raise Conflict(f"the run has ended already, as {job.status}")
        self._end(job, "A person stopped it.")

    def stop_sheet(self, series: str) -> None:
        self._jobs.drop_rows(series, "The sheet was stopped before this row.")
        for job in self._jobs.of_series(series, 10, ("queued", "running", "waiting")):
            self._end(job, "A person stopped it.")

    def settle(self, run_id: str, fate: Fate) -> None:
        """Goes on with a run that could not tell whether a change went through."""
        job = self.job(run_id)
        if job.status != "needs_human" or not job.outcome.get("has_written") or not job.chore:
            raise Conflict("this run has no change whose fate is unknown")
        if not self._jobs.requeue(job, answers=job.answers.model_copy(update={"fate": fate}), is_stopping=False):
            raise Conflict(_MOVED_ON)

    def requeue_jobs_of_paused_accounts(self) -> None:
        """Gives each run that waits for its account another turn. If that is still paused, the run waits again."""
        for job in self._jobs.unfinished():
            if job.question and job.question.kind == "account":
                self._jobs.requeue(job)

    def _asking(self, run_id: str, question_id: str | None) -> tuple[Job, Question]:
        job = self.job(run_id)
        if job.status != "waiting" or not job.question:
            raise Conflict(f"the run is not waiting for an answer: it is {job.status}")
        if question_id not in (None, job.question.id):
            raise Conflict(_MOVED_ON)
        return job, job.question

    def _answers(
        self, earlier: Answers, question: Question, changes: Sequence[str] | None, code: str | None
    ) -> Answers:
        added: dict[str, Any] = {}
        if changes is not None and (strangers := set(changes) - set(question.changes)):
            raise UsageError(f"'{min(strangers)}' is not among the changes that wait for approval")
        if question.kind == "plan":
            if not (kept := set(question.changes if changes is None else changes)):
                raise UsageError("choose at least one change, or refuse the run")
            struck = {*earlier.struck, *question.changes} - kept
            added = {"approved": sorted({*earlier.approved, *kept} - struck), "struck": sorted(struck)}
        elif question.kind == "step":
            added = {"steps": [*earlier.steps, (question.text, question.fields)]}
        elif question.kind == "code":
            if not (code := "".join((code or "").split())) or not code.isprintable():
                raise UsageError("give the code that the login asks for")
            added = {"code": self._records.vault.encrypted(code)}
        return earlier.model_copy(update=added)

    def _try_the_password_again(self, job: Job) -> None:
        request = RunRequest(**self._records.vault.decrypted(job.request))
        if chosen := request.chosen(job.chore):
            self._records.accounts.unpause(account_of(chosen))
        self.requeue_jobs_of_paused_accounts()

    def _end(self, job: Job, reason: str) -> None:
        if job.worker:
            is_stopped = self._jobs.change(job, is_stopping=True)
        else:
            reason += "" if job.outcome.get("has_written") else " Nothing was changed."
            ended = {"status": "failed", "reason": reason, "outcome": job.outcome | {"by_a_person": True}}
            is_stopped = self._jobs.change(job, **ended, question=None, is_attended=False, is_reported=False)
        if not is_stopped:  # it has moved on meanwhile
            self.stop(job.id)
