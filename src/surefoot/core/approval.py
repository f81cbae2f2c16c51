"""What a person is shown before something is saved, sent, paid or deleted."""

from __future__ import annotations

from collections.abc import Awaitable, Collection
from dataclasses import dataclass, field

from surefoot.core.text import clip

Decision = bool | Collection[str] | None
"""None means that nobody is there. For a plan, some of its labels approve those and strike the rest."""
Reply = Decision | Awaitable[Decision]
"""What a callback that stands for a person returns."""


@dataclass(frozen=True, slots=True)
class Approval:
    """Given to a `confirm` callback, which answers True to go ahead, False to decline, or None if nobody is there."""

    summary: str
    """Such as `click button "Pay"`, or `send POST https://shop.example/order`."""
    url: str
    """The page on which it would happen."""
    fields: dict[str, str] = field(default_factory=dict)
    """What would be sent, with secrets by name and passwords masked."""
    changes: tuple[str, ...] = ()
    """The labels of a plan. The callback may answer with those that it approves."""

    def __str__(self) -> str:
        sent = (f"  {name}: {clip(' '.join(value.split()), 300)}" for name, value in self.fields.items())
        planned = (f"  {at}. {label}" for at, label in enumerate(self.changes, 1))
        return "\n".join([f"{self.summary} on {self.url}", *sent, *planned])
