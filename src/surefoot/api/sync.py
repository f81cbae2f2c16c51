"""The API for code that is not async: the same methods, run on an event loop in a thread of its own.

So it works in a notebook too, where the main thread's loop is already running.
"""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, Unpack

from surefoot.api.keywords import PageKeywords
from surefoot.api.page import Page
from surefoot.core.errors import UsageError
from surefoot.core.events import Listener

if TYPE_CHECKING:
    from surefoot.api.browser import Browser

P = ParamSpec("P")
T = TypeVar("T")

_SECONDS_TO_STOP = 10


class Loop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="surefoot", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        if self._closing.is_set() or threading.current_thread() is self._thread:
            work.close()
            raise UsageError(
                "the browser has been closed" if self._closing.is_set() else "a listener cannot work the page"
            )
        ended = threading.Event()

        async def to_its_end() -> T:
            try:
                return await work
            finally:
                ended.set()

        future = asyncio.run_coroutine_threadsafe(to_its_end(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C, the work must not go on unseen
            ended.wait(_SECONDS_TO_STOP)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()


def _blocking(method: Callable[Concatenate[Page, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[SyncPage, P], T]:
    @wraps(method)
    def blocking(self: SyncPage, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._loop.wait_for(method(self._page, *args, **kwargs))

    return blocking


class SyncPage:
    """A `Page` whose methods wait for their results."""

    def __init__(self, page: Page, loop: Loop) -> None:
        self._page = page
        self.context = page.context
        self._loop = loop

    @property
    def url(self) -> str:
        return self._page.url

    @property
    def closed(self) -> bool:
        return self._page.closed

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        return self._page.subscribe(listener)

    def pause(self) -> None:
        self._page.pause()

    def resume(self) -> None:
        self._page.resume()

    def instruct(self, words: str) -> None:
        self._page.instruct(words)

    observe = _blocking(Page.observe)
    find = _blocking(Page.find)
    selector = _blocking(Page.selector)
    act = _blocking(Page.act)
    do = _blocking(Page.do)
    extract: Callable[..., Any] = _blocking(Page.extract)
    think = _blocking(Page.think)
    chain = _blocking(Page.chain)
    loop = _blocking(Page.loop)
    screenshot = _blocking(Page.screenshot)
    run = _blocking(Page.run)
    save_recipe = _blocking(Page.save_recipe)
    save_storage = _blocking(Page.save_storage)
    close = _blocking(Page.close)


class SyncBrowser:
    """What `with Browser()` gives."""

    def __init__(self, browser: Browser, loop: Loop) -> None:
        self._browser = browser
        self._loop = loop

    def open(self, url: str | None = None, **options: Unpack[PageKeywords]) -> SyncPage:
        return SyncPage(self._loop.wait_for(self._browser.open(url, **options)), self._loop)
