"""Taking builtin's steps: it acts, remembers what it has done, and knows when to stop."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from surefoot.actions.registry import Named
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Element, Snapshot
from surefoot.planners.builtin.moves import Move, Situation
from surefoot.programs.navigator import Task
from surefoot.skills.dialogs import confirm


class Stop(Exception):
    """Ends the navigator's turn from wherever it is."""

    def __init__(self, conclusion: Conclusion) -> None:
        super().__init__(conclusion.reason)
        self.conclusion = conclusion


@dataclass
class Executor:
    task: Task
    now: Situation
    intent: str = ""
    """The words of the goal that are being carried out."""
    entered: list[tuple[Move, str | None]] = field(default_factory=list)
    """The values put in since the last write, each with what its field then held."""
    unconfirmed: Element | None = None
    """A control that looked like a commit and has sent nothing yet. The page may be asking "are you sure?"."""
    has_a_login: bool = False
    """Whether the goal gives one that has not been used, so that a page that asks for it is no refusal."""
    objection: str = ""
    """Why a commit or a write of its own was stopped."""

    @property
    def has_just_written(self) -> bool:
        return any(each.outcome.writes for each in self.task.driver.steps[-1:])

    async def look(self) -> Snapshot:
        self.now.page = await self.task.driver.look()
        self.now.tabs = len(self.task.driver.window.tabs)
        self.now.seen |= {(each.role, each.name): each for each in self.now.page.controls}
        for node, labels in self.now.offers.items():
            if labels and (listing := self.now.page.by_node.get(node)):
                listing.attributes["offers"] = "\n".join(labels)
        return self.now.page

    async def attempt(self, action: Named, /, **params: Any) -> Outcome:
        """Acts, and leaves it to the caller to judge the outcome. Only a guard's refusal stops it."""
        before = self.now.page
        if action == "fill":
            params.setdefault("pick", False)  # the goal may say which suggestion to take
        outcome = await self.task.driver.do(action, **params, **({"intent": self.intent} if self.intent else {}))
        if self.objection:
            raise self.stuck(self.objection)
        if outcome.refusal in ("blocked", "needs_human"):
            raise self.stop_for(outcome)
        if isinstance(target := params.get("target"), Element) and not outcome.refusal:
            self.now.last = target
            if target.is_field or action == "upload":
                self.now.last_field = target
            if action == "fill" and params["text"]:
                self.now.filled.add(target.node)
        if action in ("click", "press"):
            self.now.filled.clear()
        if action in ("click", "hover"):
            self.now.earlier = before
        if outcome.writes or action in ("dialog", confirm):
            self.unconfirmed = None
        if outcome.writes or outcome.navigated:
            self.entered.clear()
        await self.look()
        return outcome

    async def peek(self, action: Named, /, **params: Any) -> Outcome:
        """A step taken only to look. Any write that it causes is stopped before it leaves the browser."""
        with self.task.driver.only_looking():
            return await self.attempt(action, **params)

    async def act(self, action: Named, /, **params: Any) -> Outcome:
        """Acts, and stops unless it went well."""
        outcome = await self.attempt(action, **params)
        if not outcome.ok:
            raise self.stop_for(outcome)
        return outcome

    def stop_for(self, outcome: Outcome) -> Stop:
        """`failed` is for the site's own no, or an exact option that it lacks. Another navigator may manage the rest."""
        if outcome.refusal == "needs_human":
            return Stop(Conclusion("needs_human", outcome.summary))
        if outcome.refusal in ("blocked", "absent"):
            return self.failed(f"Not done: {outcome.summary}.")
        if outcome.problem and (outcome.writes or (outcome.http_status or 0) >= 400):
            return self.failed(f'The site refused: "{outcome.problem}"')
        if outcome.problem and (outcome.invalid or any(each.tone == "error" for each in outcome.messages)):
            # A form that wants more than the goal gave is no refusal of the goal.
            lacks_a_value = any('= ""' in each for each in outcome.invalid)
            return (
                self.stuck(f"the form says: {outcome.problem}")
                if lacks_a_value
                else self.failed(f'The site refused: "{outcome.problem}"')
            )
        return self.stuck(outcome.summary if outcome.refusal else f"{outcome.summary}, but {outcome.problem}")

    def stuck(self, why: str) -> Stop:
        return Stop(Conclusion("stuck", why))

    def failed(self, why: str) -> Stop:
        return Stop(Conclusion("failed", why))
