"""Implements `surefoot.run` and `run_async`, which carry out one goal or recipe in a new browser."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Coroutine, Mapping
from pathlib import Path
from typing import Any, Unpack

from surefoot.agent.brief import Brief
from surefoot.agent.resume import resume_if_interrupted
from surefoot.agent.run import Run
from surefoot.api.browser import Browser
from surefoot.api.keywords import Keywords
from surefoot.api.loop_thread import LoopThread
from surefoot.browser.prelaunch import run_to_end
from surefoot.core.errors import BrowserError
from surefoot.core.events import Listener
from surefoot.core.options import BrowserOptions, RunOptions
from surefoot.core.result import Result
from surefoot.programs.source import Program


async def run_async(goal: str | Path, *, on_event: Listener | None = None, **options: Unpack[Keywords]) -> Result:
    """Carries out a goal or recipe, and returns a `Result` however it ends. Bad arguments raise `UsageError`."""
    return await run_with_options(goal, on_event, options)


def run(goal: str | Path, *, on_event: Listener | None = None, **options: Unpack[Keywords]) -> Result:
    """Does `run_async` for synchronous code. It also works in a notebook, where a loop is already running."""
    return wait_for(run_with_options(goal, on_event, options))


async def run_with_options(goal: str | Path | Program, on_event: Listener | None, options: Mapping[str, Any]) -> Result:
    given = dict(options)
    for_browser = {name: given.pop(name) for name in BrowserOptions.model_fields if name in given}
    job = Run(Brief.of(goal, RunOptions.of(given)))
    if on_event:
        job.events.subscribe(on_event)
    return await run_in_new_browser(job, for_browser)


async def run_in_new_browser(job: Run, browser_options: dict[str, Any]) -> Result:
    """Starts no browser if nothing can take the goal. An interrupted run of it that had written may be resumed."""
    browser = Browser(**browser_options)
    if refusal := await job.refusal():
        return refusal
    async with browser:
        try:
            page = await browser.open()
        except BrowserError as error:
            return Result(job.id, "error", str(error))
        job.closes = True  # the browser ends with the run, so nothing can be left on the page for a later command
        return await page._carry_out(await resume_if_interrupted(job))


def wait_for(work: Coroutine[Any, Any, Result]) -> Result:
    """Runs the coroutine to its end, in another thread if this one already has a running loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with contextlib.closing(LoopThread()) as loop:
            return loop.wait_for(work)
    return run_to_end(work)
