"""Finds a control again after input, even if the page has redrawn it, and reads what it shows as chosen."""

from __future__ import annotations

from dataclasses import dataclass

from surefoot.actions.context import StepContext
from surefoot.core.snapshot import Element, Node, Snapshot
from surefoot.core.text import has_letters, words

_FARTHEST_FROM_ITS_LABEL = 12


def find_again(element: Element, page: Snapshot) -> Element | None:
    """Finds an element in a later snapshot: by its DOM node, its ref (an id such as @e12), or else the label before it."""
    if found := page.by_node.get(element.node):
        return found
    if found := next((each for each in page.elements if element.ref and each.ref == element.ref), None):
        return found
    return _find_by_label(element, page)  # a dropdown that is named by its value loses its ref when it is set


def _find_by_label(element: Element, page: Snapshot) -> Element | None:
    """Finds the element by its place, such as "the second combobox after the third text that says Country"."""
    old = list(element.root.walk())
    if element.root.node != page.root.node or element not in old:
        return None
    at = old.index(element)
    preceding = old[max(0, at - _FARTHEST_FROM_ITS_LABEL) : at + 1]
    label = next((each for each in reversed(preceding) if _is_plain_text(each)), None)
    if not label:
        return None
    old_labels = [each for each in old if each.name == label.name and _is_plain_text(each)]
    new_labels = [each for each in page.elements if each.name == label.name and _is_plain_text(each)]
    if len(old_labels) != len(new_labels):
        return None
    start = page.elements.index(new_labels[old_labels.index(label)])
    alike = [each for each in page.elements[start : start + _FARTHEST_FROM_ITS_LABEL + 1] if _is_like(each, element)]
    place = sum(_is_like(each, element) for each in preceding[preceding.index(label) : -1])
    return alike[place] if place < len(alike) else None


def _is_plain_text(element: Element) -> bool:
    is_in_a_control = element.parent is not None and element.parent.interactive
    return element.role == "text" and has_letters(element.name) and not is_in_a_control


def _is_like(one: Element, other: Element) -> bool:
    """Returns whether two controls are of one kind. A custom dropdown may have the combobox role only while it is open."""
    is_the_same_kind = one.role == other.role or {one.role, other.role} <= {"combobox", "clickable", "button"}
    return is_the_same_kind and one.tag == other.tag


@dataclass(frozen=True)
class Choices:
    """Holds what a dropdown, a picker or a tag input shows as chosen."""

    typed: str = ""
    texts: tuple[str, ...] = ()
    tags: tuple[tuple[str, Node], ...] = ()
    """Each tag's label is paired with the button that removes it."""
    is_framed: bool = False
    """It is true if the input is only a part of the visible box."""
    is_keyed: bool = False
    """It is true if the choice is held in a hidden field, and not in the typed text."""

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.typed, *self.texts, *(label for label, _ in self.tags)))))

    def has(self, label: str) -> bool:
        """Returns whether a whole label is chosen: Design is not among "Design systems, Legal"."""
        pieces = (piece for each in self.labels for piece in (each, *each.split(", ")))
        return any(piece == label or (words(label) and words(piece) == words(label)) for piece in pieces)

    def __str__(self) -> str:
        return ", ".join(self.labels)


async def choices_of(ctx: StepContext, control: Element | Node) -> Choices:
    node = control.node if isinstance(control, Element) else control
    shown = await ctx.tab.call(node, "choicesShown")
    tags = tuple((label, Node(node.document, number)) for label, number in shown["tags"])
    return Choices(shown["typed"], tuple(shown["texts"]), tags, shown["framed"], shown["keyed"])
