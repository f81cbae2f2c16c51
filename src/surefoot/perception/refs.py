"""Refs such as `@e12`. A ref means a control of a record, not a DOM node: lists reuse their nodes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Node, Snapshot, per_element
from surefoot.core.text import clip, has_letters
from surefoot.perception.columns import column_number
from surefoot.perception.context import described, heading_of
from surefoot.perception.records import (
    TOLD_BY_NEIGHBOURS,
    cell_texts,
    cells,
    key_cells,
    key_of,
    neighbours,
    record_of,
    telling_cells,
    told_by,
    twins,
)
from surefoot.perception.regions import navigation_around

REF = re.compile(r"@e\d+")
_CONTAINERS_WITH_REFS = frozenset({"table", "form", "dialog", "frame"})
_COUNT = re.compile(r" ?\(\d+\)")
_DIGITS = re.compile(r"\d+")


class Edition(NamedTuple):
    """It is equal for two snapshots only if nothing in the page was edited between them."""

    nodes: object
    values: object


class _Sense(NamedTuple):
    """What an element means to a person."""

    role: str
    name: str
    key: tuple[str, ...]
    subject: str
    beside: tuple[str, ...]
    cells: tuple[tuple[int | None, str], ...]
    """What tells its record from the others, in order, each with its column's number."""
    address: str
    """Where a link leads, if no other record was there to show which cells tell its own apart."""

    def __str__(self) -> str:
        if self.key:
            return f'{self.role} "{self.name}" in row "{" | ".join(self.key)}"'
        return f'{self.role} "{self.name}"' + (self.subject and f' of "{clip(self.subject, 60)}"')

    def fits(self, element: Element) -> bool:
        if self.role != element.role or (self.name != _name(element) and not _recounted(self.name, element)):
            return False
        if self.address not in ("", element.attributes.get("href", "")):
            return False
        record = record_of(element)
        if self.key:
            remaining = iter(_placed(cells(record), record) if record else ())
            return all(each in remaining for each in self.cells)
        if record and self.beside:  # its card stood alone
            return cell_texts(record).issuperset(self.beside)
        subject = _subject(element)
        return self.subject == subject or not (self.subject and subject)


def _placed(parts: list[Element], record: Element) -> tuple[tuple[int | None, str], ...]:
    return tuple((column_number(each, record), each.text) for each in parts)


def _name(element: Element) -> str:
    """A clickable row is named by all its cells, ticking ones too, so it is known by its key alone."""
    return "" if element.children and not element.is_field and key_of(element) else element.name


def _recounted(was: str, element: Element) -> bool:
    """Whether only a count in its name has changed. Where it commits, or has fellows, a number says which or how much."""
    if _COUNT.sub("", was) == _COUNT.sub("", element.name):
        return True
    bare = _DIGITS.sub("", element.name).strip()
    if bare != _DIGITS.sub("", was).strip() or not has_letters(bare) or lexicon("page")["commit"].occurs_in(bare):
        return False
    return _bare_names_on(element.root)[bare] == 1 and (
        element.role in ("button", "tab") or bool(navigation_around(element))
    )


@per_element
def _bare_names_on(root: Element) -> Counter[str]:
    return Counter(_DIGITS.sub("", each.name).strip() for each in root.walk() if each.interactive)


def _subject(element: Element) -> str:
    """A button outside any row acts on what it stands beside, and a detail pane keeps its buttons."""
    heading = heading_of(element) if element.role == "button" else ""
    beside = [each.value or each.name for each in neighbours(element)]
    return _COUNT.sub("", " | ".join(filter(None, (heading, *beside))))


@per_element
def _sense_of(element: Element) -> _Sense:
    record = record_of(element)
    is_plain = navigation_around(element) or (record and _is_told_apart(record))
    return _Sense(
        element.role,
        _name(element),
        key_of(element),
        _subject(element),
        tuple(each.value or each.name for each in neighbours(element)),
        _placed(telling_cells(record), record) if record else (),
        "" if is_plain else element.attributes.get("href", ""),
    )


def _is_told_apart(record: Element) -> bool:
    counts = _keys_among(twins(record)[0])
    return len(counts) > 2 and counts[tuple(each.text for each in key_cells(record))] == 1


@per_element
def _keys_among(first: Element) -> Counter[tuple[str, ...]]:
    return Counter(tuple(cell.text for cell in key_cells(each)) for each in twins(first))


@per_element
def _senses_on(root: Element) -> Counter[_Sense]:
    return Counter(_sense_of(each) for each in root.walk() if each.ref)


@dataclass(slots=True)
class _Meaning:
    """Most refs are never used, so what one means is worked out only when the page has changed."""

    ref: str
    node: Node
    seen: Element | None
    """Where it got its meaning, until that has been worked out."""
    edition: Edition | None
    """The edition of the page in which it was last known to fit its node."""
    whole: bool
    _sense: _Sense = field(init=False)
    alone: bool = True
    """Whether nothing else on the page meant the same. Only then can it be followed to another node."""
    witnesses: tuple[tuple[Node, str], ...] = ()

    @property
    def sense(self) -> _Sense:
        self.work_out()
        return self._sense

    def work_out(self) -> None:
        if self.seen:
            element, self.seen = self.seen, None
            self._sense = _sense_of(element)
            self.alone = _senses_on(element.root)[self._sense] <= 1
            self.witnesses = tuple((each.node, each.value or each.name) for each in told_by(element))

    def still_fits(self, element: Element, snapshot: Snapshot, edition: Edition) -> bool:
        """Whether its node, which is `element` now, means what it did."""
        same_words = self._is_unedited(element, edition) or (
            self.whole != snapshot.whole and self._is_witnessed(element, snapshot)
        )
        if not (same_words or self.sense.fits(element)):
            return False
        self.edition = edition
        if same_words and (snapshot.whole or not self.whole):
            self.seen, self.whole = element, snapshot.whole
        else:
            self.work_out()
        return True

    def _is_unedited(self, element: Element, edition: Edition) -> bool:
        """What a field holds can say whose button stands beside it. It bears on the meaning of nothing else."""
        if element.role in TOLD_BY_NEIGHBOURS or not self.edition:
            return self.edition == edition
        return self.edition.nodes == edition.nodes

    def _is_witnessed(self, element: Element, snapshot: Snapshot) -> bool:
        """The viewport may hold only part of a record, and so give it another key than the whole page does."""
        if (self.sense.role, self.sense.name) != (element.role, _name(element)) or not self.witnesses:
            return False
        found = [(snapshot.by_node[node], said) for node, said in self.witnesses if node in snapshot.by_node]
        enough = len(found) == len(self.witnesses) if snapshot.whole else self.witnesses[0][0] in snapshot.by_node
        return enough and all((part.value or part.name) == said for part, said in found)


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

    def assign(self, snapshot: Snapshot, edition: Edition) -> None:
        meanings = self._pages.setdefault(snapshot.root.node.document, {})
        new, taken = [], set()
        for element in snapshot.elements:
            known = self._by_node.get(element.node)
            if known and known.still_fits(element, snapshot, edition):
                element.ref = known.ref
                taken.add(known.ref)
            elif (
                element.interactive
                or element.scroll
                or element.role in _CONTAINERS_WITH_REFS
                or element.tag == "canvas"
            ):
                new.append(element)
        lost = [each for each in meanings.values() if each.ref not in taken and each.edition != edition]
        for meaning in lost if snapshot.whole else ():
            meaning.work_out()  # which lets its old snapshot go
        if new and lost:
            self._follow(new, lost, snapshot.whole)
        for element in new:
            if not element.ref:
                self._issue(element, meanings, edition, snapshot.whole)

    def _follow(self, new: list[Element], lost: list[_Meaning], whole: bool) -> None:
        """Gives a redrawn element its old ref, when there is no doubt either way."""
        index = defaultdict(list)
        for meaning in lost:
            sense = meaning.sense
            if meaning.alone and (whole or sense.key):
                index[sense.role, _DIGITS.sub("", sense.name), sense.key[:1]].append(meaning)
        heirs: dict[str, list[tuple[_Meaning, Element]]] = defaultdict(list)
        for element in new if index else ():
            alike = index[element.role, _DIGITS.sub("", _name(element)), key_of(element)[:1]]
            fitting = [each for each in alike if each.sense.fits(element)]
            if len(fitting) == 1:
                heirs[fitting[0].ref].append((fitting[0], element))
        for (meaning, element), *rivals in heirs.values():
            if not rivals:
                if self._by_node.get(meaning.node) is meaning:
                    del self._by_node[meaning.node]
                element.ref, meaning.node, meaning.edition, meaning.witnesses = meaning.ref, element.node, None, ()
                self._by_node[element.node] = meaning

    def _issue(self, element: Element, meanings: dict[str, _Meaning], edition: Edition | None, whole: bool) -> str:
        self._last += 1
        element.ref = ref = f"@e{self._last}"
        meanings[ref] = self._by_node[element.node] = _Meaning(ref, element.node, element, edition, whole)
        return ref

    def of(self, element: Element) -> str:
        """Text and plain containers get a ref only when someone wants to act on them."""
        meanings = self._pages.setdefault(element.root.node.document, {})
        return element.ref or self._issue(element, meanings, edition=None, whole=True)

    def resolve(self, ref: str, snapshot: Snapshot) -> Element:
        if found := next((each for each in snapshot.elements if each.ref == ref), None):
            return found
        meaning = self._pages.get(snapshot.root.node.document, {}).get(ref)
        if not meaning and 0 < int(ref[2:]) <= self._last:
            raise Refused("stale", f"{ref} was on another page")
        if not meaning:
            raise Refused("not_found", f"{ref} does not exist")
        if found := self._redrawn_text(meaning, snapshot):
            return found
        if successor := snapshot.by_node.get(meaning.node):
            raise Refused("stale", f"{ref} was {meaning.sense}; in its place is now {described(successor)}")
        raise Refused("stale", f"{ref} was {meaning.sense}, and is no longer shown")

    def _redrawn_text(self, meaning: _Meaning, snapshot: Snapshot) -> Element | None:
        sense = meaning.sense
        fitting = [each for each in snapshot.elements if not each.ref and sense.name and sense.fits(each)]
        self._follow(fitting, [meaning], whole=True)
        return next((each for each in fitting if each.ref), None)
