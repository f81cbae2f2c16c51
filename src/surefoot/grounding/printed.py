"""Finding an element by what a view or an outcome printed for it."""

from __future__ import annotations

import re

from surefoot.core.snapshot import Element
from surefoot.core.text import clip
from surefoot.perception.context import count_of, place_of
from surefoot.perception.lines import LONGEST_NAME, shown_role
from surefoot.perception.records import cell_texts, record_of

_NAMED = re.compile(r'([a-z]+) (?:"|\(no name\))')
_TOGGLE = re.compile(r"[\[(][ x][\])] (.+?)(?: (?:disabled|required|invalid|readonly))*")
_REMARKS = re.compile(
    r'(?: = ".*| \[.*| \(.*\)|:.*| (?:pressed|disabled|readonly|required|invalid|selected|current|expanded|collapsed))*',
    re.S,
)
_IN_ROW = re.compile(r' in row "(.+)"')
_WHICH = re.compile(r" \(\d+ of \d+\)")


def printed_as(words: str, among: list[Element]) -> list[Element]:
    """Those that `button "Delete" in row "Bob"` or `[x] Gift wrap` stands for. Empty if the words are not of that form."""
    if toggle := _TOGGLE.fullmatch(words):
        return [each for each in among if each.is_toggle and clip(each.name, LONGEST_NAME) == toggle[1]]
    if not (said := _NAMED.match(words)):
        return []
    alike = [each for each in among if said[1] in (each.role, shown_role(each))]
    rests = {each: rest for each in alike if (rest := _after_the_name(words[len(said[1]) :], each)) is not None}
    placed = [each for each, rest in rests.items() if rest and rest == place_of(each)]
    holding = [each for each, rest in rests.items() if each.value and rest.startswith(f' = "{each.value}"')]
    return placed or holding or [each for each, rest in rests.items() if _still_fits(rest, each)]


def _after_the_name(words: str, element: Element) -> str | None:
    clipped = (f' "{clip(element.name, longest)}"' for longest in (80, LONGEST_NAME, len(element.name)))
    names = clipped if element.name else [" (no name)"]
    return next((words.removeprefix(name) for name in names if words.startswith(name)), None)


def _still_fits(rest: str, element: Element) -> bool:
    """A row may be named by any of its cells. States and values may have changed since they were printed."""
    if row := _IN_ROW.fullmatch(rest):
        record = record_of(element)
        return record is not None and cell_texts(record).issuperset(row[1].split(" | "))
    if _WHICH.fullmatch(rest):  # it may have been printed with its heading instead
        return rest == count_of(element) and not place_of(element).startswith(" in row")
    return _REMARKS.fullmatch(rest) is not None
