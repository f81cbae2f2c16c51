"""What a handler is given."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from surefoot.browser.hands import Hands
from surefoot.browser.settle import Moment, settle
from surefoot.browser.tab import Tab
from surefoot.core.errors import Refused
from surefoot.core.outcome import Outcome, Step
from surefoot.core.snapshot import Element, Node, Point, Snapshot
from surefoot.perception.context import key_cells, record_of

if TYPE_CHECKING:
    from surefoot.actions.driver import Driver

_SECONDS_TO_SETTLE = 45.0


class ActionContext:
    """How a user's own action works the page: by other actions, which become its child steps."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    async def do(self, action: str, /, **params: Any) -> Outcome:
        """Runs another action, through the same checks as any other."""
        return await self._driver.do(action, **params)


@dataclass
class Doing(ActionContext):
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
    def hands(self) -> Hands:
        return self.driver.window.hands

    @property
    def element(self) -> Element:
        if not isinstance(self.aimed_at, Element):
            raise Refused("invalid", f"target: {self.step.action} needs an element, not a point")
        return self.aimed_at

    @property
    def witnesses(self) -> list[Node]:
        """What must read as it did in the snapshot when the press lands: the target, and its record's key."""
        record = record_of(self.element)
        own = [] if self.element.children or self.element.is_field else [self.element]
        return [each.node for each in (*own, *(key_cells(record) if record else ()))]

    async def settle(self, patience: float = 1.0) -> bool:
        limit = min(_SECONDS_TO_SETTLE, self.driver.budget.seconds_left)
        return await settle(self.since, limit=limit, writing=self.driver.ledger.awaiting_answer, patience=patience)

    async def look(self) -> Snapshot:
        """The page, once it has reacted to what the step has done so far."""
        await self.settle()
        return await self.driver.look()

    async def must(self, action: str, /, **params: Any) -> Outcome:
        """A child step that the parent cannot do without."""
        outcome = await self.do(action, **params)
        if not outcome.ok:
            raise Refused(outcome.refusal or "invalid", outcome.problem or outcome.summary)
        return outcome
