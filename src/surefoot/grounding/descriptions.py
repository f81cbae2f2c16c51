"""Telling one of several like things: a name with its kind, its position or its place.

`the second Edit button`, `Edit under Work` and `Delete in Bob's row` are such descriptions. So are `the dialog` and
`the second table`, for what has no name.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import QUOTED
from surefoot.grounding.names import as_written, is_called
from surefoot.grounding.query import kinds_of, position_named
from surefoot.grounding.results import results_of
from surefoot.perception.columns import column_title
from surefoot.perception.context import heading_of, title_of
from surefoot.perception.records import cell_texts, record_of

_ARTICLE = re.compile(r"the\s+", re.I)
_PLACES = re.compile(r"\s(?:in|under|for|next to)\s(?:the\s)?")
_ROW = re.compile(r"(?:row (?:of |for )?(?P<after>.+)|(?P<before>.+?)(?:['’]s)? row)")
_SORT_OF_PLACE = re.compile(r"\s(?:section|form|dialog|column|panel|card|menu)$")
_POINTING = ("this", "that")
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
    """Returns all that the description fits. Its position is counted among those that fit the rest of it."""
    said = words[found.end() :] if (found := _ARTICLE.match(words)) else words
    first, _, rest = said.partition(" ")
    if first.lower() in _POINTING and page.attended in elements and page.attended:
        return [page.attended] if rest == "one" or not rest or _kinds(rest) & kinds_of(page.attended) else []
    if (nth := position_named(first.lower())) is None or not rest:
        return _placed(said, page, elements, by_name)
    order = {element: at for at, element in enumerate(page.elements)}
    fitting = _placed(rest, page, elements, by_name)
    fitting = sorted((each for each in fitting if not page.behind_modal(each)), key=lambda each: order.get(each, 0))
    return fitting[nth:][:1]


def _placed(words: str, page: Snapshot, elements: list[Element], by_name: ByName) -> list[Element]:
    if found := _of_its_kind(words, page, elements, by_name):
        return found
    for joint in _PLACES.finditer(words):
        place = words[joint.end() :]
        named = _of_its_kind(words[: joint.start()], page, elements, by_name)
        if found := [each for each in named if _is_in(each, place)]:
            return [each for each in found if _is_in(each, place, directly=True)] or found
    return []


def _of_its_kind(words: str, page: Snapshot, elements: list[Element], by_name: ByName) -> list[Element]:
    if found := by_name(_unquoted(words)):
        return found
    said = words.split(" ")
    for size in (2, 1):
        name, kinds = " ".join(said[:-size]), _kinds(" ".join(said[-size:]))
        if "record" in kinds and not name:
            return [each for each in results_of(page) if each in elements]
        if "cell" in kinds:
            return [each for each in elements if not each.children and is_called(column_title(each), name)]
        named = by_name(_unquoted(name)) if name else [each for each in elements if each.interactive]
        if kinds and (found := _of_kinds(named, kinds, is_named=bool(name))):
            return found
    return _regions(said[-1], " ".join(said[:-1]), page) if page.root in elements or _takes_regions(elements) else []


def _of_kinds(elements: list[Element], kinds: set[str], *, is_named: bool) -> list[Element]:
    """Links are often drawn as buttons, and the other way round."""
    pressed = {"button", "link", "tab"}
    same = [each for each in elements if kinds & kinds_of(each)]
    return same or [each for each in elements if is_named and kinds & pressed and pressed & kinds_of(each)]


def _takes_regions(elements: list[Element]) -> bool:
    return any(not each.interactive for each in elements)


def _regions(sort: str, title: str, page: Snapshot) -> list[Element]:
    """A panel is whatever scrolls by itself."""
    if sort == "dialog" and page.modal and title in ("", "open"):
        return [page.modal]
    roles = _REGIONS.get(sort.lower(), ())
    found = [each for each in page.elements if each.role in roles or (sort == "panel" and each.scroll)]
    return [each for each in found if not title or is_called(title_of(each) or heading_of(each), _unquoted(title))]


def _kinds(words: str) -> set[str]:
    listed = lexicon("targets").items()
    return {name.removeprefix("kind_") for name, each in listed if name.startswith("kind_") and words in each}


def _is_in(element: Element, place: str, directly: bool = False) -> bool:
    """A row is named by a whole cell, and a section by its title or its sort.

    Any box round a section goes by its heading too, so what comes before the heading is not `directly` in it.
    """
    row, record = _ROW.fullmatch(place), record_of(element)
    key = as_written(_unquoted((row["after"] or row["before"]) if row else place))
    if record and key in map(as_written, cell_texts(record)):
        return True
    holders = list(element.ancestors())
    boxes = (
        each for each in holders if each.role != "page" and not (directly and _comes_before_its_title(element, each))
    )
    titles = [heading_of(element), column_title(element), *map(title_of, boxes)]
    names = {_unquoted(place), _unquoted(_SORT_OF_PLACE.sub("", place))}
    is_titled = any(is_called(title, name) for title in titles for name in names)
    return not row and (is_titled or any(each.role in _REGIONS.get(place.lower(), ()) for each in holders))


def _comes_before_its_title(element: Element, box: Element) -> bool:
    return not box.name and next(each for each in box.walk() if each is element or each.role == "heading") is element


def _unquoted(words: str) -> str:
    return words[1:-1] if QUOTED.fullmatch(words) else words
