"""Resolves a step's target to an element or a point on the page, and predicts whether the step "commits".

A target is tried as a ref (an id such as @e12), a point, a CSS or XPath selector, and last as the words of a name.
A step commits if it looks as if it saves, sends, pays or deletes, which the driver's checks then treat more strictly.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.registry import Action
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Box, Element, Node, Point, Snapshot
from surefoot.grounding.commits import is_marked_as_writing, looks_like_commit, names_a_change
from surefoot.grounding.exact import find_named, not_found_error
from surefoot.grounding.names import holds_the_words, is_called
from surefoot.grounding.rank import Wanted, ground
from surefoot.grounding.results import opener_of
from surefoot.perception.context import described, form_of, identity
from surefoot.perception.records import record_of
from surefoot.perception.refs import REF
from surefoot.perception.signature import signature_of
from surefoot.safety.edits import sender_of

_REF_FIRST = re.compile(rf"{REF.pattern}(?!\S)")
"""This matches a ref alone, or one followed by the text that a view prints after it."""
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_POINT = re.compile(rf"(?:point=)?\(?{_NUMBER}\s*,\s*{_NUMBER}\)?")
_XPATH = re.compile(r"xpath=(.+)|(\(?//.+)", re.S)
_CSS = re.compile(r"css=(.+)", re.S)
_LIKE_CSS = re.compile(r"[a-z\d-]*(?:[#.][A-Za-z_-][\w-]*|\[[\w-]+.*\]|:[a-z-]+\(| > ).*|button|input|select|textarea")
_VERBS_IN_LABELS = ("hold", "download")


@dataclass(frozen=True)
class Aim:
    at: Element | Point
    doubt: str = ""
    """This says why the step may not write, if its target was named only in part."""


async def set_target(ctx: StepContext, action: Action, target: str | None) -> None:
    """Resolves the step's target, predicts whether the step commits, and refuses a covered or disabled element."""
    page = ctx.before
    aim = await resolve_target(ctx.driver, target, page, action.wants, verb=action.name) if target else None
    ctx.aimed_at = aimed_at = aim.at if aim else None
    ctx.doubt = ctx.doubt or (aim.doubt if aim else "")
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
    """Hovers over a row to reveal a control that is shown only on hover."""
    await ctx.input.move(await ctx.input.aim(tool.node._replace(number=int(tool.attributes["host"]))))
    ctx.input.holding_open = True
    await ctx.settle(patience=0)


def _commits(ctx: StepContext, element: Element | None) -> bool:
    action, params = ctx.step.action, ctx.step.params
    if action == "dialog":
        return bool(params.get("accept", True))
    if action == "navigate":  # to an address such as /orders/7/cancel, as a top-level step
        return ctx.step in ctx.driver.steps[-1:] and names_a_change(str(params.get("url")))
    if action == "click" and ctx.says_yes:  # it accepts an "are you sure?", whatever the button's label
        return True
    if action == "call_tool":
        return not any(each.only_reads for each in ctx.driver.tools if each.name == params.get("name"))
    key = str(params.get("key")).lower().rpartition("+")[2] if action == "press" else ""
    if key in ("enter", "return", "space", " "):
        element = element or ctx.focused
        if element and element.is_field:  # Enter submits the field's form, and a space is only typed
            form = form_of(element) if key in ("enter", "return") else None
            return form is not None and any(looks_like_commit(each) for each in form.walk() if each.interactive)
    elif action not in ("click", "hold", "download"):
        return False
    # A token in a link's URL marks it as writing, but a link to a file may have one just to authorise the download.
    is_a_signed_file = element is not None and action == "download" and is_marked_as_writing(element)
    return element is not None and looks_like_commit(element) and not is_a_signed_file


async def resolve(driver: BaseDriver, target: str, snapshot: Snapshot, wanted: Wanted) -> Element | Point:
    return (await resolve_target(driver, target, snapshot, wanted)).at


async def resolve_target(driver: BaseDriver, target: str, snapshot: Snapshot, wanted: Wanted, verb: str = "") -> Aim:
    """Resolves a target. A label may include the verb, so for `hold`, "purge" fully names "Hold to purge"."""
    target = target.strip()
    if ref := _REF_FIRST.match(target):
        return Aim(driver.snapshotter.refs.resolve(ref[0], snapshot))
    if (point := _POINT.fullmatch(target)) and not any(each.name == target for each in snapshot.controls):
        return Aim(_point(snapshot, float(point[1]), float(point[2])))
    selected = await select(driver, target, snapshot)
    if selected is None:
        return await _by_words(driver, target, snapshot, wanted, verb)
    if not selected:
        raise Refused("not_found", f"nothing that can be seen matches {target}")
    if len(selected) > 1:
        listed = ", ".join(map(described, selected[:5]))
        raise Refused("ambiguous", f"{target} matches {len(selected)} elements: {listed}")
    if wanted in ("field", "toggle") and selected[0].node not in snapshot.by_node:
        return Aim(await _field_in(driver, target, snapshot) or selected[0])
    return Aim(selected[0])


async def _field_in(driver: BaseDriver, selector: str, snapshot: Snapshot) -> Element | None:
    """Returns the one field in a wrapper that the snapshot has pruned, such as the box round an editor."""
    xpath, css = _XPATH.fullmatch(selector), _CSS.fullmatch(selector)
    inside = f"xpath=({xpath[1] or xpath[2]})//*" if xpath else f"css=:is({css[1] if css else selector}) *"
    fields = [each for each in await select(driver, inside, snapshot) or () if each.is_field]
    return fields[0] if len(fields) == 1 else None


def _point(snapshot: Snapshot, x: float, y: float) -> Point:
    viewport = snapshot.viewport
    if not (0 <= x < viewport.width and 0 <= y < viewport.height):
        raise Refused(
            "invalid", f"target: {x:g},{y:g} is outside the viewport of {viewport.width:g} by {viewport.height:g}"
        )
    return Point(x, y)


def element_at(snapshot: Snapshot, aimed_at: Element | Point | None) -> Element | None:
    """Returns the element itself, or the innermost control under a point."""
    if not isinstance(aimed_at, Point):
        return aimed_at
    under = (each for each in reversed(snapshot.controls) if not each.has("covered") and not each.has("offscreen"))
    return next((each for each in under if each.box.gap(Box(*aimed_at, 0, 0)) == 0), None)


async def select(driver: BaseDriver, target: str, snapshot: Snapshot) -> list[Element] | None:
    """Returns a selector's visible matches in every frame, or None if the target is words. `#general` may be either."""
    xpath, css = _XPATH.fullmatch(target), _CSS.fullmatch(target)
    if not (xpath or css or _LIKE_CSS.fullmatch(target)):
        return None
    if target.isalpha() and any(is_called(each.name, target) for each in snapshot.controls):
        return None  # a box that is labelled "select" is no <select>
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
    """Builds an element for a wrapper that the snapshot has pruned, and names it after its content."""
    inside = (each for each in snapshot.elements if each.name and each.node.document == node.document)
    name = next((each.name for each in inside if box.gap(Box(*each.box.centre, 0, 0)) == 0), "")
    return Element(node, "generic", "", name, box, parent=snapshot.root)


async def _by_words(driver: BaseDriver, words: str, snapshot: Snapshot, wanted: Wanted, verb: str) -> Aim:
    if named := find_named(words, snapshot, wanted, ref_of=driver.snapshotter.refs.of):
        driver.snapshotter.refs.of(named.element)
        is_whole = named.is_whole or (verb in _VERBS_IN_LABELS and holds_the_words(named.element.name, verb))
        return Aim(named.element, "" if is_whole else doubt_about(words, named.element, wanted))
    arbiter = driver.fallbacks.arbiter  # a model that picks a control, and is shown `ground`'s fuzzy matches first
    if arbiter and (picked := await arbiter(words, snapshot, ground(words, snapshot, wanted))):
        return Aim(picked)
    raise not_found_error(words, snapshot, wanted, driver.snapshotter.refs.of)


def doubt_about(words: str, element: Element, wanted: Wanted) -> str:
    """Returns why a step on an element that is named only in part may not write.

    Raises `Refused` where blocking the request is not enough: a page may store a change locally, and a link that
    deletes looks the same as one that only shows.
    """
    doubt = f'"{words}" is only a part of the name of {described(element)}'
    is_a_switch = element.is_toggle or element.attributes.get("aria-pressed") is not None
    sets_it = wanted in ("field", "toggle") or (is_a_switch and wanted == "clickable")
    # A checkbox or dropdown with no button to submit it (its sender) may save as soon as it is set.
    saves_itself = sets_it and not sender_of(element) and not element.has("editable")
    may_change = wanted == "clickable" and (looks_like_commit(element) or _may_act_by_its_query(element))
    if saves_itself or may_change:
        raise Refused("not_found", f"{doubt}, which may change something: give its whole name if it is meant")
    return doubt


def _may_act_by_its_query(link: Element) -> bool:
    """Returns whether a link may act, as `?archive=7` does. Menu links and the link that opens a row are exempt."""
    if "?" not in link.attributes.get("href", "") or link.closest("navigation"):
        return False
    record = record_of(link)
    return record is None or opener_of(record) is not link
