"""A set of tabs that share cookies: what one user sees as their browser."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Download, Page, Request, Response
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.attention import follow_pointer
from surefoot.browser.cdp import Background, gist, send
from surefoot.browser.document import script
from surefoot.browser.extensions import Extension
from surefoot.browser.gate import Gate, Inspector
from surefoot.browser.hands import Hands
from surefoot.browser.tab import Tab
from surefoot.browser.traffic import Traffic
from surefoot.core.errors import BrowserError, PageError
from surefoot.core.options import Pace
from surefoot.core.settings import settings
from surefoot.policy.rules import Rules
from surefoot.policy.scope import Scope


class Window:
    def __init__(self, context: BrowserContext, gate: Gate, *, pace: Pace, touch: bool, borrowed: bool) -> None:
        self.context = context
        self.gate = gate
        self.borrowed = borrowed
        """True when the context is the user's: then only our own tabs and their popups are touched."""
        self.tabs: list[Tab] = []
        self.hands = Hands(lambda: self.tab, pace, touch)
        self.traffic = Traffic()
        self.rules = Rules()
        """What holds for every driver of this window."""
        self.inspector: Inspector | None = None
        self.inspects_everything = False
        self.extensions: list[Extension] = []
        self.follows_pointer = False
        self.tabs_opened = 0
        self.downloads: list[Path] = []
        self.failed_downloads: list[str] = []
        self.download_folder: Path | None = None
        self.arriving = Background()
        """New tabs and downloads that are not ready yet."""
        self._current: Tab | None = None
        self._context_id: str | None = None
        self._first_answers: dict[str, Response] = {}
        self._subscriptions: list[tuple[Any, str, Callable[..., Any]]] = []

    @classmethod
    async def around(
        cls, page: Page, gate: Gate, *, pace: Pace = "fast", touch: bool = False, borrowed: bool = False
    ) -> Window:
        window = cls(page.context, gate, pace=pace, touch=touch, borrowed=borrowed)
        window._subscribe(page.context, "request", window._on_request)
        window._subscribe(page.context, "response", window._on_response)
        window._subscribe(page.context, "requestfinished", window.traffic.on_end)
        window._subscribe(page.context, "requestfailed", window.traffic.on_end)
        watchers = script("main-world/timers") + script("main-world/shadows")
        await (page if borrowed else page.context).add_init_script(watchers)
        tab = await window._adopt(page)
        if borrowed:
            await tab.evaluate(watchers)
        else:
            window._context_id = (await send(tab.session, "Target.getTargetInfo"))["targetInfo"]["browserContextId"]
        gate.owners.append(window)
        return window

    @property
    def tab(self) -> Tab:
        """The tab that actions go to. When it closes, that is the one that opened it."""
        self.tabs = [tab for tab in self.tabs if not tab.closed]
        if not self.tabs:
            raise BrowserError("the browser has closed")
        if self._current not in self.tabs:
            opener = self._current and self._current.opener
            self._current = opener if opener in self.tabs else self.tabs[-1]
        assert self._current
        return self._current

    def heed_pointer(self) -> None:
        self.follows_pointer = True
        follow_pointer(self.tab)

    async def switch_to(self, tab: Tab) -> None:
        self._current = tab
        await tab.attempt(tab.page.bring_to_front())

    async def new_tab(self) -> Tab:
        return await self._adopt(await self.context.new_page(), opener=self.tab)

    async def close_tab(self, tab: Tab) -> None:
        await tab.page.close()

    async def close(self) -> None:
        await self.arriving.cancel()
        for source, event, handler in self._subscriptions:
            source.remove_listener(event, handler)
        if not self.borrowed:
            with contextlib.suppress(PlaywrightError):
                await self.context.close()
        self.gate.owners.remove(self)  # only now: a page may send requests as it closes
        if self.inspects_everything:
            with contextlib.suppress(PageError):
                await self.gate.open()
        for tab in self.tabs:
            await tab.release()

    async def inspect_with(self, inspector: Inspector, scope: Scope) -> None:
        """It stays in place between actions, and after its driver has finished, until the next driver takes over."""
        self.inspector = inspector
        if scope.has_lists != self.inspects_everything:
            self.inspects_everything = scope.has_lists
            await self.gate.open()

    def is_tab(self, frame_id: str) -> bool:
        return any(frame_id == tab.frame_id for tab in self.tabs)

    def owns(self, frame_id: str, target: dict[str, Any] | None) -> bool:
        if any(frame_id in tab.frame_ids for tab in self.tabs):
            return True
        if target is None:
            return False
        if not target:  # a frame too new to be known, or a worker
            return self.traffic.acting or (len(self.gate.owners) == 1 and not self.borrowed)
        parents = (target.get("openerId"), target.get("parentFrameId"))
        return target.get("browserContextId") == self._context_id or any(
            self.owns(each, None) for each in parents if each
        )

    def _subscribe(self, source: Any, event: str, handler: Callable[..., Any]) -> None:
        source.on(event, handler)
        self._subscriptions.append((source, event, handler))

    async def _adopt(self, page: Page, opener: Tab | None = None) -> Tab:
        self._subscribe(page, "popup", self._on_popup)
        self._subscribe(page, "download", self._on_download)
        tab = await Tab.of(page)
        tab.opener = opener
        if self.follows_pointer:
            follow_pointer(tab)
        if answer := self._first_answers.pop(page.url, None):
            tab.note_response(answer)
        self.tabs.append(tab)
        self._current = tab
        return tab

    def _on_popup(self, page: Page) -> None:
        async def adopt(opener: Tab) -> None:
            with contextlib.suppress(PlaywrightError, PageError):  # it may close at once, as one that downloads does
                await self._adopt(page, opener)
                await page.wait_for_load_state("domcontentloaded", timeout=10_000)

        self.tabs_opened += 1
        self.arriving.start(adopt(self.tab))

    def _tab_of(self, request: Request) -> Tab | None:
        try:
            page = request.frame.page
        except PlaywrightError:  # a worker's request, or a popup's first
            return None
        return next((tab for tab in self.tabs if tab.page is page), None)

    def _on_request(self, request: Request) -> None:
        if not self.borrowed or self._tab_of(request):
            self.traffic.on_request(request)

    def _on_response(self, response: Response) -> None:
        request, tab = response.request, self._tab_of(response.request)
        if not request.is_navigation_request():
            if tab:
                self.traffic.on_response(response)
        elif not tab:
            self._first_answers = {response.url: response}
        elif request.frame.parent_frame is None:
            tab.note_response(response)
            self.traffic.forget_before(time.monotonic())

    def _on_download(self, download: Download) -> None:
        async def save() -> None:
            path = _unused_path(self.download_folder or settings().folder("downloads"), download.suggested_filename)
            try:
                await download.save_as(path)
                self.downloads.append(path)
            except PlaywrightError as error:
                path.unlink(missing_ok=True)
                self.failed_downloads.append(f"the download of {path.name} failed: {gist(error)}")

        self.arriving.start(save())


def _unused_path(folder: Path, suggested: str) -> Path:
    """Makes an empty file in the folder, whatever name the site gave, and takes no other file's place."""
    name = Path(re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", suggested).strip(". ")[-120:] or "download")
    folder.mkdir(parents=True, exist_ok=True)
    copy = 1
    while True:
        path = folder / (name if copy == 1 else f"{name.stem} ({copy}){name.suffix}")
        with contextlib.suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        copy += 1
