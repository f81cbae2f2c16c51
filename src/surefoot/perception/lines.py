"""Renders a snapshot as lines of text, such as `INV-1042 | Overdue | @e12 button "Pay"`, for `view` to choose from.
The `@e12` before a control is its ref, by which a reader can target it.

A form, dialog, frame, table or scrolling panel gets a header, and its contents are indented. Anything small enough takes
one line, as a record (a row or a card of a list) usually does. Anything larger is split into its children.
A "barred" link leads to a host that is out of scope, and is left out. A tool is a control that shows only on hover.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from surefoot.core.allocation import collector_paused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import CELL_ROLES, Element, per_element
from surefoot.core.text import clip, fold
from surefoot.perception.columns import header_row, rows
from surefoot.perception.context import has_a_few_namesakes, place_of
from surefoot.perception.records import cells, is_record, record_of, twins

LONGEST_NAME = 100
_LONGEST_TEXT = 300
_LONGEST_TEASER = 90
"""This limits text in a clickable row, where the full text is one click away."""
_LONGEST_CAPTION = 60
_LONGEST_CARD = 200
_LONGEST_LINE = 600
_MOST_CONTROLS_IN_A_CARD = 8
_MOST_OPTIONS = 12
_MOST_HOVER_TOOLS = 12
_TALLEST_ROW_PX = 80
_WORD_GAP_PX = 8
_SHOWN_STATES = ("disabled", "readonly", "required", "invalid", "selected", "current", "expanded", "collapsed")
_STATE_CLASS = re.compile(r"(?:^|\s|\bis-|--)([a-z]+)(?!\S)")
_SEPARATORS = frozenset("|/·•›»*")
_SECTION_ROLES = frozenset({"form", "dialog", "frame", "table"})


@dataclass(slots=True)
class Line:
    text: str
    element: Element
    depth: int = 0
    has_control: bool = False

    def __str__(self) -> str:
        return "  " * self.depth + self.text


@per_element
def lines_of(element: Element) -> list[Line]:
    with collector_paused():
        writer = _Writer(element)
        writer.add(element, 0)
    return writer.lines


class _Writer:
    """Builds the lines. A detail that every row has, such as a menu or tooltip, is shown only on the first row."""

    def __init__(self, top: Element) -> None:
        self.lines: list[Line] = []
        self._mentioned: set[tuple[str, str]] = set()
        tools = Counter(each.name for each in top.walk() if "on_hover" in each.states)
        self._common_tools = {name for name, count in tools.items() if count > 3 and tools.total() > _MOST_HOVER_TOOLS}
        self._pending_tools: list[str] = []
        self._moved: dict[Element, Element | None] = {}
        """This maps an element to its replacement on the current line, or to None if it is dropped."""

    def add(self, element: Element, depth: int) -> None:
        if element.has("barred"):
            return
        if opening := _section_header(element):
            self.lines.append(Line(opening, element, depth, has_control=True))
            depth += 1
        elif _fits_a_line(element):
            if text := self._line(element):
                self.lines.append(Line(text, element, depth, has_control="@e" in text))
            return
        elif element.interactive:
            self.lines.append(Line(self._head(element), element, depth, has_control=True))
            depth += 1
        first = len(self.lines)
        is_split_record = not (opening or element.interactive) and is_record(element)
        for child in element.children:  # a record's first line is its title, unless it begins with a control
            is_under_a_title = (
                is_split_record and len(self.lines) > first and not self.lines[first].text.startswith("@e")
            )
            self.add(child, depth + 1 if is_under_a_title else depth)

    def _line(self, element: Element) -> str:
        is_row = element.role == "row"
        is_card = bool(element.children) and (is_row or element.interactive or is_record(element))
        self._moved = _field_at_its_label(element) if is_card and not is_row else {}
        text = self._inline(element, in_table=is_row, in_card=is_card)
        if text and is_card and (look := _visual_state(element)):
            text += f" ({look})"
        if tools := self._pending_tools:
            text += f" (on hover, here and in like rows: {', '.join(tools)})"
            self._pending_tools = []
        return text

    def _is_first_mention(self, element: Element, remark: str) -> bool:
        key = (element.name.strip("0123456789"), remark)  # "Line 1" and "Line 2" are the same control
        is_news = bool(remark) and key not in self._mentioned
        self._mentioned.add(key)
        return is_news

    def _inline(self, element: Element, in_table: bool, in_card: bool) -> str:
        if element.has("barred"):  # in a table its words are data
            return clip(element.text, _LONGEST_TEXT) if in_table else ""
        if element.role == "text":
            return self._text(element, in_card)
        if element.role == "img" and not element.interactive:
            return _picture(element, in_table)
        if element.has("on_hover") and element.name in self._common_tools:
            if self._is_first_mention(element, "on hover"):
                self._pending_tools.append(element.name)
            return ""
        if element.interactive and _name_covers_children(element):
            return self._control(element, in_table)
        text = self._joined(element, in_table, in_card)
        if element.interactive:
            return f"{self._head(element)} {text}"
        if (order := element.attributes.get("aria-sort", "none")) != "none":
            text += f" (sorted {order})"
        return f"# {text}" if element.role == "heading" else text

    def _joined(self, holder: Element, in_table: bool, in_card: bool) -> str:
        if len(holder.children) == 1 and not self._moved:
            return self._inline(holder.children[0], in_table, in_card)
        placed = filter(None, (self._moved.get(child, child) for child in holder.children))
        parts = [(child, self._inline(child, in_table, in_card)) for child in placed]
        if any(child.role in CELL_ROLES for child in holder.children):
            return " | ".join(text for _, text in parts).strip()
        parts = [(child, text) for child, text in parts if text]
        if in_table or holder.tag == "p" or holder.role == "heading" or _is_a_pair(holder):
            return " ".join(text for _, text in parts)
        joined = parts[0][1] if parts else ""
        for (before, _), (child, text) in pairwise(parts):
            joined += f" {text}" if _run_together(before, child, in_card) else f" | {text}"
        return joined

    def _text(self, element: Element, in_card: bool) -> str:
        if element.has("label") or element.name in _SEPARATORS:
            return ""
        is_teaser = in_card and len(element.name) > _LONGEST_TEASER and element.closest("clickable", "link") is not None
        text = clip(element.name, _LONGEST_TEASER if is_teaser else _LONGEST_TEXT)
        if (hint := element.attributes.get("hint", text)) != text and self._is_first_mention(element, hint):
            text += f" ({clip(hint, 40)})"
        return f"{text} (struck out)" if element.has("struck") else text

    def _head(self, control: Element) -> str:
        """Returns the prefix for a control's children. It omits a name that would only repeat them."""
        is_named_apart = "text" in control.attributes  # by a label that differs from what it shows
        if control.is_field or is_named_apart:
            return f"{self._control(control, in_table=False)}:"
        return " ".join((control.ref, control.role, *_states(control))) + ":"

    def _control(self, element: Element, in_table: bool) -> str:
        """Renders one control. In a table row, a link drops its role and a checkbox drops a long name."""
        name, attributes = clip(element.name, LONGEST_NAME), element.attributes
        if element.is_toggle:
            mark = "x" if element.has("checked") else " "
            is_named_by_row = (in_table and len(name) > 20) or element.has("borrowed")  # a cell says it
            parts = [f"({mark})" if "radio" in element.role else f"[{mark}]", "" if is_named_by_row else name]
        elif in_table and element.role == "link":
            parts = [name]
        else:
            pressed = "pressed" if element.has("checked") else ""
            parts = [shown_role(element), f'"{name}"' if name else "(no name)", pressed]
            if (
                element.role == "button"
                and name
                and not in_table
                and has_a_few_namesakes(element)
                and not record_of(element)
            ):
                parts.insert(2, place_of(element).strip())  # such as (1 of 2)
        hint = attributes.get("hint") or ("" if element.value else attributes.get("placeholder", ""))
        if hint and fold(hint) != fold(element.name) and self._is_first_mention(element, hint):
            parts.append(f"({clip(hint, 40)})")
        if element.value:
            parts.append(_value(element.value))
        offers = _options_text(element) if element.options or "offers" in attributes else ""
        if offers and self._is_first_mention(element, offers):
            parts.append(offers)
        return " ".join(filter(None, (element.ref, *parts, *_states(element))))


def shown_role(control: Element) -> str:
    kind = control.attributes.get("type", "")
    return kind if kind in ("file", "password", "date", "time") else control.role


def _states(control: Element) -> list[str]:
    return [state for state in _SHOWN_STATES if state in control.states]


def _value(value: str) -> str:
    """Renders a field's value. It keeps line breaks and tabs and reports truncation, since a rewrite needs both."""
    longest = _LONGEST_LINE if "\n" in value else _LONGEST_CARD
    shown = clip(value, longest).replace("\n", "\\n").replace("\t", "\\t")
    return f'= "{shown}"' + (f" (cut from {len(value):,} characters)" if len(value) > longest else "")


def _options_text(control: Element) -> str:
    """Renders the unselected options of a dropdown, or the items of a closed menu."""
    native = [each.label for each in control.options if not each.selected]
    drawn = [each for each in control.attributes.get("offers", "").splitlines() if each != control.value]
    labels = [clip(each, 40) for each in native or drawn if each.strip(" -")]
    more = len(labels) - _MOST_OPTIONS
    comma = "; " if any("," in each for each in labels) else ", "
    listed = comma.join(labels[:_MOST_OPTIONS]) + (f"{comma}+{more}" if more > 0 else "")
    if not listed:
        return ""
    return f"[{listed}]" if control.is_field else f"[menu: {listed}]"


def _picture(element: Element, in_table: bool) -> str:
    name = element.name and f' "{clip(element.name, 80)}"'
    if element.tag == "canvas":
        x, y, width, height = element.box
        return f"{element.ref} canvas{name} {width:g} by {height:g} px at {x:g},{y:g}"
    is_informative = in_table or not element.has("guessed") or element.attributes.get("hint")
    return f"img{name}" if name and is_informative else ""


def _name_covers_children(control: Element) -> bool:
    if not control.children:
        return True
    parts = [each for each in control.walk() if each is not control]
    is_short = len(control.name) <= _LONGEST_CAPTION and sum(each.role == "text" for each in parts) <= 3
    return is_short and control.name == control.text and not any(each.interactive for each in parts)


def _is_a_pair(holder: Element) -> bool:
    """Returns True if the element holds just a key and its value, side by side."""
    if len(holder.children) != 2 or any(each.role != "text" for each in holder.children):
        return False
    key, value = holder.children
    is_key = key.name.endswith(":") or (
        key.has("bold") and not value.has("bold") and key.box.gap(value.box) < 2 * _WORD_GAP_PX
    )
    return is_key and "hint" not in key.attributes and value.box.y < key.box.bottom


def _run_together(one: Element, other: Element, in_card: bool) -> bool:
    """Returns True if two neighbours need no `|` between them."""
    if one.role == other.role == "text" or one.children or other.children:
        return False
    in_a_sentence = "link" in (one.role, other.role) and one.box.gap(other.box) < _WORD_GAP_PX
    return in_a_sentence or not in_card or (one.interactive and other.interactive)


def _field_at_its_label(holder: Element) -> dict[Element, Element | None]:
    """Moves a card's only field to its label's place, as in "label, help, switch", and drops text that repeats its name."""
    parts = [each for each in holder.walk() if each.is_field or "label" in each.states]
    if not (len(parts) == 2 and parts[0].role == "text" and parts[1].is_field and not parts[1].children):
        return {}
    label, field = parts
    titles = (each for each in holder.walk() if each.role == "text" and each.name == field.name)
    return dict.fromkeys((*titles, field)) | {label: field}


def _visual_state(record: Element) -> str:
    """Returns the state, such as unread, that a row shows only through its classes or bold type."""
    classes = _STATE_CLASS.findall(record.attributes.get("class", ""))
    named = [each for each in classes if each in lexicon("icons")["row_states"] and each not in fold(record.text)]
    return ", ".join(named) or ("bold" if _stands_out(record) else "")


def _stands_out(record: Element) -> bool:
    """Returns True if the record is bold while others in its list are not, as unread mail is."""
    if record.box.width < 8 * record.box.height or not _begins_in_bold(record) or len(cells(record)) < 3:
        return False
    others = [each for each in twins(record)[:100] if each.children[0].role != "columnheader"]
    return record in others and len(others) > 3 and not all(map(_begins_in_bold, others))


@per_element
def _begins_in_bold(record: Element) -> bool:
    return next((each.has("bold") for each in record.walk() if each.role == "text"), False)


def _section_header(element: Element) -> str:
    """Returns the header line of a form, dialog, frame, table or scrolling panel, or "" for any other element."""
    if element.interactive or not (element.scroll or element.role in _SECTION_ROLES):
        return ""
    head = header_row(element) if element.role == "table" else None
    if element.role == "table" and not head and not element.scroll:
        return ""
    kind = element.role if element.role in _SECTION_ROLES else "panel"
    text = f"{kind} {element.ref}" + (f' "{clip(element.name, 60)}"' if element.name else "")
    if head:
        text += f", {int(element.attributes.get('rows', len(rows(element)))) - 1} rows"
    if scroll := element.scroll:
        text += f", scrolled {scroll.y:,} of {scroll.max_y:,} px" if scroll.max_y else ""
        text += f", scrolled {scroll.x:,} of {scroll.max_x:,} px sideways" if scroll.max_x else ""
    return f"{text}:"


def _fits_a_line(element: Element) -> bool:
    """Returns True for a heading, a row, a paragraph, a simple card, or whatever the page itself draws on one line."""
    if not element.children or element.role == "heading":
        return True
    if element.role == "page" or len(element.text) > _LONGEST_LINE:
        return False
    if element.role == "row":
        return not any(each.role in ("table", "frame") or each.scroll for each in element.walk())
    is_tall = any(element.box.height >= 2 * each.box.height for each in element.children if not each.has("on_hover"))
    if is_tall and not (element.tag == "p" or element.interactive or is_record(element)):
        return False  # which spares most of the page's wrappers a walk
    parts = [each for each in element.walk() if "on_hover" not in each.states]
    if any(each.role in _SECTION_ROLES or each.scroll for each in parts):
        return False
    if element.tag == "p" and not any(each.is_field for each in parts):
        return True
    if (element.interactive or is_record(element)) and _is_a_simple_card(parts):
        return True
    is_one_line_high = element.box.height < 2 * min(each.box.height for each in parts)
    return is_one_line_high and len(element.text) <= _LONGEST_CARD and all(each.role != "heading" for each in parts)


def _is_a_simple_card(parts: list[Element]) -> bool:
    """Returns True for a card with few controls and no substantial list of its own. `parts` begins with the card."""
    card = parts[0]
    controls = [each for each in parts if each.interactive]
    fields = [each for each in controls if each.is_field]
    is_one_question = len(fields) < 2 or (len(fields) < 4 and all(each.role == "radio" for each in fields))
    if len(controls) > _MOST_CONTROLS_IN_A_CARD or not (is_one_question or card.box.height < _TALLEST_ROW_PX):
        return False
    inner = (twins(each) for each in parts[1:] if each.children and is_record(each))
    has_a_list = any(len(each) > 1 and each[1].box.centre.y > each[0].box.bottom for each in inner)
    if not has_a_list:
        return True
    return len(controls) <= 3 if card.interactive else len(parts) <= 12 and len(controls) <= 1
