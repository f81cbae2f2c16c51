"""Defines the mouse actions: `click`, `hover`, `pointer`, `drag`, `hold` and `scroll`.

`ctx.aimed_at` is the target, as an element or a point. `ctx.before` is the page before the step, and `ctx.since` the
window's state then. `ctx.witnesses` are nodes, such as the row's cells, whose text must be unchanged as a click lands.
"""

from __future__ import annotations

import asyncio
import time
from typing import Annotated, Literal

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.drop_zones import DropZone, carry_to
from surefoot.actions.registry import Target, built_in
from surefoot.actions.targets import resolve
from surefoot.browser.input import Button, Unreachable
from surefoot.core.errors import PageError, Refused
from surefoot.core.snapshot import Element, Node, Point, Snapshot
from surefoot.perception.context import described
from surefoot.perception.messages import new_messages
from surefoot.perception.signature import signature_of

_LONGEST_HOLD = 15.0
_FAR = 1_000_000
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def _named(aimed_at: Element | Point | None) -> str:
    return described(aimed_at) if isinstance(aimed_at, Element) else "{:g},{:g}".format(*aimed_at or (0, 0))


async def _point(ctx: StepContext, aimed_at: Element | Point | None) -> Point:
    return aimed_at if isinstance(aimed_at, Point) else await ctx.input.aim((aimed_at or ctx.element).node)


async def click_element(ctx: StepContext, button: Button = "left", count: int = 1) -> None:
    """Clicks the step's element. If it is visible but no pointer can reach it, a script clicks it and a remark says so."""
    try:
        await ctx.input.click(ctx.element.node, ctx.witnesses, button, count)
    except Unreachable:
        if (button, count) != ("left", 1) or (ctx.before.modal and not ctx.element.within(ctx.before.modal)):
            raise Refused("covered", f"no pointer can reach {described(ctx.element)}") from None
        await ctx.input.confirm(ctx.element.node, ctx.witnesses)
        await ctx.input.click_by_script(ctx.element.node)
        ctx.outcome.remarks.append("by script, because no pointer can reach it")


async def release_pointer(ctx: StepContext) -> None:
    """Releases the button after a navigation, and moves the pointer away unless that could close a menu."""
    input, outcome = ctx.input, ctx.outcome
    if outcome.navigated:
        await input.release()
    if input.pressing or outcome.dialog or input.position == ctx.since.pointer:
        return
    opened = any(line.startswith("+") for line in outcome.change)  # the page shows something new
    in_a_menu = isinstance(ctx.aimed_at, Element) and any(each.has("floating") for each in ctx.aimed_at.ancestors())
    input.holding_open = not outcome.navigated and (opened or in_a_menu or ctx.step.action in ("hover", "pointer"))
    if not input.holding_open:
        await input.rest()


@built_in()
async def click(ctx: StepContext, target: Target, button: Button = "left", double: bool = False) -> None:
    """Click something."""
    how = ("double-" if double else "") + ("" if button == "left" else f"{button}-")
    ctx.outcome.summary = f"{how}clicked {_named(ctx.aimed_at)}"
    if isinstance(ctx.aimed_at, Point):
        await ctx.input.click_at(ctx.aimed_at, button, count=2 if double else 1)
    else:
        await click_element(ctx, button, count=2 if double else 1)
        if ctx.element.has("editable"):
            ctx.outcome.remarks.append("it is ready for typing")


@built_in(wants="any")
async def hover(ctx: StepContext, target: Target) -> None:
    """Rest the pointer on something."""
    ctx.outcome.summary = f"hovered over {_named(ctx.aimed_at)}"
    await ctx.input.move(await _point(ctx, ctx.aimed_at))


async def _press(ctx: StepContext) -> None:
    if isinstance(ctx.aimed_at, Element):
        await ctx.input.press_on(ctx.element.node, ctx.witnesses)
    else:
        await ctx.input.press(ctx.aimed_at)


@built_in(wants="any")
async def pointer(ctx: StepContext, do: Literal["down", "move", "up"], target: Target | None = None) -> None:
    """Press, move or release the mouse button, at the target or where the pointer is."""
    ctx.outcome.summary = f"pointer {do}" + (f" at {_named(ctx.aimed_at)}" if target else "")
    if do == "down":
        return await _press(ctx)
    if target:
        await ctx.input.move(await _point(ctx, ctx.aimed_at), steps=8 if ctx.input.pressing else 1)
    elif do == "move":
        raise Refused("invalid", "target: say where to move")
    if do == "up":
        await ctx.input.release()
    return None


@built_in(wants="any")
async def drag(ctx: StepContext, target: Target, to: Target) -> None:
    """Drag the target and drop it on another element or point."""
    goal = await resolve(ctx.driver, to, ctx.before, "any")
    ctx.step.destination = signature_of(goal, ctx.before, commits=False) if isinstance(goal, Element) else None
    ctx.outcome.summary = f"dragged {_named(ctx.aimed_at)} to {_named(goal)}"
    zone = DropZone(ctx, goal) if isinstance(goal, Element) else None
    if zone:
        await zone.locate()
    await _press(ctx)
    try:
        start = ctx.input.position
        # Libraries begin a drag after a few pixels, and look for what is under it on a timer or at the next move.
        await ctx.input.move(Point(start.x + 6, start.y + 6), steps=3)
        await ctx.settle()
        if isinstance(goal, Point):
            await carry_to(ctx, goal)
        elif zone and not await zone.reach():
            await carry_to(ctx, start)
            await ctx.input.key("Escape")
            raise PageError(f"{_named(goal)} kept moving away, so the drag was cancelled")
    finally:
        await ctx.input.release()
    if zone and await zone.was_missed():
        ctx.outcome.problem = f"it is not in {_named(goal)} now"


@built_in()
async def hold(ctx: StepContext, target: Target, seconds: Annotated[float, Field(gt=0, le=60)] | None = None) -> None:
    """Press and hold: for so many seconds, or else until it has its effect."""
    await _press(ctx)
    started = time.monotonic()
    try:
        while time.monotonic() - started < min(seconds or _LONGEST_HOLD, ctx.driver.budget.seconds_left):
            await asyncio.sleep(0.05)
            if not seconds and (ctx.outcome.writes or _has_answered(ctx, await ctx.driver.look())):
                break
    finally:
        await ctx.input.release()
    ctx.outcome.summary = f"held {_named(ctx.aimed_at)} for {time.monotonic() - started:.1f} s"


def _has_answered(ctx: StepContext, now: Snapshot) -> bool:
    gone = isinstance(ctx.aimed_at, Element) and ctx.aimed_at.node not in now.by_node
    return gone or bool(now.dialog) or any(each.tone != "neutral" for each in new_messages(ctx.before, now, sent=False))


@built_in(wants="any")
async def scroll(
    ctx: StepContext,
    direction: Literal["up", "down", "left", "right"] | None = None,
    pixels: Annotated[int, Field(gt=0)] | None = None,
    target: Target | None = None,
    to_end: bool = False,
) -> None:
    """Scroll the page, or the panel that is or holds the target. With a target and no direction, bring it into view."""
    if target and not (direction or pixels or to_end) and not ctx.element.scroll:
        ctx.outcome.summary = f"scrolled to {described(ctx.element)}"
        await ctx.tab.call(ctx.element.node, "reveal")
        return
    across, down = _DIRECTIONS[direction or "down"]
    panel = _panel(ctx, sideways=bool(across))
    box = panel.box if panel else ctx.before.viewport
    distance = _FAR if to_end else pixels or int(0.85 * (box.width if across else box.height))
    node = await _scroller(ctx, panel)
    start = await ctx.tab.call(node, "scrollPosition", None)
    at = await ctx.tab.call(node, "wheelPoint") if node.document == ctx.before.root.node.document else None
    if at and panel and panel.scroll:  # the wheel would pass what is left over on to the page
        right, below = panel.scroll.max_x - panel.scroll.x, panel.scroll.max_y - panel.scroll.y
        room = {"left": abs(start[0]), "up": abs(start[1]), "right": right, "down": below}
        distance = min(distance, room[direction or "down"])
    if at:
        await ctx.input.wheel(Point(**at), across * distance, down * distance)
    else:
        await ctx.tab.call(node, "scrollBy", across * distance, down * distance)
    end = await ctx.tab.call(node, "scrollPosition", start)
    moved = abs(end[0] - start[0]) + abs(end[1] - start[1])
    ctx.outcome.summary = f"scrolled {f'panel {panel.ref}' if panel else 'the page'} {direction or 'down'} {moved:,} px"
    if not moved:
        ctx.outcome.summary += ": nothing moved, it is at its end"


def _panel(ctx: StepContext, sideways: bool) -> Element | None:
    """Returns the panel to scroll, or None for the page. If the page cannot scroll, its largest scrollable panel is used."""

    def scrolls(element: Element) -> bool:
        return element.scroll is not None and (element.scroll.max_x if sideways else element.scroll.max_y) > 0

    if isinstance(ctx.aimed_at, Element):
        return next(filter(scrolls, (*ctx.element.walk(), *ctx.element.ancestors())), None)
    page = ctx.before
    if (page.scroll.max_x if sideways else page.scroll.max_y) and not page.modal:
        return None
    panels = [each for each in filter(scrolls, page.elements) if not page.behind_modal(each)]
    return max(panels, key=lambda each: each.box.width * each.box.height, default=None)


async def _scroller(ctx: StepContext, panel: Element | None) -> Node:
    """Returns the node to scroll, which for a frame is the frame's own document."""
    if panel and panel.role == "frame":
        inner = await ctx.tab.framed(ctx.tab.document_of(panel.node), panel.node.number)
        return Node(inner.id, 0) if inner else panel.node
    return (panel or ctx.before.root).node
