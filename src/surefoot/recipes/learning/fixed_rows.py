"""Telling the rows that lay out an application's own controls from the records of its data, by what a run saw."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from surefoot.core.outcome import Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold, mentions
from surefoot.extraction.facts import facts_in
from surefoot.grounding.results import main_records
from surefoot.perception.context import cell_texts, cells, column_title, header_row, identity, record_of, twins


def row_worked_in(step: Step, page: Snapshot | None) -> Element | None:
    named = (each for each in page.elements if each.name == step.target.name) if page and step.target else ()
    return next((record_of(each) for each in named if identity(each) == step.target), None)


def is_a_fact(label: object, page: Snapshot | None) -> bool:
    """A row of a form, or of one record's details, is known by its label, which is no data."""
    facts = facts_in(page.root) if page and isinstance(label, str) else []
    return any(fold(each.label) == fold(str(label)) for each in facts)


def is_a_head(row: Element) -> bool:
    table = row.closest("table")
    return table is not None and header_row(table) is row


def is_a_line_of_a_form(row: Element) -> bool:
    """It says one thing, and stands among labelled fields without being built like them. A list's rows are all alike."""
    labels = {_label_of_a_field(each) for each in twins(row)} - {""}
    holds_a_field = any(each.is_field and not each.is_toggle for each in row.walk())
    return len(cells(row)) == 1 and len(labels) > 1 and not (holds_a_field or column_title(cells(row)[0]))


def _label_of_a_field(row: Element) -> str:
    is_filled_in = any(each.is_field and not each.is_toggle for each in row.walk())
    return next((each.name for each in row.walk() if each.has("label")), "") if is_filled_in else ""


def heads_its_row_on_every_record(label: object, row: Element, other_pages: Iterable[Snapshot]) -> bool:
    """Another record's page had the same rows under the same first words, with other things in them."""
    here = [[each.text for each in cells(twin)] for twin in twins(row) if cells(twin)]
    if not (isinstance(label, str) and fold(cells(row)[0].text) == fold(label) and len(here) > 2):
        return False
    for page in other_pages:
        others = (record_of(each) for each in page.elements if each.name == cells(row)[0].text)
        for other in filter(None, others):
            there = [[each.text for each in cells(twin)] for twin in twins(other) if cells(twin)]
            if there != here and [each[0] for each in there] == [each[0] for each in here]:
                return True
    return False


def leads_to_a_section(name: str, row: Element, then: Snapshot | None, earlier: Iterable[Snapshot]) -> bool:
    """An index's row has only links, which say nothing to choose it by, and opens a list at an address with no id.

    If an earlier page told of it in its text, as in "On duty: Petra", it may have been chosen by that.
    """
    own = next((each for each in cells(row) if each.text == name and each.role == "link"), None)
    shared = {text for each in twins(row) if each is not row for text in cell_texts(each)}
    if not (own and then and all(each is own or (each.role == "link" and each.text in shared) for each in cells(row))):
        return False
    address = urlsplit(own.attributes.get("href", ""))
    if re.search(r"\d", f"{address.path}{address.query}{address.fragment}") or len(main_records(then)) < 2:
        return False
    texts = (each for page in earlier for each in page.elements if each.role == "text" and not each.closest("heading"))
    return not any(mentions(each.name, name) for each in texts)
