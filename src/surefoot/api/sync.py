"""Wraps the async `Page` for synchronous code."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from surefoot.api.loop_thread import LoopThread
from surefoot.api.page import Page
from surefoot.core.events import Listener

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(method: Callable[Concatenate[Page, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[SyncPage, P], T]:
    @wraps(method)
    def blocking(self: SyncPage, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._loop.wait_for(method(self._page, *args, **kwargs))

    return blocking


class SyncPage:
    """Has the methods of `Page`, and blocks until each has finished."""

    def __init__(self, page: Page, loop: LoopThread) -> None:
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
    follow = _blocking(Page.follow)
    think = _blocking(Page.think)
    chain = _blocking(Page.chain)
    loop = _blocking(Page.loop)
    logs = _blocking(Page.logs)
    screenshot = _blocking(Page.screenshot)
    run = _blocking(Page.run)
    exec = _blocking(Page.exec)
    save_recipe = _blocking(Page.save_recipe)
    save_storage = _blocking(Page.save_storage)
    close = _blocking(Page.close)
