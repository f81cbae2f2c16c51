"""Finds an element from a description that Surefoot itself printed, so that a model can copy one back as a target.

The role and name must match. The text after them decides among namesakes: first by `place_of`, which gives, say,
` in row "Bob"` or ` under "Billing"`, then by a field's value, and last loosely. `count_of` prints ` (2 of 3)`.
"""

from __future__ import annotations

import re

from surefoot.core.snapshot import Element
from surefoot.core.text import clip
from surefoot.perception.context import count_of, place_of
from surefoot.perception.lines import LONGEST_NAME, shown_role
from surefoot.perception.records import cell_texts, record_of

_NAMED = re.compile(r'([a-z]+) (?:"|\(no name\))')
_TOGGLE = re.compile(r"[\[(][ x][\])] (.+?)(?: (?:disabled|required|invalid|readonly))*")
_STATES = re.compile(
    r'(?: = ".*| \[.*| \(.*\)|:.*| (?:pressed|disabled|readonly|required|invalid|selected|current|expanded|collapsed))*',
    re.S,
)
_IN_ROW = re.compile(r' in row "(.+)"')
_POSITION = re.compile(r" \(\d+ of \d+\)")


def printed_as(words: str, among: list[Element]) -> list[Element]:
    """Returns the elements printed as, say, `button "Delete" in row "Bob"` or `[x] Gift wrap`. Other text matches none."""
    if toggle := _TOGGLE.fullmatch(words):
        return [each for each in among if each.is_toggle and clip(each.name, LONGEST_NAME) == toggle[1]]
    if not (role := _NAMED.match(words)):
        return []
    alike = [each for each in among if role[1] in (each.role, shown_role(each))]
    suffixes = {each: suffix for each in alike if (suffix := _after_the_name(words[len(role[1]) :], each)) is not None}
    placed = [each for each, suffix in suffixes.items() if suffix and suffix == place_of(each)]
    holding = [each for each, suffix in suffixes.items() if each.value and suffix.startswith(f' = "{each.value}"')]
    return placed or holding or [each for each, suffix in suffixes.items() if _still_fits(suffix, each)]


def _after_the_name(words: str, element: Element) -> str | None:
    clipped = (f' "{clip(element.name, longest)}"' for longest in (80, LONGEST_NAME, len(element.name)))
    names = clipped if element.name else [" (no name)"]
    return next((words.removeprefix(name) for name in names if words.startswith(name)), None)


def _still_fits(suffix: str, element: Element) -> bool:
    """Returns whether the text after the name fits the element. Any cell may name its row, and states may have changed."""
    if row := _IN_ROW.fullmatch(suffix):
        record = record_of(element)
        return record is not None and cell_texts(record).issuperset(row[1].split(" | "))
    if _POSITION.fullmatch(suffix):  # it may have been printed with its heading instead
        place = place_of(element)  # a position alone will not do where the row is what tells it apart
        return suffix == count_of(element) and (not place.startswith(" in row") or place.endswith(suffix))
    return _STATES.fullmatch(suffix) is not None
