"""Saves tokens across views by folding: a region that was already shown, such as navigation, becomes one summary line."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from surefoot.core.snapshot import Element
from surefoot.core.text import clip
from surefoot.perception.lines import Line
from surefoot.perception.refs import REF
from surefoot.perception.regions import navigation_around

_MIN_NAVIGATION_LINES = 3
_MIN_REGION_LINES = 6
_COUNTS = re.compile(r"[\d\s(),]+")


@dataclass(slots=True)
class Fold(Line):
    """A fold is a summary line that replaces `lines`."""

    lines: tuple[Line, ...] = ()


class Seen:
    """Remembers what one reader has been shown. Make a new one when the reader no longer has its earlier views."""

    def __init__(self) -> None:
        self.host = ""
        self._navigation: dict[str, set[str]] = {}
        """This maps the text of each navigation region to its lines as they were last shown."""
        self._regions: set[str] = set()
        """This holds the text of each region that was shown in full by the last view of a page or of its dialogs."""

    def folded(self, lines: list[Line]) -> list[Line]:
        """Folds the lines shown before. Navigation keeps its changed lines; any other region folds whole or not at all."""
        folds: dict[int, Fold] = {}
        for region, own in _regions(lines).items():
            if any(id(line) in folds for line in own):
                continue
            if navigation_around(region) is region:
                known = self._navigation.get(_text_without_counts(region), set())
                same = [line for line in own if _without_refs(line) in known and not _is_current(line)]
                what, enough = "navigation", len(same) >= _MIN_NAVIGATION_LINES
            else:
                same, what, enough = own, "unchanged", _text_of(own) in self._regions
            if enough:
                ends = " to ".join(f'"{clip(_name_of(line), 30)}"' for line in (same[0], same[-1]))
                text = f"... {what}, as shown before: {len(same)} lines, {ends}"
                fold = Fold(text, same[0].element, own[0].depth, lines=tuple(same))
                folds |= {id(line): fold for line in same}
        return [
            folds.get(id(line), line) for line in lines if id(line) not in folds or folds[id(line)].lines[0] is line
        ]

    def note(self, lines: list[Line], kept: Iterable[Line], is_a_dialog: bool) -> None:
        """Records the lines that fitted in the view (`kept`) as shown. The page behind a dialog stays remembered."""
        shown = {id(line) for each in kept for line in (each.lines if isinstance(each, Fold) else (each,))}
        if not is_a_dialog:
            self._regions = set()
        for region, own in _regions(lines).items():
            if navigation_around(region) is region:
                self._navigation[_text_without_counts(region)] = {
                    _without_refs(line) for line in own if id(line) in shown
                }
            elif len(own) >= _MIN_REGION_LINES and all(id(line) in shown for line in own):
                self._regions.add(_text_of(own))


def _regions(lines: list[Line]) -> dict[Element, list[Line]]:
    """Maps each container to its lines, outermost first. A container that merely includes navigation is left out."""
    regions = defaultdict(list)
    for line in lines:
        for holder in reversed((line.element, *line.element.ancestors())):
            regions[holder].append(line)
    return {
        region: own
        for region, own in regions.items()
        if navigation_around(region) is region or not any(navigation_around(line.element) for line in own)
    }


def _text_without_counts(region: Element) -> str:
    return _COUNTS.sub("", region.text)


def _text_of(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines)


def _without_refs(line: Line) -> str:
    """Returns the line's text without refs, since each page of a site has the same navigation under new refs."""
    return REF.sub("", line.text)


def _is_current(line: Line) -> bool:
    return " selected" in line.text or " current" in line.text


def _name_of(line: Line) -> str:
    return next((each.name for each in line.element.walk() if each.name), "")
