"""`surefoot worker`."""

from __future__ import annotations

from surefoot.cli.output import say_to_stderr
from surefoot.cli.prompts import stop_on_signal
from surefoot.core.errors import UsageError


def worker(*, headed: bool = False, proxy: str | None = None) -> int:
    """Take the runs of batches and of `surefoot serve` from the PostgreSQL that SUREFOOT_STORE names, until stopped.

    Secrets come from this environment.

    Parameters
    ----------
    headed
        Show the browser's window.
    proxy
        Such as http://user:password@host:3128.
    """
    from surefoot.batch.job import Ending
    from surefoot.batch.queue import Queue
    from surefoot.batch.shared_state import SharedState
    from surefoot.batch.worker import Worker
    from surefoot.service.jobs import Job
    from surefoot.service.queue import taking_turns
    from surefoot.store.opening import open_store

    def tell_of_a_job(job: Job) -> None:
        say_to_stderr(f"{job.id} {job.chore} {job.status}: {job.reason}")

    def tell(ending: Ending) -> None:
        if ending.status != "not_run":
            say_to_stderr(f"{ending.run_id} {ending.status}: {ending.reason}".lstrip())

    store = open_store()
    if store.is_sqlite:
        raise UsageError("workers share a PostgreSQL: set SUREFOOT_STORE to its URL. On one machine, batch needs none")
    shared = SharedState(store)
    queue, browser = Queue(shared), {"headed": headed, "proxy": proxy}
    with (
        stop_on_signal() as stop,
        taking_turns(store, queue.worker, browser, stop, tell_of_a_job),
        Worker(shared, queue, browser, on_ending=tell).working(),
    ):
        say_to_stderr(f"worker {queue.worker} is taking rows from {store.name}")
        while not stop.wait(1):  # on Windows, a wait with no end does not hear Ctrl-C
            pass
    return 0
