"""Finds a recipe's recorded target on the current page: unchanged (`as_recorded`), or else under a new name (`renamed`).

Both collect candidates, and give up unless one is certain. Neither looks outside the target's record, which is the row or
card that has the recorded cells. A handle is an attribute that identifies an element, such as its id. A control commits
if pressing it changes data, and such controls are matched most strictly.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import short_url
from surefoot.core.snapshot import LIST_ROLES, TOGGLE_ROLES, Element, Snapshot
from surefoot.core.text import fold, mentions, words
from surefoot.extraction.choose import lists_of
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.names import as_written
from surefoot.grounding.results import main_records, opener_of
from surefoot.grounding.terms import Term, agreement, are_opposites, terms
from surefoot.grounding.ties import has_the_same_effect
from surefoot.grounding.weights import SYNONYM
from surefoot.perception.columns import column_title
from surefoot.perception.context import heading_of
from surefoot.perception.page_state import login_form
from surefoot.perception.records import is_record, key_of, record_of
from surefoot.perception.signature import is_data, label, name_of, owner_texts, region_of, section_of
from surefoot.recipes.format import Target

_INPUT_ROLES = frozenset({"textbox", "searchbox", "spinbutton", "slider", *LIST_ROLES})
_INFERRED_ROLES = frozenset({"option", "menuitem", "tab", *TOGGLE_ROLES, *LIST_ROLES})
_HANDLES = ("data-testid", "name", "id", "href")
_NUMBERED = re.compile(r"[^/?&=#]*\d[^/?&=#]*")


def is_in_record(element: Element, target: Target) -> bool:
    if target.record and not set(map(as_written, target.record)) <= set(map(as_written, owner_texts(element))):
        return False
    return not target.record_by_column or _has_in_its_columns(element, target.record_by_column)


def _has_in_its_columns(element: Element, cells: Mapping[str, str]) -> bool:
    """Returns True if the element's row has these cells. If a column has gone, its text must be in the record's key."""
    holders, key = {element, *element.ancestors()}, set(map(as_written, key_of(element)))
    rows = (row for table in lists_of(element.root) for row in table.rows if {row.element, *row.pinned} & holders)
    shown = {fold(name): as_written(text) for row in rows for name, text in row.cells.items()}
    return all(
        shown[fold(name)] == as_written(text) if fold(name) in shown else as_written(text) in key
        for name, text in cells.items()
    )


def as_recorded(target: Target, page: Snapshot) -> Element | None:
    """Returns the one element that still has the target's role, name, record and section."""
    wanted = label(target.name)
    by_column = bool(target.record) and not wanted  # the target is whatever stands in that column of its record
    alike = [
        each for each in page.elements if each.role == target.role and (by_column or label(name_of(each)) == wanted)
    ]
    if not alike and wanted and target.role == "clickable":  # it may have been recorded before its role could be told
        alike = [
            each
            for each in page.controls
            if each.role in _INFERRED_ROLES and wanted in map(label, (each.name, each.value or ""))
        ]
    found = [
        each
        for each in alike
        if is_in_record(each, target)
        and (not target.section or section_of(each) == target.section)
        and not _is_a_link_elsewhere(each, target)
    ]
    if by_column:
        found = [each for each in found if column_title(each) == target.column and not looks_like_commit(each)]
    return _unique_match(found, target, page, alike)


def has_moved(element: Element, target: Target) -> bool:
    return bool(target.region) and region_of(element) != target.region


def _is_a_link_elsewhere(element: Element, target: Target) -> bool:
    """Returns True for a different link. A link may get a new URL or a new place on the page, but not both."""
    if _keeps_its_address(element, target):
        return False
    was, now = (set(words(address_shape(each))) for each in (target.attributes, element.attributes))
    return has_moved(element, target) or (target.under not in ("", heading_of(element)) and was.isdisjoint(now))


def address_shape(attributes: Mapping[str, str]) -> str:
    """Returns a link's URL with * for each part that contains a digit, or "" for a control that has no URL."""
    return _NUMBERED.sub("*", handles(attributes).get("href", ""))


def _keeps_its_address(element: Element, target: Target) -> bool:
    return address_shape(target.attributes) in ("", address_shape(element.attributes))


def may_stand_for(element: Element, target: Target) -> bool:
    """Returns True if the role and URL match. A text field may gain suggestions, and a checkbox may become a switch."""
    roles = {element.role, target.role}
    has_its_role = len(roles) == 1 or roles <= _INPUT_ROLES or roles == {"checkbox", "switch"}
    return has_its_role and _keeps_its_address(element, target)


def _unique_match(found: list[Element], target: Target, page: Snapshot, alike: list[Element]) -> Element | None:
    """Narrows `found` to one element, or returns None. `alike` are all the page's elements of that role and name."""
    if target.record and _are_in_several_records(found):
        return None  # two records answer to the key
    place, count = target.position or (0, None)  # It was, say, the second of three "Edit" links.
    is_same_count = len(alike) == count
    preferences: list[Callable[[Element], bool]] = [
        lambda each: not page.behind_modal(each),
        lambda each: column_title(each) == target.column,
        lambda each: _has_handle(each, target, numbered=is_same_count),
    ]
    # Position may not choose among several rows' Delete buttons, since rows change places.
    if not (_are_in_several_records(found) and any(map(looks_like_commit, found))):
        preferences += [
            lambda each: is_same_count and alike.index(each) + 1 == place,
            lambda each: not target.name and (record := record_of(each)) is not None and each is opener_of(record),
        ]
    for is_preferred in preferences:
        found = list(filter(is_preferred, found)) or found
    if not found or not all(has_the_same_effect(found[0], each) for each in found[1:]):
        return None
    if target.position and not (is_same_count or target.section or target.record or _has_handle(found[0], target)):
        # Only its position told it from the others. If just one row's is left, that may be any of them.
        return None if len(alike) == 1 and record_of(found[0]) else found[0]
    return found[0]


def _are_in_several_records(elements: list[Element]) -> bool:
    return len({record_of(each) for each in elements}) > 1


def handles(attributes: Mapping[str, str]) -> dict[str, str]:
    """Returns the attributes with the host removed from `href`, so that a recipe replays on another copy of the site."""
    href = attributes.get("href", "")
    leads_somewhere = href.startswith(("http", "/")) and not href.endswith("#")
    others = {name: each for name, each in attributes.items() if name != "href"}
    return others | ({"href": short_url(href)} if leads_somewhere else {})


def _has_handle(element: Element, target: Target, numbered: bool = False) -> bool:
    """Returns True for the same id, name or URL. One with a digit may be just a position, so it needs `numbered`."""
    its = handles(element.attributes)
    shared = (each for name in _HANDLES if (each := target.attributes.get(name)) and each == its.get(name))
    return any(numbered or not re.search(r"\d", each) for each in shared)


def renamed(target: Target, page: Snapshot, *, writes: bool, goal: str) -> Element | None:
    """Returns the one control that has the target's words, else its handle, else its meaning. `writes` says that it saved."""
    candidates = [each for each in page.controls if may_stand_for(each, target) and is_in_record(each, target)]
    if target.attributes:
        candidates = [each for each in candidates if each.is_password == (target.attributes.get("type") == "password")]

    def in_section(each: Element) -> bool:
        return not target.section or section_of(each) == target.section

    def by_words(each: Element) -> bool:
        has_same_words = bool(words(each.name)) and words(each.name) == words(target.name)
        return has_same_words and (in_section(each) or _has_handle(each, target))

    def by_handle(each: Element) -> bool:  # One id may be "Start" today and "Stop" tomorrow.
        commits = writes or looks_like_commit(each) or each.is_toggle
        return _has_handle(each, target) and not (commits or are_opposites(target.name, each.name) or is_data(each))

    def by_meaning(each: Element) -> bool:
        return in_section(each) and means_the_same(target.name, each, goal) and not is_data(each)

    # A name that is data, such as a customer's or an option's, is never renamed: other words mean another thing.
    was_data = target.name in target.record or target.role in ("option", "radio")
    for matches in [by_words] if was_data else [by_words, by_handle, by_meaning]:
        if found := list(filter(matches, candidates)):
            return _unique_match(found, target.model_copy(update={"position": None}), page, alike=found)
    return None


def means_the_same(name: str, control: Element, goal: str = "") -> bool:
    """Returns True if the names are equivalent. "Save" may become "Update customer", but not "Save all" or "Save as draft"."""
    if label(name) == label(control.name):
        return True
    old, new = ([each for each in terms(text) if not each.filler] for text in (name, control.name))
    if not (old and new) or "and" in set(words(control.name)) ^ set(words(name)):
        return False
    around = terms(f"{heading_of(control)} {goal}") if not control.is_field else ()

    def is_redundant(word: str) -> bool:  # as "customer" is under the heading "Edit customer"
        changes_the_action = word in lexicon("recipes")["open_ended"] or word in lexicon("page")["commit"]
        is_the_subject = word in lexicon("recipes")["things"] or any(
            each.word == word and not each.filler for each in around
        )
        return is_the_subject and not changes_the_action and word.isalpha()

    def is_within(some: list[Term], others: list[Term]) -> bool:  # The first word is the verb, and must be matched.
        return all(
            any(agreement(each, other) >= SYNONYM for other in others) or (at > 0 and is_redundant(each.word))
            for at, each in enumerate(some)
        )

    return is_within(old, new) and is_within(new, old)


def has_record(target: Target, page: Snapshot) -> bool:
    return any(is_in_record(each, target) for each in page.elements if each.interactive or each.children)


def shows_a_list(page: Snapshot) -> bool:
    """Returns True if the page shows a list. A login or error page is no evidence that a record is gone."""
    lists = main_records(page) or any(each.role in ("table", "list") for each in page.elements)
    is_normal_page = (page.http_status or 0) < 400 and not login_form(page)
    return is_normal_page and bool(lists or lexicon("page")["empty"].occurs_in(page.root.text))


def has_similar_record(target: Target, page: Snapshot) -> bool:
    """Returns True if some record has most of the target's cells, and so might be the same record after an edit."""
    records = [each for each in page.elements if each.children and is_record(each)]
    return any(sum(mentions(each.text, cell) for cell in target.record) * 2 > len(target.record) for each in records)
