"""Runs a program that was compiled from plain steps, and reports its progress as a checklist of those steps.

Line N of the program is step N. The arbiter picks among the candidates when a target's words fit no one element.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from surefoot.actions.context import Arbiter, StepContext
from surefoot.actions.guards.base import Guard
from surefoot.actions.registry import registry
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.exact import find_named
from surefoot.perception.context import described
from surefoot.planners.steps.compiler import Compiled, PlainStep
from surefoot.programs.execution import Call, Execution
from surefoot.programs.functions import OWN_FUNCTIONS, Function, of_action
from surefoot.programs.interpreter import Host, Interpreter


class StepsInterpreter(Interpreter):
    """Steps that run inside another program are not `announced`, so that progress shows only that program's lines."""

    def __init__(
        self, host: Host, compiled: Compiled, inputs: Mapping[str, str], arbiter: Arbiter | None, *, announced: bool
    ) -> None:
        super().__init__(host, inputs=dict(inputs))
        self._steps, self._arbiter, self._is_announced = compiled.steps, arbiter, announced

    async def functions(self) -> dict[str, Function]:
        """Returns only built-in functions, so that no page's tool or user's action changes what a step means."""
        return {each.name: each for each in (*OWN_FUNCTIONS, *map(of_action, registry.built_in()))}

    async def announce(self, event: Event) -> None:
        if not self._is_announced:
            return
        if event.kind == "line":
            await self.announce_plan(int(event.text) - 1)
        await super().announce(event)

    async def announce_plan(self, finished: int) -> None:
        parts = tuple(self.driver.shown(each.words) for each in self._steps)
        text = "\n".join(f"- [{'x' if at < finished else ' '}] {each}" for at, each in enumerate(parts))
        await self.announce(Event("plan", text, parts=parts, finished=finished))

    async def perform(self, function: Function, call: Call) -> Outcome:
        first = len(self.driver.steps)
        guard = _MisreadingGuard(self._steps[call.line - 1], call)
        fallbacks = replace(self.driver.fallbacks, arbiter=self._arbiter)
        with self.driver.guarded_by(guard), self.driver.falling_back_on(fallbacks):
            outcome = await super().perform(function, self.with_the_schema(call))
        if outcome.http_status in (401, 403) and [each.kind for each in self._steps[call.line :][:1]] == ["login"]:
            outcome.problem = ""  # the next step answers it
        was_asked = any(each.action == "confirm" for each in self.driver.steps[first:])
        if call.params.get("confirm") is True and outcome.ok and not (was_asked or outcome.writes):
            outcome.problem = "it sent nothing, and no question came up that could be confirmed: click its answer"
        return outcome

    def left_after(self, execution: Execution) -> tuple[PlainStep, ...]:
        """Returns the step that stopped the program, and those after it."""
        return self._steps[max(execution.stop.line - 1, 0) :] if execution.stop else ()


class _MisreadingGuard(Guard):
    """Refuses a step that may be misread: it would press Save or the like without "click", or drag to a partial match.

    An action that `sets` is one such as `check`. A `path` step begins words with no verb, as in "Settings > Billing".
    """

    def __init__(self, step: PlainStep, call: Call) -> None:
        self._step, self._call = step, call

    async def check_step(self, ctx: StepContext) -> None:
        if ctx.step not in ctx.driver.steps[-1:] or not isinstance(element := ctx.aimed_at, Element):
            return
        if (ctx.action.effect == "sets" or self._step.kind == "path") and looks_like_commit(element):
            raise Refused("not_found", f"{described(element)} may change something: say click if it is meant")
        words = self._call.params.get("to", "")
        if words and (place := find_named(words, ctx.before, "any")) and not place.is_whole:
            raise Refused("not_found", f'"{words}" is not the name of {described(place.element)}')
