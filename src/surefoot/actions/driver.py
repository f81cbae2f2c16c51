"""Defines `Driver`, which runs every action, such as `click`, as a step. Begin at `Driver.step`.

A step validates its parameters, resolves its target, passes the checks, sends real input, waits for the page to settle,
and fills in an `Outcome`. An action may run others, as its child steps. Two kinds of check can refuse a step or a
request: the gate, which controls writes (requests that may change data), and the guards, which apply the user's rules.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from pydantic import BaseModel

from surefoot.actions.admission import admit_request, check_commit
from surefoot.actions.causes import is_late_effect
from surefoot.actions.change_labels import label_of
from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.gestures.pointer import release_pointer
from surefoot.actions.guards.base import Guard
from surefoot.actions.guards.standard import guards_of, mark_barred_links
from surefoot.actions.outcomes import account
from surefoot.actions.passwords import masked
from surefoot.actions.recovery import navigation_timeout, reload_if_busy, reopen_crashed_tab
from surefoot.actions.registry import Action, Named, registry
from surefoot.actions.targets import set_target
from surefoot.browser.attention import pointed_at
from surefoot.browser.document import Gone
from surefoot.browser.interceptor import Verdict
from surefoot.browser.settle import Moment
from surefoot.browser.window import Window
from surefoot.core.errors import PageError, Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Outcome, Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.perception.context import described
from surefoot.perception.private_fields import passwords_shown
from surefoot.perception.records import key_of
from surefoot.perception.snapshotter import Snapshotter, blank
from surefoot.policy.requests import Request
from surefoot.safety.cause import CallSite

_TRIES_AT_A_MOVING_TARGET = 4
_ALLOWED_WITH_A_DIALOG = ("dialog", "confirm", "type_text", "note", "tab")


def _without(guard: Guard, guards: tuple[Guard, ...]) -> tuple[Guard, ...]:
    """Removes one occurrence, so a guard that was added twice stays once."""
    at = guards.index(guard)
    return guards[:at] + guards[at + 1 :]


class Driver(BaseDriver):
    """Drives one window for one run, or for one command of an interactive session."""

    _cost_reported = 0.0
    _admission_error: Exception | None = None
    _has_begun = False
    _under_way: tuple[StepContext, ...] = ()
    """These steps are running, outermost first."""
    _guards_first: tuple[Guard, ...] = ()
    _guards_last: tuple[Guard, ...] = ()

    @property
    def guards(self) -> tuple[Guard, ...]:
        """Returns the guards in the order in which they are asked. Those that the rules require are always included."""
        return (*self._guards_first, *self._rule_guards, *self._guards_last)

    @cached_property
    def _rule_guards(self) -> list[Guard]:
        return guards_of(self)

    @contextmanager
    def guarded_by(self, guard: Guard) -> Iterator[None]:
        """Adds a guard that is asked first, so that nobody is asked to approve what it would refuse."""
        self._guards_first = (guard, *self._guards_first)
        try:
            yield
        finally:
            self._guards_first = _without(guard, self._guards_first)

    @contextmanager
    def watched_by(self, guard: Guard) -> Iterator[None]:
        """Adds a guard that is asked last, so that it sees only what the others allow."""
        self._guards_last = (*self._guards_last, guard)
        try:
            yield
        finally:
            self._guards_last = _without(guard, self._guards_last)

    def for_a_pass(self, window: Window) -> Driver:
        """Returns the driver of a preview or a proof. It can write nothing, and shares the rules, time and money."""
        beside = Driver(window, Snapshotter(window), budget=self.budget, rules=self.rules, enabled=self.enabled)
        beside.gate.only_reads, beside.gate.reads = True, self.gate.reads
        beside._guards_first = tuple(kept for each in self._guards_first if (kept := each.for_a_pass()))
        beside._guards_last = tuple(kept for each in self._guards_last if (kept := each.for_a_pass()))
        beside.credentials, beside.site_memory = self.credentials, self.site_memory
        beside.events.subscribe(lambda event: self.events.emit(event) if event.kind == "notice" else None)
        return beside

    async def look(self, *, whole: bool = True, fresh: bool = False) -> Snapshot:
        await self._reopen_if_crashed()
        redact = self.secrets.redact if self.secrets else None
        page = await self.snapshotter.look(whole=whole, fresh=fresh, redact=redact)
        for each in passwords_shown(page.root):
            self.credentials.add(each, "SHOWN_PASSWORD")
        mark_barred_links(page, self.rules.scope)  # those to hosts that the rules forbid
        self.site_memory.mark(page)
        if self.window.follows_pointer and not page.dialog:
            page.attended = await pointed_at(self.window.tab, page, self.window.input.last_input)
        return page

    async def _reopen_if_crashed(self) -> None:
        """Reopens a crashed tab on the driver's first use only. A later crash loses typed input, so it ends the work."""
        is_first, self._has_begun = not self._has_begun, True
        if is_first and self.window.tab.crashed:
            await reopen_crashed_tab(self.window)

    async def step(self, named: Named, params: dict[str, Any], *, counted: bool = True) -> Step:
        """Runs an action. Only a `counted`, top-level step of an action that is not `free` uses up the step budget."""
        name = named if isinstance(named, str) else named.__name__
        ref_of = self.snapshotter.refs.of
        params = {key: ref_of(each) if isinstance(each, Element) else each for key, each in params.items()}
        step = Step(self.actor, name, masked(name, params, self.secrets), Outcome(name))
        started = self.budget.seconds_used
        parent = self._under_way[-1].step if self._under_way else None
        await self.window.inspect_with(self.admit, self.rules.scope)
        try:
            action: Action | None = registry[named]
            if counted and not parent and registry[named].effect != "free":
                for guard in self.guards:
                    if answer := await guard.hold_step(step, params):  # the guard answers in the action's place
                        action, step.outcome = None, answer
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
        if step in self.steps[-1:]:  # it is charged with what models have cost since the previous step
            step.cost_usd, self._cost_reported = self.budget.cost - self._cost_reported, self.budget.cost
        await self.events.emit(
            Event("success" if step.outcome.ok else "failure", step=step, depth=len(self._under_way))
        )
        return step

    async def _attempt(self, action: Action, step: Step, given: dict[str, Any]) -> None:
        outcome, depth = step.outcome, len(self._under_way)
        outcome.blocked, self.window.blocked_meanwhile = self.window.blocked_meanwhile, []
        try:
            params = action.validate(given)
            parents = [each.step for each in self._under_way]
            call = self._under_way[0].call if parents else self.call or CallSite()
            leaves_a_new_tab = action.name == "navigate" and self.window.tab.is_new  # which is not worth reading
            before = blank(self.window.tab) if leaves_a_new_tab else await self.look()
            self._has_begun = True
            ctx = StepContext(self, action, step, before, Moment(self.window), call, parents)
            step.started_on = self.shown(ctx.before.url)
            self._under_way += (ctx,)
            ctx.tab.script_errors.clear()
            self.window.traffic.acting = True
            await self._prepare(action, params, given, ctx)
            if ctx.is_skipped:
                return
            await self.events.emit(Event("start", step=step, depth=depth))
            if self._keeps_a_persons_value(ctx):
                return
            with navigation_timeout(ctx), self.in_doubt(ctx.doubt):  # a target named only in part may not write
                await self._carry_out(action, params, ctx)
            if action.changes_things:
                await self._observe_result(ctx, before_is_unread=leaves_a_new_tab)
                if not depth:
                    await release_pointer(ctx)
        except Refused as refusal:
            outcome.refusal, outcome.summary = refusal.kind, str(refusal)
        except PageError as error:
            outcome.problem = str(error)
            outcome.summary = outcome.summary or f"tried to {action.name}"
        finally:
            self._under_way = self._under_way[:depth]
            self.window.traffic.acting = bool(self._under_way)
            self._redact(outcome)
        if fault := self._admission_error:
            self._admission_error = None
            raise fault

    def _keeps_a_persons_value(self, ctx: StepContext) -> bool:
        """Returns whether the step would overwrite a field that a person corrected, and if so reports it as left alone."""
        field = ctx.worked
        if not (field and field.ref in self.set_by_a_person and (ctx.action.effect == "sets" or field.is_toggle)):
            return False
        ctx.outcome.summary, ctx.outcome.value = f"left {described(field)} as a person set it", field.value
        return True

    async def _observe_result(self, ctx: StepContext, *, before_is_unread: bool) -> None:
        """Waits for the page to settle, fills in the outcome, and remembers the step in case it has a late effect."""
        step = ctx.step
        await reload_if_busy(ctx)
        after = await ctx.as_settled()
        if before_is_unread and not ctx.has_arrived:  # the tab has stayed as it was, so nothing on it is a change
            ctx.before = after
        account(ctx, after)
        self.history.stalls.note(step)
        if not step.children and ctx.action.name != "wait":
            self.history.unread.append(ctx)
            self.last_worked = ctx if (ctx.worked or step.commits) and not ctx.only_looks else None

    async def _prepare(self, action: Action, params: BaseModel, given: dict[str, Any], ctx: StepContext) -> None:
        """Resolves the target, and runs every check that can refuse the step before any input."""
        try:
            if action.opt_in and self.actor != "user" and action.name not in self.enabled:
                raise Refused("blocked", f"{action.name} is switched off; the user may give --enable {action.name}")
            if ctx.before.dialog and action.name not in _ALLOWED_WITH_A_DIALOG:
                raise Refused("covered", f"a dialog is open: {ctx.before.dialog}; accept or dismiss it first")
            await set_target(ctx, action, getattr(params, "target", None) if action.is_built_in else None)
        finally:
            ctx.step.params = masked(action.name, given, self.secrets, ctx)
        operates_a_control = ctx.worked is not None and action.changes_things
        if ctx.worked and operates_a_control:  # the next write is attributed to the control's row, if it is in one
            self.ledger.record = " | ".join(key_of(ctx.worked)) or self.ledger.record
        ctx.label = self.shown(label_of(ctx))
        check_commit(ctx)
        for guard in self.guards:
            await guard.check_step(ctx)
        self.window.traffic.own.has_had_input |= operates_a_control

    async def _carry_out(self, action: Action, params: BaseModel, ctx: StepContext) -> None:
        """Runs the handler. A failure after a possible effect is recorded as a problem, so that the page still settles."""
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
                tries_left -= 1
                if not tries_left:
                    raise Refused("stale", f"{described(ctx.element)}: {gone}") from None
            ref = self.snapshotter.refs.of(ctx.element)
            ctx.before = await self.look(fresh=True)
            await set_target(ctx, action, ref)

    async def admit(self, request: Request) -> Verdict:
        """Decides on a paused request. It belongs to the running step, or to the last one if it is, say, a late autosave."""
        ctx = self._under_way[-1] if self._under_way else None
        if not ctx and self.last_worked and is_late_effect(self.last_worked, request):
            ctx = self.last_worked
        try:
            return await admit_request(self, self.guards, None if self.with_a_person else ctx, request)
        except Exception as fault:  # a write that cannot be checked and journalled is not sent, and the run must know
            self._admission_error = fault
            return Verdict(allowed=False)

    def _redact(self, outcome: Outcome) -> None:
        """Removes secrets from the parts of an outcome that do not come from a snapshot, which is redacted already."""
        redact = partial(self.shown, in_prose=True)
        outcome.summary, outcome.problem = redact(outcome.summary), redact(outcome.problem)
        outcome.url = self.shown(outcome.url or (self.window.tabs[-1].url if self.window.tabs else ""))
        outcome.remarks, outcome.blocked = list(map(redact, outcome.remarks)), list(map(redact, outcome.blocked))
        outcome.value, outcome.data = self.secrets.redact_data([outcome.value, outcome.data])
        if self.credentials:
            outcome.change, outcome.invalid = list(map(redact, outcome.change)), list(map(redact, outcome.invalid))
            outcome.messages[:] = (replace(each, text=redact(each.text)) for each in outcome.messages)
        for write in outcome.writes:
            write.remark = redact(write.remark)
