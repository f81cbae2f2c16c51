"""Resolves a step's target, given in words, to exactly one element.

Nothing is scored. It tries a line as Surefoot printed it (`button "Edit"`), then a whole name, then a description (`the second
Edit button`), then part of a name. The first rule that any element meets decides, and an ambiguous target is refused.
`wanted` is the kind of element that the step needs, such as a field.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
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
_MAX_SUGGESTIONS = 3


@dataclass(frozen=True)
class Named:
    element: Element
    is_whole: bool
    """This is false if the words are only part of the element's name."""


def find_named(
    words: str, page: Snapshot, wanted: Wanted, among: Sequence[Element] | None = None, ref_of: RefOf = str
) -> Named | None:
    """Raises `Refused` if several elements fit. With `among`, only those are considered, and labels beside them do not count."""
    elements = candidates(page, wanted) if among is None else list(among)
    wants_field = wanted in ("field", "toggle") and among is None

    def by_name(name: str) -> list[Element]:
        return _by_whole_name(name, page, elements, wants_field)

    def by_part(name: str) -> list[Element]:
        return _by_partial_name(name, page, elements, wants_field)

    found = printed_as(words, elements)
    if not found and wants_field:  # a dropdown may be printed as a button
        found = printed_as(words, page.controls)
    found = found or by_name(words)
    is_only_text = wanted == "clickable" and bool(found) and not any(map(_may_be_clickable, found))
    if is_only_text and len(controls := [each for each in by_part(words) if each.interactive]) == 1:
        return Named(controls[0], is_whole=False)  # a click is meant for the control, not for a heading
    if found := found or described_by(words, page, elements, by_name):
        return Named(one_of(words, found, page, ref_of), is_whole=True)
    if found := by_part(words) or described_by(words, page, elements, by_part) or _numbered(words, page, elements):
        return Named(one_of(words, found, page, ref_of), is_whole=False)
    return None


def is_a_whole_name(words: str, page: Snapshot, wanted: Wanted = "clickable") -> bool:
    """Returns whether the words are more than part of a name. They may still fit several elements."""
    try:
        named = find_named(words, page, wanted)
    except Refused:
        elements, wants_field = candidates(page, wanted), wanted in ("field", "toggle")
        return bool(
            _by_whole_name(words, page, elements, wants_field)
            or not _by_partial_name(words, page, elements, wants_field)
        )
    return named is not None and named.is_whole


def not_found_error(words: str, page: Snapshot, wanted: Wanted, ref_of: RefOf) -> Refused:
    """Returns the error for a target that was not found. It lists the nearest candidates, with refs to select them by."""
    nearest = [each.element for each in ground(words, page, wanted)[:_MAX_SUGGESTIONS]]
    for each in nearest:
        ref_of(each)
    listed = f"; the nearest: {', '.join(map(described, nearest))}" if nearest else ""
    return Refused("not_found", f'nothing on the page is clearly "{words}"{listed}')


def _by_whole_name(words: str, page: Snapshot, elements: list[Element], wants_field: bool) -> list[Element]:
    """Returns the elements that have the words as their whole name, preferring controls to plain text."""

    def rules() -> Iterator[list[Element]]:
        named = [each for each in elements if is_called(each.name, words) or is_cut_from(words, each.name)]
        yield [each for each in named if (each.is_field if wants_field else each.interactive)]
        if wants_field:
            yield labelled_by_words(lambda label: is_called(label, words), page, words)
        yield [each for each in elements if any(is_called(name, words) for name in other_names(each))]
        yield named

    return _first_in_front(rules(), page, words, prefers_undecorated=True)


def _by_partial_name(words: str, page: Snapshot, elements: list[Element], wants_field: bool) -> list[Element]:
    def rules() -> Iterator[list[Element]]:
        named = [each for each in elements if holds_the_words(each.name, words)]
        yield [each for each in named if each.interactive]
        if wants_field:
            yield labelled_by_words(lambda label: holds_the_words(label, words), page, "")
        yield [each for each in elements if any(holds_the_words(name, words) for name in other_names(each))]
        yield [each for each in named if not each.children]

    return _first_in_front(rules(), page, words, prefers_undecorated=False)


def _first_in_front(
    rules: Iterator[list[Element]], page: Snapshot, words: str, *, prefers_undecorated: bool
) -> list[Element]:
    """Returns the matches of the first rule that has any in front of the open modal, or else the first behind it.

    The exact spelling wins. After that, `prefers_undecorated` takes "inbox" to mean "Inbox" rather than "Inbox (3)".
    """
    behind: list[Element] = []
    for found in rules:
        if in_front := [each for each in found if not page.behind_modal(each)]:
            best = [each for each in in_front if each.name == words]
            if not best and prefers_undecorated:
                best = [each for each in in_front if as_written(each.name) == as_written(words)]
            return best or in_front
        behind = behind or found
    return behind


def _may_be_clickable(element: Element) -> bool:
    is_in_a_control = any(each.interactive for each in (element, *element.ancestors()))
    return is_in_a_control or bool(record_of(element) or popup_around(element))


def _numbered(words: str, page: Snapshot, elements: list[Element]) -> list[Element]:
    """Resolves a target such as "ticket 12", where the noun names the list or column and the number is the record's link."""
    if not (parts := _NUMBERED.fullmatch(words)):
        return []
    links = (
        each for each in elements if each.interactive and as_written(each.name).lstrip("#") == as_written(parts[2])
    )
    return [
        each
        for each in links
        if record_of(each) and stems(parts[1])[0] in stems(f"{column_title(each)} {heading_of(each)} {page.title}")
    ]
