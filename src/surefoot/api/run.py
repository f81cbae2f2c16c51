"""A whole goal in one call, in a browser of its own."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from surefoot.agent.brief import Brief
from surefoot.agent.run import Run
from surefoot.api.browser import Browser
from surefoot.core.errors import BrowserError
from surefoot.core.events import Listener
from surefoot.core.options import BrowserOptions, RunOptions
from surefoot.core.result import Result


async def run_async(goal: str | Path, *, on_event: Listener | None = None, **options: Any) -> Result:
    """Raises `UsageError` for bad arguments, before a browser starts. Any other way of ending is a `Result`."""
    for_browser = {name: options.pop(name) for name in BrowserOptions.model_fields if name in options}
    job = Run(Brief.of(goal, RunOptions.of(options)))
    if on_event:
        job.events.subscribe(on_event)
    return await in_its_own_browser(job, for_browser)


async def in_its_own_browser(job: Run, browser_options: dict[str, Any]) -> Result:
    async with Browser(**browser_options) as browser:
        try:
            page = await browser.open()
        except BrowserError as error:
            return Result(job.id, "error", str(error))
        return await page._carry_out(job)


def run(goal: str | Path, **options: Any) -> Result:
    """`run_async` for code that is not async. It works in a notebook too, where a loop is already running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(run_async(goal, **options))
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run_async(goal, **options)).result()
