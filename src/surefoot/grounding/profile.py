"""All that an element can be called by: its own names, and the words around it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import spaced
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.terms import Term, terms
from surefoot.perception.context import (
    cell_texts,
    column_title,
    form_of,
    header_row,
    heading_of,
    is_record,
    record_of,
    title_of,
)

_SMALL_GROUP = 160
_IDENTIFIERS = ("name", "id", "data-testid")
_PLUMBING = re.compile(r"\b(?:form \d+|items? \d+|id|txt|btn|input|field) (?=\w)")
_COUNTED = re.compile(r"(.+?) ?\( ?\d+ ?\)")
_LANDMARK_WORDS = {
    "navigation": "menu navigation nav sidebar",
    "banner": "header top",
    "contentinfo": "footer bottom",
    "complementary": "sidebar side",
    "dialog": "dialog modal popup window",
    "menu": "menu",
    "form": "form",
    "table": "table list",
    "columnheader": "header top all rows column",
}


@dataclass(frozen=True, slots=True)
class Alias:
    text: str
    source: str
    weight: float


@dataclass(frozen=True, slots=True)
class Surrounding:
    terms: tuple[Term, ...]
    source: str
    weight: float
    exact: bool = False


@per_element
def aliases(element: Element) -> list[Alias]:
    attributes = element.attributes
    found = [Alias(element.name, "name", 0.97 if element.has("guessed") else 1.0)]
    if element.interactive:
        if counted := _COUNTED.fullmatch(element.name):
            found.append(Alias(counted[1], "name without its count", 0.96))
        found += (Alias(attributes.get(name, ""), name, 0.95) for name in ("text", "placeholder", "title"))
        found += (
            Alias(_PLUMBING.sub("", spaced(attributes.get(name, ""))), f"{name} attribute", 0.8)
            for name in _IDENTIFIERS
        )
        found.append(Alias(attributes.get("icon", ""), "icon", 0.9))
        found.append(Alias(attributes.get("remembered", ""), "memory", 0.85))
        found += (Alias(each.name, "text", 0.95) for each in element.walk() if each.role == "text")
    if element.is_field:
        kind = attributes.get("type", "")
        found.append(
            Alias(
                kind if kind in ("email", "password", "tel", "url", "search", "date", "time", "file") else "",
                "type",
                0.85,
            )
        )
        purpose = attributes.get("autocomplete", "off")
        found.append(
            Alias("" if purpose in ("on", "off") else spaced(purpose.replace("cc-", "card ")), "autocomplete", 0.85)
        )
        found.append(Alias(_button_beside(element), "the button beside it", 0.85))
    return [each for each in found if each.text]


def _button_beside(field: Element) -> str:
    """A box that is alone in its form is known by the form's button."""
    form = form_of(field)
    controls = [each for each in form.walk() if each.interactive] if form and len(form.text) < 60 else []
    return next((each.name for each in controls if each.has("submits")), "") if len(controls) == 2 else ""


@per_element
def names_a_record(element: Element) -> bool:
    """Whether its name is data, to be matched exactly, and not a label."""
    record = record_of(element)
    if not record or element.closest("navigation", "menu"):
        return False
    return element.name in cell_texts(record) or element is record


@per_element
def shown_in(container: Element) -> str:
    """Its text, with what its fields hold."""
    return " ".join([container.text, *(each.value for each in container.walk() if each.value)])


@per_element
def surroundings(element: Element) -> list[Surrounding]:
    """Nearest first."""
    return [each for each in _surroundings(element) if each.terms]


def _surroundings(element: Element) -> Iterator[Surrounding]:
    record = record_of(element)
    if record:
        yield Surrounding(terms(_said_by(record)), "row", 1.0, exact=True)
    yield Surrounding(terms(column_title(element)), "column", 1.0)
    head = (table := element.closest("table")) and header_row(table)
    yield Surrounding(terms(head.text if head else ""), "columns", 0.95)
    yield Surrounding(terms(element.value or ""), "value", 0.9, exact=True)
    weight = 0.98
    for holder in element.ancestors():
        if holder is not record and len(holder.text) <= _SMALL_GROUP and not _holds_others_like(holder, element):
            yield Surrounding(terms(_said_by(holder)), "what is beside it", weight, exact=True)
        yield Surrounding(terms(holder.name or _leading_text(holder, element)), "section", weight)
        yield Surrounding(terms(_LANDMARK_WORDS.get(holder.role, "")), holder.role, weight)
        if holder.role in ("form", "dialog", "frame", "navigation"):
            yield Surrounding(terms(f"{title_of(holder)} {heading_of(holder)}"), holder.role, weight)
        weight = max(0.85, weight - 0.03)
    yield Surrounding(terms(heading_of(element)), "heading", 0.93)
    yield Surrounding(terms(spaced(element.attributes.get("class", ""))), "class", 0.85)


@per_element
def _said_by(holder: Element) -> str:
    """Without its buttons: in "Delete in Bob's row", Bob's link is not meant just because a Delete stands beside it."""
    leaves = (
        each for each in holder.walk() if not each.children and each.role != "button" and not looks_like_commit(each)
    )
    told = (each.value or each.text or (each.name if each.is_field else "") for each in leaves)
    return " ".join(each for each in told if record_of(holder) or not is_a_sentence(each))


def is_a_sentence(text: str) -> bool:
    """Help text often repeats the very words of a step, and says nothing of which thing they mean."""
    return text.endswith(".") and len(text.split()) > 4


def _leading_text(holder: Element, element: Element) -> str:
    """A group's first words are its title, unless they are those of a record in it."""
    first = holder.children[0]
    if element.within(first) or len(first.text) > 60 or (first.children and is_record(first)) or first.role == "row":
        return ""
    return "" if (first.interactive and first.role == element.role) or is_a_sentence(first.text) else first.text


def _holds_others_like(holder: Element, element: Element) -> bool:
    """Alice's Delete button is not "beside Bob" because one short list holds them both."""
    record = record_of(element)
    return any(
        each is not element
        and each.role == element.role
        and (each.name == element.name or record_of(each) is not record)
        for each in holder.walk()
    )
