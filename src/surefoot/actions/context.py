"""What a handler is given: its step, and the driver that carries it out."""

from __future__ import annotations

import contextlib
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from surefoot.actions.registry import Action, Named
from surefoot.actions.site_memory import SiteMemory
from surefoot.actions.stalls import Stalls
from surefoot.browser.input import Input, Unreachable, Witnesses
from surefoot.browser.interceptor import Verdict
from surefoot.browser.settle import Moment, may_change, settle
from surefoot.browser.tab import Tab
from surefoot.browser.window import Window
from surefoot.core.budget import Budget
from surefoot.core.errors import Refused
from surefoot.core.events import Events
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Outcome, Step, Write
from surefoot.core.snapshot import Element, Point, Snapshot
from surefoot.grounding.commits import clearly_commits
from surefoot.grounding.rank import Match
from surefoot.perception.challenges import challenge
from surefoot.perception.context import form_of, identity
from surefoot.perception.marks import without_secrets
from surefoot.perception.records import told_by
from surefoot.perception.snapshotter import Snapshotter
from surefoot.policy.credentials import Credentials
from surefoot.policy.paging import Pager, Turning
from surefoot.policy.requests import Request
from surefoot.policy.rules import Rules
from surefoot.policy.secrets import Secrets
from surefoot.safety.cause import CallSite
from surefoot.safety.gate import Gate
from surefoot.safety.intents import Intent
from surefoot.safety.ledger import Ledger
from surefoot.safety.reads import Reads
from surefoot.store.memory import Memory

Json = dict[str, Any]
Arbiter = Callable[[str, Snapshot, list[Match]], Awaitable[Element | None]]
"""Asked when words alone do not decide, with the candidates that they gave."""

NOT_MODELS = ("user", "program", "recipe", "builtin")

_SECONDS_TO_SETTLE = 45.0
_NOTES_KEPT = 20


@dataclass(frozen=True)
class OutsideTool:
    name: str
    description: str
    schema: Json
    call: Callable[[Json], Awaitable[Any]]
    only_reads: bool = False
    """Otherwise a call of it is a commit. A server that the user has named is believed about this; a page is not."""


@dataclass(frozen=True)
class Fallbacks:
    """Whom a step may ask when words and structure do not decide."""

    arbiter: Arbiter | None = None
    reader: Callable[[StepContext, str, str | None, Any], Awaitable[Any]] | None = None
    """Asked for data that has no clear structure, with the words, the target and the schema."""


@dataclass
class PageHistory:
    """What a page's earlier commands leave for the next."""

    steps: list[Step] = field(default_factory=list)
    stalls: Stalls = field(default_factory=Stalls)
    arrowed_after: Step | None = None
    """A `fill` that took a suggestion, if an arrow key has since been pressed to reach that suggestion."""
    unanswered: list[Write] = field(default_factory=list)
    rows_worked: set[tuple[Step, object]] = field(default_factory=set)
    """The rows that a step has acted on, each with the step that read it. They may since have changed by our doing."""
    unread: deque[StepContext] = field(default_factory=lambda: deque(maxlen=3))
    """The latest gestures since a list was last read. It may still be catching up with them."""
    pagers: dict[tuple[str, ...], Pager] = field(default_factory=dict)
    """By a list's columns, the controls that were named or found out for it, so that its rows can be found again."""
    stranded_on: object = None
    """The later page of a list on which a walk had to leave it, having found no way back."""


class BaseDriver(ABC):
    """What a step may ask of its driver. `Driver` adds how steps are carried out, and the guards.

    What holds throughout is given here. What holds for a while is set by one of the context managers.
    """

    def __init__(
        self,
        window: Window,
        snapshotter: Snapshotter,
        *,
        events: Events | None = None,
        budget: Budget | None = None,
        rules: Rules | None = None,
        history: PageHistory | None = None,
        fallbacks: Fallbacks | None = None,
        enabled: Sequence[str] = (),
        actor: str = "user",
    ) -> None:
        self.window = window
        self.snapshotter = snapshotter
        self.events = events or Events()
        self.budget = budget or Budget()
        self.rules = rules.within(window.rules) if rules else window.rules
        window.rules = replace(window.rules, secrets=self.secrets)  # the page may show them long after this driver
        self.ledger = Ledger(lambda text: self.shown(text, in_prose=True))
        self.gate = Gate(self.ledger, Reads(self.rules.reads), read_only=self.rules.read_only)
        self.call: CallSite | None = None
        """The program's call that is being carried out."""
        self.block: Intent | None = None
        """The `change` block that is open."""
        self.prover: Callable[[Outcome], Awaitable[None]] | None = None
        """Within a block: settles a step whose write is in doubt."""
        self.is_logging_in = False
        self.history = history or PageHistory()
        self.enabled = enabled
        """The `opt_in` actions that navigators may use."""
        self.steps: list[Step] = []
        self._thrown_away = 0
        self.to_remember: list[Memory] = []
        """What a model has asked to be remembered. It is kept only if its program is approved."""
        self.notes: deque[str] = deque(maxlen=_NOTES_KEPT)
        self.credentials = Credentials([each.name for each in self.secrets])
        self.site_memory = SiteMemory()
        self.fallbacks = fallbacks or Fallbacks()
        self.tools: list[OutsideTool] = []
        self.actor = actor
        """Who is deciding: the `by` of the steps to come."""
        self.with_a_person = False
        self.wall_url = ""
        """The page on which a person is passing a challenge before anything has been written. That counts as a login."""
        self.pressed_by_hand: StepContext | None = None
        """The last control that the person has pressed, where that is known. What the page sends is laid to it."""
        self.set_by_a_person: set[str] = set()
        """The refs of the fields that hold a person's correction. No step changes them."""
        self.is_only_looking = False
        self.describes_new_pages = True
        """It is false in a side tab, where nobody reads the view or the messages of a page that a step has opened."""
        self.doubt = ""
        self.turning: Turning | None = None
        self.columns_read: frozenset[str] | None = None
        """While a program acts on a row: the columns that it has read. None if that cannot be told."""
        self.last_worked: StepContext | None = None
        """The last step that gave the page input. What comes late is its doing."""

    @property
    def secrets(self) -> Secrets:
        return self.rules.secrets

    @property
    def has_secrets(self) -> bool:
        """Whether there is anything that a picture may have to hide."""
        return bool(self.secrets or self.credentials or self.snapshotter.masks)

    @property
    def files(self) -> Sequence[Path]:
        return self.rules.files

    @property
    def steps_that_count(self) -> list[Step]:
        return self.steps[self._thrown_away :]

    def start_afresh(self) -> None:
        """The steps so far have been thrown away with their page, and so has all that they had typed or begun."""
        self._thrown_away, self.last_worked, self.gate.has_held_back = len(self.steps), None, False
        self.ledger.record, edits = "", self.ledger.edits
        edits.unsent, edits.mismatches = [], []
        self.history.unread.clear()
        self.history.pagers.clear()
        self.history.stalls = Stalls()

    def shown(self, text: str, *, in_prose: bool = False) -> str:
        """Returns an address or a program without its secrets, passwords and card numbers."""
        return self.secrets.redact(self.credentials.masked(text, in_prose=in_prose))

    def acting_as(self, actor: str) -> AbstractContextManager[None]:
        return self._setting("actor", actor)

    def falling_back_on(self, fallbacks: Fallbacks) -> AbstractContextManager[None]:
        return self._setting("fallbacks", fallbacks)

    def offering(self, tools: list[OutsideTool]) -> AbstractContextManager[None]:
        return self._setting("tools", tools)

    def making(self, call: CallSite) -> AbstractContextManager[None]:
        return self._setting("call", call)

    def logging_in(self, is_so: bool = True) -> AbstractContextManager[None]:
        """For a login that was recorded gesture by gesture. Its requests are no writes, as those of `log_in` are none."""
        return self._setting("is_logging_in", is_so)

    def having_read(self, columns: frozenset[str] | None) -> AbstractContextManager[None]:
        return self._setting("columns_read", columns)

    def handed_to_a_person(self, is_so: bool = True) -> AbstractContextManager[None]:
        return self._setting("with_a_person", is_so)

    def only_looking(self, is_so: bool = True) -> AbstractContextManager[None]:
        """For steps that nobody asked for: exploring, seeking, reading, clearing the way. They cannot write.

        A commit is not pressed, and a write is stopped before it leaves: either way the refusal is `invalid`.
        """
        return self._setting("is_only_looking", is_so or self.is_only_looking)

    def in_doubt(self, doubt: str) -> AbstractContextManager[None]:
        """For steps whose target was named only in part. Their writes are held back, with this as the reason."""
        return self._setting("doubt", doubt or self.doubt)

    def turning_pages(self, turning: Turning) -> AbstractContextManager[None]:
        """Meanwhile a request that only asks for a part of a list is no write, and every write is held back."""
        return self._setting("turning", turning)

    @contextlib.contextmanager
    def _setting(self, name: str, value: object) -> Iterator[None]:
        before = getattr(self, name)
        setattr(self, name, value)
        try:
            yield
        finally:
            setattr(self, name, before)

    async def picture(self, full: bool = False) -> bytes:
        """A PNG of the viewport or the full page, with every secret blacked out."""
        if not self.has_secrets:
            return await self.window.tab.screenshot(full)
        before = await self.look()  # a secret may leave the page just after the picture is taken
        png = without_secrets(await self.window.tab.screenshot(full), before, self.secrets, self.credentials, full)
        return without_secrets(png, await self.look(fresh=True), self.secrets, self.credentials, full)

    async def do(self, action: Named, /, **params: Any) -> Outcome:
        """Carries out an action as a step. Whatever the page does, the result is an outcome and not an exception."""
        return (await self.step(action, params)).outcome

    async def wait_for_change(self, seconds: float) -> bool:
        """Whether the page changed in that time. With nothing pending it cannot, so then there is no wait."""
        if not await may_change(self.window, seconds):
            return False
        return not (await self.step("wait", {"seconds": seconds}, counted=False)).outcome.no_effect

    @abstractmethod
    async def step(self, named: Named, params: dict[str, Any], *, counted: bool = True) -> Step:
        """`do`, returning the whole step. The opening load and the final checks are not `counted` among the steps."""

    @abstractmethod
    async def look(self, *, whole: bool = True, fresh: bool = False) -> Snapshot:
        """The page as it is now, with secrets by name."""

    @abstractmethod
    async def admit(self, request: Request) -> Verdict:
        """Puts a request to the gate, as the doing of the step under way."""


class ActionContext:
    """How a user's own action works the page: by other actions, which become its child steps."""

    def __init__(self, driver: BaseDriver) -> None:
        self._driver = driver

    async def do(self, action: Named, /, **params: Any) -> Outcome:
        """Runs another action, through the same checks as any other."""
        return await self._driver.do(action, **params)


@dataclass
class StepContext(ActionContext):
    """One step under way, as the built-in actions see it."""

    driver: BaseDriver
    action: Action
    step: Step
    before: Snapshot
    since: Moment
    call: CallSite = field(default_factory=CallSite)
    parents: Sequence[Step] = ()
    """The steps of which it is a part."""
    label: str = ""
    """The name of its change, if it writes outside any block."""
    native_alerts: list[str] = field(default_factory=list)
    aimed_at: Element | Point | None = None
    is_left_out: bool = False
    """Set by a guard that lets the step pass without any input."""
    stopped_by: Refused | None = None
    """Why the write or the navigation that it caused was not let out."""
    after: Snapshot | None = None
    """The page as the step left it, once it has ended."""

    def __post_init__(self) -> None:
        super().__init__(self.driver)
        self.only_looks, self.doubt = self.driver.is_only_looking, self.driver.doubt
        self.block, self._is_a_recorded_login = self.driver.block, self.driver.is_logging_in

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

    @cached_property
    def focused(self) -> Element | None:
        """Where a key with no target goes. It is first asked before the input, which changes the answer."""
        left = self.input.left_field
        return next((each for each in self.before.controls if each.has("focused") or each.node == left), None)

    @property
    def worked(self) -> Element | None:
        """The control that the step's input goes to."""
        if isinstance(self.aimed_at, Element):
            return self.aimed_at
        if self.step.target:
            at_the_point = (each for each in self.before.controls if identity(each) == self.step.target)
            return next(at_the_point, None)
        return self.focused if self.step.action == "press" else None

    @property
    def answers_a_banner(self) -> bool:
        """Not any dialog that speaks of consent or tracking: only a yes or no, with nothing to type."""
        control, page = self.worked, lexicon("page")
        if not (control and self.step.signature and self.step.signature.in_banner):
            return False
        is_an_answer = page["accept_cookies"].begins(control.name) or page["decline_cookies"].occurs_in(control.name)
        holder = form_of(control) or control.parent or control
        return (is_an_answer or control.name in page["dismiss"]) and not any(
            each.has("editable") for each in holder.walk()
        )

    @property
    def is_a_deed(self) -> bool:
        """Whether it commits beyond doubt: Delete does, and a button that only submits a form may not."""
        control = self.worked
        return (
            self.step.commits
            and not self.answers_a_banner
            and (not control or self.says_yes or clearly_commits(control))
        )

    @property
    def says_yes(self) -> bool:
        """Whether it is the yes to a drawn question, whatever its word."""
        return any(each.action == "confirm" and each.params.get("accept", True) for each in self.parents)

    @property
    def logs_in(self) -> bool:
        """A second factor that is given before anything has been written is the rest of the login."""
        if self._is_a_recorded_login or any(each.action == "log_in" for each in self.parents):
            return True
        asked = challenge(self.before) if self.driver.gate.logins and not self.driver.ledger.standing else None
        return asked is not None and asked.is_wall

    @property
    def witnesses(self) -> Witnesses:
        """What must read as it did in the snapshot when the press lands: the target, and what says whose it is."""
        element = self.element
        own = [] if element.children or element.is_field else [element]
        document = element.node.document
        numbers = [each.node.number for each in (*own, *told_by(element)) if each.node.document == document]
        return Witnesses(numbers, self.before.versions.get(document, 0))

    def come_to_doubt(self, doubt: str) -> None:
        """Holds back the writes of the rest of the step, whose handler has taken a target that is named only in part."""
        self.doubt = self.driver.doubt = self.doubt or doubt  # the driver's is put back when the step ends

    async def reach(self) -> None:
        """A pointer's checks, for an element that is about to be worked by script or by keys."""
        with contextlib.suppress(Unreachable):
            await self.input.aim(self.element.node)
        await self.input.confirm(self.element.node, self.witnesses)

    async def settle(self, patience: float = 1.0) -> bool:
        """A write that is held for approval is waited for, however long the person takes."""
        budget, ledger = self.driver.budget, self.driver.ledger

        def writing() -> bool:
            return budget.is_paused or ledger.awaiting_answer() or self.driver.gate.reads.is_asking

        while True:
            started, limit = budget.started, min(_SECONDS_TO_SETTLE, budget.seconds_left)
            settled = await settle(self.since, limit=limit, writing=writing, patience=patience)
            if settled or not (budget.is_paused or budget.started != started):
                return settled

    async def look(self) -> Snapshot:
        """The page, once it has reacted to what the step has done so far."""
        await self.settle()
        return await self.as_settled()

    async def as_settled(self) -> Snapshot:
        """Settling has told whether the page has changed, so if it has, it need not be asked."""
        latest = self.driver.snapshotter.latest
        has_changed = latest is not None and bool(self.since.versions) and latest.versions != self.since.versions
        self.since.versions = {}
        return await self.driver.look(fresh=has_changed)

    async def must(self, action: Named, /, **params: Any) -> Outcome:
        """A child step that the parent cannot do without."""
        outcome = await self.do(action, **params)
        if not outcome.ok:
            raise Refused(outcome.refusal or "invalid", outcome.problem or outcome.summary)
        return outcome

    async def adopt(self, action: Named, /, **params: Any) -> Outcome:
        """A child step that does the parent's work, so that its account is the parent's too."""
        child = await self.do(action, **params)
        if child.refusal:
            raise Refused(child.refusal, child.summary)
        self.outcome.summary, self.outcome.problem, self.outcome.value = child.summary, child.problem, child.value
        return child
