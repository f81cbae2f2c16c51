"""Deletes old batches from the queue's database."""

from __future__ import annotations

from collections import defaultdict

from surefoot.batch.history import sends_of
from surefoot.batch.job import Attempt
from surefoot.batch.queue import queue_records
from surefoot.batch.shared_state import SharedState
from surefoot.store.store import Store


def prune_batches(store: Store, before: float) -> int:
    """Deletes the batches that have no row left waiting and have begun none since then. Returns how many.

    Of a row that was sent, the run's id and time stay, so that it is not sent again unasked. Call this before the
    runs are pruned, since only a run tells that a person has finished it by hand.
    """
    with queue_records(store) as records:
        recent = {each.batch for each in records.listed() if each.at >= before}
        batches = defaultdict[str, list[Attempt]](list)
        for each in records.attempts(lambda attempt: attempt.batch not in recent):
            batches[each.batch].append(each)
        finished = {batch: attempts for batch, attempts in batches.items() if _is_finished(attempts)}
        if attempts := [each for some in finished.values() for each in some]:
            SharedState(store).retire(list(finished), sends_of(attempts, store))
            records.delete([each.run_id for each in attempts])
    return len(finished)


def _is_finished(attempts: list[Attempt]) -> bool:
    return all(each.has_run for each in {each.row: each for each in attempts}.values())
