"""Refs such as `@e12`. A ref means a control of a record, not a DOM node: lists reuse their nodes."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Node, Snapshot
from surefoot.core.text import clip
from surefoot.perception.context import belongs_to, described, heading_of, key_of, neighbours

REF = re.compile(r"@e\d+")
_CONTAINERS_WITH_REFS = frozenset({"table", "form", "dialog", "frame"})
_COUNT = re.compile(r"\(\d+\)")


@dataclass(slots=True)
class _Meaning:
    ref: str
    node: Node
    role: str
    name: str
    key: tuple[str, ...]
    subject: str
    alone: bool = True
    """Whether nothing else on the page meant the same. Only then can it be followed to another node."""

    def __str__(self) -> str:
        if self.key:
            return f'{self.role} "{self.name}" in row "{" | ".join(self.key)}"'
        return f'{self.role} "{self.name}"' + (self.subject and f' of "{clip(self.subject, 60)}"')

    def fits(self, element: Element) -> bool:
        if (self.role, self.name) != (element.role, _name(element)):
            return False
        if self.key:
            return belongs_to(element, self.key)
        subject = _subject(element)
        return self.subject == subject or not (self.subject and subject)


def _name(element: Element) -> str:
    """A clickable row is named by all its cells, ticking ones too, so it is known by its key alone."""
    return "" if element.children and key_of(element) else element.name


def _subject(element: Element) -> str:
    """A button outside any row acts on what it stands beside, and a detail pane keeps its buttons."""
    heading = heading_of(element) if element.role == "button" else ""
    beside = (each.value or each.name for each in neighbours(element))
    return _COUNT.sub("", " | ".join(filter(None, (heading, *beside))))


class Refs:
    """The refs of one window. No number is ever given twice."""

    def __init__(self) -> None:
        self._last = 0
        self._pages: dict[str, dict[str, _Meaning]] = {}
        self._by_node: dict[Node, _Meaning] = {}

    def keep_only(self, pages: set[str]) -> None:
        """Forgets the pages that no tab shows any more."""
        for page in self._pages.keys() - pages:
            for meaning in self._pages.pop(page).values():
                self._by_node.pop(meaning.node, None)

    def assign(self, snapshot: Snapshot) -> None:
        meanings = self._pages.setdefault(snapshot.root.node.document, {})
        new, taken = [], set()
        for element in snapshot.elements:
            known = self._by_node.get(element.node)
            if known and known.fits(element):
                element.ref = known.ref
                taken.add(known.ref)
            elif element.interactive or element.scroll or element.role in _CONTAINERS_WITH_REFS:
                new.append(element)
        if new:
            self._follow(new, [each for each in meanings.values() if each.ref not in taken], snapshot.whole)
            issued = [self._issue(element, meanings) for element in new if not element.ref]
            alike: dict[object, list[_Meaning]] = defaultdict(list)
            for meaning in (*issued, *(meanings[ref] for ref in taken)):
                alike[meaning.role, meaning.name, meaning.key, meaning.subject].append(meaning)
            for meaning in issued:
                meaning.alone = len(alike[meaning.role, meaning.name, meaning.key, meaning.subject]) == 1

    def _follow(self, new: list[Element], lost: list[_Meaning], whole: bool) -> None:
        """Gives a redrawn element its old ref, when there is no doubt either way."""
        index = defaultdict(list)
        for meaning in lost:
            if meaning.alone and (whole or meaning.key):
                index[meaning.role, meaning.name, meaning.key[:1]].append(meaning)
        heirs: dict[str, list[tuple[_Meaning, Element]]] = defaultdict(list)
        for element in new if index else ():
            fitting = [each for each in index[element.role, _name(element), key_of(element)[:1]] if each.fits(element)]
            if len(fitting) == 1:
                heirs[fitting[0].ref].append((fitting[0], element))
        for (meaning, element), *rivals in heirs.values():
            if not rivals:
                if self._by_node.get(meaning.node) is meaning:
                    del self._by_node[meaning.node]
                element.ref, meaning.node = meaning.ref, element.node
                self._by_node[element.node] = meaning

    def _issue(self, element: Element, meanings: dict[str, _Meaning]) -> _Meaning:
        self._last += 1
        element.ref = f"@e{self._last}"
        meaning = _Meaning(element.ref, element.node, element.role, _name(element), key_of(element), _subject(element))
        meanings[meaning.ref] = self._by_node[element.node] = meaning
        return meaning

    def of(self, element: Element) -> str:
        """Text and plain containers get a ref only when someone wants to act on them."""
        root = [element, *element.ancestors()][-1]
        return element.ref or self._issue(element, self._pages.setdefault(root.node.document, {})).ref

    def resolve(self, ref: str, snapshot: Snapshot) -> Element:
        if found := next((each for each in snapshot.elements if each.ref == ref), None):
            return found
        meaning = self._pages.get(snapshot.root.node.document, {}).get(ref)
        if not meaning:
            given = 0 < int(ref[2:]) <= self._last
            raise Refused(
                "stale" if given else "not_found", f"{ref} " + ("was on another page" if given else "does not exist")
            )
        if found := self._redrawn_text(meaning, snapshot):
            return found
        was = f"{ref} was {meaning}"
        if successor := snapshot.by_node.get(meaning.node):
            raise Refused("stale", f"{was}; in its place is now {described(successor)}")
        raise Refused("stale", f"{was}, and is no longer shown")

    def _redrawn_text(self, meaning: _Meaning, snapshot: Snapshot) -> Element | None:
        fitting = [each for each in snapshot.elements if not each.ref and meaning.name and meaning.fits(each)]
        self._follow(fitting, [meaning], whole=True)
        return next((each for each in fitting if each.ref), None)
