"""Implements `Page.act`, which runs plain steps such as "click Save" literally and reports them as one outcome."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from surefoot.actions.driver import Driver
from surefoot.agent.brief import Brief
from surefoot.agent.models import arbiter_for, grounding_model
from surefoot.agent.written_credentials import note_credentials
from surefoot.core.errors import LimitReached
from surefoot.core.outcome import Outcome
from surefoot.core.result import Usage
from surefoot.perception.view import change
from surefoot.planners.steps.compiler import Compiled, NotPlainSteps, compile_steps
from surefoot.planners.steps.interpreter import StepsInterpreter
from surefoot.programs.execution import Execution, Stop
from surefoot.programs.interpreter import Host

_PRESSES = ("click", "hold", "drag", "download")


@dataclass(slots=True, eq=False)
class ActOutcome(Outcome):
    """Combines the outcomes of several steps: all their writes and messages, and the page as the last one left it."""

    steps: list[Outcome] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    """If the steps stopped early, this says what might work and which steps were not tried."""

    def lines(self) -> list[str]:
        if not self.steps:
            return [*Outcome.lines(self), *self.advice]
        lines = [line for step in self.steps for line in step.lines()]
        told = not self.problem or any(self.problem in line for line in lines)
        return [*lines, *([] if told else [f"not finished: {self.problem}"]), *self.advice]

    def to_json(self) -> dict[str, Any]:
        return Outcome.to_json(self) | {"steps": [step.to_json() | {"change": []} for step in self.steps]}


def last_of(outcome: Outcome) -> Outcome:
    """Returns the outcome of the last step, which decides how a command ended."""
    return outcome.steps[-1] if isinstance(outcome, ActOutcome) and outcome.steps else outcome


def happened(outcome: Outcome) -> bool:
    """Returns True if the command succeeded. A click with no effect, or a write with no response, does not count."""
    had_no_effect = last_of(outcome).no_effect and last_of(outcome).action in _PRESSES
    return (
        outcome.ok and not had_no_effect and all(write.fate != "unknown" or write.is_aside for write in outcome.writes)
    )


def compiled(brief: Brief) -> Compiled:
    """Compiles the steps literally, with no implied Save or confirmation. Raises `NotPlainSteps` for other wording."""
    secrets = [each.name for each in brief.secrets]
    return compile_steps(brief.template, brief.options.variables, secrets, implies=False)


def not_understood(fault: NotPlainSteps, url: str) -> ActOutcome:
    advice = ["a step begins with a verb such as click, fill, select, tick, press or scroll; any other goal is for run"]
    return ActOutcome("act", str(fault), "not_found", url=url, advice=advice)


async def act(steps: Compiled, driver: Driver, brief: Brief) -> ActOutcome:
    before = await driver.look() if len(steps.steps) > 1 else None
    host = Host(driver, brief.options)
    note_credentials(driver.credentials, brief.goal, brief.options.variables, None)
    arbiter = arbiter_for(grounding_model(brief.options), brief.options, driver.budget, Usage())
    async with StepsInterpreter(host, steps, brief.options.variables, arbiter, announced=False) as interpreter:
        try:
            execution = await interpreter.run(steps.program)
        except LimitReached as limit:
            execution = host.executions[-1]
            execution.stop = Stop(str(limit), len(execution.calls) + 1)
    acted = _combined(execution)
    acted.url = driver.shown(driver.window.tab.url)
    if untried := interpreter.left_after(execution)[1:]:
        acted.advice = [driver.shown(f"not tried: {'; '.join(each.words for each in untried)}")]
    if before and len(acted.steps) > 1 and not (after := await driver.look()).dialog:
        acted.change = change(before, after, told=(each.text for each in acted.messages))
    return acted


def _combined(execution: Execution) -> ActOutcome:
    steps = [each.outcome for each in execution.calls if each.outcome]
    stopped = execution.stop and execution.stop.reason
    if not steps:
        return ActOutcome("act", stopped or "there was nothing to do", "invalid" if stopped else None)
    last = steps[-1]
    nothing_ran = all(step.refusal for step in steps)
    trouble = last.summary if last.refusal else last.problem
    return ActOutcome(
        action=last.action if len(steps) == 1 else "act",
        summary="; ".join(step.summary for step in steps),
        refusal=last.refusal if nothing_ran else None,
        problem="" if nothing_ran else trouble or stopped or "",
        navigated=any(step.navigated for step in steps),
        http_status=next((step.http_status for step in reversed(steps) if step.http_status), None),
        writes=[each for step in steps for each in step.writes],
        requests=sum(step.requests for step in steps),
        messages=[each for step in steps for each in step.messages],
        invalid=last.invalid,
        value=last.value,
        dialog=last.dialog,
        downloads=[each for step in steps for each in step.downloads],
        blocked=[each for step in steps for each in step.blocked],
        remarks=[each for step in steps for each in step.remarks],
        change=last.change,
        no_effect=all(step.no_effect for step in steps),
        data=last.data,
        steps=steps,
    )
