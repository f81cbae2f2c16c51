"""Files going up and coming down."""

from __future__ import annotations

import asyncio
import time
from pathlib import Path

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.pointer import click_element
from surefoot.actions.registry import Target, built_in
from surefoot.browser.settle import Moment
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.perception.context import described

_SECONDS_TO_PREPARE = 5.0
_SECONDS_STALLED = 30.0
_POLL_SECONDS = 0.02


def _given(ctx: StepContext, name: str) -> Path:
    """Only a file that the user handed over may leave the machine."""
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
    await _wait_until_through(ctx)


async def _wait_until_through(ctx: StepContext) -> None:
    """A page may read, cut up or scan a file for long after its first request has been answered."""
    last, moved_at = None, time.monotonic()
    standing = {each.node for each in ctx.before.elements if each.role == "progressbar"}
    while not (page := await ctx.look()).dialog:
        bars = [each for each in page.elements if each.role == "progressbar" and each.node not in standing]
        shares = [await ctx.tab.call(each.node, "shareDone") for each in bars]
        said = {each.name for each in page.elements if _says_it_uploads(each)}
        said -= {each.name for each in ctx.before.elements}
        if not said and all(each == 1 for each in shares):
            return
        if last != (last := (said, shares)):
            moved_at = time.monotonic()
        if not (said or any(shares) or ctx.outcome.writes):  # an empty bar that waits for a Start button
            return
        if time.monotonic() - moved_at > _SECONDS_STALLED:
            ctx.outcome.problem = f"the upload has not moved for {_SECONDS_STALLED:g} s"
            return
        await asyncio.sleep(10 * _POLL_SECONDS)


def _says_it_uploads(text: Element) -> bool:
    return text.role == "text" and lexicon("controls")["uploading"].begins(text.name)


@built_in()
async def download(ctx: StepContext, target: Target) -> None:
    """Click something that gives a file, and keep the file."""
    ctx.outcome.summary = f"clicked {described(ctx.element)}"
    await click_element(ctx)
    window = ctx.driver.window
    for patience in (1.0, _SECONDS_TO_PREPARE):
        await ctx.settle(patience)
        if ctx.has_arrived and ctx.tab.shows_a_file and not ctx.tab.posted:
            await _keep_what_is_shown(ctx)
        if len(window.downloads) > ctx.since.downloads or window.failed_downloads:
            return
    ctx.outcome.problem = "no file came"


async def _keep_what_is_shown(ctx: StepContext) -> None:
    """The browser shows a PDF or a picture instead of saving it. It is asked for again as a file, and the viewer is left."""
    window, viewer = ctx.driver.window, ctx.tab
    asked = Moment(window)
    await viewer.attempt((await viewer.top()).call("saveThisFile"))
    while asked.awaits_download and not window.arriving:
        await asyncio.sleep(_POLL_SECONDS)
    await ctx.settle()
    await (viewer.travel(-1) if viewer is ctx.since.tab else window.close_tab(viewer))
    await ctx.settle()
