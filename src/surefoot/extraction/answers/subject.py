"""What a page and its lists are about, and whether that is what a question is about."""

from __future__ import annotations

from collections.abc import Iterator

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import stems
from surefoot.extraction.answers.question import Question
from surefoot.extraction.answers.selection import Selection
from surefoot.extraction.choose import Unfit, prominence, subject_of, tables_of
from surefoot.extraction.facts import facts_in, record_in
from surefoot.extraction.label_matching import found_in, telling
from surefoot.extraction.rows import Row, Table
from surefoot.grounding.terms import Term, terms
from surefoot.perception.context import heading_of

_MOST_LISTS = 8


def page_subject(page: Snapshot) -> str:
    headings = [each.text for each in page.elements if each.tag == "h1" and not each.closest("banner", "navigation")]
    return " , ".join([page.title, *headings])


def select_from(question: Question, table: Table, page: Snapshot, given: str = "") -> Selection:
    return Selection(question, table, terms(f"{subject_of(table)} , {page_subject(page)} , {given}"))


def lists_on(page: Snapshot) -> list[Table]:
    """The lists that could hold records, the most prominent first."""
    tables = [each for each in tables_of(page.modal or page.root) if each.columns][:_MOST_LISTS]
    return [each for each in tables if each.headed or prominence(each) * 20 > prominence(tables[0])]


def records_on(page: Snapshot) -> Iterator[Table]:
    """The page's labelled facts as a table of one row, and then those under each heading."""
    root = page.modal or page.root
    listed = {
        each for table in tables_of(root) if _repeats_labels(table) for row in table.rows for each in row.element.walk()
    }
    sections: dict[str, dict[str, str]] = {}
    for fact in facts_in(root):
        if fact.element not in listed:
            sections.setdefault(heading_of(fact.element), {}).setdefault(fact.label, fact.value)
    own = {label for cells in sections.values() for label in cells} | {"name", "price"}
    whole = {label: value for label, value in record_in(root).items() if label in own}
    for title, cells in [("", whole), *sections.items()]:
        if cells:
            yield Table(root, title, list(cells), [Row(cells, root)])


def _repeats_labels(table: Table) -> bool:
    """Such facts belong to the list's records, and not to the page."""
    labels = [{each.label for each in facts_in(row.element)} for row in table.rows[:2]]
    return table.headed or bool(labels[0] & labels[-1])


def _is_idle(term: Term) -> bool:
    return term.filler or term.word in lexicon("reading")["any_list"] or term.word in lexicon("questions")["frame"]


def is_about(question: Question, table: Table, page: Snapshot) -> bool:
    """Whether the page calls the list by a word of the question. "Order lines" are not orders."""
    title = terms(table.title or page_subject(page))
    asked = [question.terms[at] for at in question.needed]

    def goes_on(at: int) -> bool:
        return any(
            each.word.endswith("s") and not (_is_idle(each) or found_in(each, asked)) for each in title[at + 1 : at + 2]
        )

    return any(not term.filler and found_in(term, asked) > 0.8 and not goes_on(at) for at, term in enumerate(title))


def section_for(question: Question, page: Snapshot) -> Element | None:
    """The link to the list of the things that the question counts or lists."""
    noun = () if question.noun is None else (question.terms[question.noun].stem,)
    links = (each for each in page.controls if noun and not each.is_field and stems(each.name) == noun)
    return next((each for each in links if not each.closest("columnheader")), None)


def check_subject(selection: Selection, page: Snapshot, columns: list[str]) -> None:
    """The list must be the whole of what is asked about, and not some other list that has like columns."""
    question, table, noun = selection.question, selection.table, selection.question.noun
    title = telling(table.title)
    if any(each.word in lexicon("questions")["subset"] and not found_in(each, question.terms) for each in title):
        raise Unfit(f"{table} is only a part of the whole")
    if is_about(question, table, page):
        return
    if section := None if selection.loose else section_for(question, page):
        raise Unfit(f"{section.name} have a page of their own")
    is_main = table.element is lists_on(page)[0].element
    if not is_main and not (selection.narrowed_by or columns):
        raise Unfit(f"{table} is not the page's main list")
    if noun is not None and noun in selection.left:
        names_others = any(each.word.endswith("s") and not _is_idle(each) for each in title)
        is_borne_out = selection.narrowed_by or len(columns) > 1 or selection.in_context(noun)
        if names_others or not (is_main and is_borne_out):
            raise Unfit(f"{table} is not clearly a list of {question.said[noun]}")
        selection.free.discard(noun)
