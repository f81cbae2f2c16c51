"""A list's own filters: those that a question names, and those that may be hiding records from it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold, spaced, stems, words
from surefoot.extraction import paging
from surefoot.extraction.answers.matching import run_of, values_in
from surefoot.extraction.answers.question import Question
from surefoot.extraction.label_matching import best_label, found_in, telling
from surefoot.extraction.rows import Table
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.query import read_query
from surefoot.grounding.terms import terms
from surefoot.perception.context import columns, form_of

_TALLY = re.compile(r"\s*\(?\b\d+\)?$|^\d+\s+")


@dataclass(frozen=True)
class Choice:
    action: str
    params: dict[str, Any]
    words: str
    """What of the question it deals with: the value, and the filter's own name."""


def view_named(question: Question, page: Snapshot, given: str) -> Choice | None:
    """The link that the question quotes, as in: the "Show All" list."""
    quoted = {fold(each) for each in read_query(question.text).quoted if fold(each) not in fold(given)}
    named = (each for each in page.controls if each.role in ("link", "tab") and fold(each.name) in quoted)
    link = next((each for each in named if not looks_like_commit(each) and question.form != "fact"), None)
    return Choice("click", {"target": link}, link.name) if link else None


def _is_named(question: Question, label: str, given: str) -> bool:
    """A filter is used only for a plain value: "not paid" and "paid or shipped" are left to the rows."""
    run = run_of(question, terms(_TALLY.sub("", label)))
    if not run or question.needed.isdisjoint(run) or {*stems(question.phrase({*run}))} <= {*stems(given)}:
        return False
    return not (question.places_of("negation") or "or" in question.said)


def _label_of(field: Element) -> str:
    """In a form laid out as a table, a field is known by the first cell of its row."""
    row = field.closest("row")
    return columns(row)[0].text if row and field.has("guessed") and columns(row) else field.name


def _select(question: Question, field: Element, given: str) -> Iterator[Choice]:
    named = [each.label for each in field.options if _is_named(question, each.label, given)]
    if len(named) == 1:
        yield Choice("select", {"target": field, "option": named[0]}, f"{_label_of(field)} {named[0]}")


def choices(question: Question, table: Table, given: str) -> list[Choice]:
    """The filters round a list that each stand for one value of the question, if no other filter does too."""
    found: list[Choice] = []
    about = telling(table.title)
    for control in (each for each in paging.around(table) if each.interactive and not each.has("disabled")):
        form = form_of(control)
        if form and form.attributes.get("method", "").lower() == "post" and control.is_field:
            continue
        found += _select(question, control, given)
        names_the_list = all(found_in(each, about) for each in telling(control.name))
        is_choice = control.role in ("link", "tab", "radio", "checkbox") or (
            control.role == "button" and not looks_like_commit(control)
        )
        if (
            (control.role != "link" or _stays(control))
            and is_choice
            and not names_the_list
            and not control.closest("columnheader")
            and _is_named(question, control.name, given)
        ):
            action = "check" if control.is_toggle else "click"
            found.append(Choice(action, {"target": control}, f"{_group_title(control)} {control.name}".strip()))
    values = [words(each.params.get("option") or each.params["target"].name) for each in found]
    groups = [each.words.removesuffix(each.params["target"].name) for each in found]
    # Two values of one filter ("in France and Spain") cannot both be chosen.
    return [each for at, each in enumerate(found) if values.count(values[at]) == 1 and groups.count(groups[at]) == 1]


def _stays(link: Element) -> bool:
    """A filter's link has a query; a link to another section seldom does."""
    address = urlsplit(link.attributes.get("href", ""))
    return bool(address.query or address.fragment) or not link.closest("navigation", "banner")


def _group_title(control: Element) -> str:
    for holder in list(control.ancestors())[:3]:
        first = holder.children[0]
        if (
            not control.within(first)
            and (first.role in ("heading", "text") or first.tag == "summary")
            and len(first.text) < 30
        ):
            return first.text
    return ""


def form_choices(question: Question, page: Snapshot) -> list[Choice]:
    """The choices of a search form. Where a value is offered twice, the question must name the field too."""
    found = [choice for field in page.fields for choice in _select(question, field, "")]

    def is_meant(choice: Choice) -> bool:
        named = any(found_in(each, question.terms) for each in telling(_label_of(choice.params["target"])))
        is_a_value = not any(
            found_in(each, telling(_label_of(field)))
            for field in page.fields
            for each in terms(choice.params["option"])
        )
        return is_a_value and (named or sum(each.params["option"] == choice.params["option"] for each in found) == 1)

    return list(filter(is_meant, found))


def apply_button(field: Element) -> Element | None:
    form = form_of(field) or field.parent
    buttons = [each for each in form.walk() if each.role == "button" and not each.is_field] if form else []
    asks = [
        each
        for each in buttons
        if lexicon("page")["search"].begins(each.name) or words(each.name)[:1] in (("apply",), ("go",), ("show",))
    ]
    return next(iter(asks), None)


def search_form_link(page: Snapshot) -> Element | None:
    links = (each for each in page.controls if each.role == "link")
    return next((each for each in links if each.name in lexicon("questions")["search_form"]), None)


def hidden_by(question: Question, table: Table, page: Snapshot, given: str) -> str:
    """The column that the list is filtered by without the question's asking, as far as its links and fields show."""
    asks_for_this_list = lexicon("questions")["this_list"].occurs_in(question.text) or any(
        fold(each) in fold(given) for each in read_query(question.text).quoted
    )
    conditions = {each.column for each in values_in(question, table)}
    if not question.whatever and (asks_for_this_list or not conditions):
        return ""
    links = [each.attributes.get("href", "") for each in table.element.walk() if each.closest("columnheader")]
    links += (each.attributes.get("href", "") for each in (paging.next_page(table),) if each)
    chosen = (
        {} if question.whatever else dict(parse_qsl(urlsplit(page.url).query))
    )  # a filter in the address was asked for
    parameters = [
        name for link in (page.url, *links) for name, _ in parse_qsl(urlsplit(link).query) if name not in chosen
    ]
    for column in filter(None, (best_label(spaced(name), table.columns) for name in parameters)):
        if column not in conditions and not any(found_in(each, terms(given)) for each in telling(column)):
            return column
    return ""
