"""Assigns and resolves refs, the short handles such as `@e12` by which a reader targets an element. A ref is bound to
a meaning ("Delete in Bob's row"), not to a DOM node, since lists reuse nodes. It goes stale when that is gone.

In each new snapshot, a node keeps its ref if it still means the same. A ref that has lost its node moves to the one new
element that fits its description. Any other control gets a new ref. A record is a row or a card, and its key is the few
cells that identify it. A snapshot is `whole` if it covers the page, and not the viewport alone.
"""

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
    """Two snapshots have equal editions only if nothing in the page was edited between them."""

    nodes: object
    """This changes when the DOM does."""
    values: object
    """This also changes when a field's value does."""


class _Description(NamedTuple):
    """Describes an element as a person would identify it: by its role, name, record and surroundings."""

    role: str
    name: str
    key: tuple[str, ...]
    subject: str
    beside: tuple[str, ...]
    """These are the texts next to a button that is in no record."""
    cells: tuple[tuple[int | None, str], ...]
    """These are the cells that distinguish its record, in order, each with its column number."""
    address: str
    """This is a link's URL. It is kept only if the record's key is not known to be unique."""

    def __str__(self) -> str:
        if self.key:
            return f'{self.role} "{self.name}" in row "{" | ".join(self.key)}"'
        return f'{self.role} "{self.name}"' + (self.subject and f' of "{clip(self.subject, 60)}"')

    def fits(self, element: Element) -> bool:
        if self.role != element.role or (self.name != _name(element) and not _only_count_changed(self.name, element)):
            return False
        if self.address not in ("", element.attributes.get("href", "")):
            return False
        record = record_of(element)
        if self.key:  # the record must have these cells in this order, and may have others between them
            remaining = iter(_with_columns(cells(record), record) if record else ())
            return all(each in remaining for each in self.cells)
        if record and self.beside:  # its card stood alone, and became a record when others joined it
            return cell_texts(record).issuperset(self.beside)
        subject = _subject(element)
        return self.subject == subject or not (self.subject and subject)


def _with_columns(parts: list[Element], record: Element) -> tuple[tuple[int | None, str], ...]:
    return tuple((column_number(each, record), each.text) for each in parts)


def _name(element: Element) -> str:
    """Returns the name to compare. It is empty for a clickable row, whose name includes cells that change."""
    return "" if element.children and not element.is_field and key_of(element) else element.name


def _only_count_changed(was: str, element: Element) -> bool:
    """Returns True if only a count in the name has changed, as from "Inbox (3)" to "Inbox (4)", or "Cart 3" to "Cart 4".

    A number outside brackets is no count if it says how much ("Pay 30") or which one ("Room 3" beside "Room 4").
    """
    if _COUNT.sub("", was) == _COUNT.sub("", element.name):
        return True
    bare = _DIGITS.sub("", element.name).strip()
    if bare != _DIGITS.sub("", was).strip() or not has_letters(bare) or lexicon("page")["commit"].occurs_in(bare):
        return False
    if _digitless_name_counts(element.root)[bare] != 1:
        return False
    return element.role in ("button", "tab") or bool(navigation_around(element))


@per_element
def _digitless_name_counts(root: Element) -> Counter[str]:
    return Counter(_DIGITS.sub("", each.name).strip() for each in root.walk() if each.interactive)


def _subject(element: Element) -> str:
    """Returns what a control outside any row acts on, since a detail pane reuses its buttons for each item."""
    heading = heading_of(element) if element.role == "button" else ""
    beside = [each.value or each.name for each in neighbours(element)]
    return _COUNT.sub("", " | ".join(filter(None, (heading, *beside))))


@per_element
def _describe(element: Element) -> _Description:
    record = record_of(element)
    needs_no_address = navigation_around(element) or (record and _has_unique_key(record))
    return _Description(
        role=element.role,
        name=_name(element),
        key=key_of(element),
        subject=_subject(element),
        beside=tuple(each.value or each.name for each in neighbours(element)),
        cells=_with_columns(telling_cells(record), record) if record else (),
        address="" if needs_no_address else element.attributes.get("href", ""),
    )


def _has_unique_key(record: Element) -> bool:
    counts = _key_counts(twins(record)[0])
    return len(counts) > 2 and counts[tuple(each.text for each in key_cells(record))] == 1


@per_element
def _key_counts(first: Element) -> Counter[tuple[str, ...]]:
    return Counter(tuple(cell.text for cell in key_cells(each)) for each in twins(first))


@per_element
def _description_counts(root: Element) -> Counter[_Description]:
    return Counter(_describe(each) for each in root.walk() if each.ref)


@dataclass(slots=True)
class _Binding:
    """Binds a ref to its element. Most refs are never used, so the description is computed only once the page changes."""

    ref: str
    node: Node
    seen: Element | None
    """This is the element to describe. It is dropped once the description has been computed."""
    edition: Edition | None
    """This is the last edition of the page in which the ref was known to match its node."""
    whole: bool
    """This is True if it was described from a whole snapshot."""
    _description: _Description = field(init=False)
    alone: bool = True
    """This is True if nothing else on the page had the same description. Only then may the ref move to another node."""
    witnesses: tuple[tuple[Node, str], ...] = ()
    """These are the nodes that identified the element, such as its row's key cells, each with what it said."""

    @property
    def description(self) -> _Description:
        self.compute_description()
        return self._description

    def compute_description(self) -> None:
        if self.seen:
            element, self.seen = self.seen, None
            self._description = _describe(element)
            self.alone = _description_counts(element.root)[self._description] <= 1
            self.witnesses = tuple((each.node, each.value or each.name) for each in told_by(element))

    def still_fits(self, element: Element, snapshot: Snapshot, edition: Edition) -> bool:
        """Returns True if the ref's node, which is now `element`, still means what it did."""
        is_other_extent = self.whole != snapshot.whole
        is_untouched = self._is_unedited(element, edition) or (
            is_other_extent and self._witnesses_agree(element, snapshot)
        )
        if not (is_untouched or self.description.fits(element)):
            return False
        self.edition = edition
        if is_untouched and (snapshot.whole or not self.whole):  # this snapshot describes it at least as fully
            self.seen, self.whole = element, snapshot.whole
        else:
            self.compute_description()
        return True

    def _is_unedited(self, element: Element, edition: Edition) -> bool:
        """Returns True if the page is unedited. Field values count only for buttons, which a nearby value may identify."""
        if element.role in TOLD_BY_NEIGHBOURS or not self.edition:
            return self.edition == edition
        return self.edition.nodes == edition.nodes

    def _witnesses_agree(self, element: Element, snapshot: Snapshot) -> bool:
        """Returns True if the witnesses say what they did. Keys cannot be compared, as the viewport may cut a record off."""
        if (self.description.role, self.description.name) != (element.role, _name(element)) or not self.witnesses:
            return False
        found = [(snapshot.by_node[node], said) for node, said in self.witnesses if node in snapshot.by_node]
        enough = len(found) == len(self.witnesses) if snapshot.whole else self.witnesses[0][0] in snapshot.by_node
        return enough and all((part.value or part.name) == said for part, said in found)


def _needs_a_ref(element: Element) -> bool:
    return bool(
        element.interactive or element.scroll or element.role in _CONTAINERS_WITH_REFS or element.tag == "canvas"
    )


class Refs:
    """Holds the refs of one window. No number is ever issued twice."""

    def __init__(self) -> None:
        self._last = 0
        self._pages: dict[str, dict[str, _Binding]] = {}
        self._by_node: dict[Node, _Binding] = {}

    def keep_only(self, pages: set[str]) -> None:
        """Forgets the pages that no tab shows any more."""
        for page in self._pages.keys() - pages:
            for binding in self._pages.pop(page).values():
                self._by_node.pop(binding.node, None)

    def assign(self, snapshot: Snapshot, edition: Edition) -> None:
        bindings = self._pages.setdefault(snapshot.root.node.document, {})
        new, taken = [], set()
        for element in snapshot.elements:
            known = self._by_node.get(element.node)
            if known and known.still_fits(element, snapshot, edition):
                element.ref = known.ref
                taken.add(known.ref)
            elif _needs_a_ref(element):
                new.append(element)
        lost = [each for each in bindings.values() if each.ref not in taken and each.edition != edition]
        if snapshot.whole:
            for binding in lost:
                binding.compute_description()  # This releases its old snapshot.
        if new and lost:
            self._move_lost_refs(new, lost, snapshot.whole)
        for element in new:
            if not element.ref:
                self._issue(element, bindings, edition, snapshot.whole)

    def _move_lost_refs(self, new: list[Element], lost: list[_Binding], whole: bool) -> None:
        """Gives a redrawn element its old ref, if the match is unique in both directions."""
        index = defaultdict(list)
        for binding in lost:
            description = binding.description
            if binding.alone and (whole or description.key):  # with no key, it may just have left the viewport
                index[description.role, _DIGITS.sub("", description.name), description.key[:1]].append(binding)
        if not index:
            return
        candidates: dict[str, list[tuple[_Binding, Element]]] = defaultdict(list)
        for element in new:
            alike = index[element.role, _DIGITS.sub("", _name(element)), key_of(element)[:1]]
            fitting = [each for each in alike if each.description.fits(element)]
            if len(fitting) == 1:
                candidates[fitting[0].ref].append((fitting[0], element))
        for (binding, element), *rivals in candidates.values():
            if not rivals:
                if self._by_node.get(binding.node) is binding:
                    del self._by_node[binding.node]
                element.ref, binding.node, binding.edition, binding.witnesses = binding.ref, element.node, None, ()
                self._by_node[element.node] = binding

    def _issue(self, element: Element, bindings: dict[str, _Binding], edition: Edition | None, whole: bool) -> str:
        self._last += 1
        element.ref = ref = f"@e{self._last}"
        bindings[ref] = self._by_node[element.node] = _Binding(ref, element.node, element, edition, whole)
        return ref

    def of(self, element: Element) -> str:
        """Returns the element's ref, issuing one if needed. Text and plain containers get theirs only on demand."""
        bindings = self._pages.setdefault(element.root.node.document, {})
        return element.ref or self._issue(element, bindings, edition=None, whole=True)

    def resolve(self, ref: str, snapshot: Snapshot) -> Element:
        if found := next((each for each in snapshot.elements if each.ref == ref), None):
            return found
        binding = self._pages.get(snapshot.root.node.document, {}).get(ref)
        if not binding and 0 < int(ref[2:]) <= self._last:
            raise Refused("stale", f"{ref} was on another page")
        if not binding:
            raise Refused("not_found", f"{ref} does not exist")
        if found := self._redrawn_text(binding, snapshot):
            return found
        if successor := snapshot.by_node.get(binding.node):
            raise Refused("stale", f"{ref} was {binding.description}; in its place is now {described(successor)}")
        raise Refused("stale", f"{ref} was {binding.description}, and is no longer shown")

    def _redrawn_text(self, binding: _Binding, snapshot: Snapshot) -> Element | None:
        """Moves a ref that was issued on demand. `assign` does not, since it considers only elements that need a ref."""
        description = binding.description
        fitting = [each for each in snapshot.elements if not each.ref and description.name and description.fits(each)]
        self._move_lost_refs(fitting, [binding], whole=True)
        return next((each for each in fitting if each.ref), None)
