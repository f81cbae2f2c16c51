"""Uses the element under a person's pointer to resolve "this one" and to break ties, when the `attention` option is on."""

from __future__ import annotations

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import words
from surefoot.grounding.query import Query, kinds_of
from surefoot.perception.records import record_of


def only_points(query: Query, element: Element) -> bool:
    """Returns whether the query is only a phrase such as "this one" or "that button", and the element is of that kind."""
    says_more = any(not each.filler and at not in query.kind_words for at, each in enumerate(query.terms))
    points = any(each in lexicon("targets")["pointing"] for each in words(query.text))
    return points and not says_more and (not query.kinds or bool(query.kinds & kinds_of(element)))


def nearest_to(attended: Element, tied: list[Element]) -> list[Element]:
    """Returns those of the tied elements that are under the pointer, or else those in the row or card under it."""
    in_its_record = [each for each in tied if (record := record_of(each)) and attended.within(record)]
    return [each for each in tied if attended.within(each)] or in_its_record
