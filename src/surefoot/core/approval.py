"""Defines what a person is asked to approve before something is saved, sent, paid or deleted, and how they answer."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Collection
from dataclasses import dataclass, field

from surefoot.core.errors import UsageError
from surefoot.core.figures import on_one_line
from surefoot.core.text import clip

Decision = bool | Collection[str] | None
"""None means that nobody is there. For a plan, some of its labels approve those and strike the rest."""
Reply = Decision | Awaitable[Decision]


@dataclass(frozen=True, slots=True)
class Approval:
    """A `confirm` callback is given this, and returns True to go ahead, False to decline, or None if nobody is there."""

    summary: str
    """Examples are `click button "Pay"` and `send POST https://shop.example/order`."""
    url: str
    """This is the page on which it would happen."""
    fields: dict[str, str] = field(default_factory=dict)
    """These values would be sent. Secrets are shown by name, and passwords are masked."""
    changes: tuple[str, ...] = ()
    """These are the labels of a plan. The callback may return those that it approves."""

    def __str__(self) -> str:
        sent = (f"  {name}: {clip(' '.join(value.split()), 300)}" for name, value in self.fields.items())
        planned = (f"  {at}. {on_one_line(label)}" for at, label in enumerate(self.changes, 1))
        return "\n".join([f"{self.summary} on {self.url}", *sent, *planned])


def numbers_in(typed: str, most: int) -> set[int]:
    """Reads the entries of a plan that a person names, as in `2, 5-7`."""
    numbers: set[int] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", typed).replace(",", " ").split():
        found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= most:
            raise UsageError(f"'{clip(part, 20)}' is not a number or a range from 1 to {most}.")
        numbers.update(range(first, last + 1))
    return numbers
