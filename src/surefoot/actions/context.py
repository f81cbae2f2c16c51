"""Defines what an action's handler works with: its step, which is one call of an action, and the driver that runs it.

A "write" is a request that may change the site's data. The gate allows or blocks each one, and the ledger records what
became of it. A "commit" is a step that looks as if it saves, sends, pays or deletes.
"""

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
"""An arbiter picks among the candidates when a target's words do not identify one element."""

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
    """A call of any other tool is a commit. A server that the user configured is trusted about this; a page is not."""


@dataclass(frozen=True)
class Fallbacks:
    """Holds the callbacks that a step may use when the page's text and structure are not enough."""

    arbiter: Arbiter | None = None
    reader: Callable[[StepContext, str, str | None, Any], Awaitable[Any]] | None = None
    """It extracts data that has no clear structure, given the description, the target and the schema."""


@dataclass
class PageHistory:
    """Holds the state that carries over from one command to the next on the same page."""

    steps: list[Step] = field(default_factory=list)
    stalls: Stalls = field(default_factory=Stalls)
    arrowed_after: Step | None = None
    """This is a `fill` that took a suggestion, if an arrow key has since been pressed to reach that suggestion."""
    unanswered: list[Write] = field(default_factory=list)
    rows_worked: set[tuple[Step, object]] = field(default_factory=set)
    """These rows were acted on, so we may have changed them. Each is paired with the step that read it."""
    unread: deque[StepContext] = field(default_factory=lambda: deque(maxlen=3))
    """These are the latest gestures since a list was last read. The list may still be updating after them."""
    pagers: dict[tuple[str, ...], Pager] = field(default_factory=dict)
    """This maps a list's columns to its paging controls, so that its rows can be found again."""
    stranded_on: object = None
    """This is the later page on which a list was left because no way back to its first page was found."""


class BaseDriver(ABC):
    """Holds the state that steps share. `Driver` adds the execution of steps, and the guards.

    The constructor takes the permanent settings, and the context managers apply temporary ones.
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
        """This is the program's call that is running."""
        self.block: Intent | None = None
        """This is the open `change` block."""
        self.prover: Callable[[Outcome], Awaitable[None]] | None = None
        """Within a block, this checks whether a step's uncertain write was saved."""
        self.is_logging_in = False
        self.history = history or PageHistory()
        self.enabled = enabled
        """These `opt_in` actions are available to models and programs."""
        self.steps: list[Step] = []
        self._thrown_away = 0
        self.to_remember: list[Memory] = []
        """A model asked to store these memories. They are stored only if its program is approved."""
        self.notes: deque[str] = deque(maxlen=_NOTES_KEPT)
        self.credentials = Credentials([each.name for each in self.secrets])
        self.site_memory = SiteMemory()
        self.fallbacks = fallbacks or Fallbacks()
        self.tools: list[OutsideTool] = []
        self.actor = actor
        """This says who chooses the steps, and becomes each step's `by`."""
        self.with_a_person = False
        self.wall_url = ""
        """On this page a person is passing a challenge before any write. Its requests count as a login."""
        self.pressed_by_hand: StepContext | None = None
        """This is the person's last known press. The page's requests are attributed to it."""
        self.set_by_a_person: set[str] = set()
        """These are the refs of the fields that a person corrected. No step changes them."""
        self.is_only_looking = False
        self.describes_new_pages = True
        """It is false in a side tab, where nobody reads the view or the messages of a page that a step has opened."""
        self.doubt = ""
        """While a step's target is named only in part, this is the reason that is given for blocking its writes."""
        self.turning: Turning | None = None
        self.columns_read: frozenset[str] | None = None
        """While a program acts on a row, these are the columns that it has read, or None if they are unknown."""
        self.last_worked: StepContext | None = None
        """This is the last step that gave the page input. Late requests are attributed to it."""

    @property
    def secrets(self) -> Secrets:
        return self.rules.secrets

    @property
    def has_secrets(self) -> bool:
        return bool(self.secrets or self.credentials or self.snapshotter.masks)

    @property
    def files(self) -> Sequence[Path]:
        return self.rules.files

    @property
    def steps_that_count(self) -> list[Step]:
        return self.steps[self._thrown_away :]

    def start_afresh(self) -> None:
        """Forgets the steps so far and their unsent edits, after their page has been discarded."""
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
        """Marks the steps as a recorded login, whose requests, like those of `log_in`, do not count as writes."""
        return self._setting("is_logging_in", is_so)

    def having_read(self, columns: frozenset[str] | None) -> AbstractContextManager[None]:
        return self._setting("columns_read", columns)

    def handed_to_a_person(self, is_so: bool = True) -> AbstractContextManager[None]:
        return self._setting("with_a_person", is_so)

    def only_looking(self, is_so: bool = True) -> AbstractContextManager[None]:
        """Forbids writes, for steps that the user did not ask for, such as exploring or closing an overlay.

        A commit is not clicked, and a write is blocked before it is sent. Both are refused as `invalid`.
        """
        return self._setting("is_only_looking", is_so or self.is_only_looking)

    def in_doubt(self, doubt: str) -> AbstractContextManager[None]:
        """Blocks the writes of steps whose target was named only in part, with `doubt` as the reason."""
        return self._setting("doubt", doubt or self.doubt)

    def turning_pages(self, turning: Turning) -> AbstractContextManager[None]:
        """Treats requests for a page of a list as reads, and blocks every write."""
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
        """Returns a PNG of the viewport or the full page, with every secret blacked out."""
        if not self.has_secrets:
            return await self.window.tab.screenshot(full)
        before = await self.look()  # a secret may leave the page just after the picture is taken
        png = without_secrets(await self.window.tab.screenshot(full), before, self.secrets, self.credentials, full)
        return without_secrets(png, await self.look(fresh=True), self.secrets, self.credentials, full)

    async def do(self, action: Named, /, **params: Any) -> Outcome:
        """Carries out an action as a step. Whatever the page does, the result is an outcome and not an exception."""
        return (await self.step(action, params)).outcome

    async def wait_for_change(self, seconds: float) -> bool:
        """Returns whether the page changed in that time. It returns at once if nothing is pending."""
        if not await may_change(self.window, seconds):
            return False
        return not (await self.step("wait", {"seconds": seconds}, counted=False)).outcome.no_effect

    @abstractmethod
    async def step(self, named: Named, params: dict[str, Any], *, counted: bool = True) -> Step:
        """Runs an action like `do`, and returns the whole step. The first load and the final checks are not `counted`."""

    @abstractmethod
    async def look(self, *, whole: bool = True, fresh: bool = False) -> Snapshot:
        """Returns a snapshot of the page, with each secret replaced by its name."""

    @abstractmethod
    async def admit(self, request: Request) -> Verdict:
        """Returns whether a request may be sent, attributing it to the current step."""


class ActionContext:
    """Lets a user's action run other actions, which become its child steps."""

    def __init__(self, driver: BaseDriver) -> None:
        self._driver = driver

    async def do(self, action: Named, /, **params: Any) -> Outcome:
        """Runs another action, through the same checks as any other."""
        return await self._driver.do(action, **params)


@dataclass
class StepContext(ActionContext):
    """Gives a built-in action its running step, its target and the page as it was before the step."""

    driver: BaseDriver
    action: Action
    step: Step
    before: Snapshot
    since: Moment
    """This records the window's tab and its counts of navigations and requests just before the step."""
    call: CallSite = field(default_factory=CallSite)
    parents: Sequence[Step] = ()
    """These steps enclose this one, outermost first."""
    label: str = ""
    """This names the step's change, if it writes outside any block."""
    native_alerts: list[str] = field(default_factory=list)
    aimed_at: Element | Point | None = None
    is_skipped: bool = False
    """A guard sets this to skip the step without any input."""
    stopped_by: Refused | None = None
    """This says why the step's write or navigation was blocked."""
    after: Snapshot | None = None
    """This is the page as the step left it, or None while the step runs."""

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
        """Returns whether the step has led to a new page, in its own tab or in one that it opened."""
        return self.has_left_the_page if self.tab is self.since.tab else self.tab.opener is self.since.tab

    @property
    def shows_success(self) -> bool:
        return any(each.tone == "success" for each in self.outcome.messages)

    @cached_property
    def focused(self) -> Element | None:
        """Returns the control that gets a key with no target. It is cached before the input, which may move the focus."""
        left = self.input.left_field
        return next((each for each in self.before.controls if each.has("focused") or each.node == left), None)

    @property
    def worked(self) -> Element | None:
        """Returns the control that receives the step's input."""
        if isinstance(self.aimed_at, Element):
            return self.aimed_at
        if self.step.target:
            at_the_point = (each for each in self.before.controls if identity(each) == self.step.target)
            return next(at_the_point, None)
        return self.focused if self.step.action == "press" else None

    @property
    def answers_a_banner(self) -> bool:
        """Returns whether the step accepts, declines or dismisses a consent banner that has no text field."""
        control, page = self.worked, lexicon("page")
        if not (control and self.step.signature and self.step.signature.in_banner):
            return False
        is_an_answer = page["accept_cookies"].begins(control.name) or page["decline_cookies"].occurs_in(control.name)
        holder = form_of(control) or control.parent or control
        return (is_an_answer or control.name in page["dismiss"]) and not any(
            each.has("editable") for each in holder.walk()
        )

    @property
    def certainly_commits(self) -> bool:
        """Returns whether the step certainly commits. Delete does, but a button that only submits a form may not."""
        control = self.worked
        if not self.step.commits or self.answers_a_banner:
            return False
        return not control or self.says_yes or clearly_commits(control)

    @property
    def says_yes(self) -> bool:
        """Returns whether the step accepts an in-page confirmation, whatever the button's label."""
        return any(each.action == "confirm" and each.params.get("accept", True) for each in self.parents)

    @property
    def logs_in(self) -> bool:
        """Returns whether the step is part of a login, which includes a second factor given before any write."""
        if self._is_a_recorded_login or any(each.action == "log_in" for each in self.parents):
            return True
        # A login has been sent and none of the chore's writes has. A "wall" is a challenge that is all the page offers.
        asked = challenge(self.before) if self.driver.gate.logins and not self.driver.ledger.standing else None
        return asked is not None and asked.is_wall

    @property
    def witnesses(self) -> Witnesses:
        """Returns the nodes whose text must be unchanged when the click lands: the target, and those that name its record."""
        element = self.element
        own = [] if element.children or element.is_field else [element]
        document = element.node.document
        numbers = [each.node.number for each in (*own, *told_by(element)) if each.node.document == document]
        return Witnesses(numbers, self.before.versions.get(document, 0))

    def block_further_writes(self, doubt: str) -> None:
        """Blocks the step's remaining writes, after its handler has chosen a target that is named only in part."""
        self.doubt = self.driver.doubt = self.doubt or doubt  # the driver's is put back when the step ends

    async def reach(self) -> None:
        """Runs the checks of a click on an element that is about to be operated by script or keyboard."""
        with contextlib.suppress(Unreachable):
            await self.input.aim(self.element.node)
        await self.input.confirm(self.element.node, self.witnesses)

    async def settle(self, patience: float = 1.0) -> bool:
        """Returns whether the page settled in time. Time spent waiting for a person's approval does not count."""
        budget, ledger = self.driver.budget, self.driver.ledger

        def writing() -> bool:
            return budget.is_paused or ledger.awaiting_answer() or self.driver.gate.reads.is_asking

        while True:
            started, limit = budget.started, min(_SECONDS_TO_SETTLE, budget.seconds_left)
            settled = await settle(self.since, limit=limit, writing=writing, patience=patience)
            if settled or not (budget.is_paused or budget.started != started):
                return settled

    async def look(self) -> Snapshot:
        """Returns a snapshot, once the page has reacted to the step's input so far."""
        await self.settle()
        return await self.as_settled()

    async def as_settled(self) -> Snapshot:
        """Returns a snapshot, skipping the check for changes if settling has already found one."""
        latest = self.driver.snapshotter.latest
        has_changed = latest is not None and bool(self.since.versions) and latest.versions != self.since.versions
        self.since.versions = {}
        return await self.driver.look(fresh=has_changed)

    async def must(self, action: Named, /, **params: Any) -> Outcome:
        """Runs a child step, and raises `Refused` if it fails."""
        outcome = await self.do(action, **params)
        if not outcome.ok:
            raise Refused(outcome.refusal or "invalid", outcome.problem or outcome.summary)
        return outcome

    async def adopt(self, action: Named, /, **params: Any) -> Outcome:
        """Runs a child step, and copies its summary, problem and value to this step's outcome."""
        child = await self.do(action, **params)
        if child.refusal:
            raise Refused(child.refusal, child.summary)
        self.outcome.summary, self.outcome.problem, self.outcome.value = child.summary, child.problem, child.value
        return child
