"""The fields that a person has set during a run. Until the next commit, no step sets them again."""

from __future__ import annotations

import asyncio
import contextlib

from surefoot.actions.driver import Driver
from surefoot.core.errors import PageError
from surefoot.core.snapshot import Element, Node, Snapshot
from surefoot.core.text import clip
from surefoot.perception.context import form_of
from surefoot.perception.signature import held_by

_SECONDS_BETWEEN_LOOKS = 0.25


class Corrections:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._first_seen: dict[Node, Element] = {}
        self._had_focus: set[Node] = set()
        self._told: dict[str, str] = {}

    @property
    def summary(self) -> str:
        return " ".join(self._told.values())

    async def watch_until(self, handed_back: asyncio.Event) -> list[str]:
        """Keeps the fields that a person changes meanwhile, and says which. One that never had the focus, the page has changed."""
        self._first_seen, self._had_focus = {}, set()
        page = await self._look()
        while not handed_back.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(handed_back.wait(), _SECONDS_BETWEEN_LOOKS)
            page = await self._look()
        if not page:
            return []
        worked = (each for each in page.fields if each.node in self._had_focus)
        changed = [each for each in worked if held_by(each) != held_by(self._first_seen[each.node])]
        for field in changed:
            self._driver.ledger.edits.note(self._first_seen[field.node], page)
        return [self._keep(each, page) for each in changed]

    async def keep(self, ref: str) -> None:
        """A step has set this field to a person's value."""
        page = await self._driver.look()
        if field := next((each for each in page.fields if each.ref == ref), None):
            self._keep(field, page)

    def release(self) -> None:
        """The same fields may be about another record now."""
        self._driver.set_by_a_person.clear()

    async def _look(self) -> Snapshot | None:
        try:
            page = await self._driver.look(fresh=True)
        except PageError:
            return None
        for field in page.fields:
            self._first_seen.setdefault(field.node, field)
            if field.has("focused"):
                self._had_focus.add(field.node)
        return page

    def _keep(self, field: Element, page: Snapshot) -> str:
        self._driver.set_by_a_person |= {each.ref for each in page.fields if each is field or _are_rivals(each, field)}
        value, name = held_by(field), field.name or "a field"
        if isinstance(value, bool):
            what = f"turned {name} {'on' if value else 'off'}"
        else:
            what = f"set {name}" if field.is_password else f'set {name} to "{clip(value, 100)}"'
        self._told[field.ref] = f"A person {what}."
        return self._told[field.ref]


def _are_rivals(one: Element, other: Element) -> bool:
    """Choosing one radio button of a group undoes the choice of another."""

    def group(radio: Element) -> object:
        return radio.closest("radiogroup") or (form_of(radio), radio.attributes.get("name") or radio.parent)

    return one.role == other.role == "radio" and group(one) == group(other)
