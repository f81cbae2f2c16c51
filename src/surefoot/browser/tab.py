"""Wraps one browser tab: its frames, its navigation and loading state, and the native dialogs that can block it."""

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

from surefoot.browser.cdp import Background, first_line_of, send
from surefoot.browser.document import Document, Gone, preload
from surefoot.browser.traffic import Resends
from surefoot.browser.watchdog import Watchdog
from surefoot.core.errors import BrowserError, PageError
from surefoot.core.snapshot import NativeDialog, Node

T = TypeVar("T")

_POLLS_FOR_A_CHOOSER = 50
_SECONDS_TO_START = 1.0
"""A requested navigation that has not started by then counts as cancelled."""
_SECONDS_FOR_A_FRAME = 5.0
_MOST_ALERTS_KEPT = 10
_SHOWN_IN_A_VIEWER = ("application/pdf", "image/", "audio/", "video/")
_SECONDS_FOR_EXTRAS = 3.0
"""The images and fonts of a parsed document may delay its `load` event for this long."""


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
        """It is true if the current page is the response to a POST, which a reload would send again."""
        self.asks_for_credentials = False
        self.navigations = 0
        self.disturbances = 0
        """Counts the calls that may have changed the page. Reads are not counted."""
        self.popups_asked = 0
        self.popups_opened = 0
        self.popups_when_stopped = 0
        """Holds how many popups it had requested when it was stopped. The last of them may open much later."""
        self.alerts: list[str] = []
        """Holds the text of alerts. They offer no choice, so they are closed at once."""
        self.script_errors: list[str] = []
        """Holds the first few errors that the page has thrown since the last step began."""
        self.chooser: FileChooser | None = None
        self.asks_for_a_file = False
        self.frame_ids = {self.frame_id}
        self.interventions: dict[str, None] = {}
        """Lists what was done to keep the page usable, such as stopping a script. The next step's outcome reports it."""
        self.crashed = False
        self.awaits_server = False
        """It is true from the start of a navigation until its response begins. Meanwhile the old page answers no call."""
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
        """Removes our listeners and sessions, so that a page that belongs to the user is left as it was found."""
        self.page.remove_listener("dialog", self._on_dialog)
        self.page.remove_listener("filechooser", self._on_chooser)
        self.page.remove_listener("pageerror", self._on_script_error)
        await self._background.cancel()
        await self.watchdog.close()
        detaching = asyncio.gather(*(each.detach() for each in self.sessions), return_exceptions=True)
        if not self._dialog:  # an open dialog blocks the reply until the user answers it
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
        """Returns whether the tab shows a file, such as a PDF, in a viewer that no script can read."""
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
                self.chooser, self.asks_for_a_file = None, False
                await self.attempt(chooser.set_files(paths))
                return True
            await asyncio.sleep(0.02)
        return False

    async def attempt(self, work: Coroutine[Any, Any, T]) -> T:
        """Awaits work that needs the page's script thread. Raises `Interrupted` if a dialog opens or the tab closes first."""
        self.disturbances += 1
        for each in self._documents.values():
            each.disturb()
        return await self.read(work)

    async def read(self, work: Coroutine[Any, Any, T]) -> T:
        """Works like `attempt`, for a call that cannot change the page."""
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
            raise PageError(first_line_of(error)) from None

    # Documents

    @property
    def documents(self) -> list[Document]:
        return [document for document in self._documents.values() if document.alive]

    async def top(self) -> Document:
        return await self._document(self.session, self.frame_id)

    async def framed(self, parent: Document, number: int) -> Document | None:
        """Returns the document in a frame element, or None if it has none yet or is hung."""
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
        return await self.attempt(self.document_of(node).call(function, node.number or None, *args))

    async def _document(self, session: CDPSession, frame_id: str) -> Document:
        known = self._documents.get(frame_id)
        if not (known and known.alive):
            may_be_preloaded = frame_id == self.frame_id and self.navigations > 0
            known = self._documents[frame_id] = await Document.enter(session, frame_id, may_be_preloaded)
        return known

    async def _find_remote_frames(self) -> None:
        """Opens a CDP session for each cross-site frame, since each runs in its own process."""
        for frame in self.page.frames[1:]:
            with contextlib.suppress(PlaywrightError, PageError):
                session = await self.page.context.new_cdp_session(frame)
                frame_id = (await send(session, "Target.getTargetInfo"))["targetInfo"]["targetId"]
                if self._remote.setdefault(frame_id, session) is session:
                    await self._follow(session)
                else:
                    await session.detach()

    # Navigation

    async def go(self, url: str) -> None:
        """Starts a navigation. `settle` waits for it to finish."""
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
        """Goes to a history entry, so that the browser restores its state. If the entry is gone, it opens the URL."""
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
        """Returns a PNG with one pixel for each CSS pixel, whatever the device's ratio."""
        return await self.attempt(self.page.screenshot(full_page=full, scale="css", caret="initial"))

    # Events

    async def _follow(self, session: CDPSession) -> None:
        session.on("Page.frameAttached", lambda event: self.frame_ids.add(event["frameId"]))
        session.on("Page.frameRequestedNavigation", self._on_navigation_asked)
        session.on("Page.frameStartedLoading", lambda event: self._set_loading(event["frameId"], float("inf")))
        session.on("Page.domContentEventFired", lambda _: self._on_parsed(session))
        session.on("Page.frameStoppedLoading", lambda event: self._set_loading(event["frameId"], 0))
        session.on("Page.navigatedWithinDocument", lambda event: self._set_loading(event["frameId"], 0))
        session.on("Page.frameDetached", lambda event: self._on_document_gone(event["frameId"], detached=True))
        session.on("Page.frameNavigated", lambda event: self._on_document_gone(event["frame"]["id"], detached=False))
        session.on("Page.windowOpen", self._on_popup_asked)
        session.on("Page.fileChooserOpened", self._on_chooser_opening)
        await self.attempt(send(session, "Page.enable", enableFileChooserOpenedEvent=True))

    def _set_loading(self, frame_id: str, seconds: float) -> None:
        if frame_id == self.frame_id:
            self.awaits_server = seconds == math.inf
        else:
            seconds = min(seconds, _SECONDS_FOR_A_FRAME)
        self._loading[frame_id] = time.monotonic() + seconds

    def _on_parsed(self, session: CDPSession) -> None:
        if session is self.session and self.loading:
            self._set_loading(self.frame_id, _SECONDS_FOR_EXTRAS)

    def _on_navigation_asked(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab" and event["url"].startswith(("http", "file")):
            self._set_loading(event["frameId"], _SECONDS_TO_START)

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
        """Records the response to a navigation of the top frame."""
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

    def _on_chooser_opening(self, _: object) -> None:
        """This comes in order with a click's other events. Playwright's `chooser` may come after the step has ended."""
        self.chooser, self.asks_for_a_file = None, True

    def _on_chooser(self, chooser: FileChooser) -> None:
        self.chooser = chooser

    def _on_close(self, _: Page) -> None:
        self._loading.clear()
        self._stopped.set()

    def _on_crash(self, _: Page) -> None:
        self.crashed = True
        self._loading.clear()
        self._stopped.set()
