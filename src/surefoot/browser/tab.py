"""One tab: its frames, whether it is loading, and the native dialogs that can stop it."""

from __future__ import annotations

import asyncio
import contextlib
import math
import time
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, Literal, TypeVar

from playwright.async_api import CDPSession, Dialog, FileChooser, Page, Response
from playwright.async_api import Error as PlaywrightError

from surefoot.browser.cdp import Background, gist, send
from surefoot.browser.document import Document, Gone, preload
from surefoot.browser.traffic import Resends
from surefoot.browser.watchdog import Watchdog
from surefoot.core.errors import BrowserError, PageError
from surefoot.core.snapshot import NativeDialog, Node

T = TypeVar("T")

_POLLS_FOR_A_CHOOSER = 50
_SECONDS_TO_START = 1.0
"""A navigation that was asked for and has not begun by then was called off."""
_SECONDS_FOR_A_FRAME = 5.0
_MOST_ALERTS_KEPT = 10
_SHOWN_IN_A_VIEWER = ("application/pdf", "image/", "audio/", "video/")
_SECONDS_FOR_EXTRAS = 3.0
"""How long the images and fonts of a parsed document may hold up its `load` event."""


class Interrupted(PageError):
    """A native dialog opened, or the tab closed, before the page could answer."""


class Tab:
    def __init__(self, page: Page, session: CDPSession, target: dict[str, Any]) -> None:
        self.page = page
        self.session = session
        self.frame_id: str = target["targetId"]
        self.context_id: str | None = target.get("browserContextId")
        self.opener: Tab | None = None
        self.http_status: int | None = None
        self.retry_after: str | None = None
        self.content_type = ""
        self.posted = False
        """Whether the page on show is the answer to a write, which a reload would send again."""
        self.asks_for_credentials = False
        """Whether the page on show is an HTTP challenge."""
        self.navigations = 0
        self.disturbances = 0
        """A count of what has been asked of the page, leaving out what only reads it."""
        self.popups_asked = 0
        self.popups_opened = 0
        self.end_of_flood = 0
        """How many popups it had asked for when it was stopped. The last of them may open much later."""
        self.alerts: list[str] = []
        """What alerts said. They offer no choice, so they are closed at once."""
        self.script_errors: list[str] = []
        """The first few that the page has thrown since the last step began."""
        self.chooser: FileChooser | None = None
        self.frame_ids = {self.frame_id}
        self.mishaps: dict[str, None] = {}
        """What had to be done to the page to keep it usable. The next outcome tells of it."""
        self.crashed = False
        self.awaits_server = False
        """Whether a page has been asked for and has not begun to arrive. Until it does, the old one answers nothing."""
        self._dialog: Dialog | None = None
        self._stopped = asyncio.Event()
        self._loading: dict[str, float] = {}
        self._documents: dict[str, Document] = {}
        self._frame_of: dict[Node, str] = {}
        self._remote: dict[str, CDPSession] = {}
        self._background = Background()
        self.watchdog = Watchdog(self)
        self.resends = Resends(session, self._background)

    @classmethod
    async def of(cls, page: Page) -> Tab:
        session = await page.context.new_cdp_session(page)
        tab = cls(page, session, (await send(session, "Target.getTargetInfo"))["targetInfo"])
        page.on("dialog", tab._on_dialog)
        page.on("filechooser", tab._on_chooser)
        page.on("pageerror", tab._on_script_error)
        page.on("close", tab._on_close)
        page.on("crash", tab._on_crash)
        await tab._follow(session)
        tab._background.start(preload(session, tab.frame_id))
        return tab

    async def release(self) -> None:
        """Leaves the page as it was found, for one that belongs to the user."""
        self.page.remove_listener("dialog", self._on_dialog)
        self.page.remove_listener("filechooser", self._on_chooser)
        self.page.remove_listener("pageerror", self._on_script_error)
        await self._background.cancel()
        await self.watchdog.close()
        detaching = asyncio.gather(*(each.detach() for each in self.sessions), return_exceptions=True)
        if not self._dialog:  # which holds the page's answer until its owner has dealt with it
            await detaching

    @property
    def url(self) -> str:
        return self.page.url

    async def title(self) -> str:
        return str((await send(self.session, "Target.getTargetInfo"))["targetInfo"]["title"])

    @property
    def is_new(self) -> bool:
        """Returns whether the tab still shows the blank page that it opened with, and nothing has read that."""
        return self.url == "about:blank" and not (self.navigations or self._documents or self.dialog or self.crashed)

    @property
    def closed(self) -> bool:
        return self.page.is_closed()

    @property
    def loading(self) -> bool:
        return any(until > time.monotonic() for until in self._loading.values())

    @property
    def shows_a_file(self) -> bool:
        """Such as a PDF, which the browser shows in a viewer that no script can read."""
        return self.content_type.startswith(_SHOWN_IN_A_VIEWER) and "svg" not in self.content_type

    @property
    def is_awaited(self) -> bool:
        return self.loading or bool(self._background)

    @property
    def sessions(self) -> list[CDPSession]:
        return [self.session, *self._remote.values()]

    @property
    def dialog(self) -> NativeDialog | None:
        shown = self._dialog
        return NativeDialog(shown.type, shown.message, shown.default_value) if shown else None

    async def answer_dialog(self, accept: bool, text: str | None = None) -> None:
        dialog, self._dialog = self._dialog, None
        self._stopped.clear()
        if dialog:
            await self.attempt(
                dialog.accept(dialog.default_value if text is None else text) if accept else dialog.dismiss()
            )

    async def choose_files(self, paths: list[Path]) -> bool:
        """Answers the file chooser that a click has opened. Returns False if none did."""
        for _ in range(_POLLS_FOR_A_CHOOSER):
            if chooser := self.chooser:
                self.chooser = None
                await self.attempt(chooser.set_files(paths))
                return True
            await asyncio.sleep(0.02)
        return False

    async def attempt(self, work: Coroutine[Any, Any, T]) -> T:
        """Awaits something that needs the page's script thread, which a native dialog holds until it is answered."""
        self.disturbances += 1
        for each in self._documents.values():
            each.disturb()
        return await self.read(work)

    async def read(self, work: Coroutine[Any, Any, T]) -> T:
        """`attempt`, for what the page has no cause to react to."""
        task: asyncio.Task[T] = self._background.start(work)
        stopped = asyncio.ensure_future(self._stopped.wait())
        try:
            await asyncio.wait((task, stopped), return_when=asyncio.FIRST_COMPLETED)
        finally:
            stopped.cancel()
        if self.crashed:
            raise BrowserError("the tab crashed")
        if not task.done() or (self.closed and task.exception()):
            raise Interrupted("the tab closed" if self.closed else f"a dialog is open: {self.dialog}")
        try:
            return task.result()
        except PlaywrightError as error:
            raise PageError(gist(error)) from None

    # Documents

    @property
    def documents(self) -> list[Document]:
        return [document for document in self._documents.values() if document.alive]

    async def top(self) -> Document:
        return await self._document(self.session, self.frame_id)

    async def framed(self, parent: Document, number: int) -> Document | None:
        """The document in a frame element, or None if it has none yet or will never answer."""
        node = Node(parent.id, number)
        frame_id = self._frame_of.get(node) or await parent.frame_id_of(number)
        if not frame_id:
            return None
        self._frame_of[node] = frame_id
        self.frame_ids.add(frame_id)
        if frame_id in self._remote and self.watchdog.is_lost(self._remote[frame_id]):
            return None
        try:
            document = await self._document(self._remote.get(frame_id, parent.session), frame_id)
        except PageError:
            self._remote.pop(frame_id, None)
            await self._find_remote_frames()
            document = await self._document(self._remote.get(frame_id, parent.session), frame_id)
        document.owner = (parent, number)
        return document

    def document_of(self, node: Node) -> Document:
        for document in self.documents:
            if document.id == node.document:
                return document
        raise Gone("the element's page has been left")

    async def call(self, node: Node, function: str, *args: Any) -> Any:
        """Calls a page script on an element."""
        return await self.attempt(self.document_of(node).call(function, node.number or None, *args))

    async def _document(self, session: CDPSession, frame_id: str) -> Document:
        known = self._documents.get(frame_id)
        if not (known and known.alive):
            may_be_preloaded = frame_id == self.frame_id and self.navigations > 0
            known = self._documents[frame_id] = await Document.enter(session, frame_id, may_be_preloaded)
        return known

    async def _find_remote_frames(self) -> None:
        """A frame from another site runs in a process of its own, and needs a session of its own."""
        for frame in self.page.frames[1:]:
            with contextlib.suppress(PlaywrightError, PageError):
                session = await self.page.context.new_cdp_session(frame)
                frame_id = (await send(session, "Target.getTargetInfo"))["targetInfo"]["targetId"]
                if self._remote.setdefault(frame_id, session) is session:
                    await self._follow(session)
                else:
                    await session.detach()

    # Going places

    async def go(self, url: str) -> None:
        """Starts a navigation. Settling waits for its end."""
        reply = await self.attempt(send(self.session, "Page.navigate", url=url))
        error = reply.get("errorText", "")
        if (
            error
            and not reply.get("isDownload")
            and error not in ("net::ERR_ABORTED", "net::ERR_HTTP_RESPONSE_CODE_FAILURE")
        ):
            raise PageError(f"{url} could not be reached ({error.removeprefix('net::')})")

    async def stop_loading(self) -> None:
        self._loading.clear()
        self.awaits_server = False
        await send(self.session, "Page.stopLoading")

    async def travel(self, entries: Literal[-1, 1]) -> bool:
        """Goes back or forward. Returns False at the end of the history."""
        history = await send(self.session, "Page.getNavigationHistory")
        index = history["currentIndex"] + entries
        if not 0 <= index < len(history["entries"]) or history["entries"][index]["url"] == "about:blank":
            return False
        await self._navigating(
            send(self.session, "Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"])
        )
        return True

    async def history_entry(self) -> int:
        history = await send(self.session, "Page.getNavigationHistory")
        return int(history["entries"][history["currentIndex"]]["id"])

    async def return_to(self, entry: int, url: str) -> None:
        """Goes to an entry of the history, where the browser restores what it can. If that has gone, opens its address."""
        history = await send(self.session, "Page.getNavigationHistory")
        if any((each["id"], each["url"]) == (entry, url) for each in history["entries"]):
            await self._navigating(send(self.session, "Page.navigateToHistoryEntry", entryId=entry))
        else:
            await self.go(url)

    async def reload(self) -> None:
        await self._navigating(send(self.session, "Page.reload"))

    async def _navigating(self, command: Coroutine[Any, Any, object]) -> None:
        self._loading[self.frame_id] = time.monotonic() + _SECONDS_TO_START
        await self.attempt(command)

    async def evaluate(self, expression: str) -> Any:
        """Runs the user's own JavaScript in the page's world."""
        asked = send(self.session, "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        reply = await self.attempt(asked)
        if thrown := reply.get("exceptionDetails"):
            raise PageError(thrown.get("exception", {}).get("description", thrown["text"]).splitlines()[0])
        return reply["result"].get("value")

    async def stored(self, which: Literal["localStorage", "sessionStorage"]) -> list[dict[str, str]]:
        """Returns the page's items as Playwright's storage state lists them."""

        async def ask() -> list[dict[str, str]]:
            return list(await (await self.top()).call("stored", which))

        return await self.read(ask())

    async def screenshot(self, full: bool = False) -> bytes:
        """A PNG with one pixel for each CSS pixel, whatever the device's ratio."""
        return await self.attempt(self.page.screenshot(full_page=full, scale="css", caret="initial"))

    # Events

    async def _follow(self, session: CDPSession) -> None:
        session.on("Page.frameAttached", lambda event: self.frame_ids.add(event["frameId"]))
        session.on("Page.frameRequestedNavigation", self._on_navigation_asked)
        session.on("Page.frameStartedLoading", lambda event: self._loads(event["frameId"], float("inf")))
        session.on("Page.domContentEventFired", lambda _: self._on_parsed(session))
        session.on("Page.frameStoppedLoading", lambda event: self._loads(event["frameId"], 0))
        session.on("Page.navigatedWithinDocument", lambda event: self._loads(event["frameId"], 0))
        session.on("Page.frameDetached", lambda event: self._on_document_gone(event["frameId"], detached=True))
        session.on("Page.frameNavigated", lambda event: self._on_document_gone(event["frame"]["id"], detached=False))
        session.on("Page.windowOpen", self._on_popup_asked)
        await self.attempt(send(session, "Page.enable"))

    def _loads(self, frame_id: str, seconds: float) -> None:
        if frame_id == self.frame_id:
            self.awaits_server = seconds == math.inf
        else:
            seconds = min(seconds, _SECONDS_FOR_A_FRAME)
        self._loading[frame_id] = time.monotonic() + seconds

    def _on_parsed(self, session: CDPSession) -> None:
        if session is self.session and self.loading:
            self._loads(self.frame_id, _SECONDS_FOR_EXTRAS)

    def _on_navigation_asked(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab" and event["url"].startswith(("http", "file")):
            self._loads(event["frameId"], _SECONDS_TO_START)

    def _on_document_gone(self, frame_id: str, detached: bool) -> None:
        if document := self._documents.pop(frame_id, None):
            document.alive = False
        if detached:
            self._loading.pop(frame_id, None)
        elif frame_id == self.frame_id:
            self.navigations += 1
            self.awaits_server = False
            for each in self._documents.values():
                each.alive = False
            self._documents, self._frame_of, self._remote, self.frame_ids = {}, {}, {}, {frame_id}
            self._loading = {frame_id: self._loading.get(frame_id, 0)}

    def _on_popup_asked(self, _: object) -> None:
        self.popups_asked += 1

    def note_response(self, response: Response) -> None:
        """Called with each answer to a navigation of the top frame."""
        if response.status != 204 and "attachment" not in response.headers.get("content-disposition", ""):
            self.http_status = response.status
            self.retry_after = response.headers.get("retry-after")
            self.content_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
            self.asks_for_credentials = response.status == 401 and "www-authenticate" in response.headers
            self.posted = response.request.method == "POST"

    def _on_dialog(self, dialog: Dialog) -> None:
        if self.watchdog.note_dialog():
            self._background.start(dialog.dismiss())
            return
        if dialog.type in ("confirm", "prompt"):
            self._dialog = dialog
            self._stopped.set()
            return
        if dialog.type == "alert" and len(self.alerts) < _MOST_ALERTS_KEPT:
            self.alerts.append(dialog.message)
        self._background.start(dialog.accept())

    def _on_script_error(self, error: PlaywrightError) -> None:
        if len(self.script_errors) < _MOST_ALERTS_KEPT:
            self.script_errors.append(f"{error.name}: {error.message}" if error.name else error.message)

    def _on_chooser(self, chooser: FileChooser) -> None:
        self.chooser = chooser

    def _on_close(self, _: Page) -> None:
        self._loading.clear()
        self._stopped.set()

    def _on_crash(self, _: Page) -> None:
        self.crashed = True
        self._loading.clear()
        self._stopped.set()
