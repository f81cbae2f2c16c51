"""From a label to what it labels: a field, a picker that is drawn as a button, a group of controls, or a grid's cell."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element, Snapshot
from surefoot.core.text import has_letters, mentions, spaced, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.columns import column_title, columns

_GROUP_ROLES = ("group", "radiogroup", "listbox")
_LONGEST_LABEL = 120
_LEVELS = 3
"""How far above a label its control may branch off."""
_FARTHEST_BELOW_PX = 90
_WIDEST_CROSS_PX = 28
_MOST_CONTROLS = 60
_ARROWS = ("▾", "▼", "⌄", "˅", "▿", "⏷", "∨")


def labelled_by_words(fits: Callable[[str], bool], page: Snapshot, words: str) -> list[Element]:
    """Returns the groups, controls or pickers whose label `fits`; else the grid's cell that `words` name with its row."""
    named = [each for each in page.elements if len(each.name) <= _LONGEST_LABEL and fits(each.name)]
    named = [each for each in named if not page.behind_modal(each)]
    groups = [each for each in named if each.role in _GROUP_ROLES and controls_of(each)]
    labels = list(filter(_may_be_a_label, named))
    # A heading is the title of a whole section sooner than the label of its first field.
    labels = [each for each in labels if not _is_a_heading(each)] or labels
    beside = [found for each in labels if (found := _labelled_by(each))]
    buttons = [
        each for each in named if each.role in ("button", "clickable") and (is_picker(each) or not _acts(each, page))
    ]
    return (
        groups
        or list(dict.fromkeys(beside))
        or buttons
        or [each for each in page.elements if _is_the_cell(each, words)]
    )


def _is_the_cell(cell: Element, label: str) -> bool:
    """The label is its column's title and another cell of its row, with at most a word that joins them."""
    row = cell.closest("row") if cell.role == "cell" and label and mentions(label, column_title(cell)) else None
    bare = label.removesuffix("'s row").replace(" row ", " ")
    others = (each for each in (columns(row) if row else ()) if each is not cell or bare != label)
    keys = (each.text for each in others if mentions(label, each.text))
    return any(len(words(bare)) - len(words(f"{column_title(cell)} {key}")) <= 1 for key in keys)


def _is_a_heading(label: Element) -> bool:
    heading = label if label.role == "heading" else label.closest("heading")
    return heading is not None and heading.tag != "legend"


def _acts(button: Element, page: Snapshot) -> bool:
    """A "Comment" button that follows the box "Write a comment" sends it."""
    at = page.controls.index(button) if button in page.controls else 0
    follows = any(
        each.has("editable") and mentions(each.name, button.name) for each in page.controls[max(0, at - 2) : at]
    )
    return follows or button.has("submits") or looks_like_commit(button) or button.name in lexicon("page")["search"]


def is_picker(element: Element) -> bool:
    """Whether it says, or is drawn as if, a click opens a list or a calendar."""
    if (
        element.role in LIST_ROLES
        or (element.role == "menu" and element.interactive)
        or _is_a_tag_box(element)
        or element.attributes.get("aria-haspopup", "false") != "false"
    ):
        return True
    if element.has("submits") or element.role == "link":
        return False
    if element.attributes.get("offers"):
        return True
    hints = [each.attributes.get(name, "") for each in element.walk() for name in ("class", "icon", "endIcon")]
    hints += (each.name for each in element.walk() if each.role == "img")
    is_an_item = "item" in words(spaced(hints[0]))
    return element.name.endswith(_ARROWS) or (
        not is_an_item and lexicon("controls")["dropdown"].occurs_in(spaced(" ".join(hints)))
    )


def _may_be_a_label(element: Element) -> bool:
    is_text = element.role in ("text", "heading") and not element.children
    if not (is_text and 0 < len(element.name) <= _LONGEST_LABEL):
        return False
    return not element.closest("navigation", "columnheader", "button", "link", "option", "tab", "menu")


def _labelled_by(label: Element) -> Element | None:
    """The one control that it labels. Several are known by the label itself."""
    controls = controls_of(label)
    if len(controls) > 1:
        return label
    return next((each for each in controls if _may_hold_a_value(each)), None)


def _may_hold_a_value(control: Element) -> bool:
    """A plain button beside a label does something about it, and is not to be pressed to find out what."""
    if control.is_field or is_picker(control):
        return True
    says_its_state = any(control.name in lexicon("controls")[each] for each in ("on", "off"))
    is_a_button = control.role == "button" or {"btn", "button"} & {*words(spaced(control.attributes.get("class", "")))}
    return not looks_like_commit(control) and (says_its_state or not is_a_button)


def controls_of(element: Element) -> list[Element]:
    """The controls that an element is, holds or labels. Beside a field, buttons only serve it."""
    if element.is_field or (element.interactive and element.role != "cell") or _is_a_tag_box(element):
        return [element]
    controls = _beside(element) if _may_be_a_label(element) else _within(element)
    if len(controls) > _MOST_CONTROLS:
        return []
    fields = [each for each in controls if each.is_field]
    boxes = [each for each in fields if each.has("editable")]
    if len(boxes) == 1 and boxes[0].tag != "input":  # an editor, and the lists in its toolbar
        return boxes
    tag_boxes = {each.parent.parent for each in controls if each.parent and _is_a_tag(each.parent)}
    return fields or [each for each in tag_boxes if each] or [each for each in controls if is_picker(each)] or controls


def _is_a_tag(element: Element) -> bool:
    """A few words, and a small cross at their end."""
    if [each.role for each in element.children] not in (["text", "button"], ["text", "clickable"]):
        return False
    text, cross = element.children
    return cross.box.width <= _WIDEST_CROSS_PX and 0 <= cross.box.x - text.box.right < 12


def _is_a_tag_box(element: Element) -> bool:
    parts = [each for each in element.children if each.role != "img"]
    return element.role == "generic" and bool(parts) and all(map(_is_a_tag, parts))


def _within(holder: Element) -> list[Element]:
    controls = [each for each in holder.walk() if each.interactive and each is not holder and each.role != "link"]
    return _outermost(controls)


def _outermost(controls: list[Element]) -> list[Element]:
    held = set(controls)
    return [each for each in controls if each.is_field or held.isdisjoint(each.ancestors())]


def _beside(label: Element) -> list[Element]:
    """What is on the label's own line comes before what is under it."""
    for branch in islice((label, *label.ancestors()), _LEVELS + 1):
        if not branch.parent or branch.interactive or branch.role in ("row", "form", "dialog"):
            break
        siblings = branch.parent.children
        at = siblings.index(branch)
        after = list(_run_of_controls(siblings[at + 1 :], label))
        before = [each for sibling in siblings[:at][-1:] for each in _controls_in(sibling) if _is_a_box(each)]
        for side in (after, before[-1:]):
            if side and _is_level(side[0], branch):
                return side
        if after and (after[0].box.y - branch.box.bottom < _FARTHEST_BELOW_PX or after[0].role != "clickable"):
            return after
        if any(each.interactive for each in branch.parent.walk()) or _first_words(branch.parent) is not label:
            break
    return []


def _run_of_controls(siblings: list[Element], label: Element) -> Iterator[Element]:
    """Up to the next label. A line of help may stand before them, and marks such as "/" between them."""
    has_begun = False
    for sibling in siblings:
        controls, first = _controls_in(sibling), _first_words(sibling)
        if controls and not (first and _labels_its_own(first, controls, sibling)):
            has_begun = True
            yield from controls
        elif first and (controls or has_begun or len(words(first.name)) <= max(3, len(words(label.name)))):
            return


def _labels_its_own(text: Element, controls: list[Element], holder: Element) -> bool:
    """Whether the holder is another row of the form. Text over a control is its value; "Day" labels only a part."""
    order = list(holder.walk())
    is_a_part = any(text.name in lexicon("controls")[part] for part in ("day", "month", "year", "hour", "minute"))
    comes_first = order.index(text) < order.index(controls[0])
    is_a_tag = text.parent is not None and text.parent is not holder and _is_a_tag(text.parent)
    return comes_first and not (is_a_part or is_a_tag) and text.box.gap(controls[0].box) > 0


def _controls_in(element: Element) -> list[Element]:
    return _outermost([each for each in element.walk() if each.interactive and each.role != "link"])


def _first_words(holder: Element) -> Element | None:
    return next((each for each in holder.walk() if _may_be_a_label(each) and has_letters(each.name)), None) or next(
        (each for each in holder.walk() if each.role == "text" and len(each.name) > _LONGEST_LABEL), None
    )


def _is_a_box(control: Element) -> bool:
    """Only something to tick stands before its label."""
    return control.is_toggle or (control.role == "clickable" and not has_letters(control.text))


def _is_level(control: Element, label: Element) -> bool:
    return control.box.y < label.box.bottom and control.box.bottom > label.box.y
