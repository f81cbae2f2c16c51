"""Running compiled steps. Each works the control that its words name, and not one that is merely like it."""

from __future__ import annotations

from collections.abc import Mapping

from surefoot.actions.context import StepContext
from surefoot.actions.guards.base import Guard
from surefoot.actions.registry import registry
from surefoot.actions.targets import is_in_words, resolve
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Outcome, Write
from surefoot.core.snapshot import Element
from surefoot.core.text import mentions
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.naming import naming
from surefoot.perception.context import described, key_of
from surefoot.planners.steps.compiler import Compiled, PlainStep
from surefoot.policy.requests import Request
from surefoot.programs.execution import Call, Execution
from surefoot.programs.functions import OWN_FUNCTIONS, Function, of_action
from surefoot.programs.interpreter import Host, Interpreter


class StepsInterpreter(Interpreter):
    """Steps that are a part of some other program are not `announced`: the lines that are told are that program's."""

    def __init__(self, host: Host, compiled: Compiled, inputs: Mapping[str, str], *, announced: bool) -> None:
        super().__init__(host, inputs=dict(inputs))
        self._steps, self._is_announced = compiled.steps, announced

    async def functions(self) -> dict[str, Function]:
        """A step does what the manual says, so neither a page's tools nor a user's actions take a function's place."""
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
        with self.driver.guarded_by(_AsNamed(self._steps[call.line - 1], call)):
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


class _AsNamed(Guard):
    """A field may be named by some of its label. A button that is not named in full may lead on, but may not write."""

    def __init__(self, step: PlainStep, call: Call) -> None:
        self._step, self._call = step, call
        self._doubt = ""

    async def check_step(self, ctx: StepContext) -> None:
        element, words = ctx.aimed_at, str(self._call.params.get("target", ""))
        is_the_call = (
            ctx.step.action == self._call.function and not ctx.only_looks and ctx.step in ctx.driver.steps[-1:]
        )
        if not (is_the_call and isinstance(element, Element) and is_in_words(words, ctx.before)):
            return
        if ctx.step.action == "drag":
            await self._check_the_destination(ctx, str(self._call.params["to"]))
        named = naming(words, element, ctx.before)
        doubt = f'"{words}" is not the name of {described(element)}: write its name if that is meant'
        doubt += ', and name its record as in: in the row "Bob Ray"' * (named == "more" and bool(key_of(element)))
        if ctx.action.effect == "sets" or element.is_field:
            if named == "none" or looks_like_commit(element):
                raise Refused("not_found", doubt)
        elif self._step.kind == "path" and ctx.step.commits:
            raise Refused("not_found", f"{described(element)} may change something, so no path begins with it")
        elif named != "whole" and ctx.step.action in ("click", "download", "hold"):
            if named == "part" and ctx.step.action != "click" and mentions(element.name, ctx.step.action):
                return  # the step's verb is the rest of its name: Hold to purge
            if ctx.step.commits:
                raise Refused("not_found", doubt)
            self._doubt = doubt

    async def _check_the_destination(self, ctx: StepContext, words: str) -> None:
        place = await resolve(ctx.driver, words, ctx.before, "any")
        if not (isinstance(place, Element) and is_in_words(words, ctx.before)):
            return
        if naming(words, place, ctx.before) in ("part", "none"):
            raise Refused("not_found", f'"{words}" is not the name of {described(place)}: write where it is to go')

    async def check_request(self, request: Request, write: Write | None) -> None:
        if write and self._doubt and not write.is_aside:
            raise Refused("not_found", self._doubt)
