"""Names the controls that a page left unlabelled, from the text that a person would read as their label.

A field takes the first of these that it has: its column's title, the text next to it, its placeholder or tooltip, its
`name` or id. Icons are named by their classes, and a pager's arrows by their order. Three states record what was done:
a control's name is "guessed", or "borrowed" from a cell of its row, and text that now serves as a name is a "label".
"""

from __future__ import annotations

import re
from itertools import islice

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import CELL_ROLES, Box, Element, Snapshot
from surefoot.core.text import spaced
from surefoot.perception.columns import column_title, header_row

_LONGEST_LABEL = 80
_FARTHEST_PX = 400
_TALLEST_ROW_PX = 120
_LEVELS = 4
_EDITOR_LEVELS = 6
_RANGE_OF_ROWS = re.compile(r"\d+\s?(?:[-–]|to)\s?\d+ of \d+|[Pp]age \d+ of \d+")
_PAGER_NAMES = {2: ("previous page", "next page"), 4: ("first page", "previous page", "next page", "last page")}


def name_unlabelled(snapshot: Snapshot) -> None:
    controls = snapshot.controls
    for icon in (each for each in snapshot.elements if each.attributes.get("icon")):
        icon.name = icon.name or icon_words(icon)
        if icon.interactive and lexicon("icons")["pressed"].occurs_in(icon.attributes.get("class", "")):
            icon.add("checked")
    for control in controls:
        if control.role == "combobox" and control.tag == "input" and not control.value:
            _read_drawn_choice(control)
        frame = control.closest("frame") if control.tag == "body" else None
        if frame and (label := _label_near(frame, _EDITOR_LEVELS)):
            control.name = label.name.strip(" :*")  # an editor in a frame knows nothing of the form around it
        elif control.is_field and control.name in ("", control.value, control.attributes.get("placeholder")):
            _name_field(control)
        elif control.is_field and control.parent:
            for each in control.parent.children[:8]:
                if each.role == "text" and each.name.strip(" :*") == control.name:
                    each.add("label")
    for holder in {each.parent for each in controls if each.parent and each.role == "button" and each.has("guessed")}:
        _name_pager(holder)


def icon_words(icon: Element) -> str:
    """Returns up to three words from the icon's classes that are known names of icons."""
    said = dict.fromkeys(icon.attributes.get("icon", "").split())
    return " ".join([word for word in said if word in lexicon("icons")["names"]][:3])


def _read_drawn_choice(box: Element) -> None:
    """Sets the value or placeholder of a searchable dropdown that draws it as text behind an empty input."""
    for each in box.parent.children[:8] if box.parent else ():
        classes = each.attributes.get("class", "").lower()
        lies_over_it = each.role == "text" and box.box.gap(Box(*each.box.centre, 0, 0)) == 0
        if lies_over_it and not each.has("label") and "label" not in classes:
            if "placeholder" in classes:
                box.attributes.setdefault("placeholder", each.name)
            else:
                box.value = each.name
            each.add("label")


def _name_pager(holder: Element) -> None:
    """Names the unlabelled arrows beside text such as "1-10 of 28" by their order."""
    arrows = [each for each in holder.children if each.role == "button" and each.has("guessed")]
    if len(arrows) in _PAGER_NAMES and _RANGE_OF_ROWS.fullmatch(holder.text):
        for arrow, name in zip(arrows, _PAGER_NAMES[len(arrows)], strict=True):
            arrow.name = name


def _name_of_selector(control: Element) -> str:
    """Names a checkbox that is alone in its cell of a titled table, where the text next to it is data and no label."""
    table = control.closest("table")
    header = header_row(table) if control.is_toggle and table else None
    if not header or (control.closest(*CELL_ROLES) or control).text:
        return ""
    return "select all" if control.closest("row") is header else "select"


def _name_field(control: Element) -> None:
    hint = control.attributes.get("placeholder") or control.attributes.get("title", "")
    title = column_title(control) or _name_of_selector(control)
    label = None
    if not (title or _is_in_an_editors_toolbar(control)):
        label = _label_near(control, _LEVELS if control.tag == "input" else _EDITOR_LEVELS)
    if label and hint and (label.closest("heading", "banner") or len(label.name.split()) > 4):
        label = None  # a placeholder is a better name than a heading or a sentence
    if label:
        control.name = label.name.strip(" :*")
        if control.is_toggle and _is_row_selector(control, label):
            control.add("borrowed")
        elif label.role == "text" and not label.closest("heading"):
            label.add("label")
    else:
        control.name = title or hint or control.name or _name_from_attributes(control)
    control.add("guessed")


def _name_from_attributes(field: Element) -> str:
    """Derives a name from the field's `name` or id. An id with digits or colons is skipped as generated."""
    said = field.attributes.get
    written = (each for each in (said("data-testid", ""), said("id", "")) if re.fullmatch(r"[A-Za-z_-]{4,}", each))
    return spaced(said("name") or next(written, ""))


def _is_in_an_editors_toolbar(control: Element) -> bool:
    """Returns True for a control in an editor's toolbar, where the label above belongs to the editor below."""
    bars = (each for each in islice(control.ancestors(), 3) if each.box.height < _TALLEST_ROW_PX)
    return not control.has("editable") and any(
        bar.role == "toolbar" or sum(each.role == "button" and not each.text for each in bar.walk()) > 3 for bar in bars
    )


def _is_row_selector(box: Element, label: Element) -> bool:
    """Returns True if the text after a checkbox is the first cell of its row, and not merely a label."""
    row = next(each for each in box.ancestors() if label.within(each))
    row = row.parent if row.role in CELL_ROLES and row.parent else row
    texts = sum(each.role == "text" or each.role == "link" for each in row.walk())
    return box.box.x < label.box.x and (row.role == "row" or row.interactive or texts > 2) and texts > 1


def _label_near(control: Element, levels: int) -> Element | None:
    """Returns the text just before a field or just after a checkbox, searching outwards until another field intervenes."""
    tags = control.closest("list") if control.role in ("combobox", "searchbox") else None
    # A tag input is an item in the list of its tags, and its label stands before that list.
    holder = tags if tags and sum(each.is_field for each in tags.walk()) == 1 else control
    for _ in range(levels):
        is_own_frame = holder.role == "frame" and holder is not control
        if not holder.parent or is_own_frame or holder.role in ("form", "row", "dialog", "listitem"):
            return None
        siblings = holder.parent.children
        at = siblings.index(holder)
        before, after = siblings[:at][::-1], siblings[at + 1 :]
        for follows in (True, False) if control.is_toggle else (False,):
            label = _nearest_text(after if follows else before, control, follows=follows)
            if label and (
                _is_plausible_label(label, control, follows) or _heads_its_row(label, control, holder.parent)
            ):
                return label
        fields = (each for sibling in before for each in sibling.walk() if each.is_field)
        if holder.role not in CELL_ROLES and not all(map(_is_in_an_editors_toolbar, fields)):
            return None
        holder = holder.parent
    return None


def _nearest_text(siblings: list[Element], control: Element, follows: bool) -> Element | None:
    """Returns the nearest text among the siblings, skipping toolbars and icons and stopping at a field."""
    for sibling in siblings[:3]:
        parts = list(sibling.walk())
        if sum(each.interactive for each in parts) > 2 and not any(each.has("editable") for each in parts):
            continue
        if any(each.is_field for each in parts):
            return None
        texts = [each for each in parts if each.role in ("text", "heading") and not each.children]
        if texts := [each for each in texts if any(map(str.isalnum, each.name)) and not _is_drawn_in(each, control)]:
            # Two texts are a label and its help. Of a longer block before the field, only the end can be its label.
            return texts[0] if follows or len(texts) <= 2 else texts[-1]
    return None


def _is_drawn_in(text: Element, field: Element) -> bool:
    return text.has("label") and text.name in (field.value, field.attributes.get("placeholder"))


def _heads_its_row(label: Element, control: Element, row: Element) -> bool:
    """Returns True if the label is to the left of a row's only field, as in a list of settings, however far apart."""
    is_its_own = row.box.height < _TALLEST_ROW_PX and all(each is control for each in row.walk() if each.is_field)
    return is_its_own and label.box.right < control.box.x and len(label.name) <= _LONGEST_LABEL


def _is_plausible_label(label: Element, control: Element, follows: bool) -> bool:
    if label.name.endswith(".") and len(label.name.split()) > 3 and not (control.is_toggle and follows):
        return False  # a sentence above a form is about the form
    same_line = label.box.y < control.box.bottom and label.box.bottom > control.box.y
    if control.is_toggle:
        return same_line or (not follows and label.box.gap(control.box) < 30)
    if same_line and label.box.centre.y > control.box.bottom:
        return False  # it belongs to the column beside
    farthest_above = 90 if control.tag == "input" else 150  # an editor may have a toolbar in between
    is_near = label.box.gap(control.box) < (_FARTHEST_PX if same_line else farthest_above)
    return is_near and len(label.name) <= _LONGEST_LABEL and not label.has("error")
