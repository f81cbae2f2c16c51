"""Takes the turns that the queue gives to this process, in one browser that stays open, and stores how each ended.

A job is a requested run of a chore, and a turn is a stretch of it that lasts until it ends or must wait for a person.
`jobs.change` fails if the job has moved on since it was read, which keeps two processes from taking the same turn.
A job's `worker` is the process that has its browser open. Its `request` is a string only if it is encrypted, since it
holds a password. An outcome has a "recipe" if the turn learned or repaired one, which is then encrypted likewise.
"""

from __future__ import annotations

import contextlib
import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from surefoot.api.loop_thread import LoopThread
from surefoot.batch.warm_pages import WarmPages
from surefoot.core.errors import StoreError, SurefootError
from surefoot.service.jobs import Job
from surefoot.service.questions import Question
from surefoot.service.records import Records
from surefoot.service.turn import Ending, Turn, journalled_ending
from surefoot.viewer.live import Live

log = logging.getLogger(__name__)

_MOST_IDLE_PAGES = 4
_SECONDS_BEFORE_ANOTHER_TRY = 0.5


class Runner:
    def __init__(
        self,
        records: Records,
        worker: str,
        browser: dict[str, Any],
        leaving: threading.Event,
        new_live: Callable[[str], Live] | None = None,
    ) -> None:
        """Only a server has `new_live`, which makes the live page of a job."""
        self._records, self._worker, self._leaving = records, worker, leaving
        self._pages = WarmPages(browser, _MOST_IDLE_PAGES)
        self._is_idle = threading.Condition()
        self.under_way: set[str] = set()
        self.loop = LoopThread()
        self._new_live = new_live
        self.on_ending: Callable[[Job], None] = lambda _: None

    def close(self) -> None:
        """Lets the turns under way finish."""
        self._leaving.set()
        with self._is_idle:
            self._is_idle.wait_for(lambda: not self.under_way)
        self.loop.wait_for(self._pages.close())

    def take_turn(self, job_id: str, turn: int) -> None:
        """The queue may give a turn more than once, and gives it again after its process has died."""
        with self._is_idle:
            self._is_idle.wait_for(lambda: job_id not in self.under_way)
            self.under_way.add(job_id)
        try:
            if (job := self._records.jobs.get(job_id)) and job.turn == turn and job.is_with_a_runner:
                self._take(job)
        finally:
            with self._is_idle:
                self.under_way.remove(job_id)
                self._is_idle.notify_all()

    def _take(self, job: Job) -> None:
        jobs = self._records.jobs
        if job.question and not job.is_stopping:  # the browser in which it waited has gone
            jobs.change(job, worker=None, question=_without_a_browser(job.question))
        elif self._leaving.is_set() or not jobs.change(job, status="running", worker=self._worker, reason=""):
            threading.Event().wait(_SECONDS_BEFORE_ANOTHER_TRY)
            jobs.requeue(job)
        else:
            job = replace(job, status="running", worker=self._worker)
            self._end(job, self._ending_of(job))

    def _ending_of(self, job: Job) -> Ending:
        live = self._new_live and partial(self._new_live, job.id)
        try:
            return self.loop.wait_for(Turn(self._records, self._pages, job, self._leaving, live).take())
        except StoreError:
            raise  # the job gets another turn once the store is back
        except SurefootError as error:
            broke = Ending("error", f"The run could not be made: {error}.")
        except Exception as fault:
            log.exception("the run %s broke", job.id)
            broke = Ending("error", f"A fault in Surefoot itself: {type(fault).__name__}: {fault}")
        return journalled_ending(self._records, job, broke) or broke

    def _end(self, job: Job, ending: Ending) -> None:
        """Stores the ending and leaves it to be reported, unless the job has passed to another worker or turn."""
        records, outcome = self._records, ending.outcome
        outcome = outcome | {"has_written": ending.has_written or job.outcome.get("has_written", False)}
        records.downloads.share(job.id)
        if not (now := records.jobs.get(job.id)) or (now.worker, now.turn) != (job.worker, job.turn):
            return
        if "recipe" in outcome and isinstance(job.request, str):
            outcome = outcome | {"recipe": records.vault.encrypted(outcome["recipe"])}
        if "recipe" in outcome and job.chore:
            records.keep_repair(job.chore, records.vault.decrypted(job.request)["recipe"], outcome["recipe"])
        # A login's code and a person's word on a lost write serve once. So do approved steps, once they have written.
        spent: dict[str, Any] = {"code": "", "fate": None} | ({"steps": []} if ending.has_written else {})
        ended: dict[str, Any] = {"status": ending.status, "reason": ending.reason, "outcome": outcome, "question": None}
        if ending.question and now.is_stopping:
            ended |= {"status": "failed", "reason": "A person stopped it.", "outcome": outcome | {"by_a_person": True}}
        elif ending.question:
            ended |= {"status": "waiting", "reason": ending.question.text, "question": ending.question}
        released = {"worker": None, "is_attended": False, "is_reported": False}
        records.jobs.change(now, answers=now.answers.model_copy(update=spent), **ended, **released)
        with contextlib.suppress(StoreError):
            self.on_ending(replace(now, status=ended["status"], reason=ended["reason"]))


def _without_a_browser(question: Question) -> Question:
    """A code or a CAPTCHA cannot be answered any more, so the run waits for a person to begin it again."""
    if question.kind not in ("code", "person"):
        return question
    return Question(kind="person", text="The login needs a person, and the service has been restarted since it asked.")
