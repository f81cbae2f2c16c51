"""Runs an event loop in a thread for synchronous callers, even in a notebook, whose own loop is already running."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from surefoot.core.errors import UsageError

T = TypeVar("T")

_SECONDS_TO_STOP = 10


class LoopThread:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="surefoot", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.run(self._closing.wait())

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        if self._closing.is_set() or threading.current_thread() is self._thread:
            work.close()
            raise UsageError(
                "the browser has been closed" if self._closing.is_set() else "a listener cannot use the page"
            )
        ended = threading.Event()

        async def run_and_signal() -> T:
            try:
                return await work
            finally:
                ended.set()

        future = asyncio.run_coroutine_threadsafe(run_and_signal(), self.loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C, the work must not continue in the background
            ended.wait(_SECONDS_TO_STOP)

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
