"""Describes an element by its row, heading, form and dialog, to tell it from others with the same role and name.
Those others are its namesakes. A record is a row or a card of a list, and its key is the few cells that identify it.
A name is "borrowed" if it is a cell of the control's row, as for a checkbox that selects the row. A "label" is a text
that serves as a field's name.
"""

from __future__ import annotations

from collections import defaultdict

from surefoot.core.snapshot import Element, Identity, per_element
from surefoot.core.text import clip
from surefoot.perception.records import (
    RECORD_ROLES,
    is_record,
    key_of,
    record_of,
)

_NOT_ROWS = ("navigation", "menu", "columnheader")
_FEW = 6
_IDENTIFYING_ATTRIBUTES = ("id", "name", "type", "data-testid", "placeholder", "href")


@per_element
def _headings_before_children(parent: Element) -> dict[Element, str]:
    found, last = {}, ""
    for child in parent.children:
        found[child] = last
        if child.role == "heading":
            last = child.text
        elif child.role in ("banner", "generic") and len(child.text) < 120 and not is_record(child):
            last = next((each.text for each in child.children if each.role == "heading"), last)
    return found


@per_element
def heading_of(element: Element) -> str:
    """Returns the nearest heading above the element, among those whose section contains it."""
    parent = element.parent
    return (_headings_before_children(parent).get(element) or heading_of(parent)) if parent else ""


def title_of(container: Element | None) -> str:
    """Returns the name of a form, dialog or group, or else its first heading."""
    return container.name or _first_heading(container) if container else ""


@per_element
def _first_heading(container: Element) -> str:
    return next((each.text for each in container.walk() if each.role == "heading"), "")


def form_of(element: Element) -> Element | None:
    return element.closest("form", "dialog")


def identity(element: Element) -> Identity:
    attributes = tuple(
        (name, element.attributes[name]) for name in _IDENTIFYING_ATTRIBUTES if name in element.attributes
    )
    return Identity(
        role=element.role,
        name=element.name,
        tag=element.tag,
        record=key_of(element),
        attributes=attributes,
        form=title_of(element.closest("form")),
        heading=heading_of(element),
        dialog=title_of(element.closest("dialog")),
    )


def described(element: Element) -> str:
    """Returns text such as `@e19 button "Delete" in row "Bob"`, which works as a target with or without the ref."""
    return f"{element}{place_of(element)}"


def place_of(element: Element) -> str:
    """Returns the element's row, plus a heading or a position if that is needed to make the description unique."""
    alike = _namesakes(element)
    if len(alike) == 1 and _is_a_labelled_field(element):
        return ""
    if len(same_row := _namesakes_in_row(element)) < 2 or element not in same_row:
        return _row_of(element)
    heading = _heading_over(element)
    if heading and sum(_heading_over(each) == heading for each in same_row) == 1:
        return f'{_row_of(element)} under "{heading}"'
    return _row_of(element) + count_of(element)


def has_a_few_namesakes(element: Element) -> bool:
    """Returns whether others have its role and name, but so few that a reader might tell them apart by their places."""
    return 1 < len(_namesakes(element)) <= _FEW


def count_of(element: Element) -> str:
    """Returns a position such as ` (2 of 3)` among the elements with the same role, name and row."""
    same_row = _namesakes_in_row(element)
    return f" ({same_row.index(element) + 1} of {len(same_row)})" if element in same_row else ""


def _namesakes(element: Element) -> list[Element]:
    return _by_name(element.root).get((element.role, clip(element.name, 80)), [])


def _namesakes_in_row(element: Element) -> list[Element]:
    alike = _namesakes(element)
    return [each for each in alike if _row_of(element) in ("", _row_of(each))] if len(alike) > 1 else []


def _is_a_labelled_field(element: Element) -> bool:
    return element.is_field and not (element.has("borrowed") or element.closest(*RECORD_ROLES))


@per_element
def _by_name(root: Element) -> dict[tuple[str, str], list[Element]]:
    groups = defaultdict(list)
    for each in root.walk():
        groups[each.role, clip(each.name, 80)].append(each)
    return groups


@per_element
def _row_of(element: Element) -> str:
    record = record_of(element)
    if not record or element.children or element.role == "option" or element.closest(*_NOT_ROWS) or _is_a_form(record):
        return ""
    key = [each for each in key_of(element) if each != element.name or element.has("borrowed")]
    return f' in row "{clip(" | ".join(key), 80)}"' if key else ""


def _is_a_form(record: Element) -> bool:
    """Returns True for a section with labelled text fields, which is not called a row even if it repeats like one."""
    parts = list(record.walk())
    return (
        record.role != "row"
        and sum(each.has("editable") for each in parts) > 1
        and any(each.has("label") for each in parts)
    )


def _heading_over(element: Element) -> str:
    return clip(title_of(element.closest("dialog")) or heading_of(element), 60)
