"""Defines the actions that open a browser extension's pages and post messages to a page, a frame or a worker."""

from __future__ import annotations

from typing import Any, Literal

from surefoot.actions.context import StepContext
from surefoot.actions.registry import Target, built_in
from surefoot.browser.extensions import Extension
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Node


def _named(ctx: StepContext, name: str) -> Extension:
    loaded = ctx.driver.window.extensions
    fitting = [each for each in loaded if name.casefold() in f"{each.name}\n{each.folder.name}".casefold()]
    if len(fitting) != 1:
        listed = ", ".join(each.name for each in loaded) or "none; the user may give --extension"
        raise Refused("ambiguous" if fitting else "not_found", f"say which extension; those loaded are: {listed}")
    return fitting[0]


@built_in(opt_in=True)
async def extension(ctx: StepContext, page: Literal["popup", "options"] = "popup", name: str = "") -> None:
    """Open a loaded extension's popup or options page in a new tab, to be worked like any page."""
    chosen, beneath = _named(ctx, name), ctx.tab
    if page not in chosen.pages:
        raise Refused("absent", f"{chosen.name} has no {page} page")
    ctx.outcome.summary = f"opened the {page} page of {chosen.name}"
    tab = await ctx.driver.window.new_tab()
    if page == "popup":  # a popup acts on the active tab, so the page must stay active
        await beneath.attempt(beneath.page.bring_to_front())
    await tab.go(chosen.url(chosen.pages[page]))


@built_in(opt_in=True, wants="any")
async def message(
    ctx: StepContext,
    data: Any,
    to: Literal["page", "frame", "worker"] = "page",
    target: Target | None = None,
    name: str = "",
    seconds: float = 2,
) -> Any:
    """Post JSON to the page, to a frame (target), or to an extension's worker (name), and give the reply."""
    seconds = max(0.0, min(seconds, ctx.driver.budget.seconds_left))
    ctx.outcome.summary = f"sent a message to the {to}"
    if to == "worker":
        reply = await _named(ctx, name).ask_worker(data, ctx.tab, seconds)
    else:
        reply = await ctx.tab.call(_window_of(ctx, to), "exchangeMessages", data, seconds * 1000)
    if reply is None:
        ctx.outcome.remarks.append("no reply came")
    return ctx.driver.secrets.redact_data(reply)


def _window_of(ctx: StepContext, to: str) -> Node:
    if to == "page":
        return ctx.before.root.node
    among = (ctx.element, *ctx.element.ancestors()) if ctx.aimed_at else ctx.before.elements
    frames = [each for each in among if each.role == "frame"]
    if not frames or (len(frames) > 1 and not ctx.aimed_at):
        raise Refused("ambiguous" if frames else "not_found", "target: name a frame, or something in one")
    return frames[0].node
