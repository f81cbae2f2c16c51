"""Which columns a question asks for: those that it names, and those that its "who" or "how much" implies."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from surefoot.core.lexicon import lexicon
from surefoot.extraction.answers import kinds
from surefoot.extraction.answers.matching import Title
from surefoot.extraction.answers.selection import Selection
from surefoot.extraction.choose import Unfit


def asked_columns(selection: Selection) -> list[str]:
    """Claims the words that ask for them."""
    question = selection.question
    named_kinds = (kinds.kind_named(question.said[at]) for at in sorted(selection.left) if not selection.in_context(at))
    expected = list(dict.fromkeys([*question.kinds, *filter(None, named_kinds)]))
    titles = sorted(_without_ties(selection, expected), key=lambda each: min(each.places))
    if question.form != "list":
        titles = _one_in_each_phrase(selection, titles)
    if titles and question.form == "fact" and question.in_one_phrase(0, len(question.terms) - 1):
        _refuse_another_kind(selection, titles)
    columns = [each.column for each in titles] or _by_unit(selection)
    for kind in expected:
        if any(_holds(selection, each, kind) for each in columns):
            continue
        implied = _the_only(each for each in selection.table.columns if _is_plainly(selection, each, kind))
        if kind in question.kinds:
            if not implied:
                raise Unfit(f"no one column is the {kind} that is asked for")
            if question.form != "list" and question.in_one_phrase(0, len(question.terms) - 1):
                _refuse_other_asks(selection, titles)
                columns = []
        columns += implied
    selection.free -= {at for at in selection.left if any(selection.describes(at, each) for each in columns)}
    return list(dict.fromkeys(columns))


def _the_only(columns: Iterable[str]) -> list[str]:
    found = list(columns)
    return found if len(found) == 1 else []


def _by_unit(selection: Selection) -> list[str]:
    said = [selection.question.said[at] for at in selection.left]
    shown = {each: f"{selection.cells(each)[:1]} {each}" for each in selection.table.columns}
    return _the_only(each for each in shown if any(kinds.has_unit(word, shown[each]) for word in said))


def _holds(selection: Selection, column: str, kind: str) -> bool:
    """A column that the question names need only hold the right kind of value. "How much" takes any figure."""
    return kinds.all_are("figure" if kind in ("money", "number") else kind, selection.cells(column))


def _is_plainly(selection: Selection, column: str, kind: str) -> bool:
    """One that it does not name must be called by its kind and no more, or be known by the look of its values."""
    if column in selection.narrowed_by:
        return False
    if kinds.is_plain_label(kind, column):
        return _holds(selection, column, kind)
    by_look = kind in ("email", "phone") or (not selection.table.headed and kind in ("money", "date", "time"))
    return by_look and kinds.all_are(kind, selection.cells(column))


def _refuse_other_asks(selection: Selection, titles: list[Title]) -> None:
    """An order's Date does not say when its Delivery is."""
    for title in titles:
        is_making = selection.question.phrase(title.places) in lexicon("questions")["making"]
        if not (is_making or selection.names_the_subject(title)):
            raise Unfit(f"{title.column} is not the kind of thing that is asked for")


def _refuse_another_kind(selection: Selection, titles: list[Title]) -> None:
    """ "Which milestone is the ticket in" is not answered by the column Ticket."""
    question = selection.question
    asked = next(
        (at + 1 for at, word in enumerate(question.said) if word == "which" and at + 1 in question.needed), None
    )
    if asked and all(map(selection.names_the_subject, titles)) and not any(asked in each.places for each in titles):
        raise Unfit(f"no column is the {question.said[asked]} that is asked for")


def _without_ties(selection: Selection, expected: list[str]) -> list[Title]:
    titles = []
    for places in dict.fromkeys(each.places for each in selection.titles):
        tied = [each for each in selection.titles if each.places == places]
        tied = [each for each in tied if any(_holds(selection, each.column, kind) for kind in expected)] or tied
        if len(tied) == 1:
            titles += tied
        elif not selection.names_the_subject(tied[0]):
            raise Unfit(f'"{selection.question.phrase(places)}" could be {" or ".join(each.column for each in tied)}')
    return titles


def _one_in_each_phrase(selection: Selection, titles: list[Title]) -> list[Title]:
    """Of "the customer's email" or "the price of shipping", only one of the two columns is asked for."""

    def together(one: Title, other: Title) -> bool:
        return one is not other and selection.question.in_one_phrase(*sorted((min(one.places), min(other.places))))

    def gives_way(title: Title, other: Title) -> bool:
        describes = all(selection.describes(at, other.column) for at in title.places)
        is_subject = selection.names_the_subject(title) and not selection.names_the_subject(other)
        is_making = selection.question.phrase(title.places) in lexicon("questions")["making"]
        return describes or is_subject or is_making or title.column in selection.narrowed_by

    kept = list(titles)
    for title in titles:
        if any(together(title, other) and gives_way(title, other) for other in kept):
            kept.remove(title)
    if any(together(*pair) for pair in pairwise(kept)):
        raise Unfit(f"it is not clear which of {', '.join(each.column for each in kept)} is asked for")
    return kept
