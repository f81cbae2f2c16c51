"""Adds columns for what a row shows without words: that it is ticked, starred, switched on or unread.

A mark is a control with a state, such as a star, and gets a column if it is under none. Three more may follow: `state`
(such as "unread", from the row's classes), `icon` and `buttons`. A name is `guessed` if it comes from an icon or nearby
text, and `borrowed` if from a cell of its row. The lexicon's `marked` lists words for "on", such as "starred".
"""

from __future__ import annotations

from collections.abc import Sequence

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import has_letters, mentions, spaced, stem, words
from surefoot.extraction.card_columns import class_words
from surefoot.extraction.rows import Row, distinct
from surefoot.extraction.text import own_words, parts, value_parts
from surefoot.perception.columns import column_title

_GLYPHS = {"★": ("star", True), "⭐": ("star", True), "☆": ("star", False), "♥": ("like", True), "♡": ("like", False)}
_KEPT_IF_THEY_DIFFER = ("icon", "buttons")


def with_state(row: Row) -> dict[str, str]:
    """Returns the row's cells, followed by its state columns."""
    return row.cells | {name: text for name, text in _state_of(row.element).items() if name not in row.cells}


def all_with_state(rows: Sequence[Row]) -> list[dict[str, str]]:
    """Returns each row's cells and state, all with the same columns.

    A mark that only some rows show is "false" in the rest.
    """
    read = [with_state(row) for row in rows]
    names = dict.fromkeys([*(name for row in rows for name in row.cells), *(name for each in read for name in each)])
    for name in _KEPT_IF_THEY_DIFFER:
        said = {each.get(name, "") for each in read}
        is_a_count = any(letter.isdigit() for each in said for letter in each)  # "Like (3)" is data, even if all have 3
        if len(rows) > 1 and len(said) == 1 and not is_a_count and name not in rows[0].cells:
            names.pop(name, None)
    marks = {name for name in names if all(each.get(name, "true") == "true" for each in read)}
    return [{name: each.get(name, "false" if name in marks else "") for name in names} for each in read]


@per_element
def marks_of(record: Element) -> dict[str, tuple[Element, str]]:
    """Maps a column name to each control that has a state and stands under no column title, and to its value."""
    marks = [(each, mark) for each in [*record.walk()][1:] if not column_title(each) and (mark := _mark(each, record))]
    names = distinct(name for _, (name, _) in marks)
    return {name: (control, text) for name, (control, (_, text)) in zip(names, marks, strict=True)}


@per_element
def _state_of(record: Element) -> dict[str, str]:
    inside = [*record.walk()] if record.role != "row" else []  # in a table, an icon is its cell's text
    marks = {control for control, _ in marks_of(record).values()}
    state = {name: text for name, (_, text) in marks_of(record).items()}
    icons = [
        each for each in inside if each.role == "img" and each.has("guessed") and not _is_in_a_control(each, record)
    ]
    buttons = [each for each in value_parts(record) if each.role == "button" and each not in marks]
    extras = {
        "state": _conditions(record),
        "icon": [each.name for each in icons],
        "buttons": [
            each.name for each in buttons if has_letters(each.name) and not mentions(each.name, _first(record))
        ],
    }
    return state | {name: ", ".join(texts) for name, texts in extras.items() if texts}


def _first(record: Element) -> str:
    return next((own_words(each) for each in parts(record) if each.role != "button"), "")


def _is_in_a_control(element: Element, record: Element) -> bool:
    return any(each.interactive and each is not record and each.within(record) for each in element.ancestors())


def switch_state(element: Element) -> str | None:
    """Returns "true" or "false" for a control that is on or off, such as a checkbox, a toggle button or a star icon."""
    if element.is_toggle or "aria-pressed" in element.attributes:
        return _truth(element.has("checked"))
    is_an_icon = not element.is_field and ("icon" in element.attributes or element.name in _GLYPHS)
    return mark[1] if is_an_icon and (mark := _mark(element, element)) else None


def _mark(element: Element, record: Element) -> tuple[str, str] | None:
    """Returns a control's column name and value, if it has a state."""
    if element.is_field and not element.is_toggle:
        return None if element.is_password else (_label(element, record) or "value", element.value or "")
    if element.is_toggle:
        return _label(element, record) or "checked", _truth(element.has("checked"))
    if element.name in _GLYPHS:
        kind, is_on = _GLYPHS[element.name]
        return kind, _truth(is_on or _looks_on(element))
    if not element.interactive or element.children:
        return None
    if kind := _kind_of_mark(element):
        says_so = (
            element.name.lower().startswith((f"un{kind}", "remove")) or element.name in lexicon("reading")["marked"]
        )
        return kind, _truth(says_so or _looks_on(element))
    is_a_switch = element.has("checked") or "aria-pressed" in element.attributes
    return (_label(element, record) or "on", _truth(element.has("checked"))) if is_a_switch else None


def _kind_of_mark(button: Element) -> str:
    """Returns "star", "pin", "flag" or the like, from the button's name, or from its class if it is only an icon."""
    if button.role == "link" or len(words(button.name)) > 4:
        return ""
    is_an_icon = button.has("guessed") or not has_letters(button.attributes.get("text", button.name))
    said = spaced(f"{button.name} {button.attributes.get('class', '') if is_an_icon else ''}").split()
    stems = {stem(word.removeprefix("un")) for word in said}
    return next((each for each in lexicon("reading")["mark"].listed if stem(each) in stems), "")


def _looks_on(control: Element) -> bool:
    classes = spaced(control.attributes.get("class", ""))
    return control.has("checked") or lexicon("reading")["marked"].occurs_in(classes)


def _label(control: Element, record: Element) -> str:
    """Returns a column name for the control. A name that repeats the row's own text would differ in every row."""
    texts = [own_words(each) for each in parts(record) if each.role != "button" and not each.is_field]
    has_its_own_name = control.name and control.states.isdisjoint(("guessed", "borrowed"))
    if has_its_own_name and not any(mentions(control.name, each) for each in texts):
        return control.name
    return "" if control.is_toggle else class_words(control, record)


def _conditions(record: Element) -> list[str]:
    classes = (each.rpartition("--")[2].removeprefix("is-") for each in record.attributes.get("class", "").split())
    found = [each for each in classes if each in lexicon("reading")["row_state"]]
    found += (each for each in ("selected", "current") if each in record.states and "active" not in found)
    if any(each.has("struck") for each in value_parts(record)):
        found.append("struck out")
    return list(dict.fromkeys(found))


def _truth(is_so: bool) -> str:
    return str(is_so).lower()
