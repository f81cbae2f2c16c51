"""Running a program against the pages that a run met, sending nothing, to see that it does what the run did."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urljoin

from surefoot.actions.context import StepContext
from surefoot.actions.driver import Driver
from surefoot.actions.registry import Action, Named
from surefoot.actions.targets import take_aim
from surefoot.browser.settle import Moment
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Outcome, Step
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Signature, Snapshot
from surefoot.core.text import fold, mentions
from surefoot.grounding.rank import ground
from surefoot.perception.context import identity
from surefoot.perception.signature import label, signature_of
from surefoot.programs.execution import Call
from surefoot.programs.functions import Function
from surefoot.programs.interpreter import Host, Interpreter
from surefoot.programs.source import Program
from surefoot.recipes.learning.entries import Entries
from surefoot.recipes.learning.form_parts import parts_of
from surefoot.recipes.learning.timeline import PASSING, Timeline, has_acted, worked

_AIMS = ("target", "row", "intent")


class Untrusted(Exception):
    """Why a program cannot stand for the run. Its writer may be told."""


@dataclass(frozen=True)
class Match:
    """A call of the rehearsed program, and the run's own that it stands for, as one."""

    call: Call
    positions: tuple[int, ...]
    taken: Call


async def rehearse(program: Program, timeline: Timeline, claim: Conclusion, host: Host) -> list[Match]:
    """Gives the calls that act. Raises `Untrusted` unless it makes the same writes and answer."""
    async with _Rehearsal(replace(host, executions=[]), timeline) as rehearsal:
        with host.driver.budget.steps_paid_for():
            execution = await rehearsal.run(program)
    if execution.stop or (execution.claim and execution.claim.status != "done"):
        raise Untrusted(f"In rehearsal: {execution.stopped or 'it ended in fail().'}")
    _compare_writes(rehearsal.taken, timeline)
    wrote = any(each.taken.outcome and each.taken.outcome.writes for each in rehearsal.matches)
    _compare(execution.claim or Conclusion("done", ""), claim, wrote)
    return rehearsal.matches


def _compare_writes(taken: list[int], timeline: Timeline) -> None:
    """Each of the run's writes, with the same entered before it. How that came to be entered is free."""

    def told(position: int) -> str:
        call = timeline.calls[position]
        return call.outcome.summary if call.outcome else call.function

    entries = Entries(timeline)
    given = entries.at_each_write(taken)
    for write, wanted in entries.at_each_write(range(len(timeline.calls))).items():
        if write not in given:
            raise Untrusted(f"In rehearsal it left out a step: {told(write)}.")
        spare = {at: entries.made[at] for at in given[write]}
        for position in wanted:
            if (same := next((at for at in spare if spare[at] == entries.made[position]), None)) is None:
                raise Untrusted(f"In rehearsal it left out a step: {told(position)}.")
            del spare[same]
        if spare and write < len(timeline.calls):
            raise Untrusted(f"In rehearsal it would send what the run tried and did not send: {told(min(spare))}.")


def _compare(given: Conclusion, wanted: Conclusion, wrote: bool) -> None:
    """After a write, an answer may have been only a remark, which its writer is free to drop."""
    if wanted.data is not None and given.data != wanted.data:
        raise Untrusted("In rehearsal it gave other data than the run did.")
    if wanted.answer is None or (wrote and given.answer is None):
        return
    if not (given.answer and (mentions(wanted.answer, given.answer) or mentions(given.answer, wanted.answer))):
        raise Untrusted(f"In rehearsal it answered {given.answer!r}, and the run answered {wanted.answer!r}.")


class _Rehearsal(Interpreter):
    def __init__(self, host: Host, timeline: Timeline) -> None:
        super().__init__(host)
        self._timeline, self._position = timeline, 0
        self.matches: list[Match] = []
        self.taken: list[int] = []
        """The positions of the run's calls, in the order in which the program came to them."""

    async def announce(self, event: Event) -> None:
        """Nobody is to think that anything is happening."""

    async def serve(self, call: Call) -> Any:
        if call.function == "ask":
            self.stop("it asks the user, who may not be there another day", call)
        return None if call.function in ("view", "find", "help") else await super().serve(call)

    async def perform(self, function: Function, call: Call) -> Outcome:
        if function.action and not function.action.changes_things:
            return await self._read(function.action, call)
        first, outcome, here = len(self.taken), Outcome(call.function), self._timeline.page_at(self._position)
        for part in parts_of(call):
            if not (outcome := self._take(part)).ok:
                break
        if positions := tuple(self.taken[first:]):
            taken = _as_one(call, [self._timeline.calls[at] for at in positions])
            self.matches.append(Match(call, positions, _as_met_on(here, taken)))
        return outcome

    def _take(self, call: Call) -> Outcome:
        timeline, used = self._timeline, set(self.taken)
        order = [*range(self._position, len(timeline.calls)), *range(self._position)]
        same = [at for at in order if at not in used and _is_the_same(call, timeline.calls[at])]
        if not same and (call.function in PASSING or self._opens_a_kept_page(call, order)):
            return Outcome(call.function)
        position = next((at for at in same if timeline.leads_on(self._position, at, surely=False)), None)
        positions = self._done_by_hand(call) if position is None else [position]
        if not positions and same:
            self.stop("the run took other steps to bring that onto the page", call)
        if not positions:
            return _failed(call, timeline.calls[self._position :]) or self.stop("the run took no such step", call)
        self._position = positions[-1] + 1
        self.taken += positions
        last = timeline.calls[positions[-1]].outcome
        return Outcome(call.function, data=last and last.data)

    def _done_by_hand(self, call: Call) -> list[int]:
        """The run's next calls, if they are gesture for gesture what this very call came to on another page."""
        calls = self._timeline.calls
        alike = (each for each in calls if (each.function, each.params) == (call.function, call.params))
        ways = [way for each in alike if each.outcome and each.outcome.ok and len(way := _gestures([each])) > 1]
        ahead = [at for at in range(self._position, len(calls)) if has_acted(calls[at]) and _gestures([calls[at]])]
        for way in ways:
            taken = [calls[at] for at in ahead[: len(way)]]
            if _gestures(taken) == way and all(each.outcome and each.outcome.ok for each in taken):
                return [] if set(ahead[: len(way)]) & set(self.taken) else ahead[: len(way)]
        return []

    def _opens_a_kept_page(self, call: Call, order: list[int]) -> bool:
        """An address may stand for the clicks that led to it. The rehearsal goes on from that page."""
        here = self._timeline.page_at(self._position)
        url = urljoin(here.url, str(call.params["url"])) if here and call.function == "navigate" else None
        position = next((at for at in order if (page := self._timeline.page_at(at)) and page.url == url), None)
        if position is not None:
            self._position = position
        return position is not None

    async def _read(self, action: Action, call: Call) -> Outcome:
        """What the run itself read there, since that went through all of a list's pages; else what the page showed."""
        timeline = self._timeline
        for taken in timeline.calls[self._position :]:
            if (taken.function, taken.params) == (call.function, call.params) and taken.outcome:
                return replace(taken.outcome, writes=[])
            if has_acted(taken) and taken.function not in PASSING and not (taken.outcome and taken.outcome.refusal):
                break
        if call.function in (*PASSING, "note", "remember"):
            return Outcome(call.function)
        if not (page := timeline.page_at(self._position)):
            raise Refused("not_found", "the page that it reads was not kept")
        if call.function not in ("rows", "read", "exists", "extract") or str(call.params.get("target")).startswith(
            ("css=", "xpath=")
        ):
            raise Refused("not_found", "the run did not read that")
        return await _KeptPage(self.driver, page).read(action, call.params)


class _KeptPage(Driver):
    """A driver whose page is one that was kept. It can be read, and nothing can be done to it."""

    def __init__(self, live: Driver, page: Snapshot) -> None:
        super().__init__(live.window, live.snapshotter, history=live.history)
        self._page = page

    async def look(self, *, whole: bool = True, fresh: bool = False) -> Snapshot:
        return self._page

    async def step(self, named: Named, params: dict[str, Any], *, counted: bool = True) -> Step:
        return Step(self.actor, str(named), params, Outcome(str(named), "this is only a rehearsal", "blocked"))

    async def read(self, action: Action, given: dict[str, Any]) -> Outcome:
        params = action.validate(given | ({"all_pages": False} if "all_pages" in action.schema.model_fields else {}))
        step = Step(self.actor, action.name, given, Outcome(action.name))
        ctx = StepContext(self, action, step, self._page, Moment(self.window))
        await take_aim(ctx, action, getattr(params, "target", None))
        ctx.outcome.data = await action.call(ctx, params)
        return ctx.outcome


def _failed(call: Call, later: list[Call]) -> Outcome | None:
    """A try that failed in the run fails again, for a program that catches it."""
    tried = (each.outcome for each in later if (each.function, each.params) == (call.function, call.params))
    return next((replace(each, writes=[]) for each in tried if each and not each.ok), None)


def _gestures(calls: Iterable[Call]) -> list[tuple[object, ...]]:
    """What they came down to, told so that it reads the same on another record's page."""
    steps = (gesture for call in calls for step in call.steps for gesture in step.gestures())
    return [
        (each.action, each.outcome.value, each.signature and (each.signature.name, each.signature.key[:1]))
        for each in steps
        if each.action not in PASSING
    ]


def _as_one(call: Call, taken: list[Call]) -> Call:
    if len(taken) == 1 and taken[0].function == call.function:
        return taken[0]
    outcomes = [each.outcome for each in taken if each.outcome]
    outcome = replace(outcomes[-1], writes=[write for each in outcomes for write in each.writes])
    return replace(call, page=taken[0].page, steps=[step for each in taken for step in each.steps], outcome=outcome)


def _as_met_on(page: Snapshot | None, call: Call) -> Call:
    """A program that goes a shorter way meets the control on another page, where it may have look-alikes."""
    step = worked(call)
    if not (page and call.page and page.url != call.page.url and step and call.steps == [step]):
        return call
    same = [each for each in page.controls if identity(each) == step.target]
    if len(same) != 1:
        return call
    return replace(call, steps=[replace(step, signature=signature_of(same[0], page, step.commits))])


def _is_the_same(call: Call, taken: Call) -> bool:
    """The same action with the same values on the same element, however that is named."""
    if call.function != taken.function or not (taken.outcome and taken.outcome.ok):
        return False
    if call.params == taken.params:
        return True
    values = ({name: str(each) for name, each in one.params.items() if name not in _AIMS} for one in (call, taken))
    step = worked(taken)
    if next(values) != next(values) or not (step and step.signature and taken.page):
        return False
    target, row = str(call.params.get("target", "")), call.params.get("row")
    if row is None:
        matches = ground(target, taken.page, "clickable" if call.function == "click" else "any")
        return bool(matches) and identity(matches[0].element) == step.target
    is_its_name = target == taken.params.get("target") or _is_called(target, step.signature, taken.page)
    return is_its_name and (row == taken.params.get("row") or _is_in(row, step.signature))


def _is_called(target: str, signature: Signature, page: Snapshot) -> bool:
    opens = not signature.name or any(mentions(each, signature.name) for each in signature.key)
    if label(target) == label(signature.name) or (
        opens and (target == "open" or mentions(" ".join(signature.cells), target))
    ):
        return True
    return any(identity(each.element) == signature.identity for each in ground(target, page))


def _is_in(row: Any, signature: Signature) -> bool:
    if isinstance(row, dict):
        shown = " ".join([*map(str, row.values()), *(f"{name}: {each}" for name, each in row.items())])
        return bool(signature.key) and all(mentions(shown, each) for each in signature.key)
    return any(fold(each) == fold(str(row)) or mentions(each, str(row)) for each in signature.cells)
