"""Implements `surefoot runs`, which lists or prunes stored runs, and `surefoot resume`, which continues one."""

from __future__ import annotations

import time
from typing import Literal

from surefoot.cli.flags import JsonFlag, OutFlag, RunFlags
from surefoot.cli.output import say, say_json
from surefoot.core.errors import UsageError
from surefoot.core.text import clip

_FIXED_FLAGS = ("url", "var", "dry_run", "afresh")


def runs(*, last: int = 20, prune: float | None = None, json: JsonFlag = False) -> None:
    """List the latest runs, or delete old ones.

    Parameters
    ----------
    last
        List this many. The default is 20.
    prune
        Delete the runs and finished batches on which nothing has happened for this many days, and the memories that have expired.
    """
    from surefoot.store.opening import open_store

    if last < 1 or not (prune is None or prune >= 0):
        raise UsageError("--last takes a number of runs from 1, and --prune a number of days from 0")
    store = open_store()
    if prune is not None:
        from surefoot.batch.pruning import prune_batches

        prune_batches(store, before := time.time() - prune * 86_400)
        pruned = store.runs.prune(before, spare=lambda run: bool(run.is_alive))
        store.memories.forget()
        return say_json({"pruned": pruned}) if json else say(f"deleted {len(pruned)} runs")
    listed = [
        {
            "run_id": each.id,
            "status": "interrupted" if each.status == "running" and each.is_alive is False else each.status,
            "started": time.strftime("%Y-%m-%d %H:%M", time.localtime(each.started)),
            "goal": each.goal,
            "url": each.url,
            "reason": each.reason,
        }
        for each in store.runs.latest(last)
    ]
    if json:
        return say_json({"runs": listed})
    lines = (
        f"{each['run_id']}  {each['started']}  {each['status']:11}  {clip(' '.join(each['goal'].split()), 70)}"
        for each in listed
    )
    return say("\n".join(lines) or "there are no runs yet")


def resume(
    run_id: str,
    /,
    *,
    fate: Literal["accepted", "refused"] | None = None,
    flags: RunFlags | None = None,
    json: JsonFlag = False,
    out: OutFlag = None,
) -> int:
    """Continue a run that crashed, was interrupted, hit a limit or needed a person. Nothing is sent twice.

    Parameters
    ----------
    run_id
        Give the id that `surefoot runs` lists, the end of it, or `last`.
    fate
        Say what you found on the site, for a write that was sent and never answered.
    """
    import asyncio

    from surefoot.agent.resume import Resumed
    from surefoot.api.run import run_in_new_browser
    from surefoot.cli.progress import show_event
    from surefoot.cli.prompts import terminal_run_options
    from surefoot.cli.run import finish
    from surefoot.store.data_files import check_destination
    from surefoot.store.opening import open_store

    flags = flags or RunFlags()
    if given := [name for name in _FIXED_FLAGS if getattr(flags, name)]:
        raise UsageError(f"--{given[0].replace('_', '-')} cannot be changed in the middle of a run")
    if out:
        check_destination(out)
    flags.confirm |= bool(open_store().runs.named(run_id).options.get("confirm"))
    defaults = RunFlags().run_options()
    changes = {name: each for name, each in terminal_run_options(flags).items() if each != defaults.get(name)}
    job = Resumed(run_id, changes, fate)
    job.events.subscribe(lambda event: show_event(event, json))
    return finish(asyncio.run(run_in_new_browser(job, flags.browser_options())), json, out)
