"""Collects the words by which a user might refer to an element, for fuzzy ranking.

Aliases are the element's own names, such as its label, placeholder or icon. Surroundings are the text near it, such as
its row, column or heading. Each has a weight from `weights.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import spaced
from surefoot.grounding import weights
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.names import DESCRIPTIVE_INPUT_TYPES, without_count_or_shortcut
from surefoot.grounding.terms import Term, terms
from surefoot.perception.columns import column_title, header_row
from surefoot.perception.context import form_of, heading_of, title_of
from surefoot.perception.labels import icon_words
from surefoot.perception.records import cell_texts, is_record, record_of

_MAX_GROUP_TEXT = 160
_IDENTIFIERS = ("name", "id", "data-testid")
_ID_BOILERPLATE = re.compile(r"\b(?:form \d+|items? \d+|id|txt|btn|input|field) (?=\w)")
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
    """If true, synonyms and near spellings do not match these terms, since they may be data: Hales is not Hale."""


@per_element
def aliases(element: Element) -> list[Alias]:
    name = Alias(element.name, "name", weights.GUESSED_NAME if element.has("guessed") else 1.0)
    found = [] if _is_named_by_its_id(element) else [name]
    if element.interactive:
        found += _aliases_of_a_control(element)
    if element.is_field:
        found += _aliases_of_a_field(element)
    return [each for each in found if each.text]


def _is_named_by_its_id(field: Element) -> bool:
    """Returns whether the field's name is only its id, used for lack of a label. No user sees that name."""
    if not (field.is_field and field.has("guessed")):
        return False
    name, *ids = (spaced(field.attributes.get(each, "")) for each in _IDENTIFIERS)
    return field.name in ids and field.name != name


def _aliases_of_a_control(control: Element) -> Iterator[Alias]:
    attribute = control.attributes.get
    if (trimmed := without_count_or_shortcut(control.name)) != control.name:
        yield Alias(trimmed, "name without its count or shortcut", weights.TRIMMED_NAME)
    # The snapshot adds "hint", such as a tooltip, and "unseen", the words inside a control that shows no caption.
    for source in ("text", "placeholder", "title", "hint", "unseen"):
        yield Alias(attribute(source, ""), source, weights.SHOWN_BESIDE_NAME)
    for source in _IDENTIFIERS:
        yield Alias(_ID_BOILERPLATE.sub("", spaced(attribute(source, ""))), f"{source} attribute", weights.IDENTIFIER)
    yield Alias(icon_words(control), "icon", weights.ICON_OR_CHOICE)
    yield Alias(attribute("remembered", ""), "memory", weights.PURPOSE)  # words that found it in an earlier run
    for part in control.walk():
        if part.role == "text" and next(each for each in part.ancestors() if each.interactive) is control:
            yield Alias(part.name, "text", weights.SHOWN_BESIDE_NAME)


def _aliases_of_a_field(field: Element) -> Iterator[Alias]:
    if field.role == "combobox" and not field.has("editable"):
        yield Alias(field.value or "", "choice", weights.ICON_OR_CHOICE)
    if (kind := field.attributes.get("type", "")) in DESCRIPTIVE_INPUT_TYPES:
        yield Alias(kind, "type", weights.PURPOSE)
    if (purpose := field.attributes.get("autocomplete", "off")) not in ("on", "off"):
        yield Alias(spaced(purpose.replace("cc-", "card ")), "autocomplete", weights.PURPOSE)
    yield Alias(_button_beside(field), "the button beside it", weights.PURPOSE)


def _button_beside(field: Element) -> str:
    """Returns the caption of the submit button, if the field and that button are the only controls in their form."""
    form = form_of(field)
    controls = [each for each in form.walk() if each.interactive] if form and len(form.text) < 60 else []
    return next((each.name for each in controls if each.has("submits")), "") if len(controls) == 2 else ""


@per_element
def names_a_record(element: Element) -> bool:
    """Returns whether the element's name is a record's data, which must match exactly, and not a label."""
    record = record_of(element)
    if not record or element.closest("navigation", "menu"):
        return False
    return element.name in cell_texts(record) or element is record


@per_element
def shown_in(container: Element) -> str:
    """Returns the container's text, with the values of its fields."""
    return " ".join([container.text, *(each.value for each in container.walk() if each.value)])


@per_element
def surroundings(element: Element) -> list[Surrounding]:
    """Returns the text around the element, nearest first."""
    return [each for each in _surroundings(element) if each.terms]


def _surroundings(element: Element) -> Iterator[Surrounding]:
    record = record_of(element)
    if record:
        yield Surrounding(terms(_text_without_buttons(record)), "row", 1.0, exact=True)
    yield Surrounding(terms(column_title(element)), "column", 1.0)
    head = (table := element.closest("table")) and header_row(table)
    yield Surrounding(terms(head.text if head else ""), "columns", weights.OTHER_COLUMN)
    yield Surrounding(terms(element.value or ""), "value", weights.VALUE_OR_TITLE, exact=True)
    weight = weights.CLOSE_BY
    for container in element.ancestors():
        if (
            container is not record
            and len(container.text) <= _MAX_GROUP_TEXT
            and not _holds_others_like(container, element)
        ):
            yield Surrounding(terms(_text_without_buttons(container)), "what is beside it", weight, exact=True)
        yield Surrounding(terms(container.name or _leading_text(container, element)), "section", weight)
        yield Surrounding(terms(_LANDMARK_WORDS.get(container.role, "")), container.role, weight)
        if container.role in ("form", "dialog", "frame", "navigation"):
            yield Surrounding(terms(f"{title_of(container)} {heading_of(container)}"), container.role, weight)
        weight = max(weights.DISTANT, weight - weights.DECAY_PER_ANCESTOR)
    yield Surrounding(terms(heading_of(element)), "heading", weights.HEADING)
    yield Surrounding(terms(spaced(element.attributes.get("class", ""))), "class", weights.DISTANT)


@per_element
def _text_without_buttons(container: Element) -> str:
    """Returns a container's text without its buttons, so that "Delete in Bob's row" does not match Bob's link."""
    leaves = (
        each for each in container.walk() if not each.children and each.role != "button" and not looks_like_commit(each)
    )
    texts = (each.value or each.text or (each.name if each.is_field else "") for each in leaves)
    return " ".join(each for each in texts if record_of(container) or not _is_a_sentence(each))


def _is_a_sentence(text: str) -> bool:
    """Returns whether the text looks like help text, which often repeats a target's words without identifying it."""
    return text.endswith(".") and len(text.split()) > 4


def _leading_text(container: Element, element: Element) -> str:
    """Returns a group's first text as its title, unless that text belongs to a record in the group."""
    first = container.children[0]
    if element.within(first) or len(first.text) > 60 or (first.children and is_record(first)) or first.role == "row":
        return ""
    return "" if (first.interactive and first.role == element.role) or _is_a_sentence(first.text) else first.text


def _holds_others_like(container: Element, element: Element) -> bool:
    """Returns whether the container has similar elements. Alice's Delete is not beside Bob because one list has both."""
    record = record_of(element)
    return any(
        each is not element
        and each.role == element.role
        and (each.name == element.name or record_of(each) is not record)
        for each in container.walk()
    )
