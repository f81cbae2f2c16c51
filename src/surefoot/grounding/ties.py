"""Chooses among several elements that match the same target, or refuses the target as ambiguous."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding.pointing import nearest_to
from surefoot.grounding.results import main_records
from surefoot.perception.context import described, form_of
from surefoot.perception.records import record_of
from surefoot.perception.regions import popup_around

RefOf = Callable[[Element], str]
"""Gives an element a ref (a short id) if it has none, so that the caller can name it after an error."""

_MAX_LISTED = 5


def one_of(words: str, found: Sequence[Element], page: Snapshot, ref_of: RefOf) -> Element:
    """Prefers what a person's pointer rests on (`attended`), then what is in a menu or dialog, then what is enabled.

    A disabled control in a record (a row or card) stays in the tie, so that another record's is not chosen instead.
    """
    tied = list(dict.fromkeys(found))
    tied = (nearest_to(page.attended, tied) if page.attended else []) or tied
    preferences: tuple[Callable[[Element], object], ...] = (
        popup_around,
        lambda each: each.closest("dialog"),
        lambda each: record_of(each) or not each.has("disabled"),
    )
    for is_preferred in preferences if len(tied) > 1 else ():
        tied = list(filter(is_preferred, tied)) or tied
    if all(has_the_same_effect(tied[0], each) for each in tied[1:]):
        return tied[0]
    if len(tied) == 2 and _are_at_both_ends_of_list(tied[0], tied[1], page):
        return _nearer_the_focus(tied, page)
    for each in tied[:_MAX_LISTED]:
        ref_of(each)
    listed = ", ".join(map(described, tied[:_MAX_LISTED]))
    raise Refused("ambiguous", f'"{words}" could be any of: {listed}')


def has_the_same_effect(one: Element, other: Element) -> bool:
    """Returns whether two elements are one target, as two links to one URL or two like submit buttons of one form are."""
    if one.within(other) or other.within(one):
        return True
    if href := one.attributes.get("href"):
        return href == other.attributes.get("href") and not href.endswith("#") and not href.startswith("javascript:")
    alike = one.name == other.name and one.has("submits") and other.has("submits")
    return alike and form_of(one) is form_of(other) and record_of(one) is record_of(other)


def _are_at_both_ends_of_list(above: Element, below: Element, page: Snapshot) -> bool:
    """Returns whether one control is repeated above and below a list. A heading between them would mean two sections."""
    records = main_records(page)
    is_alike = (above.role, above.name) == (below.role, below.name) and above.interactive
    if not (records and is_alike) or any(each.within(record) for each in (above, below) for record in records):
        return False
    first, last = (page.elements.index(each) if each in page.elements else 0 for each in (above, below))
    between = page.elements[first:last]
    has_a_heading = any(each.role == "heading" and record_of(each) not in records for each in between)
    leads_elsewhere = above.attributes.get("href") != below.attributes.get("href")
    return records[0] in between and records[-1] in between and not (has_a_heading or leads_elsewhere)


def _nearer_the_focus(pair: list[Element], page: Snapshot) -> Element:
    """Returns the one nearer to the focused field, since a bulk action's button goes with the dropdown beside it."""
    focused = next((each for each in page.fields if each.has("focused") and not each.is_toggle), None)
    return min(pair, key=lambda each: each.box.gap(focused.box)) if focused else pair[0]
