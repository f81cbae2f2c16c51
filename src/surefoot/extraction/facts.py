"""Finds labelled facts, such as "Weight: 50 g", in form fields, table cells, definition lists and plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, per_element
from surefoot.extraction.label_matching import best_label, likeness, listed
from surefoot.extraction.tables import cell_text, labelled_cells
from surefoot.extraction.text import joined, own_words, parts, same_line, shown, value_parts
from surefoot.extraction.values import MONEY
from surefoot.perception.columns import columns, header_row
from surefoot.perception.context import title_of

_LONGEST_LABEL = 50
_LONGEST_VALUE = 400
_LONGEST_NEIGHBOUR = 120
_INLINE = re.compile(r"([^\W\d][^:.!?]{0,40}):\s+(\S.*)")
_BETWEEN_FACTS = re.compile(r"\s+[|·•]\s+|[,;.]\s+(?=[A-Z][\w ]{0,25}:\s)")


@dataclass(frozen=True, eq=False)
class Fact:
    label: str
    value: str
    element: Element
    """It is the element that holds the value."""
    pieces: tuple[Element, ...]
    stated: bool = True
    """It is false if only the layout suggests that the label and the value belong together."""


@per_element
def facts_in(root: Element) -> list[Fact]:
    """Returns the facts outside the menus. The surest finders go first, and each element serves only one of them."""
    found: list[Fact] = []
    used: set[Element] = set()
    menus = {inner for each in root.walk() if each.role in ("navigation", "search", "menu") for inner in each.walk()}
    content = [each for each in root.walk() if each not in menus]
    holders = [each for each in content if each.children]
    for finder in (_fields, _cells, _terms, _colons, _neighbours):
        for element in content if finder is _fields else holders:
            for fact in finder(element):
                if fact.label and len(fact.label) <= _LONGEST_LABEL * 2 and used.isdisjoint(fact.pieces):
                    found.append(fact)
                    may_hold_more = finder is _colons and len(fact.pieces) == 1  # as "Size: M | Colour: red" does
                    used.update(() if may_hold_more else fact.pieces)
        used.update(piece for fact in found for piece in fact.pieces)
    order = {element: at for at, element in enumerate(root.walk())}
    return sorted(found, key=lambda fact: order[fact.element])


def record_in(root: Element) -> dict[str, str]:
    """Returns a detail page's facts by label, with its heading as "name". A label that has two values is left out."""
    values: dict[str, set[str]] = {}
    for fact in facts_in(root):
        values.setdefault(fact.label, set()).add(fact.value)
    record = {label: found.pop() for label, found in values.items() if len(found) == 1}
    if (heading := main_heading(root)) and not any(likeness("name", label) for label in values):
        record["name"] = heading
    prices = [each.name for each in parts(root) if MONEY.fullmatch(each.name) and not each.has("struck")]
    if len(prices) == 1 and prices[0] not in (each.value for each in facts_in(root) if each.stated):
        record.setdefault("price", prices[0])
    return record


def main_heading(root: Element) -> str:
    headings = [each.text for each in root.walk() if each.tag == "h1" and not each.closest("banner")]
    return headings[0] if len(headings) == 1 else ""


def facts_named(words: str, root: Element) -> dict[str, str]:
    """Returns the facts that the words list, or nothing unless all of them are there."""
    record = record_in(root)
    labels = [
        best_label(each, list(record)) for each in ([words] if best_label(words, list(record)) else listed(words))
    ]
    return {label: record[label] for label in labels if label} if all(labels) else {}


def _fact(label: Element, values: list[Element], stated: bool = True) -> Fact:
    pieces = (*label.walk(), *(each for value in values for each in value.walk()))
    return Fact(shown(label).strip(" :*"), ", ".join(filter(None, map(cell_text, values))), values[0], pieces, stated)


def _fields(element: Element) -> Iterator[Fact]:
    if not element.is_field or element.is_password or element.is_file or element.role == "searchbox":
        return
    if lexicon("page")["search"].begins(element.name):
        return
    table = element.closest("table")
    if table and header_row(table):
        return
    if element.role == "radio":
        if element.has("checked"):
            yield Fact(title_of(element.closest("group", "radiogroup")), element.name, element, (element,))
    else:
        value = str(element.has("checked")).lower() if element.is_toggle else element.value or ""
        yield Fact(element.name.strip(" :*"), value, element, (element,))


def _cells(element: Element) -> Iterator[Fact]:
    table = element.closest("table") if element.role == "row" else None
    if not table or header_row(table):
        return
    cells = list(dict.fromkeys(columns(element)))
    pairs = labelled_cells(element)
    for label, value in pairs or ([(cells[0], cells[1])] if len(cells) == 2 else []):
        if len(value.text) <= _LONGEST_VALUE and len(label.text) <= _LONGEST_LABEL:
            yield _fact(label, [value], stated=bool(pairs))


def _terms(element: Element) -> Iterator[Fact]:
    for at, child in enumerate(element.children):
        if child.role == "term":
            after = (element.children[each] for each in range(at + 1, len(element.children)))
            if definitions := [*takewhile(lambda each: each.role == "definition", after)]:
                yield _fact(child, definitions)


def _colons(element: Element) -> Iterator[Fact]:
    """Yields facts written as `Label: value` in one text, or as `Label:` followed by the value's elements."""
    for at, child in enumerate(element.children):
        text = own_words(child) if child.role == "text" else ""
        if text.endswith(":") and len(text) <= _LONGEST_LABEL and (after := element.children[at + 1 : at + 6]):
            line = [after[0]]
            for each in after[1:]:
                if not same_line(after[0], each) or ":" in each.text or each.role == "button":
                    break
                line.append(each)
            value = joined(value_parts(*line)) or cell_text(after[0])
            if len(value) <= _LONGEST_VALUE and not value.endswith(":"):
                yield Fact(text.strip(" :*"), value, after[0], _fact(child, line).pieces)
        elif ": " in text and len(text) <= _LONGEST_VALUE:
            for phrase in _BETWEEN_FACTS.split(text):
                if (found := _INLINE.fullmatch(phrase)) and len(found[1].split()) <= 4:
                    yield Fact(found[1].strip(), found[2], child, (child,))


def _neighbours(element: Element) -> Iterator[Fact]:
    """Yields a short label and a value that are alone in a box or on a line. A figure may stand above its label."""
    children = element.children
    if element.role in ("row", "table", "list", "heading", "navigation"):
        return
    for at, (first, second) in enumerate(pairwise(children)):
        neighbours = children[max(0, at - 1) : at + 3]
        if len(children) > 2 and [each for each in neighbours if same_line(first, each)] != [first, second]:
            continue
        label, value = (second, first) if _is_figure(first) and not _is_figure(second) else (first, second)
        is_short = len(value.text) <= _LONGEST_NEIGHBOUR and len(label.text.split(maxsplit=5)) <= 5
        if not is_short or value.text == "*" or _is_figure(label):  # a star only marks a required field
            continue
        if len(value_parts(label)) != 1 or len(value_parts(value)) != 1:
            continue
        is_a_plain_label = not (parts(label)[0].interactive or parts(label)[0].has("struck"))
        if is_a_plain_label and parts(value)[0].role != "button":
            yield _fact(label, [value], stated=False)


def _is_figure(element: Element) -> bool:
    return re.fullmatch(r"\W{0,2}\d[\d\s.,:/-]*\S{0,3}", element.text) is not None
