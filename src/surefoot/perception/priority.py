"""Ranks the lines of a view, so that the least useful are dropped first when they exceed the token budget."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum, auto

from surefoot.core.snapshot import Element, per_element
from surefoot.perception.lines import Line
from surefoot.perception.records import is_record, twins
from surefoot.perception.regions import navigation_around, popup_around

_HEAD_OF_A_LIST = 3
_HEAD_OF_A_RUN = 30


class Priority(IntEnum):
    """Lines are kept in this order until the budget is spent."""

    POINTED_AT = auto()
    POPUP = auto()
    IN_SIGHT = auto()
    FORM_OUT_OF_SIGHT = auto()
    NAVIGATION_IN_SIGHT = auto()
    MORE_ROWS_IN_SIGHT = auto()
    BELOW = auto()
    REST_OF_A_RUN = auto()
    """A run is a long series of similar controls with no text between them, such as a heat map or a list of languages."""
    ABOVE = auto()
    NAVIGATION_OUT_OF_SIGHT = auto()


def priorities(lines: list[Line], attended: Element | None) -> Iterator[Priority]:
    pointed_at = next((line for line in reversed(lines) if attended and attended.within(line.element)), None)
    run, last_kind = 0, None
    for line in lines:
        bare = _bare_controls(line.element)
        kind = (bare[0].role, bare[0].tag) if bare else None
        run = run + len(bare) if kind == last_kind else len(bare)
        last_kind = kind
        yield Priority.POINTED_AT if line is pointed_at else _priority(line, run > _HEAD_OF_A_RUN)


def _priority(line: Line, is_late_in_a_run: bool) -> Priority:
    element = line.element
    in_sight = not element.has("offscreen")
    if in_sight and popup_around(element) and _place_in_list(element) < _HEAD_OF_A_RUN:
        return Priority.POPUP
    if navigation_around(element):
        if not in_sight:
            return Priority.NAVIGATION_OUT_OF_SIGHT
        return Priority.REST_OF_A_RUN if is_late_in_a_run else Priority.NAVIGATION_IN_SIGHT
    if is_late_in_a_run:
        return Priority.REST_OF_A_RUN
    if in_sight:
        return Priority.MORE_ROWS_IN_SIGHT if _place_in_list(element) >= _HEAD_OF_A_LIST else Priority.IN_SIGHT
    if _is_essential_control(line):
        return Priority.FORM_OUT_OF_SIGHT
    return Priority.BELOW if element.box.y >= 0 else Priority.ABOVE


def _own_parts(element: Element) -> list[Element]:
    """Returns the elements on this element's line. The header line of a long section includes none of its contents."""
    return list(element.walk()) if len(element.text) <= 600 else [element]


def _is_essential_control(line: Line) -> bool:
    """Returns True for a form's fields and buttons, a pager or a table header, but not for controls that every row has."""
    element = line.element
    if element.role == "row":
        return any(each.role == "columnheader" for each in element.children)
    if not line.has_control or element.closest("row"):
        return False
    if element.role in ("table", "navigation") or element.closest("navigation"):
        return True
    controls = [each for each in _own_parts(element) if each.interactive]
    if any(each.is_field or each.has("submits") for each in controls):
        return element.closest("form") is not None or _place_in_list(element) < _HEAD_OF_A_LIST
    return any(each.role == "button" for each in controls) and _place_in_list(element) == 0


def _bare_controls(element: Element) -> list[Element]:
    """Returns the controls of a line that holds nothing else. Any other line gives none, and so ends a run."""
    if element.role == "row" or element.tag == "p" or (element.interactive and element.children):
        return []
    leaves = [each for each in _own_parts(element) if not each.children]
    is_bare = all(each.interactive and not (each.has("editable") or each.has("submits")) for each in leaves)
    return leaves if is_bare else []


@per_element
def _place_in_list(element: Element) -> int:
    """Returns how many records precede the one that contains the element."""
    if not element.parent:
        return 0
    own = _places(twins(element)[0]).get(element, 0) if element.children and is_record(element) else 0
    return max(own, _place_in_list(element.parent))


@per_element
def _places(first: Element) -> dict[Element, int]:
    return {each: place for place, each in enumerate(twins(first))}
