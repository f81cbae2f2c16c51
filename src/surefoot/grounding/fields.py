"""Finds the control that a visible label refers to, when the markup does not link the two.

From the label, the search climbs a few ancestors. At each, it takes the controls that follow on the label's line, else a
checkbox just before it, else the controls below it, up to the next label. A picker is a button that opens a list or a
calendar, and a tag box is a multiple choice that shows its values as chips. Both count as fields.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element, Snapshot
from surefoot.core.text import has_letters, mentions, spaced, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.columns import column_title, columns

_GROUP_ROLES = ("group", "radiogroup", "listbox")
_MAX_LABEL_LENGTH = 120
_MAX_LEVELS = 3
"""A label's control is searched for up to this many ancestors above the label."""
_MAX_GAP_BELOW_PX = 90
_MAX_CROSS_WIDTH_PX = 28
_MAX_CONTROLS = 60
_ARROWS = ("▾", "▼", "⌄", "˅", "▿", "⏷", "∨")


def labelled_by_words(fits: Callable[[str], bool], page: Snapshot, words: str) -> list[Element]:
    """Returns the first of these that exist: groups whose name `fits`, controls beside a label that does, buttons that
    do and may be pickers, or the grid's cell that `words` name with its row.
    """
    named = [each for each in page.elements if len(each.name) <= _MAX_LABEL_LENGTH and fits(each.name)]
    named = [each for each in named if not page.behind_modal(each)]
    if groups := [each for each in named if each.role in _GROUP_ROLES and controls_of(each)]:
        return groups
    labels = list(filter(_may_be_a_label, named))
    # A heading is more likely a section's title than the label of its first field.
    labels = [each for each in labels if not _is_a_heading(each)] or labels
    if beside := [found for each in labels if (found := _labelled_by(each))]:
        return list(dict.fromkeys(beside))
    buttons = [each for each in named if each.role in ("button", "clickable")]
    pickers = [each for each in buttons if is_picker(each) or not _is_action_button(each, page)]
    return pickers or [each for each in page.elements if _is_the_cell(each, words)]


def _is_the_cell(cell: Element, label: str) -> bool:
    """Returns whether the label names the cell's column and its row, as `Stock of Washer` and `Stock in Washer's row` do."""
    is_in_the_column = cell.role == "cell" and label and mentions(label, column_title(cell))
    if not (is_in_the_column and (row := cell.closest("row"))):
        return False
    bare = label.removesuffix("'s row").replace(" row ", " ")
    says_row = bare != label  # only then may the cell itself name the row, as in `Name in Washer's row`
    row_names = (each.text for each in columns(row) if (says_row or each is not cell) and mentions(label, each.text))
    extra_words = (len(words(bare)) - len(words(f"{column_title(cell)} {name}")) for name in row_names)
    return any(count <= 1 for count in extra_words)  # one may join the two, as "of" does


def _is_a_heading(label: Element) -> bool:
    heading = label if label.role == "heading" else label.closest("heading")
    return heading is not None and heading.tag != "legend"


def _is_action_button(button: Element, page: Snapshot) -> bool:
    """Returns whether a button performs an action, as "Comment" does after the box "Write a comment", so it is no field."""
    at = page.controls.index(button) if button in page.controls else 0
    follows = any(
        each.has("editable") and mentions(each.name, button.name) for each in page.controls[max(0, at - 2) : at]
    )
    return follows or button.has("submits") or looks_like_commit(button) or button.name in lexicon("page")["search"]


def is_picker(element: Element) -> bool:
    """Returns whether the element's markup or icon shows that a click opens a list or a calendar."""
    if (
        element.role in LIST_ROLES
        or (element.role == "menu" and element.interactive)
        or _is_a_tag_box(element)
        or element.has_a_popup
    ):
        return True
    if element.has("submits") or element.role == "link":
        return False
    if element.attributes.get("offers"):  # the snapshot found a closed menu that belongs to it
        return True
    hints = [each.attributes.get(name, "") for each in element.walk() for name in ("class", "icon", "endIcon")]
    hints += (each.name for each in element.walk() if each.role == "img")
    is_an_item = "item" in words(spaced(element.attributes.get("class", "")))  # a dropdown-item opens nothing
    return element.name.endswith(_ARROWS) or (
        not is_an_item and lexicon("controls")["dropdown"].occurs_in(spaced(" ".join(hints)))
    )


def _may_be_a_label(element: Element) -> bool:
    is_text = element.role in ("text", "heading") and not element.children
    if not (is_text and 0 < len(element.name) <= _MAX_LABEL_LENGTH):
        return False
    return not element.closest("navigation", "columnheader", "button", "link", "option", "tab", "menu")


def _labelled_by(label: Element) -> Element | None:
    """Returns the one control that the label refers to. If there are several, the label itself stands for the group."""
    controls = controls_of(label)
    if len(controls) > 1:
        return label
    return next((each for each in controls if _may_hold_a_value(each)), None)


def _may_hold_a_value(control: Element) -> bool:
    """Returns whether the control may hold a value. A plain button beside a label acts, so it must not be tried."""
    if control.is_field or is_picker(control):
        return True
    says_its_state = any(control.name in lexicon("controls")[each] for each in ("on", "off"))
    is_a_button = control.role == "button" or {"btn", "button"} & {*words(spaced(control.attributes.get("class", "")))}
    return not looks_like_commit(control) and (says_its_state or not is_a_button)


def controls_of(element: Element) -> list[Element]:
    """Returns the controls that an element is, contains or labels: its fields, else tag boxes, else pickers, else all."""
    if element.is_field or (element.interactive and element.role != "cell") or _is_a_tag_box(element):
        return [element]
    controls = _controls_beside(element) if _may_be_a_label(element) else _controls_in(element, without=element)
    if len(controls) > _MAX_CONTROLS:
        return []
    fields = [each for each in controls if each.is_field]
    boxes = [each for each in fields if each.has("editable")]
    if len(boxes) == 1 and boxes[0].tag != "input":  # an editor, and the lists in its toolbar
        return boxes
    tag_boxes = {each.parent.parent for each in controls if each.parent and _is_a_tag(each.parent)}
    return fields or [each for each in tag_boxes if each] or [each for each in controls if is_picker(each)] or controls


def _is_a_tag(element: Element) -> bool:
    """Returns whether the element is a chip: some text with a small remove button at its end."""
    if [each.role for each in element.children] not in (["text", "button"], ["text", "clickable"]):
        return False
    text, cross = element.children
    return cross.box.width <= _MAX_CROSS_WIDTH_PX and 0 <= cross.box.x - text.box.right < 12


def _is_a_tag_box(element: Element) -> bool:
    parts = [each for each in element.children if each.role != "img"]
    return element.role == "generic" and bool(parts) and all(map(_is_a_tag, parts))


def _controls_beside(label: Element) -> list[Element]:
    """Returns the controls next to a label, preferring those on its own line to those below it."""
    for branch in islice((label, *label.ancestors()), _MAX_LEVELS + 1):
        if not branch.parent or branch.interactive or branch.role in ("row", "form", "dialog"):
            break
        siblings = branch.parent.children
        at = siblings.index(branch)
        after = list(_run_of_controls(siblings[at + 1 :], label))
        if after and _is_on_same_line(after[0], branch):
            return after
        checkboxes = list(filter(_may_be_checkbox, _controls_in(siblings[at - 1]))) if at else []
        if checkboxes and _is_on_same_line(checkboxes[-1], branch):
            return checkboxes[-1:]
        # A "clickable" is any box that takes clicks, so it must be close to count. A real control may be farther down.
        if after and (after[0].role != "clickable" or after[0].box.y - branch.box.bottom < _MAX_GAP_BELOW_PX):
            return after
        if any(each.interactive for each in branch.parent.walk()) or _first_text(branch.parent) is not label:
            break  # the parent is more than a wrapper round this label
    return []


def _run_of_controls(siblings: list[Element], label: Element) -> Iterator[Element]:
    """Yields the controls up to the next label. Help text may precede them, and marks such as "/" may separate them."""
    has_begun = False
    for sibling in siblings:
        controls, first = _controls_in(sibling), _first_text(sibling)
        if controls and not (first and _has_own_label(first, controls, sibling)):
            has_begun = True
            yield from controls
        elif first:
            is_too_long_for_a_label = len(words(first.name)) > max(3, len(words(label.name)))
            is_help_text = is_too_long_for_a_label and not controls and not has_begun
            if not is_help_text:
                return


def _has_own_label(text: Element, controls: list[Element], container: Element) -> bool:
    """Returns whether the container is another row of the form, with its own label.

    Text that overlaps a control is its value, and a word such as "Day" labels only part of a field.
    """
    order = list(container.walk())
    is_a_part = any(text.name in lexicon("controls")[part] for part in ("day", "month", "year", "hour", "minute"))
    comes_first = order.index(text) < order.index(controls[0])
    is_a_tag = text.parent is not None and text.parent is not container and _is_a_tag(text.parent)
    return comes_first and not (is_a_part or is_a_tag) and text.box.gap(controls[0].box) > 0


def _controls_in(element: Element, without: Element | None = None) -> list[Element]:
    """Returns the fields, and the other controls that are neither links nor parts of a control."""
    controls = [each for each in element.walk() if each.interactive and each is not without and each.role != "link"]
    held = set(controls)
    return [each for each in controls if each.is_field or held.isdisjoint(each.ancestors())]


def _first_text(container: Element) -> Element | None:
    """Returns the first text that may be a label, or else the first paragraph."""
    labels = (each for each in container.walk() if _may_be_a_label(each) and has_letters(each.name))
    paragraphs = (each for each in container.walk() if each.role == "text" and len(each.name) > _MAX_LABEL_LENGTH)
    return next(labels, None) or next(paragraphs, None)


def _may_be_checkbox(control: Element) -> bool:
    """Returns whether the control may be a checkbox, the only kind of control that precedes its label."""
    return control.is_toggle or (control.role == "clickable" and not has_letters(control.text))


def _is_on_same_line(control: Element, label: Element) -> bool:
    return control.box.y < label.box.bottom and control.box.bottom > label.box.y
