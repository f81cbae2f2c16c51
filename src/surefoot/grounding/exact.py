"""The one element that words name. Nothing is scored: the first rule that any element meets decides, and a tie is refused."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import stems
from surefoot.grounding.descriptions import described_by
from surefoot.grounding.fields import labelled_by_words
from surefoot.grounding.names import as_written, holds_the_words, is_called, is_cut_from, other_names
from surefoot.grounding.printed import printed_as
from surefoot.grounding.rank import Wanted, candidates, ground
from surefoot.grounding.ties import RefOf, one_of
from surefoot.perception.columns import column_title
from surefoot.perception.context import described, heading_of
from surefoot.perception.records import record_of
from surefoot.perception.regions import popup_around

_NUMBERED = re.compile(r"([^\W\d]+) #?(\S*\d\S*)")
_MOST_NEAREST = 3


@dataclass(frozen=True)
class Named:
    element: Element
    is_whole: bool
    """False if the words are only some of its name's."""


def find_named(
    words: str, page: Snapshot, wanted: Wanted, among: Sequence[Element] | None = None, ref_of: RefOf = str
) -> Named | None:
    """Raises `Refused` if several fit. With `among`, only those are looked at, and labels beside them do not count."""
    elements = candidates(page, wanted) if among is None else list(among)
    is_for_a_value = wanted in ("field", "toggle") and among is None

    def by_name(name: str) -> list[Element]:
        return _whole(name, page, elements, is_for_a_value)

    def by_part(name: str) -> list[Element]:
        return _in_part(name, page, elements, is_for_a_value)

    found = printed_as(words, elements) or printed_as(words, page.controls * is_for_a_value) or by_name(words)
    is_a_remark = wanted == "clickable" and bool(found) and not any(map(_may_be_worked, found))
    if is_a_remark and len(controls := [each for each in by_part(words) if each.interactive]) == 1:
        return Named(controls[0], is_whole=False)  # a heading is not what a click is for
    if found := found or described_by(words, page, elements, by_name):
        return Named(one_of(words, found, page, ref_of), is_whole=True)
    if found := by_part(words) or described_by(words, page, elements, by_part) or _numbered(words, page, elements):
        return Named(one_of(words, found, page, ref_of), is_whole=False)
    return None


def is_a_whole_name(words: str, page: Snapshot, wanted: Wanted = "clickable") -> bool:
    """Returns whether at least one element has the words for its whole name."""
    try:
        named = find_named(words, page, wanted)
    except Refused:
        elements, is_for_a_value = candidates(page, wanted), wanted in ("field", "toggle")
        return bool(
            _whole(words, page, elements, is_for_a_value) or not _in_part(words, page, elements, is_for_a_value)
        )
    return named is not None and named.is_whole


def not_named(words: str, page: Snapshot, wanted: Wanted, ref_of: RefOf) -> Refused:
    """Returns the refusal, with the nearest candidates, each given a ref so that it can be asked for."""
    nearest = [each.element for each in ground(words, page, wanted)[:_MOST_NEAREST]]
    for each in nearest:
        ref_of(each)
    listed = f"; the nearest: {', '.join(map(described, nearest))}" if nearest else ""
    return Refused("not_found", f'nothing on the page is clearly "{words}"{listed}')


def _whole(words: str, page: Snapshot, elements: list[Element], is_for_a_value: bool) -> list[Element]:
    """What is in front comes before what a dialog covers, and a control before mere text."""

    def rules() -> Iterator[list[Element]]:
        named = [each for each in elements if is_called(each.name, words) or is_cut_from(words, each.name)]
        yield [each for each in named if (each.is_field if is_for_a_value else each.interactive)]
        if is_for_a_value:
            yield labelled_by_words(lambda label: is_called(label, words), page, words)
        yield [each for each in elements if any(is_called(name, words) for name in other_names(each))]
        yield named

    return _first_in_front(rules(), page, lambda each: as_written(each.name) == as_written(words), words)


def _in_part(words: str, page: Snapshot, elements: list[Element], is_for_a_value: bool) -> list[Element]:
    def rules() -> Iterator[list[Element]]:
        named = [each for each in elements if holds_the_words(each.name, words)]
        yield [each for each in named if each.interactive]
        if is_for_a_value:
            yield labelled_by_words(lambda label: holds_the_words(label, words), page, "")
        yield [each for each in elements if any(holds_the_words(name, words) for name in other_names(each))]
        yield [each for each in named if not each.children]

    return _first_in_front(rules(), page, lambda _: False, words)


def _first_in_front(
    rules: Iterator[list[Element]], page: Snapshot, is_literal: Callable[[Element], bool], words: str
) -> list[Element]:
    behind: list[Element] = []
    for found in rules:
        if in_front := [each for each in found if not page.behind_modal(each)]:
            very = [each for each in in_front if each.name == words]
            return very or list(filter(is_literal, in_front)) or in_front
        behind = behind or found
    return behind


def _may_be_worked(element: Element) -> bool:
    is_in_a_control = any(each.interactive for each in (element, *element.ancestors()))
    return is_in_a_control or bool(record_of(element) or popup_around(element))


def _numbered(words: str, page: Snapshot, elements: list[Element]) -> list[Element]:
    """In "ticket 12", the noun is that of the list or the column, and the number is the record's link."""
    if not (said := _NUMBERED.fullmatch(words)):
        return []
    links = (each for each in elements if each.interactive and as_written(each.name).lstrip("#") == as_written(said[2]))
    return [
        each
        for each in links
        if record_of(each) and stems(said[1])[0] in stems(f"{column_title(each)} {heading_of(each)} {page.title}")
    ]
