"""Keeps a replayed step within what the recipe recorded.

A guard refuses a step before its input is sent, or a request while it is still paused. A write is a request that changes
data, and a step commits if it presses a control such as Save. A healed step is one whose target was renamed or moved.

A record is the row or card that holds a target. A write is aside if it is no part of the chore, as a cookie choice is.
A call may take several steps: those that only search for its target are marked `only_looks`, and a `confirm` answers
an "are you sure?". `sends` holds the values that a form must have, though a person's correction of a field stands.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from urllib.parse import unquote, urlsplit

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.gestures.values import holds_same
from surefoot.actions.guards.base import Guard
from surefoot.core.errors import Refused
from surefoot.core.outcome import Step, Write, short_url
from surefoot.core.snapshot import Element, Snapshot
from surefoot.perception.context import described
from surefoot.perception.page_state import cookie_banner
from surefoot.perception.signature import fields_sent_by, held_by, label
from surefoot.policy.requests import Request
from surefoot.recipes.effects import fits, is_among, write_shape
from surefoot.recipes.format import Reached, Seen, Target
from surefoot.recipes.healing import has_moved, is_in_record, may_stand_for, means_the_same
from surefoot.skills.sending import press_of


class StateGuard(Guard):
    """Refuses a click whose target is already in the recorded state, since the click would undo that."""

    def __init__(self, state: Reached | None) -> None:
        self._state = state
        self.is_already_in_state = False

    @staticmethod
    def has(element: Element, state: Reached) -> bool:
        return not element.has("checked") if state == "unchecked" else element.has(state)

    async def check_step(self, ctx: StepContext) -> None:
        is_the_call = ctx.step.action == "click" and ctx.step in ctx.driver.steps[-1:]
        if self._state and is_the_call and isinstance(ctx.aimed_at, Element) and self.has(ctx.aimed_at, self._state):
            self.is_already_in_state = True
            raise Refused("repeat", f"{described(ctx.aimed_at)} is {self._state} already")


class KnownWrites(Guard):
    """Limits a repaired recipe that has no `change` blocks to the writes that the original sent."""

    def __init__(self, writes: Sequence[str]) -> None:
        self._writes = writes

    async def check_request(self, request: Request, write: Write | None) -> None:
        if write and not (write.is_aside or is_among(write, self._writes)):
            raise Refused(
                "invalid", f"the recipe never sent {write_shape(write)}: put that in a `with change(...)` block"
            )


class HealingGuard(Guard):
    """Holds a healed step to the recorded one's record, role, meaning, URL and writes."""

    def __init__(self, target: Target, writes: Sequence[str], goal: str, leads_to: str = "") -> None:
        self._leads_to = "" if "href" in target.attributes else leads_to  # a link's own address may redirect
        self._is_acting = False
        """This is True while the recipe's call itself acts, and not a step that only looks for its target."""
        self._target = target
        self._writes = writes
        self._goal = goal
        self._in_a_banner = False
        self.stopped = ""
        """This is the reason for the guard's refusal, if it refused."""

    async def check_step(self, ctx: StepContext) -> None:
        element, target = ctx.aimed_at, self._target
        banner = cookie_banner(ctx.before)
        self._in_a_banner = isinstance(element, Element) and banner is not None and element.within(banner)
        call = _current_call(ctx)
        self._is_acting = bool(call) and not ctx.only_looks
        if not isinstance(element, Element) or self._in_a_banner or (call and call.action == "confirm"):
            return
        is_the_call_itself = self._is_acting and ctx.step is call
        if (ctx.step.commits or is_the_call_itself) and not may_stand_for(element, target):
            self._stop(f"{described(element)} has another role or address than {target} had")
        if (ctx.step.commits or element.is_field) and not is_in_record(element, target):
            self._stop(f"{described(element)} is not in the record of {target}")
        if ctx.step.commits and not means_the_same(target.name, element, self._goal):
            self._stop(f"{described(element)} may not mean what {target} meant")

    async def check_request(self, request: Request, write: Write | None) -> None:
        if write and not (write.method == "GET" or self._in_a_banner or is_among(write, self._writes)):
            self._stop(f"it would send {write_shape(write)}, which the recipe never sent")
        if self._is_acting and self._leads_to and request.is_main_navigation:
            if not write and not fits(self._leads_to, unquote(urlsplit(request.url).path)):
                self._stop(f"it would lead to {short_url(request.shown_url)}, and the recipe went to {self._leads_to}")
            self._leads_to = ""  # only the first navigation is checked, since the site may redirect it

    def _stop(self, why: str) -> None:
        self.stopped = why
        raise Refused("blocked", why)


class SubmitGuard(HealingGuard):
    """Checks a form's submit button against the recorded one. The button is known only once the form has been filled."""

    def __init__(self, seen: Seen, writes: Sequence[str], goal: str, *, may_heal: bool) -> None:
        assert seen.submit
        super().__init__(seen.submit, writes, goal, seen.effect.url if seen.effect else "")
        self._sends, self._may_heal = seen.sends, may_heal
        self.is_exact_match = True

    async def check_step(self, ctx: StepContext) -> None:
        if ctx.only_looks or not (call := _current_call(ctx)) or ctx.step is not press_of(call):
            return
        button, target = ctx.element, self._target
        if fault := fault_in_the_form(self._sends, button, ctx.before, ctx.driver):
            self._stop(fault)
        is_renamed = label(button.name) != label(target.name)
        is_its_counterpart = may_stand_for(button, target) and is_in_record(button, target)
        if not is_its_counterpart or (
            is_renamed and not (self._may_heal and means_the_same(target.name, button, self._goal))
        ):
            self._stop(f"the form would be sent by {described(button)}, and the recipe pressed {target}")
        self.is_exact_match, self._is_acting = not (is_renamed or has_moved(button, target)), True

    async def check_request(self, request: Request, write: Write | None) -> None:
        if not self.is_exact_match:
            await super().check_request(request, write)


def _current_call(ctx: StepContext) -> Step | None:
    """Returns the recipe's step that this step is, or is a part of. A step that only searches for a target has none."""
    calls = (each for each in ctx.driver.steps[-1:] if each.by == "recipe")
    return next((each for each in calls if ctx.step is each or ctx.step in each.gestures()), None)


def fault_in_the_form(sends: Mapping[str, str | bool], button: Element, page: Snapshot, driver: BaseDriver) -> str:
    """Describes the first field that does not hold its recorded value, or returns "" if all do."""
    fields = fields_sent_by(button, page) if sends else []
    for name, wanted in sends.items():
        named = [each for each in fields if label(each.name) == label(name)]
        if isinstance(wanted, bool):
            boxes = named or [each for each in fields if each.is_toggle]  # a box that has been renamed may be any
            is_right = all(held_by(each) == wanted for each in boxes) and bool(boxes or not wanted)
        else:
            is_right = any(holds_same(wanted, each.value or "") for each in named or fields)
        if not (is_right or any(each.ref in driver.set_by_a_person for each in named)):
            return f'"{name}" should be "{wanted}" before the form is sent, and is not'
    return ""
