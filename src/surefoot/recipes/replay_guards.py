"""What a replayed step may not do. It is stopped before the input, or while its request is still paused."""

from __future__ import annotations

from collections.abc import Sequence

from surefoot.actions.context import StepContext
from surefoot.actions.guards.base import Guard
from surefoot.core.errors import Refused
from surefoot.core.outcome import Write
from surefoot.core.snapshot import Element
from surefoot.grounding.commits import looks_destructive
from surefoot.grounding.terms import are_opposites
from surefoot.perception.context import described
from surefoot.perception.page_state import cookie_banner
from surefoot.policy.requests import Request
from surefoot.recipes.effects import is_among, write_shape
from surefoot.recipes.format import Reached, Target
from surefoot.recipes.healing import is_in_record, means_the_same


class StateGuard(Guard):
    """A click that brought its target to a state would undo that, if the target is in that state already."""

    def __init__(self, state: Reached | None) -> None:
        self._state = state
        self.is_so_already = False

    @staticmethod
    def has(element: Element, state: Reached) -> bool:
        return not element.has("checked") if state == "unchecked" else element.has(state)

    async def check_step(self, ctx: StepContext) -> None:
        is_the_call = ctx.step.action == "click" and ctx.step in ctx.driver.steps[-1:]
        if self._state and is_the_call and isinstance(ctx.aimed_at, Element) and self.has(ctx.aimed_at, self._state):
            self.is_so_already = True
            raise Refused("repeat", f"{described(ctx.aimed_at)} is {self._state} already")


class HealingGuard(Guard):
    """A step that had to be healed keeps to the record, the meaning and the writes of the one that was seen."""

    def __init__(self, target: Target, writes: Sequence[str], goal: str) -> None:
        self._target = target
        self._writes = writes
        self._goal = goal
        self._in_a_banner = False
        self.stopped = ""
        """Why it said no, if it did."""

    async def check_step(self, ctx: StepContext) -> None:
        element, target = ctx.aimed_at, self._target
        banner = cookie_banner(ctx.before)
        self._in_a_banner = isinstance(element, Element) and banner is not None and element.within(banner)
        if not isinstance(element, Element) or self._in_a_banner:
            return
        if (ctx.step.commits or element.is_field) and not is_in_record(element, target):
            self._stop(f"{described(element)} is not in the record of {target}")
        if ctx.step.commits and not means_the_same(target.name, element, self._goal):
            # A model can tell that "Keep" is "Save" where word lists cannot.
            is_judged = ctx.step.by not in ("recipe", "builtin") and bool(self._writes)
            if not is_judged or looks_destructive(element) or are_opposites(target.name, element.name):
                self._stop(f"{described(element)} may not mean what {target} meant")

    async def check_request(self, request: Request, write: Write | None) -> None:
        if write and not (write.method == "GET" or self._in_a_banner or is_among(write, self._writes)):
            self._stop(f"it would send {write_shape(write)}, which the recipe never sent")

    def _stop(self, why: str) -> None:
        self.stopped = why
        raise Refused("blocked", why)
