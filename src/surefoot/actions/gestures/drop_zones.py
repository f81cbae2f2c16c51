"""Tracks the destination of a drag, which may move while the page makes room for the dragged element.

A drag calls `locate` before the press, `reach` with the button down, and `was_missed` after the release. `goal` is the
element that was named as the destination, and `held` the one that is dragged. A `gap` of 0 means that two boxes touch.
"""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.popups import asks_a_question
from surefoot.actions.gestures.readback import find_again
from surefoot.browser.document import Gone
from surefoot.browser.input import Unreachable
from surefoot.core.errors import Refused
from surefoot.core.snapshot import Box, Element, Node, Point

_MOST_AIMS = 6


async def carry_to(ctx: StepContext, end: Point, steps: int = 10) -> None:
    for point, count in ((end, steps), (Point(end.x + 1, end.y + 1), 2)):
        await ctx.input.move(point, count)
        await ctx.settle()


class DropZone:
    """Finds the area that takes a drop. A column is named by its title, but its body is in no snapshot while empty."""

    def __init__(self, ctx: StepContext, goal: Element) -> None:
        self._ctx, self._goal, self._node = ctx, goal, goal.node
        self._kind = "place"
        """It is `list` for a list like the one that the drag began in, `item` for an item of one, and otherwise `place`."""

    async def locate(self) -> None:
        ctx, page = self._ctx, await self._ctx.driver.look()
        goal = find_again(self._goal, page) or self._goal
        held = find_again(ctx.aimed_at, page) if isinstance(ctx.aimed_at, Element) else None
        source = held.node.number if held and held.node.document == goal.node.document else None
        number, self._kind = await ctx.tab.call(goal.node, "dropZone", source)
        self._node = Node(goal.node.document, number)

    async def _boxes(self) -> list[Box]:
        """Returns the current boxes of the zone and of its parent."""
        try:
            boxes = await self._ctx.tab.call(self._node, "placeOf")
        except Gone:
            await self.locate()
            boxes = await self._ctx.tab.call(self._node, "placeOf")
        frame = (find_again(self._goal, await self._ctx.driver.look()) or self._goal).closest("frame")
        left, top = frame.box[:2] if frame else (0, 0)
        return [Box(x + left, y + top, width, height) for x, y, width, height in boxes]

    async def reach(self) -> bool:
        """Moves the pointer to the zone, and returns whether it arrived. Near an item that has made room is enough."""
        ctx = self._ctx
        await self._boxes()  # which finds it again, if the drag's start has redrawn it
        for aim in range(_MOST_AIMS):
            try:
                end = await ctx.input.aim(self._node)
            except (Unreachable, Refused):  # the thing being dragged is over it
                end = (await self._boxes())[0].centre
            await carry_to(ctx, end, steps=2 if aim else 10)
            (own, parent), pointer = await self._boxes(), Box(*ctx.input.position, 0, 0)
            has_made_room = self._kind == "item" and own.gap(pointer) < own.height and not parent.gap(pointer)
            if not own.gap(pointer) or has_made_room:
                return True
        return False

    async def was_missed(self) -> bool:
        """Returns whether an element that was dropped on a list, or on one of its items, is shown outside that list."""
        ctx = self._ctx
        if self._kind == "place":
            return False
        page, held = await ctx.look(), ctx.element
        is_filed = self._kind == "item" and ctx.outcome.writes  # a folder or a label takes a drop, and moves nothing
        if is_filed or asks_a_question(ctx.before, page) or not (held.text and find_again(self._goal, page)):
            return False
        own, parent = await self._boxes()
        area = own if self._kind == "list" else parent
        alike = [each for each in page.elements if (each.role, each.text) == (held.role, held.text)]
        outside = (area.gap(Box(*each.box.centre, 0, 0)) > 0 and not each.has("offscreen") for each in alike)
        return bool(alike) and all(outside)
