"""From a target as it was written to the element or point that it means."""

from __future__ import annotations

import re

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.registry import Action
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Box, Element, Node, Point, Snapshot
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.fields import ground_field
from surefoot.grounding.rank import LIKELY, SURE, Wanted, choose, ground
from surefoot.perception.context import described, form_of, identity
from surefoot.perception.refs import REF
from surefoot.perception.signature import signature_of

_REF_FIRST = re.compile(rf"{REF.pattern}(?!\S)")
"""A ref alone, or with what was printed after it."""
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_POINT = re.compile(rf"(?:point=)?\(?{_NUMBER}\s*,\s*{_NUMBER}\)?")
_XPATH = re.compile(r"xpath=(.+)|(\(?//.+)", re.S)
_CSS = re.compile(r"css=(.+)", re.S)
_LIKE_CSS = re.compile(r"[a-z\d-]*(?:[#.][A-Za-z_-][\w-]*|\[[\w-]+.*\]|:[a-z-]+\(| > ).*|button|input|select|textarea")


async def take_aim(ctx: StepContext, action: Action, target: str | None) -> None:
    """Finds the step's target, predicts whether working it commits, and refuses one that a person could not work."""
    page = ctx.before
    ctx.aimed_at = aimed_at = await resolve(ctx.driver, target, page, action.wants) if target else None
    element = element_at(page, aimed_at)
    ctx.step.target = identity(element) if element else None
    ctx.step.commits = _commits(ctx, element)
    ctx.step.signature = signature = signature_of(element, page, ctx.step.commits) if element else None
    if signature and signature.in_banner and lexicon("page")["decline_cookies"].occurs_in(signature.name):
        ctx.step.commits = False  # "Reject all" reads like one. Whatever it sends is still a write.
    if isinstance(aimed_at, Element) and action.changes_things:
        if page.modal and page.behind_modal(aimed_at):
            raise Refused("covered", f"{described(aimed_at)} is behind {page.modal.ref} dialog; deal with that first")
        if aimed_at.has("disabled") and action.name not in ("hover", "scroll"):
            raise Refused("disabled", f"{described(aimed_at)} is disabled")
        if aimed_at.has("on_hover"):
            await _bring_out(ctx, aimed_at)


async def _bring_out(ctx: StepContext, tool: Element) -> None:
    """Rests the pointer on the row that shows a tool, so that the tool is there to be worked."""
    await ctx.input.move(await ctx.input.aim(tool.node._replace(number=int(tool.attributes["host"]))))
    ctx.input.holding_open = True
    await ctx.settle(patience=0)


def _commits(ctx: StepContext, element: Element | None) -> bool:
    action, params = ctx.step.action, ctx.step.params
    if action == "dialog":
        return bool(params.get("accept", True))
    if action == "call_tool":
        return not any(each.only_reads for each in ctx.driver.tools if each.name == params.get("name"))
    key = str(params.get("key")).lower().rpartition("+")[2] if action == "press" else ""
    if key in ("enter", "return", "space", " "):
        element = element or ctx.focused
        if element and element.is_field:
            form = form_of(element) if key in ("enter", "return") else None
            return form is not None and any(looks_like_commit(each) for each in form.walk() if each.interactive)
    elif action not in ("click", "hold", "download"):
        return False
    return element is not None and looks_like_commit(element)


async def resolve(driver: BaseDriver, target: str, snapshot: Snapshot, wanted: Wanted) -> Element | Point:
    target = target.strip()
    if ref := _REF_FIRST.match(target):
        return driver.snapshotter.refs.resolve(ref[0], snapshot)
    if (point := _POINT.fullmatch(target)) and not any(each.name == target for each in snapshot.controls):
        return _point(snapshot, float(point[1]), float(point[2]))
    selected = await select(driver, target, snapshot)
    if selected is None:
        return await _by_words(driver, target, snapshot, wanted)
    if not selected:
        raise Refused("not_found", f"nothing that can be seen matches {target}")
    if len(selected) > 1:
        raise Refused(
            "ambiguous", f"{target} matches {len(selected)} elements: {', '.join(map(described, selected[:5]))}"
        )
    return selected[0]


def is_in_words(target: str, snapshot: Snapshot) -> bool:
    """Whether the target is neither a ref, a point nor a selector."""
    is_written_out = any(each.fullmatch(target) for each in (_POINT, _XPATH, _CSS, _LIKE_CSS)) or _REF_FIRST.match(
        target
    )
    return bool(target) and (not is_written_out or any(each.name == target for each in snapshot.controls))


def _point(snapshot: Snapshot, x: float, y: float) -> Point:
    viewport = snapshot.viewport
    if not (0 <= x < viewport.width and 0 <= y < viewport.height):
        raise Refused(
            "invalid", f"target: {x:g},{y:g} is outside the viewport of {viewport.width:g} by {viewport.height:g}"
        )
    return Point(x, y)


def element_at(snapshot: Snapshot, aimed_at: Element | Point | None) -> Element | None:
    """For a point, the innermost control under it."""
    if not isinstance(aimed_at, Point):
        return aimed_at
    under = (each for each in reversed(snapshot.controls) if not each.has("covered") and not each.has("offscreen"))
    return next((each for each in under if each.box.gap(Box(*aimed_at, 0, 0)) == 0), None)


async def select(driver: BaseDriver, target: str, snapshot: Snapshot) -> list[Element] | None:
    """The visible matches of a selector, in every frame. None if the target is words: `#general` may be either."""
    xpath, css = _XPATH.fullmatch(target), _CSS.fullmatch(target)
    if not (xpath or css or _LIKE_CSS.fullmatch(target)):
        return None
    kind, selector = ("xpath", xpath[1] or xpath[2]) if xpath else ("css", css[1] if css else target)
    tab, found = driver.window.tab, []
    for document in tab.documents:
        matches = await tab.attempt(document.call("query", kind, selector))
        if matches is None and (xpath or css):
            raise Refused("invalid", f"target: '{selector}' is not a valid {kind} selector")
        for number, *box in matches or ():
            node = Node(document.id, number)
            found.append(snapshot.by_node.get(node) or _wrapper(node, Box(*box), snapshot))
    return found if found or xpath or css else None


def _wrapper(node: Node, box: Box, snapshot: Snapshot) -> Element:
    """A selector can name a wrapper that the snapshot has pruned. It is called by what it wraps."""
    inside = (each for each in snapshot.elements if each.name and each.node.document == node.document)
    name = next((each.name for each in inside if box.gap(Box(*each.box.centre, 0, 0)) == 0), "")
    return Element(node, "generic", "", name, box, parent=snapshot.root)


async def _by_words(driver: BaseDriver, words: str, snapshot: Snapshot, wanted: Wanted) -> Element:
    matches = (ground_field if wanted in ("field", "toggle") else ground)(words, snapshot, wanted)
    for match in matches[:5]:
        driver.snapshotter.refs.of(match.element)  # so that whoever is refused can say which
    try:
        is_risky = bool(matches) and looks_like_commit(matches[0].element)
        return choose(words, matches, SURE if is_risky else LIKELY).element
    except Refused:
        if driver.fallbacks.arbiter and (picked := await driver.fallbacks.arbiter(words, snapshot, matches)):
            return picked
        raise
