"""Finding a table's values and column titles among a question's words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from surefoot.core.lexicon import lexicon
from surefoot.extraction.answers.kinds import days_in, is_ticks
from surefoot.extraction.answers.question import Question
from surefoot.extraction.label_matching import found_in, kinship, telling
from surefoot.extraction.rows import Table
from surefoot.grounding.terms import Term, terms

_LONGEST_VALUE = 14
_PARTS = re.compile(r",\s+|\s+[&/·|]\s+|\s+and\s+|[()]")


@dataclass(frozen=True)
class Value:
    """Some words of the question that are a whole value of a column."""

    places: range
    column: str
    cells: frozenset[str]


@dataclass(frozen=True)
class Title:
    """Some words of the question that name a column."""

    places: frozenset[int]
    column: str
    fit: float


def same_value(asked: Term, shown: Term, exact: bool) -> bool:
    """Only the plural may differ in a name, and only the ending in another word."""
    plurals = (shown.word, f"{shown.word}s", f"{shown.word}es")
    return (
        asked.word in plurals or asked.word == shown.word.removesuffix("s") or (not exact and asked.stem == shown.stem)
    )


def run_of(question: Question, shown: Sequence[Term]) -> range | None:
    """Where the question says exactly these words."""
    asked = [at for at, each in enumerate(question.terms) if each.word != "and"]
    shown = [each for each in shown if each.word != "and"]
    for start in range(len(asked) - len(shown) + 1) if shown else ():
        places = asked[start : start + len(shown)]
        if all(
            same_value(question.terms[at], each, at in question.exact) for at, each in zip(places, shown, strict=True)
        ):
            return range(places[0], places[-1] + 1)
    return None


def values_in(question: Question, table: Table) -> list[Value]:
    """Longest first. A value that is only a part of a longer one that is named is left out."""
    found: dict[tuple[range, str], set[str]] = {}
    heard = {each.stem[:3] for each in question.terms}
    for column in (each for each in table.columns if not is_ticks(table.column(each))):
        for cell in set(table.column(column)):
            for form in {cell, *_PARTS.split(cell), *days_in(cell)}:
                shown = terms(form)
                if 0 < len(shown) <= _LONGEST_VALUE and shown[0].stem[:3] in heard and (run := run_of(question, shown)):
                    found.setdefault((run, column), set()).add(cell)
    named = [Value(run, column, frozenset(cells)) for (run, column), cells in found.items()]
    named = [each for each in named if not question.needed.isdisjoint(each.places)]
    whole = [each for each in named if not any({*each.places} < {*other.places} for other in named)]
    return sorted(whole, key=lambda each: -len(each.places))


def titles_in(question: Question, columns: Iterable[str], free: set[int], context: Sequence[Term]) -> list[Title]:
    """Every column that the free words could name, best first."""
    found = []
    for column in columns:
        title = [
            each
            for each in telling(re.sub(r"\(.*?\)", "", column) or column)
            if not each.word.isdigit() or " " not in column or each.word in question.said
        ]
        fits = {at: fit for at in sorted(free) if (fit := _fit(question, at, title))}
        for places in _clusters(fits, title, question):
            said = [question.terms[at] for at in places]
            missing = [each for each in title if not any(kinship(term, each) for term in said)]
            strange = [each for each in missing if not found_in(each, context)]
            modified = min(places) - 1 in free & question.needed and min(places) not in question.breaks
            if len(strange) * 2 <= len(title) and not (strange and modified):  # "order date" is not "Due date"
                fit = sum(fits[at] for at in places) - 0.3 * len(strange) - 0.05 * len(missing)
                found.append(Title(frozenset(places), column, fit))
    return sorted(found, key=lambda each: -each.fit)


def _fit(question: Question, at: int, title: Sequence[Term]) -> float:
    term = question.terms[at]
    if at in question.needed or (term.senses and not term.filler):
        return found_in(term, title)
    echoed = any(term.stem == each.stem for each in title)
    return float(echoed and (len(title) > 1 or not (term.filler or term.word in lexicon("questions")["listing"])))


def _clusters(fits: dict[int, float], title: Sequence[Term], question: Question) -> list[list[int]]:
    """The words that name a column at one mention. A question may mention it twice."""
    clusters: list[list[int]] = []
    for at in fits:
        last = clusters[-1] if clusters else []
        one_phrase = last and at == last[-1] + 1 and question.terms[at].senses & question.terms[last[-1]].senses
        adds = any(
            kinship(question.terms[at], each) and not any(kinship(question.terms[other], each) for other in last)
            for each in title
        )
        if last and (one_phrase or adds):
            last.append(at)
        else:
            clusters.append([at])
    return clusters


def holds_words(question: Question, places: Iterable[int], cell: str) -> bool:
    """Whether a cell has all these words. A name that goes on is another name: a Desk Lamp Shade is no Desk Lamp."""
    shown, places = terms(cell), sorted(places)
    spots = []
    for at in places:
        term, exact = question.terms[at], at in question.exact
        spots.append(next((n for n, each in enumerate(shown) if same_value(term, each, exact)), -1))
    if -1 in spots:
        return False
    following = shown[spots[-1] + 1 : spots[-1] + 2] if len(places) > 1 and len(shown) <= len(places) + 2 else ()
    suffixes = lexicon("questions")["company_suffix"]
    return not any(
        each.word.isalpha() and each.word not in suffixes and f"({each.word}" not in cell.lower() for each in following
    )
