"""The calls that a run made, with the pages that they met: what a program is rehearsed against."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from surefoot.actions.registry import registry
from surefoot.core.outcome import Step
from surefoot.core.snapshot import LIST_ROLES, TOGGLE_ROLES, Snapshot
from surefoot.core.text import mentions
from surefoot.perception.context import identity
from surefoot.perception.signature import held_by
from surefoot.programs.execution import Call, Execution
from surefoot.recipes.learning.form_parts import parts_taken
from surefoot.skills.sending import press_of

PASSING = ("wait", "scroll", "hover", "expect", "clear_way", "find_record")
"""These leave nothing behind that a later call could not bring about by itself."""
_SETS_A_FIELD = ("fill", "fill_form", "select", "check", "edit_text", "upload", "drag")


def every_step(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from every_step(step.children)


def worked(call: Call) -> Step | None:
    """The step that worked the call's own target."""
    own = (each for each in call.steps if each.action not in PASSING or each.action == call.function)
    return next((each for each in every_step(own) if each.signature and not each.outcome.refusal), None)


def pressed(call: Call) -> Step | None:
    """The click that sent the call's form. In a rehearsal, the parts of a `fill_form` are steps of their own."""
    is_in_parts = call.function == "fill_form" and call.params.get("submit")
    clicks = (each if is_in_parts and each.action == "click" else press_of(each) for each in reversed(call.steps))
    return next((each for each in clicks if each and each.signature), None)


def has_acted(call: Call) -> bool:
    action = next((each for each in registry if each.name == call.function), None)
    return call.outcome is not None and (action is None or action.changes_things)


def has_written(call: Call) -> bool:
    """Opening a page may mark something as read, which is nothing that anybody asked for."""
    outcome = call.outcome
    if not (outcome and any(each.fate == "accepted" and not each.is_aside for each in outcome.writes)):
        return bool(outcome and outcome.downloads)
    return not outcome.navigated or any(each.commits for each in every_step(call.steps))


@dataclass
class Timeline:
    calls: list[Call]
    last_page: Snapshot
    goal: str

    @classmethod
    def of(cls, executions: Iterable[Execution], last_page: Snapshot, goal: str) -> Timeline:
        calls = (call for each in executions for call in each.calls if call.outcome)
        return cls([part for call in calls for part in parts_taken(call)], last_page, goal)

    def page_at(self, position: int) -> Snapshot | None:
        """The page just before the call at this position."""
        return self.calls[position].page if position < len(self.calls) else self.last_page

    def sets(self, position: int) -> bool:
        """Whether the call left something on the page that a write may then send."""
        call = self.calls[position]
        if not (call.outcome and call.outcome.ok and has_acted(call)) or call.outcome.navigated:
            return False
        step = worked(call)
        signature = step.signature if step else None
        role, name = (signature.identity.role, signature.name) if signature else ("", "")
        if call.function in _SETS_A_FIELD:
            return role != "searchbox"
        only_enters = signature is not None and (role in LIST_ROLES or "editable" in signature.states)
        is_named = mentions(self.goal, name) and not (call.function == "click" and only_enters)
        return role in (*TOGGLE_ROLES, "option") or (is_named and role != "searchbox")

    def matters(self, position: int) -> bool:
        """Whether the call wrote, or set something that a write on the same page then sent."""
        if has_written(self.calls[position]):
            return True
        for later in self.calls[position + 1 :] if self.sets(position) else ():
            if has_written(later) or (later.outcome and later.outcome.navigated):
                return has_written(later)
        return self.sets(position)

    def leads_on(self, position: int, to: int, *, surely: bool) -> bool:
        """Whether the call at `to` can be made straight from the page at `position`, with those between left out."""
        call, here = self.calls[to], self.page_at(position)
        if (
            not any(has_acted(each) and each.function not in PASSING for each in self.calls[position:to])
            and to >= position
        ):
            return True
        if not (here and call.page):
            return False
        if _state_of(here) == _state_of(call.page) or call.function == "navigate":
            return True
        step = worked(call)
        if self._follows_an_entry(position, to) and _may_send_it(call, surely=surely):
            return False
        is_there = step is not None and any(
            identity(each) == step.target and not here.behind_modal(each) for each in here.controls
        )
        only_goes = bool(call.outcome and call.outcome.navigated) and not has_written(call)
        if surely:
            return is_there and only_goes
        return (is_there and (only_goes or here.url == call.page.url)) or (
            here.url == call.page.url and bool(step and step.signature and step.signature.key)
        )

    def _follows_an_entry(self, position: int, to: int) -> bool:
        """Whether the call at `to` comes straight after one that set a field, and that would be left out."""
        acted = [
            at for at in range(position, to) if has_acted(self.calls[at]) and self.calls[at].function not in PASSING
        ]
        return any(self.sets(at) or self.calls[at].function in _SETS_A_FIELD for at in acted[-1:])


def _may_send_it(call: Call, *, surely: bool) -> bool:
    """A search is no write, yet what it finds depends on what was typed. `surely` counts any button in."""
    step = worked(call)
    if not (call.outcome and call.outcome.navigated) or has_written(call):
        return False
    if call.function == "press" or not (step and step.signature):
        return True
    return "submits" in step.signature.states or (surely and step.signature.identity.role != "link")


def _state_of(page: Snapshot) -> tuple[object, ...]:
    return page.url, page.root.text, *map(held_by, page.fields)
