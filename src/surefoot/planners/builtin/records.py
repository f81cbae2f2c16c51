"""Finding the row or card that some words describe."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot, per_element
from surefoot.core.text import fold, mentions, words
from surefoot.grounding.choices import matching_options
from surefoot.grounding.profile import shown_in
from surefoot.grounding.results import main_records, opener_of
from surefoot.grounding.terms import Term, agreement, terms
from surefoot.perception.context import cell_texts, cells, column_title, header_row, is_record
from surefoot.planners.builtin.facts import facts_in

_JOINED = re.compile(r"\b[a-z]+(?:[-_][a-z]+)+\b")
_LEAST_SHARE = 0.6
"""How much of a description a record must have. People leave words out and put others in."""


@dataclass(frozen=True)
class Description:
    keys: tuple[str, ...]
    """Names, codes and addresses. A record has each exactly, or is not the one."""
    words: tuple[Term, ...]
    """The rest, which may be put in other words."""

    def __bool__(self) -> bool:
        return bool(self.keys or self.words)

    @property
    def is_coded(self) -> bool:
        """A name can have a double on another page. A code or an address cannot."""
        return any("@" in key or (key[-1].isdigit() and " " not in key) for key in self.keys)

    def __str__(self) -> str:
        return ", ".join(self.keys) or " ".join(each.word for each in self.words)


def describe(text: str) -> Description:
    keys = [each.text for each in facts_in(text)]
    for key in keys:
        text = text.replace(key, " ")
    return Description(tuple(keys), telling_terms(text))


def telling_terms(text: str) -> tuple[Term, ...]:
    """Each part of a name such as "churn-old" tells, though "old" alone would not."""
    joined = {part for each in _JOINED.findall(text) for part in words(each)}
    return tuple(each for each in terms(text) if is_telling(each) or each.word in joined)


def is_half_named(record: Element, said: Sequence[Term]) -> str:
    """The record's own name, if that is like "churn-old" and only a part of it is said."""
    name = next((each.text for each in cells(record) if each.text), "")
    told = [each in said for each in terms(name)] if _JOINED.fullmatch(name) else []
    return name if any(told) and not all(told) else ""


def is_telling(term: Term) -> bool:
    return not (term.filler or term.word in lexicon("goals")["thing"] or term.word in lexicon("targets")["place"])


@per_element
def _terms_in(record: Element) -> frozenset[Term]:
    return frozenset(terms(shown_in(record)))


def has_word(element: Element, term: Term) -> bool:
    return any(agreement(term, each) > 0.85 for each in _terms_in(element))


def page_terms(page: Snapshot) -> tuple[Term, ...]:
    """What the page as a whole is about. Such words fit every record, and so tell none apart."""
    titles = [
        each.text for each in page.elements if each.role == "heading" and not (each.parent and is_record(each.parent))
    ]
    heads = [row.text for each in page.elements if each.role == "table" and (row := header_row(each))]
    return terms(" ".join([page.title, *titles, *heads]))


def best_records(wanted: str | Description, page: Snapshot, among: list[Element] | None = None) -> list[Element]:
    """The records that fit best: one if the words decide, several if they do not, none if nothing fits well enough."""
    description = describe(wanted) if isinstance(wanted, str) else wanted
    if among is None and isinstance(wanted, str):
        titled = [each for each in main_records(page) if fold(wanted) in map(fold, cell_texts(each))]
        if len(titled) == 1:
            return titled
    if among is None:
        others = [each for each in page.elements if each.children and is_record(each) and not page.behind_modal(each)]
        links = [
            each
            for each in page.controls
            if each.role == "link" and not page.behind_modal(each) and not each.closest("navigation")
        ]
        tiers = (main_records(page), _innermost(others, description), links)
        return next(filter(None, (best_records(description, page, tier) for tier in tiers)), [])
    general = page_terms(page)
    shared = [each for each in description.words if any(has_word(record, each) for record in among)]
    asked = [each for each in description.words if each in shared or not _is_general(each, general)]
    scored = {}
    for record in among:
        is_one_name = len(description.keys) > 1 and mentions(record.text, " ".join(description.keys))
        if not (is_one_name or all(_has_key(record, key) for key in description.keys)):
            continue
        if is_half_named(record, description.words):
            continue
        found = sum(has_word(record, each) for each in asked)
        whole_cells = sum(bool(matching_options(key, [*cell_texts(record)])) for key in description.keys)
        # One stray word is let pass beside a key: it is usually the record's kind, as in "invoice INV-7".
        enough = (
            len(asked) - found <= 1
            if description.keys
            else found and (found == len(asked) or found >= max(2, _LEAST_SHARE * len(asked)))
        )
        if enough or (description.keys and found >= _LEAST_SHARE * len(asked)):
            scored[record] = (found, whole_cells, _is_whole_cell(asked, record))
    return [record for record, score in scored.items() if score == max(scored.values())]


def _is_general(term: Term, general: tuple[Term, ...]) -> bool:
    return term.word in lexicon("goals")["kind_of_record"] or any(agreement(term, each) for each in general)


def _is_whole_cell(asked: list[Term], record: Element) -> bool:
    stems = {each.stem for each in asked}
    return any(stems == {each.stem for each in terms(cell) if not each.filler} for cell in cell_texts(record))


def _innermost(records: list[Element], description: Description) -> list[Element]:
    keyed = [each for each in records if all(mentions(shown_in(each), key) for key in description.keys)]
    outer = {holder for each in keyed for holder in each.ancestors()}
    return [each for each in keyed if each not in outer and not each.closest("navigation")]


def _has_key(record: Element, key: str) -> bool:
    """A small number is a key only as a whole cell or after a #: ticket 3 is not the one changed "3 days ago"."""
    if key.isdigit() and len(key) < 4 and record.role in ("row", "link"):
        return key in cell_texts(record) or mentions(record.text, f"#{key}")
    return mentions(shown_in(record), key)


def is_titled(record: Element, subject: Description) -> bool:
    """Whether the first key is the record's own: Ada's order is not Ada."""
    if not subject.keys:
        return False
    key = subject.keys[0]
    named = [each for each in cells(record) if words(column_title(each))[-1:] in (("name",), ("title",))]
    titles = filter(None, (opener_of(record), *cells(record)[:1], *named))
    return any(mentions(each.text, key) for each in titles) or (subject.is_coded and not key.isdigit())


def contradicted_by(record: Element, said: list[Term], page: Snapshot) -> str:
    """A word that is another row's whole cell, and not in this row: it is not "the delivered one"."""
    others = {words(cell) for each in main_records(page) for cell in cell_texts(each)}
    others -= {(each.word,) for each in page_terms(page)} | {(each,) for each in words(page.url.partition("?")[0])}
    return next((each.word for each in said if (each.word,) in others and not has_word(record, each)), "")


def is_page_of(page: Snapshot, wanted: Description) -> bool:
    """A search that finds one record may go straight to it."""
    heading = next((each.text for each in page.elements if each.tag == "h1" and not each.closest("banner")), "")
    is_named = bool(wanted.keys) and all(mentions(heading, key) for key in wanted.keys)
    return is_named and "?" not in page.url and not {"search", "results", "matching"} & set(words(heading))
