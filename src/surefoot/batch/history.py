"""Compares a batch with earlier ones, to find which of them it continues and which of its rows others have already sent.

A batch runs one chore for each row of a sheet, and its `Plan` has a job for each row, under a key made from the row's
values. An attempt is one run of a row, and a send is an attempt whose write the site accepted, or may have.

An earlier batch of the same file is continued if it is unfinished, or if the file has just been corrected. A row that
any other batch has sent is in doubt, and the user must choose to send or skip it, unless it was done and the program
checks the site first. The first release of Surefoot recorded no file for a batch, which is then "unfiled", and made row
keys in another way, which `plan.earlier_keys` translates.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from surefoot.batch.job import Attempt, Ending, accepted_writes
from surefoot.batch.plan import Plan
from surefoot.batch.queue import queue_records
from surefoot.batch.row_keys import is_of_the_first_release, names_part, values_key, values_part
from surefoot.batch.shared_state import Choice, Sent, SharedState
from surefoot.store.store import Store

_SECONDS_TO_CORRECT_A_SHEET = 12 * 3600
"""After this long, a sheet under the same name may as well be the next day's."""


@dataclass(frozen=True)
class Standing:
    batch: str | None = None
    """This is the batch that is clearly being continued or corrected, if there is one."""
    replaces: str | None = None
    """This is the latest batch of the same chore and file, which a new batch takes the place of."""
    is_unfiled: bool = False
    """This is true if `batch` is from the first release, which did not record a batch's file."""
    in_doubt: dict[str, Sent] = field(default_factory=dict)
    """These rows are still to be run, but another batch has sent them."""
    choice: Choice | None = None
    """This is what the user has chosen to do with those rows."""
    unmatched: list[Sent] = field(default_factory=list)
    """An unfinished batch of the first release sent these, which match no row. That release read some cells differently."""


def compare_with_history(plan: Plan, shared: SharedState, *, again: bool) -> Standing:
    batches = shared.batches(plan.key)  # the latest batch of this chore for each file
    last_of_this_path, unfiled = batches.get(plan.key_with_file), batches.get(plan.key)
    if again:
        return Standing(replaces=last_of_this_path, choice="send")
    # The sheet may also be the results file of an earlier batch, which names that batch.
    of_this_file = [each for each in (last_of_this_path, *(plan.results_of & {*batches.values()})) if each]
    values = set(map(values_part, plan.jobs))

    def is_wanted(attempt: Attempt) -> bool:
        is_alike = is_of_the_first_release(attempt.row) or values_part(attempt.row) in values
        return is_alike or attempt.batch in of_this_file or attempt.batch == unfiled

    with queue_records(shared.store) as records:
        attempts = records.attempts(is_wanted, plan.sites)
    tried = {each: [it for it in attempts if it.batch == each] for each in (*of_this_file, unfiled) if each}
    batch = next((each for each in tried if _is_carried_on(plan, tried[each], each in of_this_file, shared)), None)
    continued = tried[batch] if batch else []
    sends = [*shared.pruned_sends(), *sends_of((each for each in attempts if each.batch != batch), shared.store)]
    finished = _rows_sent(plan, sends_of(continued, shared.store))
    in_doubt = {
        row: sent
        for row, sent in _rows_sent(plan, sends).items()
        if row not in finished and not (plan.checks_the_site_first and sent.is_done)
    }
    choice, chosen_at = shared.choice(batch) if batch and continued else (None, 0)
    if is_unfiled := bool(batch and batch == unfiled):  # The first release began a batch anew only for --again.
        choice, chosen_at = "send", min((each.at for each in continued), default=0)
    if any(each.at > chosen_at for each in in_doubt.values()):  # the user has not been asked about these sends
        choice = None
    unmatched = _unmatched(plan, tried[unfiled], shared.store) if unfiled and not batch and len(batches) == 1 else []
    return Standing(
        batch, replaces=last_of_this_path, is_unfiled=is_unfiled, in_doubt=in_doubt, choice=choice, unmatched=unmatched
    )


def _is_carried_on(plan: Plan, attempts: list[Attempt], is_of_this_file: bool, shared: SharedState) -> bool:
    """Returns whether the plan continues the batch that made these attempts. It does if none of them has ended.

    An unedited sheet continues its batch, or the first release's, if rows are left that the user has not skipped. An
    edited or finished sheet continues only a recent batch of the same file, and must still have each row that was done.
    """
    endings = [(plan.row_of(each), each.ending) for each in attempts if each.ending]
    if not endings:
        return True
    done = {row for row, ending in endings if ending.status == "done"}
    choice, _ = shared.choice(attempts[0].batch)
    expected = {plan.row_of(each) for each in attempts} if choice == "skip" else plan.jobs.keys()
    is_unedited = any(ending.sheet in plan.versions for _, ending in endings)
    if is_unedited and not done.issuperset(expected):
        return is_of_this_file or is_of_the_first_release(attempts[0].row)
    is_recent = time.time() - max(each.at for each in attempts) < _SECONDS_TO_CORRECT_A_SHEET
    return is_of_this_file and is_recent and done <= plan.jobs.keys()


def _unmatched(plan: Plan, attempts: list[Attempt], store: Store) -> list[Sent]:
    """Returns what a batch of the first release sent that is no row of this sheet, if that batch was cut short."""
    latest = {each.row: each for each in attempts}.values()
    if all(each.has_run for each in latest):
        return []
    last_sheet = attempts[-1].job.get("sheet")
    sends = sends_of((each for each in attempts if each.job.get("sheet") == last_sheet), store)
    values = set(map(values_part, plan.jobs))
    return [each for each in sends if each.row not in plan.earlier_keys and each.values not in values]


def sends_of(attempts: Iterable[Attempt], store: Store) -> list[Sent]:
    """Returns the attempts from which the site accepted a write, or may have."""
    sends = []
    for each in attempts:
        ending = each.ending and as_resumed(each.ending, store)
        has_written = ending.wrote if ending else accepted_writes(store.runs.write_entries(each.run_id).values())
        if has_written:
            job = each.job
            values = values_key(job["site"], job["options"]["variables"].values()) if job else values_part(each.row)
            sends.append(Sent(each.run_id, each.row, values, each.at, bool(ending and ending.status == "done")))
    return sends


def _rows_sent(plan: Plan, sends: Iterable[Sent]) -> dict[str, Sent]:
    """Returns the latest send of each row. The same values under other headers count too."""
    alike, found = defaultdict[str, list[str]](list), dict[str, Sent]()
    for row in plan.jobs:
        alike[values_part(row)].append(row)
    for sent in sorted(sends, key=lambda each: each.at):
        renamed = (row for row in alike[sent.values] if names_part(row) != names_part(sent.row))
        same = plan.earlier_keys.get(sent.row, sent.row)
        found |= dict.fromkeys([same] if same in plan.jobs else renamed, sent)
    return {row: found[row] for row in plan.jobs if row in found}


def as_resumed(ending: Ending, store: Store) -> Ending:
    """Returns the row's result, which is `done` if a person has since finished it with `surefoot resume`."""
    run = store.runs.get(ending.run_id) if ending.status != "done" else None
    return Ending.of(run.result, wrote=True) if run and run.result and run.status == "done" else ending


def as_kept(ending: Ending, at: float) -> Ending:
    """Returns an earlier command's ending, worded so that it cannot be taken for this one's."""
    reason = f"Not {'sent' if ending.wrote else 'run'} now: kept from {when(at)}. {ending.reason}"
    return replace(ending, reason=reason, is_kept=True)


def as_skipped(sent: Sent) -> Ending:
    reason = f"Not sent now: an earlier batch sent the same on {when(sent.at)}, as the run {sent.run_id}."
    return Ending("skipped", reason)


def when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
