"""What a person is shown before something is saved, sent, paid or deleted."""

from __future__ import annotations

from collections.abc import Awaitable
from dataclasses import dataclass, field

from surefoot.core.text import clip

Reply = bool | None | Awaitable[bool | None]
"""What a callback that stands for a person returns. None means that nobody is there."""


@dataclass(frozen=True, slots=True)
class Approval:
    """Given to a `confirm` callback, which answers True to go ahead, False to decline, or None if nobody is there."""

    summary: str
    """Such as `click button "Pay"`, or `send POST https://shop.example/order`."""
    url: str
    """The page on which it would happen."""
    fields: dict[str, str] = field(default_factory=dict)
    """What would be sent, with secrets by name and passwords masked."""

    def __str__(self) -> str:
        sent = (f"  {name}: {clip(' '.join(value.split()), 300)}" for name, value in self.fields.items())
        return "\n".join([f"{self.summary} on {self.url}", *sent])
