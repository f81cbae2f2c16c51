"""What a handler is given."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from surefoot.actions.registry import Named
from surefoot.browser.input import Input, Unreachable, Witnesses
from surefoot.browser.settle import Moment, settle
from surefoot.browser.tab import Tab
from surefoot.core.errors import Refused
from surefoot.core.outcome import Outcome, Step
from surefoot.core.snapshot import Element, Point, Snapshot
from surefoot.perception.context import told_by

if TYPE_CHECKING:
    from surefoot.actions.driver import Driver

_SECONDS_TO_SETTLE = 45.0


class ActionContext:
    """How a user's own action works the page: by other actions, which become its child steps."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    async def do(self, action: Named, /, **params: Any) -> Outcome:
        """Runs another action, through the same checks as any other."""
        return await self._driver.do(action, **params)


@dataclass
class StepContext(ActionContext):
    """One step under way, as the built-in actions see it."""

    driver: Driver
    step: Step
    before: Snapshot
    since: Moment
    aimed_at: Element | Point | None = None
    stopped_by: Refused | None = None
    """Why the write or the navigation that it caused was not let out."""

    def __post_init__(self) -> None:
        super().__init__(self.driver)

    @property
    def outcome(self) -> Outcome:
        return self.step.outcome

    @property
    def tab(self) -> Tab:
        return self.driver.window.tab

    @property
    def input(self) -> Input:
        return self.driver.window.input

    @property
    def element(self) -> Element:
        if not isinstance(self.aimed_at, Element):
            raise Refused("invalid", f"target: {self.step.action} needs an element, not a point")
        return self.aimed_at

    @property
    def has_left_the_page(self) -> bool:
        return self.since.tab.navigations > self.since.navigations

    @property
    def has_arrived(self) -> bool:
        """Whether the step has led to a new page, in its own tab or in one that it opened."""
        return self.has_left_the_page if self.tab is self.since.tab else self.tab.opener is self.since.tab

    @property
    def focused(self) -> Element | None:
        """Where a key with no target goes."""
        left = self.input.left_field
        return next((each for each in self.before.controls if each.has("focused") or each.node == left), None)

    @property
    def witnesses(self) -> Witnesses:
        """What must read as it did in the snapshot when the press lands: the target, and what says whose it is."""
        element = self.element
        own = [] if element.children or element.is_field else [element]
        document = element.node.document
        numbers = [each.node.number for each in (*own, *told_by(element)) if each.node.document == document]
        return Witnesses(numbers, self.before.versions.get(document, 0))

    async def reach(self) -> None:
        """A pointer's checks, for an element that is about to be worked by script or by keys."""
        with contextlib.suppress(Unreachable):
            await self.input.aim(self.element.node)
        await self.input.confirm(self.element.node, self.witnesses)

    async def settle(self, patience: float = 1.0) -> bool:
        """A write that is held for approval is waited for, however long the person takes."""
        budget, ledger = self.driver.budget, self.driver.ledger

        def writing() -> bool:
            return budget.is_paused or ledger.awaiting_answer()

        while True:
            started, limit = budget.started, min(_SECONDS_TO_SETTLE, budget.seconds_left)
            settled = await settle(self.since, limit=limit, writing=writing, patience=patience)
            if settled or not (budget.is_paused or budget.started != started):
                return settled

    async def look(self) -> Snapshot:
        """The page, once it has reacted to what the step has done so far."""
        await self.settle()
        return await self.driver.look()

    async def must(self, action: Named, /, **params: Any) -> Outcome:
        """A child step that the parent cannot do without."""
        outcome = await self.do(action, **params)
        if not outcome.ok:
            raise Refused(outcome.refusal or "invalid", outcome.problem or outcome.summary)
        return outcome
