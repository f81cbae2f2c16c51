"""Defines the `upload` and `download` actions, including the saving of PDFs that a page shows or prints.

`ctx.since` is the window's state before the step, and its `awaits_download` holds until a file comes or time is up.
`ctx.has_arrived` means that the step led to a new page, in its own tab or a new one. A `posted` tab shows the response
to a POST, so its file cannot be requested again without sending the form twice.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Collection
from pathlib import Path
from urllib.parse import urlsplit

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.pointer import click_element
from surefoot.actions.registry import Target, built_in
from surefoot.browser import pdfs
from surefoot.browser.settle import Moment
from surefoot.core.errors import PageError, Refused
from surefoot.core.file_kinds import PAGES, describe_as_page
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.perception.context import described

_SECONDS_TO_PREPARE = 5.0
_SECONDS_STALLED = 30.0
_POLL_SECONDS = 0.02


def _given(ctx: StepContext, name: str) -> Path:
    """Returns the path of a file that the user supplied, since no other file may be uploaded."""
    files = ctx.driver.files
    fitting = [each for each in files if not name or name in (each.name, str(each), str(each.absolute()))]
    if len(fitting) == 1:
        return fitting[0].absolute()
    offered = f"the files given are {', '.join(each.name for each in files)}" if files else "none was given with --file"
    raise Refused("ambiguous" if fitting else "blocked", f'"{name}" is not one file that may be uploaded: {offered}')


@built_in(wants="file")
async def upload(ctx: StepContext, target: Target, file: str | list[str] = "") -> None:
    """Give the user's files, by name, to a file input or to a control that asks for a file."""
    paths, control = [_given(ctx, each) for each in ([file] if isinstance(file, str) else file)], ctx.element
    if not paths or (paths[1:] and control.is_file and not control.has("multiple")):
        raise Refused("invalid", f"file: {described(control)} takes one file")
    ctx.outcome.value = names = ", ".join(each.name for each in paths)
    ctx.outcome.summary = f"gave {names} to {described(control)}"
    if control.is_file:
        await ctx.reach()
        await ctx.tab.attempt(ctx.tab.document_of(control.node).set_files(control.node.number, [*map(str, paths)]))
    else:
        await click_element(ctx)
        await ctx.settle()
        if not await ctx.tab.choose_files(paths):
            ctx.outcome.summary, ctx.outcome.value = f"clicked {described(control)}", None
            ctx.outcome.problem = "it did not ask for a file"
            return
    await _wait_for_upload(ctx)


async def _wait_for_upload(ctx: StepContext) -> None:
    """Waits for progress bars and text to finish, since a page may process a file long after its first response."""
    last, moved_at = None, time.monotonic()
    old_bars = {each.node for each in ctx.before.elements if each.role == "progressbar"}
    while not (page := await ctx.look()).dialog:
        bars = [each for each in page.elements if each.role == "progressbar" and each.node not in old_bars]
        shares = [await ctx.tab.call(each.node, "shareDone") for each in bars]
        said = {each.name for each in page.elements if _says_it_uploads(each)}
        said -= {each.name for each in ctx.before.elements}
        if not said and all(each == 1 for each in shares):
            return
        if (said, shares) != last:
            last, moved_at = (said, shares), time.monotonic()
        if not (said or any(shares) or ctx.outcome.writes):  # an empty bar that waits for a Start button
            return
        if time.monotonic() - moved_at > _SECONDS_STALLED:
            ctx.outcome.problem = f"the upload has not moved for {_SECONDS_STALLED:g} s"
            return
        await asyncio.sleep(10 * _POLL_SECONDS)


def _says_it_uploads(text: Element) -> bool:
    return text.role == "text" and lexicon("controls")["uploading"].begins(text.name)


@built_in()
async def download(ctx: StepContext, target: Target | None = None) -> str | None:
    """Click something that gives, shows or prints a file, and keep the file. Gives its name.

    With no target it keeps the PDF that the page shows, or else the page itself as a PDF.
    """
    window = ctx.driver.window
    try:
        await (_click_for_a_file(ctx) if target else _keep_this_page(ctx))
    except OSError as error:
        raise PageError(f"the file could not be written: {error}") from None
    came = window.downloads[ctx.since.downloads :]
    if not (came or window.failed_downloads):
        hint = "; download() with no target keeps the PDF on show" if await pdfs.shown_in_frames(ctx.tab) else ""
        ctx.outcome.problem = f"no file came{hint}"
    return came[0].name if came else None


async def _click_for_a_file(ctx: StepContext) -> None:
    """Clicks, and waits briefly and then longer for a file. A real download is kept by the browser itself.

    Failing that, it saves what the page printed, the file that the tab now shows, or a PDF in a new frame.
    """
    window, control, shown_before = ctx.driver.window, ctx.element, await pdfs.shown_in_frames(ctx.tab)
    ctx.outcome.summary = f"clicked {described(control)}"
    async with pdfs.catching_prints(window) as printouts:
        await click_element(ctx)
        for patience in (1.0, _SECONDS_TO_PREPARE):
            await ctx.settle(patience)
            # Settling follows a new tab, which the page that opened it may print a little later.
            while patience > 1 and ctx.tab is not ctx.since.tab and ctx.since.awaits_download and not printouts:
                await asyncio.sleep(_POLL_SECONDS)
            if _has_a_download_ended(ctx):
                if "download" in control.attributes and not _names_a_page(control):
                    _refuse_pages(ctx)
                return
            if printouts:
                await pdfs.save_printout(window, printouts[-1])
            elif ctx.has_arrived and ctx.tab.shows_a_file and not ctx.tab.posted:
                await _save_displayed_file(ctx)
            elif not await _save_framed_pdfs(ctx, but=shown_before):
                continue
            break
        else:  # nothing came
            return
    if ctx.has_arrived:
        await _leave_the_viewer(ctx)


async def _keep_this_page(ctx: StepContext) -> None:
    ctx.outcome.summary = "kept the file on show"
    if ctx.tab.shows_a_file and ctx.tab.posted:
        raise Refused("blocked", "this file is the answer to a form, which asking for it again would send twice")
    if ctx.tab.shows_a_file:
        await _save_displayed_file(ctx)
    elif not await _save_framed_pdfs(ctx):
        is_a_login = any(each.attributes.get("type") == "password" for each in ctx.before.fields)
        if (ctx.tab.http_status or 0) >= 400 or is_a_login:
            raise Refused("invalid", "this is an error or a login page, and not a document to keep")
        if await pdfs.content_is_framed(ctx.tab):
            raise Refused("not_found", "the frame on this page shows no PDF that can be kept: name its link or button")
        ctx.outcome.summary = "printed the page to a PDF"
        await pdfs.save_page(ctx.driver.window, ctx.tab)


async def _save_framed_pdfs(ctx: StepContext, but: Collection[str] = ()) -> bool:
    """Returns False if no frame shows a PDF, other than those at the addresses in `but`."""
    frames = [frame for url, frame in (await pdfs.shown_in_frames(ctx.tab)).items() if url not in but]
    for frame in frames:
        await _save_displayed_file(ctx, frame)
    return bool(frames)


async def _save_displayed_file(ctx: StepContext, frame: pdfs.Frame | None = None) -> None:
    """Requests a PDF or an image again as a download, since the browser displays it instead of saving it."""
    asked = Moment(ctx.driver.window)
    await pdfs.ask_for_file(ctx.tab, frame)
    while asked.awaits_download and not ctx.driver.window.arriving:
        await asyncio.sleep(_POLL_SECONDS)
    await ctx.settle()
    _refuse_pages(ctx)


async def _leave_the_viewer(ctx: StepContext) -> None:
    if ctx.tab is not ctx.since.tab:
        await ctx.driver.window.close_tab(ctx.tab)
    elif not ctx.tab.posted:
        await ctx.tab.travel(-1)
    await ctx.settle()


def _has_a_download_ended(ctx: StepContext) -> bool:
    return len(ctx.driver.window.downloads) > ctx.since.downloads or bool(ctx.driver.window.failed_downloads)


def _names_a_page(link: Element) -> bool:
    name = link.attributes["download"] or urlsplit(link.attributes.get("href", "")).path
    return name.lower().endswith(PAGES) or link.attributes.get("href", "").startswith(("blob:", "data:"))


def _refuse_pages(ctx: StepContext) -> None:
    """Turns downloaded HTML pages into failures, since the browser also saves an error page sent in a file's place."""
    window = ctx.driver.window
    for path in [each for each in window.downloads[ctx.since.downloads :] if each.suffix.lower() in PAGES]:
        window.downloads.remove(path)
        window.failed_downloads.append(f"the file did not come: the site sent {describe_as_page(path)}")
        path.unlink(missing_ok=True)
