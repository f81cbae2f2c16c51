"""Saves PDFs that do not arrive as downloads: a page that prints itself, or a file that is shown in a frame."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine, Iterable
from typing import Any

from playwright.async_api import ConsoleMessage
from playwright.async_api import Frame as Frame

from surefoot.browser.document import script
from surefoot.browser.tab import Tab
from surefoot.browser.window import Window
from surefoot.core.errors import PageError

_MARK = "surefoot-print "
_SECONDS_FOR_A_FRAME = 1.0
_SAVE = "Object.assign(document.createElement('a'), {href: location.href, download: ''}).click()"
_HAS_A_VIEWER = """[...document.querySelectorAll("iframe, frame, embed, object")].some((each) =>
    /pdf/i.test([each.type, each.src, each.data]) || each.offsetWidth * each.offsetHeight > innerWidth * innerHeight / 5)"""

Printout = ConsoleMessage
"""`main-world/print.js` logs a copy of each printed document as a console message."""


@contextlib.asynccontextmanager
async def catching_prints(window: Window) -> AsyncIterator[list[Printout]]:
    """Replaces `window.print()`, so that it adds to the yielded list and opens no dialog."""
    caught: list[Printout] = []
    stand_in, first = script("main-world/print"), window.tab

    def on_console(message: ConsoleMessage) -> None:
        if message.text.startswith(_MARK) and message.page and window.has_opened(message.page):
            caught.append(message)

    window.context.on("console", on_console)
    adding = asyncio.ensure_future(window.context.add_init_script(stand_in))

    async def remove() -> None:
        async with await adding:
            pass

    try:
        await _unless_blocked(first, asyncio.wait([adding]))
        await _evaluate_in_frames(first, first.page.frames, stand_in)
        yield caught
    finally:
        window.context.remove_listener("console", on_console)
        await _unless_blocked(window.tab, remove())
        for tab in window.tabs:
            await _evaluate_in_frames(tab, tab.page.frames, "print.restore?.()")


async def save_printout(window: Window, printout: Printout) -> None:
    """Saves a PDF of the tab if it is unchanged since it printed, and otherwise of the copy, in a temporary tab."""
    tab = next((each for each in window.tabs if each.page is printout.page and not each.closed), None)
    with contextlib.suppress(PageError):  # a popup may be closing itself
        if tab and await tab.evaluate("print.isAsPrinted?.()"):
            await save_page(window, tab)
            return
    current, scratch = window.tab, await window.new_tab()
    try:
        await scratch.attempt(scratch.page.set_content(printout.text.removeprefix(_MARK)))
        await save_page(window, scratch)
    finally:
        await window.close_tab(scratch)
        with contextlib.suppress(PageError):
            await window.switch_to(current)


async def save_page(window: Window, tab: Tab) -> None:
    pdf = await tab.attempt(tab.page.pdf(print_background=True, prefer_css_page_size=True))
    path = window.place_for(f"{await tab.attempt(tab.page.title()) or 'page'}.pdf")
    path.write_bytes(pdf)
    window.downloads.append(path)


async def shown_in_frames(tab: Tab) -> dict[str, Frame]:
    """Returns the frames that show a PDF, by its address."""
    frames = [each for each in tab.page.frames[1:] if each.url.startswith(("http", "blob:", "data:", "file:"))]
    kinds = await _evaluate_in_frames(tab, frames, "document.contentType")
    return {frame.url: frame for frame, kind in zip(frames, kinds, strict=True) if kind == "application/pdf"}


async def content_is_framed(tab: Tab) -> bool:
    """Returns whether the page's main content is in a frame, so that printing the page would miss the document."""
    return bool(await tab.evaluate(_HAS_A_VIEWER))


async def ask_for_file(tab: Tab, frame: Frame | None = None) -> None:
    """Starts the download of the file that a tab, or one of its frames, shows."""
    await tab.attempt((frame or tab.page.main_frame).evaluate(_SAVE))


async def _evaluate_in_frames(tab: Tab, frames: Iterable[Frame], expression: str) -> list[Any]:
    return await asyncio.gather(*(_unless_blocked(tab, each.evaluate(expression)) for each in frames))


async def _unless_blocked(tab: Tab, work: Coroutine[Any, Any, Any]) -> Any:
    """Returns the result, or None if the page is gone or blocked by a dialog or a script. The work is not cancelled."""
    with contextlib.suppress(PageError, TimeoutError):
        async with asyncio.timeout(_SECONDS_FOR_A_FRAME):
            return await tab.read(work)
    return None
