"""Sends Chrome DevTools Protocol (CDP) commands, and runs the tasks that the browser's events start."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from surefoot.core.errors import PageError

log = logging.getLogger(__name__)


def first_line_of(error: PlaywrightError) -> str:
    """Returns the error's first line, without the name of the Playwright method."""
    return error.message.splitlines()[0].split(": ", 1)[-1]


async def send(session: CDPSession, method: str, **params: Any) -> dict[str, Any]:
    try:
        return await session.send(method, params)
    except PlaywrightError as error:
        raise PageError(first_line_of(error)) from None


class Background:
    """Keeps tasks alive until they finish or are cancelled. It is truthy while any is running."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.debug("background work failed", exc_info=error)

    def __bool__(self) -> bool:
        return bool(self._tasks)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
