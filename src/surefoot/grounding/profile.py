"""All that an element can be called by: its own names, and the words around it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import spaced
from surefoot.grounding import weights
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.names import TELLING_TYPES
from surefoot.grounding.terms import Term, terms
from surefoot.perception.columns import column_title, header_row
from surefoot.perception.context import form_of, heading_of, title_of
from surefoot.perception.labels import icon_words
from surefoot.perception.records import cell_texts, is_record, record_of

_SMALL_GROUP = 160
_IDENTIFIERS = ("name", "id", "data-testid")
_PLUMBING = re.compile(r"\b(?:form \d+|items? \d+|id|txt|btn|input|field) (?=\w)")
_COUNT_OR_SHORTCUT = re.compile(
    r"(.+?) ?(?:[(\[] ?(?:\d+|\w) ?[)\]]|[(\[]?(?:\b(?:ctrl|alt|shift|cmd) ?[-+]|[⌘⌥⇧]).*)", re.I
)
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
    name = Alias(element.name, "name", weights.GUESSED_NAME if element.has("guessed") else 1.0)
    found = [] if _is_shown_by_its_id(element) else [name]
    if element.interactive:
        found += _aliases_of_a_control(element)
    if element.is_field:
        found += _aliases_of_a_field(element)
    return [each for each in found if each.text]


def _is_shown_by_its_id(field: Element) -> bool:
    """An id that stands in for a missing label is still only an id: no person reads it."""
    if not (field.is_field and field.has("guessed")):
        return False
    name, *ids = (spaced(field.attributes.get(each, "")) for each in _IDENTIFIERS)
    return field.name in ids and field.name != name


def _aliases_of_a_control(control: Element) -> Iterator[Alias]:
    said = control.attributes.get
    if trimmed := _COUNT_OR_SHORTCUT.fullmatch(control.name):
        yield Alias(trimmed[1], "name without its count or shortcut", weights.TRIMMED_NAME)
    for source in ("text", "placeholder", "title", "hint", "unseen"):
        yield Alias(said(source, ""), source, weights.SHOWN_BESIDE_NAME)
    for source in _IDENTIFIERS:
        yield Alias(_PLUMBING.sub("", spaced(said(source, ""))), f"{source} attribute", weights.IDENTIFIER)
    yield Alias(icon_words(control), "icon", weights.PICTURE_OR_CHOICE)
    yield Alias(said("remembered", ""), "memory", weights.PURPOSE)
    for part in control.walk():
        if part.role == "text" and next(each for each in part.ancestors() if each.interactive) is control:
            yield Alias(part.name, "text", weights.SHOWN_BESIDE_NAME)


def _aliases_of_a_field(field: Element) -> Iterator[Alias]:
    if field.role == "combobox" and not field.has("editable"):
        yield Alias(field.value or "", "choice", weights.PICTURE_OR_CHOICE)
    if (kind := field.attributes.get("type", "")) in TELLING_TYPES:
        yield Alias(kind, "type", weights.PURPOSE)
    if (purpose := field.attributes.get("autocomplete", "off")) not in ("on", "off"):
        yield Alias(spaced(purpose.replace("cc-", "card ")), "autocomplete", weights.PURPOSE)
    yield Alias(_button_beside(field), "the button beside it", weights.PURPOSE)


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
    yield Surrounding(terms(head.text if head else ""), "columns", weights.OTHER_COLUMN)
    yield Surrounding(terms(element.value or ""), "value", weights.VALUE_OR_TITLE, exact=True)
    weight = weights.CLOSE_BY
    for holder in element.ancestors():
        if holder is not record and len(holder.text) <= _SMALL_GROUP and not _holds_others_like(holder, element):
            yield Surrounding(terms(_said_by(holder)), "what is beside it", weight, exact=True)
        yield Surrounding(terms(holder.name or _leading_text(holder, element)), "section", weight)
        yield Surrounding(terms(_LANDMARK_WORDS.get(holder.role, "")), holder.role, weight)
        if holder.role in ("form", "dialog", "frame", "navigation"):
            yield Surrounding(terms(f"{title_of(holder)} {heading_of(holder)}"), holder.role, weight)
        weight = max(weights.FAR_OUT, weight - weights.A_STEP_OUT)
    yield Surrounding(terms(heading_of(element)), "heading", weights.HEADING)
    yield Surrounding(terms(spaced(element.attributes.get("class", ""))), "class", weights.FAR_OUT)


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
