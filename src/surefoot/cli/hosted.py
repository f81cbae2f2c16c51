"""The session that a command finds when it runs in a session's process."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from surefoot.cli.flags import BrowserFlags
from surefoot.core.errors import UsageError

if TYPE_CHECKING:
    from surefoot.api.page import Page
    from surefoot.api.session import Session
    from surefoot.core.events import Listener
    from surefoot.core.result import Result

T = TypeVar("T")

IDLE_SECONDS = 1800.0


class Hosted:
    def __init__(self) -> None:
        from surefoot.api.sync import Loop

        self.loop = Loop()
        self.idle_seconds = IDLE_SECONDS
        self._session: Session | None = None
        self._browser_options: dict[str, Any] = {}

    @property
    def is_open(self) -> bool:
        return self._session is not None and self._session.is_open

    @property
    def is_lost(self) -> bool:
        return self._session is not None and self._session.is_lost

    def session(self, browser_options: Mapping[str, Any] = {}) -> Session:
        """The browser is made as the first command's flags say. Later ones may repeat them, but not differ."""
        from surefoot.api.browser import Browser
        from surefoot.api.session import Session

        usual = BrowserFlags().browser_options()
        given = {name: each for name, each in browser_options.items() if each != usual[name]}
        asked: dict[str, Any] = {
            name: each.absolute() if isinstance(each, Path) else each for name, each in given.items()
        }
        if not self._session:
            self._session, self._browser_options = Session(Browser(**asked)), asked
        for name in asked:
            if asked[name] != self._browser_options.get(name):
                raise UsageError(f"--{name.replace('_', '-')} cannot change in an open session: close it first")
        return self._session

    def close(self) -> None:
        if session := self._session:
            self._session = None
            self.loop.wait_for(session.close())


current: Hosted | None = None


def here() -> Hosted:
    if not current:
        raise UsageError("a session command has to come first on the line: surefoot COMMAND --session NAME")
    return current


def on_page(work: Callable[[Page], Coroutine[Any, Any, T]]) -> T:
    return here().loop.wait_for(work(here().session().page))


def run_in_session(goal: str, *, on_event: Listener, **options: Any) -> Result:
    """`surefoot.run`, carried on in the session's page."""
    for_browser = {name: options.pop(name) for name in BrowserFlags().browser_options()}
    unsubscribe = here().session(for_browser).page.subscribe(on_event)
    try:
        return on_page(lambda page: page.run(goal, **options))
    finally:
        unsubscribe()
