"""A snapshot as lines of text. A row or a card keeps to one line."""

from __future__ import annotations

from dataclasses import dataclass

from surefoot.core.allocation import collector_paused
from surefoot.core.snapshot import CELL_ROLES, Element, per_element
from surefoot.core.text import clip
from surefoot.perception.context import header_row, is_record, rows

_LONGEST_TEXT = 300
_LONGEST_CARD = 200
_LONGEST_PARAGRAPH = 600
_MOST_OPTIONS = 8
_SHOWN_STATES = ("disabled", "readonly", "required", "invalid", "selected", "current", "expanded", "collapsed")
_SEPARATORS = frozenset("|/·•›»")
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
    found: list[Line] = []
    with collector_paused():
        _add_lines(element, 0, found)
    return found


def _add_lines(element: Element, depth: int, found: list[Line]) -> None:
    if element.has("barred"):
        return
    if opening := _opening(element):
        found.append(Line(opening, element, depth, has_control=True))
        depth += 1
    elif _fits_a_line(element):
        if text := _inline(element, terse=element.role == "row"):
            found.append(Line(text, element, depth, has_control="@e" in text))
        return
    elif element.interactive:
        found.append(Line(_control(element, terse=False), element, depth, has_control=True))
        depth += 1
    for child in element.children:
        _add_lines(child, depth, found)


def _opening(element: Element) -> str:
    """The line that stands above a section's own lines."""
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
    if not element.children or element.role == "heading":
        return True
    if element.role == "row":
        return (
            not any(each.role in ("table", "frame") or each.scroll for each in element.walk())
            and len(element.text) < 600
        )
    is_paragraph = element.tag == "p"
    if element.role == "page" or len(element.text) > (_LONGEST_PARAGRAPH if is_paragraph else _LONGEST_CARD):
        return False
    parts = list(element.walk())
    if any(
        each.role in _SECTION_ROLES or each.scroll or (each.role == "heading" and not is_record(element))
        for each in parts
    ):
        return False
    if is_paragraph and not any(each.is_field for each in parts):
        return True
    one_line_high = element.box.height < 2 * min(each.box.height for each in parts)
    return one_line_high or (is_record(element) and sum(each.interactive for each in parts) <= 4 and len(parts) <= 12)


def _inline(element: Element, terse: bool) -> str:
    if element.has("barred"):  # in a table its words are data
        return clip(element.text, _LONGEST_TEXT) if terse else ""
    if element.role == "text":
        return "" if element.has("label") or element.name in _SEPARATORS else clip(element.name, _LONGEST_TEXT)
    if element.role == "img":
        return f'img "{clip(element.name, 80)}"' if element.name and (terse or not element.has("guessed")) else ""
    if element.interactive and not element.children:
        return _control(element, terse)
    parts = [_inline(child, terse) for child in element.children]
    if any(child.role in CELL_ROLES for child in element.children):
        text = " | ".join(parts).strip()
    else:
        text = (" | " if not terse and element.tag != "p" and is_record(element) else " ").join(filter(None, parts))
    if element.interactive:
        return f"{element.ref} {element.role} {text or element.name}"
    return f"# {text}" if element.role == "heading" else text


def _control(element: Element, terse: bool) -> str:
    """In a table row a link needs no role, and a tick box no name."""
    name = clip(element.name, 100)
    if element.is_toggle:
        mark = "x" if element.has("checked") else " "
        parts = [f"({mark})" if "radio" in element.role else f"[{mark}]", "" if terse and len(name) > 20 else name]
    elif terse and element.role == "link":
        parts = [name]
    else:
        kind = element.attributes.get("type", "")
        role = kind if kind in ("file", "password", "date", "time") else element.role
        parts = [role, name and f'"{name}"', "pressed" if element.has("checked") else ""]
    if element.value:
        parts.append(f'= "{clip(" ".join(element.value.split()), 200)}"')
    if element.options:
        labels = [clip(each.label, 40) for each in element.options if each.label.strip(" -") and not each.selected]
        more = len(labels) - _MOST_OPTIONS
        parts.append(f"[{', '.join(labels[:_MOST_OPTIONS])}{f', +{more}' if more > 0 else ''}]" if labels else "")
    parts += (state for state in _SHOWN_STATES if state in element.states)
    return " ".join(filter(None, (element.ref, *parts)))
