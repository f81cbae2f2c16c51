"""How fully words name a control. Ranking finds the likeliest one; this says whether it is the one that was asked for."""

from __future__ import annotations

from typing import Literal

from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import stems
from surefoot.grounding.fields import ground_field, is_exact
from surefoot.grounding.pointing import only_points
from surefoot.grounding.printed import printed_as
from surefoot.grounding.profile import aliases
from surefoot.grounding.query import read_query
from surefoot.perception.context import column_title

Naming = Literal[
    "whole",  # the words are its name, with at most its kind, its position and the place that it is in
    "more",  # they hold its name and other words
    "part",  # its name holds them and other words
    "none",
]

_ARTICLES = frozenset({"the", "a", "an", "my"})
_PLACES = ("in", "under")


def naming(words: str, element: Element, page: Snapshot) -> Naming:
    query = read_query(words)
    if printed_as(query.text, [element]) or only_points(query, element) or _labels_it(words, element, page):
        return "whole"
    said = [each.word for each in query.terms]
    pointing = {each for at in (*query.kind_words, query.nth_word) if at is not None for each in stems(said[at])}
    place = next((at for at, each in enumerate(said) if at and each in _PLACES), len(said))
    wordings = [set(stems(" ".join(each))) - _ARTICLES for each in (said, said[:place])]
    names = [each for name in _names_of(element) if (each := set(stems(name)) - _ARTICLES)]
    if words in _names_of(element) or any(asked - pointing <= name <= asked for name in names for asked in wordings):
        return "whole"
    if any(wordings[0] - pointing <= name for name in names) or wordings[0] <= pointing:
        return "part"
    return "more" if any(name <= wordings[0] for name in names) else "none"


def _names_of(element: Element) -> list[str]:
    """An id is no name that a person reads, so only a field may be known by it."""
    shown = [each.text for each in aliases(element) if element.is_field or not each.source.endswith("attribute")]
    is_known_by_its_column = element.is_field or not element.interactive or element.role == "cell"
    return [*shown, column_title(element) if is_known_by_its_column else ""]


def _labels_it(words: str, element: Element, page: Snapshot) -> bool:
    is_pressed = element.role in ("button", "link") and element.name == words
    return is_pressed or any(each.element is element and is_exact(each, words) for each in ground_field(words, page))
