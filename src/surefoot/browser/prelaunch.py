"""Starts Playwright's process while the rest of Surefoot is imported, since the two take about equally long. No browser is
launched until the command's input has been checked.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Coroutine, Iterator
from typing import Any, TypeVar

from playwright.async_api import Playwright, async_playwright

T = TypeVar("T")

_SECONDS_TO_SPAWN = 0.005

_waiting: dict[asyncio.Runner, asyncio.Task[Playwright]] = {}


@contextlib.contextmanager
def prelaunch() -> Iterator[None]:
    with asyncio.Runner() as runner:
        _waiting[runner] = starting = runner.get_loop().create_task(async_playwright().start())
        try:
            runner.run(asyncio.wait([starting], timeout=_SECONDS_TO_SPAWN))
            yield
        finally:
            if _waiting.pop(runner, None):
                with contextlib.suppress(Exception):  # one that never started has nothing to stop
                    runner.run(_stop(starting))


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Works like `asyncio.run`, but on the prelaunched Playwright's loop if there is one."""
    return next(iter(_waiting)).run(work) if _waiting else asyncio.run(work)


async def start_playwright() -> Playwright:
    ours = [runner for runner in _waiting if runner.get_loop() is asyncio.get_running_loop()]
    return await (_waiting.pop(ours[0]) if ours else async_playwright().start())


async def _stop(starting: asyncio.Task[Playwright]) -> None:
    await (await starting).stop()
