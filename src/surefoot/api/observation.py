"""Defines the results of `Page.observe` and `Page.find`, which print as compact text and also hold their elements."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from surefoot.core.snapshot import Box, Element, Point, Scroll, Snapshot
from surefoot.core.text import clip, fold
from surefoot.extraction.column_notes import column_notes
from surefoot.extraction.paging import next_control_of
from surefoot.grounding.rank import LIKELY, Match, ground
from surefoot.perception.lines import lines_of
from surefoot.perception.page_state import search_boxes
from surefoot.perception.records import record_of
from surefoot.perception.refs import REF, Refs
from surefoot.perception.view import DEFAULT_BUDGET, view

_MOST_MATCHES = 10
_SUBSTRING_CONFIDENCE = 0.75
"""This is the confidence given to words that merely occur in a longer text."""
_LONGEST_CONTEXT = 400
_AROUND_THE_WORDS = 100


@dataclass(frozen=True, slots=True)
class PageElement:
    """Describes an element as it was when the page was read. Bounds are CSS pixels from the top left of the viewport."""

    ref: str
    tag: str
    role: str
    name: str
    text: str
    attributes: dict[str, str]
    value: str | None
    state: list[str]
    bounds: Box
    centre: Point

    @classmethod
    def of(cls, element: Element) -> PageElement:
        return cls(
            ref=element.ref,
            tag=element.tag,
            role=element.role,
            name=element.name,
            text=clip(element.text, _LONGEST_CONTEXT),
            attributes=dict(element.attributes),
            value=element.value,
            state=sorted(element.states - {"interactive", "label", "guessed"}),
            bounds=element.box,
            centre=element.box.centre,
        )

    def __str__(self) -> str:
        return f'{self.ref} {self.role} "{clip(self.name, 80)}"'.strip()

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in self.__slots__}
        return plain | {"bounds": self.bounds._asdict(), "centre": self.centre._asdict()}


class Observation:
    """Holds a page as it was at one moment, and prints as its text view."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.url: str = snapshot.url
        self.title: str = snapshot.title
        self.viewport: Box = snapshot.viewport
        self.scroll: Scroll = snapshot.scroll
        self.timestamp: datetime = datetime.fromtimestamp(snapshot.taken_at, UTC)

    @cached_property
    def elements(self) -> list[PageElement]:
        """Returns every element that has a ref, in reading order."""
        return [PageElement.of(each) for each in self._snapshot.elements if each.ref]

    def __str__(self) -> str:
        page = self._snapshot
        return view(page, None if page.whole else DEFAULT_BUDGET, notes=column_notes(page.modal or page.root))

    __repr__ = __str__

    def to_json(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "title": self.title,
            "viewport": {"width": self.viewport.width, "height": self.viewport.height},
            "scroll": self.scroll._asdict(),
            "timestamp": self.timestamp.isoformat(timespec="milliseconds"),
            "view": str(self),
            "elements": [each.to_json() for each in self.elements],
        }


@dataclass(frozen=True, slots=True)
class Found:
    element: PageElement
    confidence: float
    context: str
    """This is the element's whole row or card, as the view would show it."""

    def __str__(self) -> str:
        refs, ref = REF.findall(self.context), self.element.ref
        which = "" if refs == [ref] else f"{ref if ref in refs else self.element} in: "
        return f"{self.confidence:.2f} {which}{self.context}"

    def to_json(self) -> dict[str, Any]:
        return self.element.to_json() | {"confidence": self.confidence, "context": self.context}


class Matches(list[Found]):
    """Lists matches, best first, and prints one to a line. If it is empty, it prints near misses and where else to look."""

    advice: Sequence[str] = ()

    def __str__(self) -> str:
        return "\n".join(map(str, self or ["no match", *self.advice]))

    def to_json(self) -> dict[str, Any]:
        return {"matches": [each.to_json() for each in self], "advice": list(self.advice)}


def find(words: str, snapshot: Snapshot, refs: Refs) -> Matches:
    """Returns the best match for the words in each row or card."""
    wanted = fold(words.strip("\"'“”"))
    holding = (each for each in snapshot.elements if _occurs(wanted, _own_words(each)) and not each.has("label"))
    in_text = [Match(each, _SUBSTRING_CONFIDENCE, "text") for each in holding]
    best: dict[Element, Match] = {}
    for match in sorted([*ground(words, snapshot), *in_text], key=lambda each: -each.confidence):
        best.setdefault(record_of(match.element) or match.element, match)
    found = []
    for holder, match in list(best.items())[:_MOST_MATCHES]:
        refs.of(match.element)
        found.append(Found(PageElement.of(match.element), round(match.confidence, 2), _context(holder, wanted)))
    matches = Matches(each for each in found if each.confidence >= LIKELY)
    if not matches:
        matches.advice = [*(f"nearest: {each}" for each in found[:3]), *_search_hints(words, snapshot)]
    return matches


def _search_hints(words: str, snapshot: Snapshot) -> Iterator[str]:
    if snapshot.dialog:
        yield f"a dialog is open: {snapshot.dialog}; accept or dismiss it first"
        return
    scrolls = (snapshot.scroll, *(each.scroll for each in snapshot.elements if each.scroll))
    if next_control_of(snapshot.modal or snapshot.root) or any(each.y < each.max_y for each in scrolls):
        yield f'if a list has more rows than are loaded, act "scroll to {words}" goes down it and through its pages'
    if boxes := search_boxes(snapshot):
        yield f'act "search for {words}" uses {boxes[0]}'


def _occurs(wanted: str, text: str) -> bool:
    """Returns True if the text contains `wanted`. A number must match whole, so 43 is not found in 143."""
    pattern = rf"(?<!\d){re.escape(wanted)}(?!\d)" if wanted.isdigit() else re.escape(wanted)
    return re.search(pattern, fold(text)) is not None


def _own_words(element: Element) -> str:
    return "" if element.children else f"{element.name} {element.value or ''}"


def _context(holder: Element, wanted: str) -> str:
    if holder.role == "text":
        start = max(0, holder.name.casefold().find(wanted) - _AROUND_THE_WORDS)
        return clip(f"{'…' if start else ''}{holder.name[start:]}", _LONGEST_CONTEXT)
    return clip(" | ".join(line.text for line in lines_of(holder)) or str(holder), _LONGEST_CONTEXT)
