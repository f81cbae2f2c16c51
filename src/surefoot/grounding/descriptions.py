"""Resolves a target that picks one of several similar elements by kind, position, row or section.

Examples are `the second Edit button`, `Edit under Work` and `Delete in Bob's row`, and for what has no name, `the
dialog` and `the second table`. `exact.py` tries this when no element has the words as its name.
`elements` are the candidates, and `by_name` finds those with a given name. A kind is a word such as "button" or "link".
"""

from __future__ import annotations

import re
from collections.abc import Callable

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import unquoted
from surefoot.grounding.names import as_written, is_called
from surefoot.grounding.query import kinds_of, position_named
from surefoot.grounding.results import results_of
from surefoot.perception.columns import column_title
from surefoot.perception.context import heading_of, title_of
from surefoot.perception.records import cell_texts, record_of

_ARTICLE = re.compile(r"the\s+", re.I)
_PREPOSITION = re.compile(r"\s(?:in|under|for|next to)\s(?:the\s)?")
_ROW = re.compile(r"(?:row (?:of |for )?(?P<after>.+)|(?P<before>.+?)(?:['’]s)? row)")
_SORT_OF_PLACE = re.compile(r"\s(?:section|form|dialog|column|panel|card|menu)$")
_DEMONSTRATIVES = ("this", "that")
_REGIONS: dict[str, tuple[str, ...]] = {
    "dialog": ("dialog",),
    "form": ("form",),
    "table": ("table",),
    "list": ("list", "listbox"),
    "frame": ("frame",),
    "menu": ("menu",),
    "navigation": ("navigation",),
    "sidebar": ("complementary", "navigation"),
    "header": ("banner",),
    "footer": ("contentinfo",),
    "main": ("main",),
}

ByName = Callable[[str], list[Element]]


def described_by(words: str, page: Snapshot, elements: list[Element], by_name: ByName) -> list[Element]:
    """Returns the elements that fit the description. An ordinal counts among those that fit the rest of it."""
    phrase = words[found.end() :] if (found := _ARTICLE.match(words)) else words
    first, _, rest = phrase.partition(" ")
    # "This button" means `attended`, the element on which a person's pointer last rested.
    if first.lower() in _DEMONSTRATIVES and page.attended in elements and page.attended:
        return [page.attended] if rest == "one" or not rest or _kinds(rest) & kinds_of(page.attended) else []
    if (nth := position_named(first.lower())) is None or not rest:
        return _by_place(phrase, page, elements, by_name)
    order = {element: at for at, element in enumerate(page.elements)}
    fitting = _by_place(rest, page, elements, by_name)
    fitting = sorted((each for each in fitting if not page.behind_modal(each)), key=lambda each: order.get(each, 0))
    return fitting[nth:][:1]


def _by_place(words: str, page: Snapshot, elements: list[Element], by_name: ByName) -> list[Element]:
    """Resolves a description that may end in a place, such as `Edit under Work`."""
    if found := _by_kind(words, page, elements, by_name):
        return found
    for preposition in _PREPOSITION.finditer(words):
        place = words[preposition.end() :]
        named = _by_kind(words[: preposition.start()], page, elements, by_name)
        if found := [each for each in named if _is_in(each, place)]:
            return [each for each in found if _is_in(each, place, directly=True)] or found
    return []


def _by_kind(words: str, page: Snapshot, elements: list[Element], by_name: ByName) -> list[Element]:
    """Resolves a name that may end in a kind, such as `Edit button`, or a kind alone."""
    if found := by_name(unquoted(words)):
        return found
    tokens = words.split(" ")
    for size in (2, 1):
        name, kinds = " ".join(tokens[:-size]), _kinds(" ".join(tokens[-size:]))
        if "record" in kinds and not name:  # as in "the first result", which means the control that opens that row
            return [each for each in results_of(page) if each in elements]
        if "cell" in kinds:
            return [each for each in elements if not each.children and is_called(column_title(each), name)]
        named = by_name(unquoted(name)) if name else [each for each in elements if each.interactive]
        if kinds and (found := _of_kinds(named, kinds, is_named=bool(name))):
            return found
    allows_regions = any(each is page.root or not each.interactive for each in elements)
    return _regions(tokens[-1], " ".join(tokens[:-1]), page) if allows_regions else []


def _of_kinds(elements: list[Element], kinds: set[str], *, is_named: bool) -> list[Element]:
    """Returns the elements of these kinds. Failing that, a named button, link or tab will do for another, as they look alike."""
    clickable = {"button", "link", "tab"}
    same = [each for each in elements if kinds & kinds_of(each)]
    return same or [each for each in elements if is_named and kinds & clickable and clickable & kinds_of(each)]


def _regions(sort: str, title: str, page: Snapshot) -> list[Element]:
    """Returns the regions of this sort that have the title, if one is given. A panel is anything that scrolls by itself."""
    if sort == "dialog" and page.modal and title in ("", "open"):
        return [page.modal]
    roles = _REGIONS.get(sort.lower(), ())
    found = [each for each in page.elements if each.role in roles or (sort == "panel" and each.scroll)]
    return [each for each in found if not title or is_called(title_of(each) or heading_of(each), unquoted(title))]


def _kinds(words: str) -> set[str]:
    listed = lexicon("targets").items()
    return {name.removeprefix("kind_") for name, each in listed if name.startswith("kind_") and words in each}


def _is_in(element: Element, place: str, directly: bool = False) -> bool:
    """Returns whether the element is in the named place: a row is named by a whole cell, and a section by title or sort.

    A container also takes its title from a heading inside it, so an element before that heading is not `directly` in it.
    """
    row, record = _ROW.fullmatch(place), record_of(element)
    key = as_written(unquoted((row["after"] or row["before"]) if row else place))
    if record and key in map(as_written, cell_texts(record)):
        return True
    ancestors = list(element.ancestors())
    containers = (
        each for each in ancestors if each.role != "page" and not (directly and _comes_before_its_title(element, each))
    )
    titles = [heading_of(element), column_title(element), *map(title_of, containers)]
    names = {unquoted(place), unquoted(_SORT_OF_PLACE.sub("", place))}
    is_titled = any(is_called(title, name) for title in titles for name in names)
    return not row and (is_titled or any(each.role in _REGIONS.get(place.lower(), ()) for each in ancestors))


def _comes_before_its_title(element: Element, box: Element) -> bool:
    return not box.name and next(each for each in box.walk() if each is element or each.role == "heading") is element
