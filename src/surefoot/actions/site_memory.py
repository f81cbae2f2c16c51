"""Holds what earlier runs learned about a site, for use in finding targets and in prompting the model.

A memory has a kind, a key and a value. A `mapping` goes from a target's words to the control that they found, and a
`request` from a kind of request to a ruling on whether it writes. A `preference` whose source is `run` is an option
that a run chose, and is a hint only after several uses. Memories whose source is `user` are instructions (`stated`).
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import get_args

from surefoot.core.outcome import Ruling
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import stems
from surefoot.grounding.commits import looks_like_commit
from surefoot.store.memory import Memory, content_stems, site_of

_CHOICES_THAT_MAKE_A_HABIT = 3
_MOST_HINTS = 8


def control_name(role: str, name: str) -> str:
    return f'{role} "{name}"'


class SiteMemory:
    def __init__(self) -> None:
        self.memories: list[Memory] = []

    def add(self, memories: Sequence[Memory]) -> None:
        self.memories += memories

    @property
    def mappings(self) -> list[Memory]:
        """Returns the learned names of controls. One that has failed is left out until it is learned again."""
        return [each for each in self.memories if each.kind == "mapping" and not each.failures]

    @property
    def rulings(self) -> dict[str, Ruling]:
        kept = (each for each in self.memories if each.kind == "request")
        return {each.key: ruling for each in kept for ruling in get_args(Ruling) if ruling == each.value}

    @property
    def passwords(self) -> list[str]:
        """Returns the names of the secrets that have been typed into the site's password fields."""
        return [each.key for each in self.memories if each.kind == "secret"]

    def mark(self, page: Snapshot) -> None:
        """Adds the words that found a control before as another name for it, unless the control looks like a commit."""
        site = site_of(page.url)
        words = {each.value: each.key for each in self.mappings if each.site == site}
        for control in page.controls if words else ():
            if (known_as := words.get(control_name(control.role, control.name))) and not looks_like_commit(control):
                control.attributes = control.attributes | {"remembered": known_as}

    @property
    def stated(self) -> list[str]:
        return [str(each) for each in self.memories if each.source == "user"][: _MOST_HINTS * 2]

    def observed(self, goal: str) -> list[str]:
        """Returns the learned hints nearest to the goal. They may quote pages, so they are data and never instructions."""
        said = content_stems(goal)
        known = [
            each
            for each in self.memories
            if each.source != "user"
            and not each.failures
            and each.kind not in ("request", "secret")
            and not (each.kind == "preference" and each.source == "run" and each.uses < _CHOICES_THAT_MAKE_A_HABIT)
        ]
        known.sort(key=lambda each: (-len(said.intersection(stems(str(each)))), -len(each.value)))
        return [f"{each.kind}: {each}" for each in known[:_MOST_HINTS]]
