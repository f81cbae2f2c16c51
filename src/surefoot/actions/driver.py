"""The one function through which every action passes, whoever asked for it:

validate -> resolve target -> policy -> journal intent -> real input -> settle -> Outcome -> journal -> event
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from surefoot.actions.aftermath import Stalls, account, reload_if_busy
from surefoot.actions.context import Doing
from surefoot.actions.guard import Guard
from surefoot.actions.ledger import Ledger
from surefoot.actions.registry import Action, registry
from surefoot.actions.targets import Arbiter, element_at, resolve
from surefoot.browser.document import Gone
from surefoot.browser.gate import Verdict
from surefoot.browser.settle import Moment
from surefoot.browser.window import Window
from surefoot.core.budget import Budget
from surefoot.core.errors import PageError, Refused, SurefootError
from surefoot.core.events import Event, Events
from surefoot.core.outcome import Outcome, Step, Write
from surefoot.core.snapshot import Element, Point, Snapshot
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.context import described, form_of, identity
from surefoot.perception.eyes import Eyes
from surefoot.policy.requests import Request
from surefoot.policy.secrets import Secrets

_TRIES_AT_A_MOVING_TARGET = 4
_NOTES_KEPT = 20
_WORK_UNDER_A_DIALOG = ("dialog", "note", "tab")


class Driver:
    """Works one window for one run, or for one command of a hand-driven session."""

    def __init__(
        self,
        window: Window,
        eyes: Eyes,
        *,
        events: Events | None = None,
        budget: Budget | None = None,
        secrets: Secrets | None = None,
        files: Sequence[Path] = (),
        guards: Sequence[Guard] = (),
    ) -> None:
        self.window = window
        self.eyes = eyes
        self.events = events or Events()
        self.budget = budget or Budget()
        self.secrets = secrets or Secrets()
        self.files = files
        self.guards = list(guards)
        self.arbiter: Arbiter | None = None
        self.actor = "user"
        """Who is deciding: the `by` of the steps to come."""
        self.steps: list[Step] = []
        self.notes: deque[str] = deque(maxlen=_NOTES_KEPT)
        self.ledger = Ledger()
        self.stalls = Stalls()
        self._under_way: list[Doing] = []
        self._fault: SurefootError | None = None

    async def look(self, *, whole: bool = True, fresh: bool = False) -> Snapshot:
        return await self.eyes.look(whole=whole, fresh=fresh, redact=self.secrets.redact if self.secrets else None)

    async def do(self, action: str, /, **params: Any) -> Outcome:
        """Carries out an action as a step. Whatever the page does, the result is an outcome and not an exception."""
        return (await self.step(action, params)).outcome

    async def step(self, name: str, params: dict[str, Any], *, counted: bool = True) -> Step:
        """`do`, returning the whole step. The opening load and the final checks are not `counted` among the steps."""
        params = {key: self.eyes.refs.of(each) if isinstance(each, Element) else each for key, each in params.items()}
        step, started = Step(self.actor, name, params, Outcome(name)), time.monotonic()
        parent = self._under_way[-1].step if self._under_way else None
        self.window.inspector = self._inspect
        try:
            action = registry[name]
            if counted and not parent and action.effect != "free":
                self.budget.spend_step()
        except Refused as refusal:
            action, step.outcome = None, Outcome(name, str(refusal), refusal.kind)
        if parent:
            parent.children.append(step)
        elif counted and not (action and action.effect == "free"):
            self.steps.append(step)
        if action:
            await self._attempt(action, step)
        step.seconds = time.monotonic() - started
        await self.events.emit(
            Event("success" if step.outcome.ok else "failure", step=step, depth=len(self._under_way))
        )
        return step

    async def _attempt(self, action: Action, step: Step) -> None:
        outcome, doing = step.outcome, None
        try:
            params = action.validate(step.params)
            doing = Doing(self, step, await self.look(), Moment(self.window))
            step.started_on = doing.before.url
            self._under_way.append(doing)
            self.window.traffic.acting = True
            try:
                await self._carry_out(action, params, doing)
            except Refused as refusal:
                outcome.refusal, outcome.summary = refusal.kind, str(refusal)
                if any(child.outcome.writes for child in step.children) or outcome.writes:
                    outcome.refusal, outcome.summary, outcome.problem = None, f"began to {action.name}", str(refusal)
            except PageError as error:
                outcome.problem = str(error)
                outcome.summary = outcome.summary or f"tried to {action.name}"
            if action.effect in ("acts", "sets") and not outcome.refusal:
                await reload_if_busy(doing)
                account(doing, await self.look())
                self.stalls.note(step)
        except Refused as refusal:
            outcome.refusal, outcome.summary = refusal.kind, str(refusal)
        except PageError as error:
            outcome.problem = str(error)
        finally:
            if doing:
                self._under_way.pop()
            self.window.traffic.acting = bool(self._under_way)
            self._redact(outcome)
        if fault := self._fault:
            self._fault = None
            raise fault

    async def _carry_out(self, action: Action, params: BaseModel, doing: Doing) -> None:
        if doing.before.dialog and action.name not in _WORK_UNDER_A_DIALOG:
            raise Refused("covered", f"a dialog is open: {doing.before.dialog}; accept or dismiss it first")
        target = getattr(params, "target", None) if action.handler.__module__.startswith("surefoot.") else None
        await self._aim(doing, action, target)
        for guard in self.guards:
            await guard.check_step(doing)
        await self.events.emit(Event("start", step=doing.step, depth=len(self._under_way) - 1))
        for tries_left in reversed(range(_TRIES_AT_A_MOVING_TARGET)):
            try:
                doing.outcome.data = await action.call(doing, params)
                doing.outcome.summary = doing.outcome.summary or f"ran {action.name}"
                return
            except Gone as gone:
                if doing.step.children or doing.outcome.writes or not isinstance(doing.aimed_at, Element):
                    raise
                if not tries_left:
                    raise Refused("stale", f"{described(doing.element)}: {gone}") from None
                doing.before = await self.look(fresh=True)
                await self._aim(doing, action, self.eyes.refs.of(doing.element))
            except SurefootError:
                raise
            except Exception as error:
                if action.handler.__module__.startswith("surefoot."):
                    raise
                raise PageError(f"{action.name} raised {type(error).__name__}: {error}") from error

    async def _aim(self, doing: Doing, action: Action, target: str | None) -> None:
        snapshot, step = doing.before, doing.step
        doing.aimed_at = aimed_at = await resolve(self, target, snapshot, action.wants) if target else None
        element = element_at(snapshot, aimed_at) if isinstance(aimed_at, Point) else aimed_at
        if element:
            step.target = identity(element)
            step.commits = action.name in ("click", "hold", "download") and looks_like_commit(element)
        if action.name == "press" and step.params.get("key", "").lower() in ("enter", "return"):
            left = self.window.hands.left_field
            field = element or next(
                (each for each in snapshot.controls if each.has("focused") or each.node == left), None
            )
            form = field and (form_of(field) if field.is_field else field)
            step.commits = form is not None and any(map(looks_like_commit, form.walk()))
        if action.name == "dialog":
            step.commits = step.params.get("accept", True)
        if isinstance(aimed_at, Element) and action.effect in ("acts", "sets"):
            if snapshot.modal and snapshot.behind_modal(aimed_at):
                raise Refused(
                    "covered", f"{described(aimed_at)} is behind {snapshot.modal.ref} dialog; deal with that first"
                )
            if aimed_at.has("disabled") and action.name not in ("hover", "scroll"):
                raise Refused("disabled", f"{described(aimed_at)} is disabled")

    async def _inspect(self, request: Request) -> Verdict:
        """Decides on a request while it is paused."""
        doing = self._under_way[-1] if self._under_way else None
        write = None
        if doing and _caused_write(doing, request):
            redact = self.secrets.redact
            fields = {name: redact(value) for name, value in request.fields.items()}
            write = Write(request.method, redact(request.url), request.fingerprint, fields)
        try:
            if doing and write and _is_deliberate(doing, request):
                self.ledger.refuse_repeat(write)
            for guard in self.guards:
                await guard.check_request(request, write)
            if doing and write:
                await self.events.emit(Event("write", step=doing.step, write=write))
        except Refused as refusal:
            if doing and (write or request.kind == "Document"):
                doing.stopped_by = refusal
            if doing:
                doing.outcome.blocked.append(str(refusal))
            return Verdict(allowed=False)
        except SurefootError as fault:  # a write that cannot be journalled is not sent
            self._fault = fault
            return Verdict(allowed=False)
        if not (doing and write):
            return Verdict()
        self.ledger.enter(write)
        doing.outcome.writes.append(write)
        return Verdict(on_answer=partial(self.ledger.answer, write))

    def _redact(self, outcome: Outcome) -> None:
        """Snapshots are redacted as they are taken. This covers what reaches an outcome by other ways."""
        redact = self.secrets.redact
        outcome.summary, outcome.problem = redact(outcome.summary), redact(outcome.problem)
        outcome.url = outcome.url or redact(self.window.tabs[-1].url if self.window.tabs else "")
        outcome.remarks, outcome.blocked = list(map(redact, outcome.remarks)), list(map(redact, outcome.blocked))
        for write in outcome.writes:
            write.remark = redact(write.remark)


def _caused_write(doing: Doing, request: Request) -> bool:
    """What a page posts by itself as it loads is not the action's doing."""
    loading = doing.since.tab.navigations > doing.since.navigations
    return request.is_write and (request.kind == "Document" or not loading)


def _is_deliberate(doing: Doing, request: Request) -> bool:
    """Some sites fetch their data by POST, so a link or a tab may send the same request as often as it likes."""
    step = doing.step
    if request.kind == "Document" or step.commits:
        return True
    return (
        registry[step.action].effect == "acts"
        and step.target is not None
        and step.target.role in ("button", "clickable")
    )
