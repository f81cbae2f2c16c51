"""What a clause is read against, and what it may mean."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from surefoot.core.snapshot import Element, Node, Snapshot


@dataclass(frozen=True)
class Move:
    """An action that a clause may mean."""

    action: str
    params: dict[str, Any]
    confidence: float = 1.0
    then: tuple[Move, ...] = ()
    """What goes with it, such as the Enter after a search's words."""
    otherwise: Move | None = None
    """What to do if it turns out not to apply."""
    doubt: str = ""
    """Why it may not be carried out as it stands: its target has a near tie."""
    accounts_for: str = ""
    """Words of the clause that chose it, and that neither its target nor its value shows."""

    @property
    def target(self) -> Element | None:
        target = self.params.get("target")
        return target if isinstance(target, Element) else None

    def __str__(self) -> str:
        told = (str(each) if isinstance(each, Element) else f"{name}={each!r}" for name, each in self.params.items())
        return ", then ".join([" ".join([self.action, *told]), *map(str, self.then)])


NOTHING = Move("nothing", {})
"""For a clause that is satisfied as things stand."""


@dataclass
class Situation:
    """What a clause is read against: the page, and what the words "it" and "the form" now mean."""

    page: Snapshot
    files: tuple[str, ...] = ()
    tabs: int = 1
    earlier: Snapshot | None = None
    """The page before the last click. What has appeared since is the likelier target."""
    last: Element | None = None
    """What was last worked."""
    last_field: Element | None = None
    filled: set[Node] = field(default_factory=set)
    """The fields that have been typed in since the last click."""
    user: str = ""
    """Who has logged in."""
    copied: str = ""
    subject: str = ""
    """What was last searched for or pointed out."""
    offers: dict[Node, list[str]] = field(default_factory=dict)
    """The options that lists have shown when opened."""
    examples: dict[tuple[str, ...], list[str]] = field(default_factory=dict)
    """The cells of a table that was passed on the way, by the words of their column's title."""

    has_unread_rows: bool = False
    """Whether the last list that was gone through was left before its end."""
    seen: dict[tuple[str, str], Element] = field(default_factory=dict)
    """The controls of the pages so far, by role and name, as each last stood."""

    def current(self, element: Element | None) -> Element | None:
        """The same element in the present snapshot."""
        if element is None:
            return None
        same_ref = (each for each in self.page.controls if element.ref and each.ref == element.ref)
        return self.page.by_node.get(element.node) or next(same_ref, None)

    def is_new(self, element: Element) -> bool:
        earlier = self.earlier
        return earlier is not None and earlier.root.node == self.page.root.node and element.node not in earlier.by_node
