"""The builtin navigator's hold on the page: it acts, remembers what it has done, and knows when to stop."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from surefoot.actions.registry import Named
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Element, Node, Snapshot
from surefoot.navigators.protocol import Task
from surefoot.skills.dialogs import confirm


class Stop(Exception):
    """Ends the navigator's turn from wherever it is."""

    def __init__(self, conclusion: Conclusion) -> None:
        super().__init__(conclusion.reason)
        self.conclusion = conclusion


@dataclass(frozen=True)
class Move:
    """An action that a clause may mean."""

    action: str
    params: dict[str, Any]
    confidence: float = 1.0
    then: tuple[Move, ...] = ()
    """What goes with it, such as the Enter after a search's words."""
    otherwise: Move | None = None
    """What to do if it turns out not to apply."""
    doubt: str = ""
    """Why it may not be carried out as it stands: its target has a near tie."""

    @property
    def target(self) -> Element | None:
        target = self.params.get("target")
        return target if isinstance(target, Element) else None

    def __str__(self) -> str:
        told = (str(each) if isinstance(each, Element) else f"{name}={each!r}" for name, each in self.params.items())
        return ", then ".join([" ".join([self.action, *told]), *map(str, self.then)])


NOTHING = Move("nothing", {})
"""For a clause that is satisfied as things stand."""


@dataclass
class Situation:
    """What a clause is read against: the page, and what the words "it" and "the form" now mean."""

    page: Snapshot
    files: tuple[str, ...] = ()
    tabs: int = 1
    earlier: Snapshot | None = None
    """The page before the last click. What has appeared since is the likelier target."""
    last: Element | None = None
    """What was last worked."""
    last_field: Element | None = None
    filled: set[Node] = field(default_factory=set)
    """The fields that have been typed in since the last click."""
    user: str = ""
    """Who has logged in."""
    copied: str = ""
    subject: str = ""
    """What was last searched for or pointed out."""
    offers: dict[Node, list[str]] = field(default_factory=dict)
    """The options that lists have shown when opened."""
    examples: dict[tuple[str, ...], list[str]] = field(default_factory=dict)
    """The cells of a table that was passed on the way, by the words of their column's title."""

    seen: dict[tuple[str, str], Element] = field(default_factory=dict)
    """The controls of the pages so far, by role and name, as each last stood."""

    def current(self, element: Element | None) -> Element | None:
        """The same element in the present snapshot."""
        if element is None:
            return None
        same_ref = (each for each in self.page.controls if element.ref and each.ref == element.ref)
        return self.page.by_node.get(element.node) or next(same_ref, None)

    def is_new(self, element: Element) -> bool:
        earlier = self.earlier
        return earlier is not None and earlier.root.node == self.page.root.node and element.node not in earlier.by_node


@dataclass
class Pilot:
    task: Task
    now: Situation
    intent: str = ""
    """The words of the goal that are being carried out."""
    entered: list[tuple[Move, str | None]] = field(default_factory=list)
    """The values put in since the last write, each with what its field then held."""
    unconfirmed: Element | None = None
    """A control that looked like a commit and has sent nothing yet. The page may be asking "are you sure?"."""
    abandoned: Element | None = None
    """A field whose new value was lost by leaving the page."""

    objection: str = ""
    """Why a commit or a write of its own was stopped."""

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
            params["pick"] = False  # the goal may say which suggestion to take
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
            self.unconfirmed = self.abandoned = None
        elif outcome.http_status and isinstance(target, Element) and target.role == "link":
            forms = ((move.target, move.target.closest("form")) for move, _ in self.entered if move.target)
            posted = (field for field, form in forms if form and form.attributes.get("method", "").lower() == "post")
            self.abandoned = next(posted, self.abandoned)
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
