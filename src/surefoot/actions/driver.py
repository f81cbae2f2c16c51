"""The one function through which every action passes, whoever asked for it:

validate -> resolve target -> policy -> journal intent -> real input -> settle -> Outcome -> journal -> event
"""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from surefoot.actions.context import StepContext
from surefoot.actions.external.tools import OutsideTool
from surefoot.actions.gate import pass_or_stop
from surefoot.actions.gestures.pointer import let_go
from surefoot.actions.guards.base import Guard
from surefoot.actions.guards.standard import guards_of, mark_barred_links
from surefoot.actions.ledger import Ledger
from surefoot.actions.outcomes import account
from surefoot.actions.passwords import masked
from surefoot.actions.recovery import minding_the_server, reload_if_busy, revive
from surefoot.actions.registry import Action, Named, registry
from surefoot.actions.site_memory import SiteMemory
from surefoot.actions.stalls import Stalls
from surefoot.actions.targets import Arbiter, take_aim
from surefoot.browser.attention import pointed_at
from surefoot.browser.document import Gone
from surefoot.browser.interceptor import Verdict
from surefoot.browser.settle import Moment
from surefoot.browser.window import Window
from surefoot.core.budget import Budget
from surefoot.core.errors import PageError, Refused
from surefoot.core.events import Event, Events
from surefoot.core.outcome import Outcome, Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.perception.context import described
from surefoot.perception.marks import without_secrets
from surefoot.perception.snapshotter import Snapshotter
from surefoot.policy.requests import Request
from surefoot.policy.rules import Rules
from surefoot.policy.secrets import Secrets

_TRIES_AT_A_MOVING_TARGET = 4
_NOTES_KEPT = 20
_WORK_UNDER_A_DIALOG = ("dialog", "note", "tab")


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


class Driver:
    """Works one window for one run, or for one command of a hand-driven session.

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
        ledger: Ledger | None = None,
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
        self.ledger = ledger or Ledger()
        self.history = history or PageHistory()
        self.enabled = enabled
        """The `opt_in` actions that navigators may use."""
        self.steps: list[Step] = []
        self.notes: deque[str] = deque(maxlen=_NOTES_KEPT)
        self.passwords: set[str] = set()
        """Those that were given as plain text, so that they can be kept out of whatever is stored."""
        self.site_memory = SiteMemory()
        self.guards = guards_of(self)
        self.fallbacks = fallbacks or Fallbacks()
        self.tools: list[OutsideTool] = []
        self.actor = actor
        """Who is deciding: the `by` of the steps to come."""
        self.with_a_person = False
        self._cost_told = 0.0
        self._under_way: list[StepContext] = []
        self._fault: Exception | None = None
        self._has_begun = False

    @property
    def secrets(self) -> Secrets:
        return self.rules.secrets

    @property
    def files(self) -> Sequence[Path]:
        return self.rules.files

    def acting_as(self, actor: str) -> AbstractContextManager[None]:
        return self._setting("actor", actor)

    def falling_back_on(self, fallbacks: Fallbacks) -> AbstractContextManager[None]:
        return self._setting("fallbacks", fallbacks)

    def offering(self, tools: list[OutsideTool]) -> AbstractContextManager[None]:
        return self._setting("tools", tools)

    def handed_to_a_person(self, is_so: bool = True) -> AbstractContextManager[None]:
        return self._setting("with_a_person", is_so)

    def guarded_by(self, guard: Guard) -> AbstractContextManager[None]:
        """It is asked first, so that nobody is asked to approve what it would stop."""
        return self._setting("guards", [guard, *self.guards])

    def watched_by(self, guard: Guard) -> AbstractContextManager[None]:
        """It is asked last, so it sees only what the others let through."""
        return self._setting("guards", [*self.guards, guard])

    @contextlib.contextmanager
    def _setting(self, name: str, value: object) -> Iterator[None]:
        before = getattr(self, name)
        setattr(self, name, value)
        try:
            yield
        finally:
            setattr(self, name, before)

    async def look(self, *, whole: bool = True, fresh: bool = False) -> Snapshot:
        await self._take_over()
        page = await self.snapshotter.look(
            whole=whole, fresh=fresh, redact=self.secrets.redact if self.secrets else None
        )
        mark_barred_links(page, self.rules.scope)
        self.site_memory.mark(page)
        if self.window.follows_pointer and not page.dialog:
            page.attended = await pointed_at(self.window.tab, page, self.window.input.last_input)
        return page

    async def picture(self, full: bool = False) -> bytes:
        """A PNG of the viewport or the full page, with every secret blacked out."""
        png = await self.window.tab.screenshot(full)
        if not (self.secrets or self.snapshotter.masks):
            return png
        return without_secrets(png, await self.look(fresh=True), self.secrets, full)

    async def _take_over(self) -> None:
        """A crash ends the work of the driver that meets it, for what it had typed is lost. The next starts afresh."""
        is_first, self._has_begun = not self._has_begun, True
        if is_first and self.window.tab.crashed:
            await revive(self.window)

    async def do(self, action: Named, /, **params: Any) -> Outcome:
        """Carries out an action as a step. Whatever the page does, the result is an outcome and not an exception."""
        return (await self.step(action, params)).outcome

    async def step(self, named: Named, params: dict[str, Any], *, counted: bool = True) -> Step:
        """`do`, returning the whole step. The opening load and the final checks are not `counted` among the steps."""
        name = named if isinstance(named, str) else named.__name__
        params = {
            key: self.snapshotter.refs.of(each) if isinstance(each, Element) else each for key, each in params.items()
        }
        step = Step(self.actor, name, masked(name, params, self.secrets), Outcome(name))
        started = self.budget.seconds_used
        parent = self._under_way[-1].step if self._under_way else None
        await self.window.inspect_with(self._inspect, self.rules.scope)
        try:
            action = registry[named]
            if counted and not parent and action.effect != "free":
                for guard in self.guards:
                    await guard.hold_step(step, params)
                self.budget.spend_step()
        except Refused as refusal:
            action, step.outcome = None, Outcome(name, str(refusal), refusal.kind)
        if parent:
            parent.children.append(step)
        elif counted and not (action and action.effect == "free"):
            self.steps.append(step)
        if action:
            try:
                async with self.budget.enforced():
                    await self._attempt(action, step, params)
            except TimeoutError:
                step.outcome.summary = step.outcome.summary or f"tried to {name}"
                step.outcome.problem = f"it had not ended when the limit of {self.budget.timeout:g} s was reached"
        step.seconds = self.budget.seconds_used - started
        if step in self.steps[-1:]:
            step.cost_usd, self._cost_told = self.budget.cost - self._cost_told, self.budget.cost
        await self.events.emit(
            Event("success" if step.outcome.ok else "failure", step=step, depth=len(self._under_way))
        )
        return step

    async def _attempt(self, action: Action, step: Step, given: dict[str, Any]) -> None:
        outcome, depth = step.outcome, len(self._under_way)
        outcome.blocked, self.window.blocked_meanwhile = self.window.blocked_meanwhile, []
        try:
            params = action.validate(given)
            ctx = StepContext(self, step, await self.look(), Moment(self.window))
            step.started_on = ctx.before.url
            self._under_way.append(ctx)
            self.window.traffic.acting = True
            await self._prepare(action, params, given, ctx)
            await self.events.emit(Event("start", step=step, depth=depth))
            with minding_the_server(ctx):
                await self._carry_out(action, params, ctx)
            if action.changes_things:
                await reload_if_busy(ctx)
                account(ctx, await self.look())
                self.history.stalls.note(step)
                if not depth:
                    await let_go(ctx)
        except Refused as refusal:
            outcome.refusal, outcome.summary = refusal.kind, str(refusal)
        except PageError as error:
            outcome.problem = str(error)
            outcome.summary = outcome.summary or f"tried to {action.name}"
        finally:
            del self._under_way[depth:]
            self.window.traffic.acting = bool(self._under_way)
            self._redact(outcome)
        if fault := self._fault:
            self._fault = None
            raise fault

    async def _prepare(self, action: Action, params: BaseModel, given: dict[str, Any], ctx: StepContext) -> None:
        """All that can say no before any input."""
        try:
            if action.opt_in and self.actor != "user" and action.name not in self.enabled:
                raise Refused("blocked", f"{action.name} is switched off; the user may give --enable {action.name}")
            if ctx.before.dialog and action.name not in _WORK_UNDER_A_DIALOG:
                raise Refused("covered", f"a dialog is open: {ctx.before.dialog}; accept or dismiss it first")
            await take_aim(ctx, action, getattr(params, "target", None) if action.is_built_in else None)
        finally:
            ctx.step.params = masked(action.name, given, self.secrets, ctx)
        for guard in self.guards:
            await guard.check_step(ctx)

    async def _carry_out(self, action: Action, params: BaseModel, ctx: StepContext) -> None:
        """A failure that comes after something may have happened is a problem, and is settled like a success."""
        outcome = ctx.outcome
        try:
            outcome.data = await self._call(action, params, ctx)
            outcome.summary = outcome.summary or f"ran {action.name}"
        except Refused as refusal:
            if not (outcome.writes or any(child.outcome.writes for child in ctx.step.children)):
                raise
            outcome.summary, outcome.problem = f"began to {action.name}", str(refusal)
        except PageError as error:
            outcome.summary, outcome.problem = outcome.summary or f"tried to {action.name}", str(error)

    async def _call(self, action: Action, params: BaseModel, ctx: StepContext) -> Any:
        """Calls the handler, and aims again by ref if the target is redrawn before anything has been done to it."""
        tries_left = _TRIES_AT_A_MOVING_TARGET
        while True:
            try:
                return await action.call(ctx, params)
            except Gone as gone:
                if ctx.step.children or ctx.outcome.writes or not isinstance(ctx.aimed_at, Element):
                    raise
                if not (tries_left := tries_left - 1):
                    raise Refused("stale", f"{described(ctx.element)}: {gone}") from None
            ref = self.snapshotter.refs.of(ctx.element)
            ctx.before = await self.look(fresh=True)
            await take_aim(ctx, action, ref)

    async def _inspect(self, request: Request) -> Verdict:
        try:
            return await pass_or_stop(self, self._under_way[-1] if self._under_way else None, request)
        except Exception as fault:  # a write that cannot be checked and journalled is not sent, and the run must know
            self._fault = fault
            return Verdict(allowed=False)

    def _redact(self, outcome: Outcome) -> None:
        """Snapshots are redacted as they are taken. This covers what reaches an outcome by other ways."""
        redact = self.secrets.redact
        outcome.summary, outcome.problem = redact(outcome.summary), redact(outcome.problem)
        outcome.url = outcome.url or redact(self.window.tabs[-1].url if self.window.tabs else "")
        outcome.remarks, outcome.blocked = list(map(redact, outcome.remarks)), list(map(redact, outcome.blocked))
        outcome.value, outcome.data = self.secrets.redact_data([outcome.value, outcome.data])
        for write in outcome.writes:
            write.remark = redact(write.remark)
