"""What had been entered on the page when each write left, without what was typed over or thrown away before it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from surefoot.core.outcome import Step
from surefoot.core.snapshot import Identity, Snapshot
from surefoot.core.text import mentions
from surefoot.perception.context import identity
from surefoot.perception.messages import is_a_notice
from surefoot.perception.signature import held_by
from surefoot.programs.execution import Call
from surefoot.recipes.learning.timeline import PASSING, Timeline, has_acted, has_written, worked


class Entry(NamedTuple):
    """Equal for two calls that leave the same in the same control."""

    control: Identity | None
    place: int
    value: str
    is_picked: bool
    """Chosen among a text field's suggestions, which the same words merely typed are not."""


class Entries:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._calls = timeline, timeline.calls
        self.made = {at: _entry(each) for at, each in enumerate(self._calls) if timeline.sets(at)}
        self._typed_over = {at for at in self.made if self._is_typed_over(at)}
        self._thrown_away = dict(self._forms_closed_unsent())

    def at_each_write(self, positions: Iterable[int]) -> dict[int, list[int]]:
        """For the calls at these positions, in this order. What is left at the end goes by the number of calls."""
        sent: dict[int, list[int]] = {}
        standing: list[int] = []
        for position in positions:
            call = self._calls[position]
            if entry := self.made.get(position):
                standing = [at for at in standing if at not in self._typed_over or self.made[at][:2] != entry[:2]]
                standing.append(position)
            standing = [at for at in standing if self.made[at].control not in self._thrown_away.get(position, ())]
            if has_written(call):
                sent[position] = standing
            if _moves_on(call):
                standing = []
        return sent | {len(self._calls): standing}

    def _is_typed_over(self, position: int) -> bool:
        """Nothing may have used the value in between, as an Add button or a field that makes tags of it does."""
        entry, step = self.made[position], _fill(self._calls[position])
        if not step or self._has_set_others(position):
            return False
        for at, call in enumerate(self._calls[position + 1 :], position + 1):
            if at in self.made and self.made[at][:2] == entry[:2]:
                later = _fill(call)
                return later is not None and not call.params.get("append") and _replaces(later, entry.value)
            is_idle = call.outcome is not None and (call.outcome.no_effect or call.outcome.refusal)
            if has_acted(call) and call.function not in ("fill", *PASSING) and not is_idle:
                break
        return False

    def _has_set_others(self, position: int) -> bool:
        """As a template does that fills in the rest of its form. The parts of one `fill_form` share their page."""
        before = self._calls[position].page
        own = {step.target for each in self._calls if each.page is before for step in each.steps}
        pages = map(self._timeline.page_at, range(position + 1, len(self._calls) + 1))
        after = next((each for each in pages if each is not before), before)
        return not (before and after) or any(
            identity(each) not in own
            for each in after.fields
            if each.node in before.by_node and held_by(before.by_node[each.node]) != held_by(each)
        )

    def _forms_closed_unsent(self) -> Iterable[tuple[int, set[Identity | None]]]:
        """Each call that put the page back as it was before a form or list opened, with the controls that it undid."""
        last_seen: dict[object, int] = {}
        for end in range(len(self._calls) + 1 if self.made else 0):
            if end and _moves_on(self._calls[end - 1]):
                last_seen.clear()
            if not (page := self._timeline.page_at(end)):
                continue
            start = last_seen.get(looks := _looks(page), end)
            last_seen[looks] = end
            inside = [at for at in range(start, end) if at in self.made]
            is_closed = page is not self._timeline.page_at(end - 1) and not any(self._shows(page, at) for at in inside)
            if (
                inside
                and is_closed
                and (
                    any(self._comes_back_without(at, end) for at in inside)
                    or all(_was_selected(self._calls[at]) for at in inside)
                )
            ):
                yield end - 1, {self.made[at].control for at in inside}

    def _shows(self, page: Snapshot, position: int) -> bool:
        """Whether a field that was filled is still there. One that makes tags is empty again, and has lost nothing."""
        return bool(_fill(self._calls[position])) and self.made[position].control in {*map(identity, page.fields)}

    def _comes_back_without(self, position: int, end: int) -> bool:
        """A dialog may keep a value out of sight. It has not if the field shows again with none that was typed in it."""
        control, step = self.made[position].control, _fill(self._calls[position])
        if not (control and step and step.signature and "editable" in step.signature.states):
            return False
        typed = {each.value for at, each in self.made.items() if at < end and each.control == control}
        pages = filter(None, map(self._timeline.page_at, range(end, len(self._calls) + 1)))
        named = (each for page in pages for each in page.fields if each.name == control.name)
        again = next((each for each in named if identity(each) == control), None)
        return again is not None and again.value not in typed


def _moves_on(call: Call) -> bool:
    return has_written(call) or bool(call.outcome and call.outcome.navigated)


def _entry(call: Call) -> Entry:
    step = worked(call)
    signature = step.signature if step else None
    values = {name: each for name, each in call.params.items() if name not in ("target", "row", "intent", "pick")}
    filled = _fill(call)
    return Entry(
        signature.identity if signature else None,
        signature.position[0] if signature else 0,
        str(filled.outcome.value if filled else (call.function, values if signature else call.params)),
        bool(filled and filled.children and signature and "editable" in signature.states),
    )


def _fill(call: Call) -> Step | None:
    step = worked(call) if call.function == "fill" else None
    return step if step and step.action == "fill" and step.outcome.value is not None else None


def _replaces(fill: Step, value: str) -> bool:
    """A list that takes several choices adds to what it holds."""
    assert fill.signature
    if "editable" in fill.signature.states:
        return fill.signature.held == value
    return fill.outcome.value == value or not mentions(fill.outcome.value or "", value)


def _was_selected(call: Call) -> bool:
    step = worked(call)
    signature = step.signature if step and call.function == "click" else None
    return signature is not None and signature.identity.role == "option" and "selected" in signature.states


def _looks(page: Snapshot) -> tuple[object, ...]:
    """All that a page shows, but for the notices that come and go."""
    shown = (each for each in page.elements if not (each.children or (each.role == "text" and is_a_notice(each))))
    return page.url, *((each.name, each.value, each.has("checked")) for each in shown)
