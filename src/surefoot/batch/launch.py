"""Starts a batch: decides whether its rows run here or on remote workers, gives it an id, and joins the queue.

Workers can take rows only from a shared store, and only if no option ties the rows to this machine, as a browser profile
does. Otherwise the rows go to a pool of their own, which no worker reads. `Standing` says which earlier batch this one
continues, if any, and what the user has chosen to do with rows that were sent before.
"""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from surefoot.agent.crew import Roster
from surefoot.batch.coordinator import Coordinator, Limits
from surefoot.batch.history import Standing
from surefoot.batch.plan import Plan
from surefoot.batch.queue import POOL, Queue
from surefoot.batch.shared_state import SharedState
from surefoot.batch.worker import Worker
from surefoot.core.errors import UsageError
from surefoot.core.options import BrowserOptions
from surefoot.policy.passwords import users_in
from surefoot.policy.secret_sources import has_a_source
from surefoot.store.opening import open_store

_FOR_ANY_BROWSER = ("device", "pace")
_ONE_LOGIN = ("cdp", "profile", "load_storage", "extensions")


@contextlib.contextmanager
def launched(
    plan: Plan,
    limits: Limits,
    browser: dict[str, Any],
    own_options: dict[str, Any],
    standing: Standing,
    *,
    remote: bool,
    say: Callable[[str], None],
) -> Iterator[Coordinator]:
    """Yields the batch's coordinator. `own_options` are the options of `run` that cannot go through a queue."""
    BrowserOptions.of(browser)
    _refuse_mixed_logins(plan, browser)
    store = open_store()
    local_only = [name for name, value in (browser | own_options).items() if value and name not in _FOR_ANY_BROWSER]
    options = next(iter(plan.jobs.values())).options
    if options["save"]:
        local_only.append("save")
    if any(job.passwords for job in plan.jobs.values()):
        local_only.append("a password, token or card number that is not a secret")
    is_shared = not store.is_sqlite
    if remote and not is_shared:
        raise UsageError("--remote needs a queue that workers can reach: set SUREFOOT_STORE to a PostgreSQL URL")
    if remote and local_only:
        raise UsageError(f"{local_only[0]} works only on this machine, so it does not go with --remote")
    if is_shared and local_only:
        say(f"Every row runs here, since {local_only[0]} works only on this machine.")
    elif is_shared and not remote and (unset := [it for it in options["secrets"] if not has_a_source(it)]):
        remote = True
        say(f"{unset[0].partition('@')[0]} is not set here, so every row is left to `surefoot worker`.")
    # The workers have the secrets, so dummy values let the rows be checked here.
    stand_ins = {"secrets": dict.fromkeys(options["secrets"], "\0")} if remote else {}
    _check(plan, own_options | stand_ins, remote)
    shared = SharedState(store)
    # A preview's rows go under an id that no batch has. It only reads the batch's history, so it forgets none of it.
    preview_id = secrets.token_hex(4) if plan.is_a_preview else ""
    batch = standing.batch or preview_id
    # A new batch `replaces` this file's last one. An unfiled one, stored without its file's name, keeps its id.
    if not batch or (standing.is_unfiled and not preview_id):
        batch = shared.begin_batch(plan.key_with_file, standing.replaces, standing.batch)
    if standing.choice and not preview_id:
        shared.choose(batch, standing.choice)
    queue = Queue(shared, POOL if is_shared and not local_only else f"{POOL}-{preview_id or batch}")
    worker = Worker(shared, queue, browser, own_options)
    with queue.joined(perform=None, sites=()) if remote else worker.working(plan.sites):
        chosen = {name: browser[name] for name in _FOR_ANY_BROWSER}
        jobs = {row: replace(job, browser=chosen) for row, job in plan.jobs.items()}
        yield Coordinator(batch, replace(plan, jobs=jobs), limits, shared, queue, preview_id)


def _check(plan: Plan, own_options: dict[str, Any], remote: bool) -> None:
    """Raises what `run` would raise for any of the rows. If `remote`, the models and their keys are not checked."""
    distinct = {(job.goal, *job.options["files"], *job.options["expect"]): job for job in plan.jobs.values()}
    briefs = [job.brief(**own_options) for job in distinct.values()]
    if not remote:
        Roster(briefs[0])  # raises if the options name a crew, model or action that cannot be used


def _refuse_mixed_logins(plan: Plan, browser: dict[str, Any]) -> None:
    """Raises if the rows log in as different users, while an option such as a profile makes them share one login."""
    if option := next((name for name in _ONE_LOGIN if browser[name]), None):
        logins = {users_in(job.filled_goal) for job in plan.jobs.values()}
        if plan.has_several_logins or len(logins - {()}) > 1:
            raise UsageError(f"the rows log in to different accounts, and {option} would keep them all in one")
