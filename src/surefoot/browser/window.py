"""A window is a set of tabs that share cookies. It follows their popups, downloads and requests. Its inspector is the callback
that allows or blocks each request, and is set by whoever drives the window. Windows share one interceptor, which asks
each whether it `owns` a request's frame. A socket scope applies the allowed and denied hosts to WebSockets.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Download, Page, Request, Response, StorageState
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.attention import follow_pointer
from surefoot.browser.cdp import Background, first_line_of, send
from surefoot.browser.document import script
from surefoot.browser.downloads import keep, unused_path
from surefoot.browser.extensions import Extension
from surefoot.browser.input import Input
from surefoot.browser.interceptor import Inspector, Interceptor
from surefoot.browser.socket_messages import MAY_END_FIRST, SocketMessages
from surefoot.browser.socket_scope import SocketScope
from surefoot.browser.tab import Tab
from surefoot.browser.traffic import Resends, Traffic
from surefoot.core.errors import BrowserError, PageError
from surefoot.core.file_kinds import mismatch
from surefoot.core.options import Pace
from surefoot.core.settings import settings
from surefoot.policy import requests
from surefoot.policy.hosts import host_of
from surefoot.policy.rules import Rules
from surefoot.policy.scope import Scope

_MOST_POPUPS_A_STEP = 8
_WATCHERS = ("timers", "polls", "shadows", "dialogs", "sockets", "reports", "key-listeners")


class Window:
    _sockets: SocketMessages

    def __init__(
        self, context: BrowserContext, interceptor: Interceptor, *, pace: Pace, touch: bool, borrowed: bool
    ) -> None:
        self.context = context
        self.interceptor = interceptor
        self.borrowed = borrowed
        """It is true if the context is shared or the user's. Only our own tabs and their popups are then touched."""
        self.loaded_before_attach = borrowed
        """It is true if the page may have started timers or requests before we attached."""
        self.new_context: Callable[[StorageState], Awaitable[BrowserContext]] = self._similar_context
        self.tabs: list[Tab] = []
        self.input = Input(lambda: self.tab, pace, touch)
        self.traffic = Traffic()
        self.rules = Rules()
        self.inspector: Inspector | None = None
        self.blocked_meanwhile: list[str] = []
        """Lists what the inspector blocked between two steps. The next step's outcome reports it."""
        self.extensions: list[Extension] = []
        self.follows_pointer = False
        self.socket_scope: SocketScope | None = None
        self.credentials: dict[str, tuple[str, str]] = {}
        self.tabs_opened = 0
        self.downloads: list[Path] = []
        self.failed_downloads: list[str] = []
        self.download_folder: Path | None = None
        self.arriving = Background()
        """Holds the tasks for new tabs and downloads that are not ready yet."""
        self._popups: list[Page] = []
        """Holds the popups that have opened since the last step began."""
        self._current: Tab | None = None
        self._context_id: str | None = None
        self._early_responses: dict[str, Response] = {}
        self._subscriptions: list[tuple[Any, str, Callable[..., Any]]] = []

    @classmethod
    async def around(
        cls, page: Page, interceptor: Interceptor, *, pace: Pace = "fast", touch: bool = False, borrowed: bool = False
    ) -> Window:
        window = cls(page.context, interceptor, pace=pace, touch=touch, borrowed=borrowed)
        window._subscribe(page.context, "request", window._on_request)
        window._subscribe(page.context, "response", window._on_response)
        window._subscribe(page.context, "requestfinished", window.traffic.on_end)
        window._subscribe(page.context, "requestfailed", window.traffic.on_end)
        watchers = "".join(script(f"main-world/{name}") for name in _WATCHERS)
        if interceptor.is_in_the_users_browser:
            watchers += MAY_END_FIRST
        holder = page if borrowed else page.context
        window._sockets = SocketMessages(holder, lambda: window.inspector)
        await window._sockets.open()
        await holder.add_init_script(watchers)
        tab = await window._adopt(page)
        if borrowed:
            await tab.evaluate(watchers)
        else:
            window._context_id = tab.context_id
        interceptor.owners.append(window)
        return window

    @property
    def tab(self) -> Tab:
        """Returns the tab that actions go to. When that tab closes, its opener takes its place."""
        self.tabs = [tab for tab in self.tabs if not tab.closed]
        if not self.tabs:
            raise BrowserError("the browser has closed")
        if self._current not in self.tabs:
            opener = self._current and self._current.opener
            self._current = opener if opener in self.tabs else self.tabs[-1]
        assert self._current
        return self._current

    async def _similar_context(self, stored: StorageState) -> BrowserContext:
        if not (browser := self.context.browser):
            raise BrowserError("this browser cannot open a second window")
        agent = await self.tab.page.evaluate("navigator.userAgent")
        return await browser.new_context(storage_state=stored, viewport=self.tab.page.viewport_size, user_agent=agent)

    def track_pointer(self) -> None:
        self.follows_pointer = True
        follow_pointer(self.tab)

    async def switch_to(self, tab: Tab) -> None:
        self._current = tab
        await tab.attempt(tab.page.bring_to_front())

    async def new_tab(self) -> Tab:
        try:
            return await self._adopt(await self.context.new_page(), opener=self.tab)
        except PlaywrightError as error:
            raise BrowserError(f"the browser could not open a tab: {first_line_of(error)}") from None

    async def close_tab(self, tab: Tab) -> None:
        await tab.page.close()

    async def close(self) -> None:
        await self.arriving.cancel()
        for source, event, handler in self._subscriptions:
            source.remove_listener(event, handler)
        if not self.borrowed:
            with contextlib.suppress(PlaywrightError):
                await self.context.close()
        self.interceptor.owners.remove(self)  # only now: a page may send requests as it closes
        self._sockets.close()
        with contextlib.suppress(PageError):
            await self._apply_scope(Scope())
        for tab in self.tabs:
            await tab.release()

    async def inspect_with(self, inspector: Inspector, scope: Scope) -> None:
        """Sets the inspector and the allowed hosts. They stay in force, even between runs, until the next call."""
        self.inspector = inspector
        self._popups = []
        await self._apply_scope(scope)

    async def _apply_scope(self, scope: Scope) -> None:
        old = self.socket_scope
        if (scope.allow, scope.deny) == ((old.scope.allow, old.scope.deny) if old else ((), ())):
            return
        self.socket_scope = (
            SocketScope(self.interceptor.session, scope, self.owns, self._report_socket) if scope.has_lists else None
        )
        if self.socket_scope:
            await self.socket_scope.install()
        if old:
            await old.uninstall()
        await self.interceptor.open()

    async def _report_socket(self, url: str) -> None:
        if self.inspector:
            await self.inspector(requests.Request("GET", url, "WebSocket"))

    async def authenticate(self, url: str, user: str, password: str) -> None:
        """Answers the HTTP challenges of this address's origin from now on."""
        address = urlsplit(url)
        self.credentials[f"{address.scheme}://{address.netloc.rpartition('@')[2]}"] = (user, password)

    def resends_in(self, frame_id: str) -> Resends | None:
        return next((tab.resends for tab in self.tabs if frame_id in tab.frame_ids), None)

    def close_blocked_popup(self, frame_id: str, is_popup: bool) -> None:
        """Closes a popup whose first request was blocked."""
        is_blank = any(
            tab.frame_id == frame_id and tab.page in self._popups and not tab.navigations for tab in self.tabs
        )
        if is_popup or is_blank:
            self.tabs_opened += is_popup
            self.arriving.start(send(self.interceptor.session, "Target.closeTarget", targetId=frame_id))

    def has_opened(self, page: Page) -> bool:
        return page in self._popups or bool(self._tab_showing(page))

    def is_tab(self, frame_id: str) -> bool:
        return any(frame_id == tab.frame_id for tab in self.tabs)

    def owns(self, frame_id: str, target: dict[str, Any] | None) -> bool:
        """Returns whether a frame is this window's. `target` is its CDP info: None if not fetched, empty if it has none."""
        if any(frame_id in tab.frame_ids for tab in self.tabs):
            return True
        if target is None:
            return False
        if not target:  # a frame too new to be known, or a worker
            if self.socket_scope:
                return frame_id in self.socket_scope.frame_ids  # it knows all the window's frames
            # Otherwise this is a guess: the window is taking a step, or nobody else uses the browser.
            return self.traffic.acting or (len(self.interceptor.owners) == 1 and not self.borrowed)
        if self.borrowed and target["type"] in ("shared_worker", "service_worker"):  # they belong to a site, not a tab
            return host_of(target["url"].removeprefix("blob:")) in {host_of(tab.url) for tab in self.tabs}
        parents = (target.get("openerId"), target.get("parentFrameId"))
        known = self.socket_scope.frame_ids if self.socket_scope else set()
        return target.get("browserContextId") == self._context_id or any(
            each in known or self.owns(each, None) for each in parents if each
        )

    def _subscribe(self, source: Any, event: str, handler: Callable[..., Any]) -> None:
        source.on(event, handler)
        self._subscriptions.append((source, event, handler))

    async def _adopt(self, page: Page, opener: Tab | None = None) -> Tab:
        self._subscribe(page, "popup", lambda popup: self._on_popup(popup, self._tab_showing(page) or self.tab))
        self._subscribe(page, "download", self._on_download)
        self._subscribe(page, "websocket", self.traffic.on_stream)
        self._subscribe(page, "worker", self.traffic.on_stream)
        tab = await Tab.of(page)
        tab.opener = opener
        if self.follows_pointer:
            follow_pointer(tab)
        self._subscriptions = [
            each for each in self._subscriptions if not (isinstance(each[0], Page) and each[0].is_closed())
        ]
        if answer := self._early_responses.pop(page.url, None):
            tab.note_response(answer)
        self.tabs.append(tab)
        self._current = tab
        return tab

    def _on_popup(self, page: Page, opener: Tab) -> None:
        async def adopt() -> None:
            with contextlib.suppress(PlaywrightError, PageError):  # it may close at once, as one that downloads does
                await self._adopt(page, opener)
                await page.wait_for_load_state("domcontentloaded", timeout=10_000)

        self.tabs_opened += 1
        self._popups.append(page)
        opener.popups_opened += 1
        # Popups that a page had asked for before its flood was stopped may open much later, and are closed too.
        if len(self._popups) <= _MOST_POPUPS_A_STEP and opener.popups_opened > opener.popups_when_stopped:
            self.arriving.start(adopt())
        else:
            self.arriving.start(self._stop_popup_flood(opener))

    async def _stop_popup_flood(self, opener: Tab) -> None:
        await asyncio.gather(opener.watchdog.calm(), *(each.close() for each in self._popups if not each.is_closed()))
        opener.popups_when_stopped = opener.popups_asked
        opener.interventions["the page kept opening tabs: they were closed, and its timers were stopped"] = None

    def _tab_showing(self, page: Page) -> Tab | None:
        return next((tab for tab in self.tabs if tab.page is page), None)

    def _tab_of(self, request: Request) -> Tab | None:
        try:
            return self._tab_showing(request.frame.page)
        except PlaywrightError:  # a worker's request, or a popup's first
            return None

    def _on_request(self, request: Request) -> None:
        if not self.borrowed or self._tab_of(request):
            self.traffic.on_request(request)

    def _on_response(self, response: Response) -> None:
        request, tab = response.request, self._tab_of(response.request)
        if not request.is_navigation_request():
            if tab:
                self.traffic.on_response(response)
        elif not tab:
            # Responses for a popup's frames, such as the PDF viewer's, may arrive before the popup is adopted.
            self._early_responses = dict(
                [*self._early_responses.items(), (response.url, response)][-_MOST_POPUPS_A_STEP:]
            )
        elif request.frame.parent_frame is None:
            tab.note_response(response)
            self.traffic.on_new_page()

    def place_for(self, name: str) -> Path:
        """Creates an empty file in the download folder, and returns its path."""
        return unused_path(self.download_folder or settings().folder("downloads"), self.rules.secrets.redact(name))

    def note_download(self, path: Path) -> bool:
        """Records a download, and returns whether its content fits its name. A remote browser's file cannot be checked."""
        if instead := path.is_file() and mismatch(path):
            self.failed_downloads.append(f"{path.name} did not come: the site sent {instead}")
        else:
            self.downloads.append(path)
        return not instead

    def _on_download(self, download: Download) -> None:
        async def save(tab: Tab) -> None:
            name = self.rules.secrets.redact(download.suggested_filename)
            try:
                path = self.place_for(name)
                await keep(download, path, tab.session)
                if not self.note_download(path):
                    path.unlink()
            except (PageError, OSError) as error:
                self.failed_downloads.append(f"the download of {name} failed: {error}")

        self.arriving.start(save(self._tab_showing(download.page) or self.tab))
