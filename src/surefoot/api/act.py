"""`act`: steps said in words, carried out as they are said and told of as one outcome."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from surefoot.actions.driver import Driver
from surefoot.core.errors import Refusal
from surefoot.core.options import RunOptions
from surefoot.core.outcome import Outcome
from surefoot.core.result import Conclusion, Status
from surefoot.perception.view import change
from surefoot.planners.builtin import take_steps

_PRESSES = ("click", "hold", "drag", "download")
_REFUSALS: dict[Status, Refusal] = {"failed": "absent", "needs_human": "needs_human"}


@dataclass(slots=True, eq=False)
class ActOutcome(Outcome):
    """The outcomes of several steps as one: all that they sent and said, and where the last left the page."""

    steps: list[Outcome] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    """When it stopped short: what might work, and which steps were not tried."""

    def lines(self) -> list[str]:
        if not self.steps:
            return [*Outcome.lines(self), *self.advice]
        lines = [line for _, alike in groupby(self.steps, _routine) for line in _briefly(list(alike))]
        told = not self.problem or any(self.problem in line for line in lines)
        return [*lines, *([] if told else [f"not finished: {self.problem}"]), *self.advice]

    def to_json(self) -> dict[str, Any]:
        return Outcome.to_json(self) | {"steps": [step.to_json() | {"change": []} for step in self.steps]}


def _routine(step: Outcome) -> object:
    """The same for the scrolls that go down a list."""
    return "scroll" if step.action == "scroll" and len(step.lines()) == 1 and step.ok else step


def _briefly(alike: list[Outcome]) -> list[str]:
    return [*([f"scrolled {len(alike) - 1} times"] if len(alike) > 1 else []), *alike[-1].lines()]


def last_of(outcome: Outcome) -> Outcome:
    """The step that decides how a command ended."""
    return outcome.steps[-1] if isinstance(outcome, ActOutcome) and outcome.steps else outcome


def happened(outcome: Outcome) -> bool:
    """A press that led to nothing at all did not do what it was for, and nor may a write that got no answer."""
    in_vain = last_of(outcome).no_effect and last_of(outcome).action in _PRESSES
    return outcome.ok and not in_vain and all(write.fate != "unknown" for write in outcome.writes)


async def act(words: str, driver: Driver, options: RunOptions) -> ActOutcome:
    before = await driver.look()
    conclusion, advice = await take_steps(words, driver, options)
    acted = _together([step.outcome for step in driver.steps], conclusion)
    after = await driver.look()
    acted.url, acted.advice = after.url, advice
    if len(acted.steps) > 1 and not after.dialog:
        acted.change = change(before, after, told=(each.text for each in acted.messages))
    return acted


def _together(steps: list[Outcome], conclusion: Conclusion) -> ActOutcome:
    done = conclusion.status == "done"
    answer = conclusion.answer if conclusion.data is None else conclusion.data
    if not steps:
        refusal = None if done else _REFUSALS.get(conclusion.status, "not_found")
        return ActOutcome("act", conclusion.reason, refusal, no_effect=done and answer is None, data=answer)
    last = steps[-1]
    nothing_ran = all(step.refusal for step in steps)
    trouble = last.summary if last.refusal else last.problem
    return ActOutcome(
        action=last.action if len(steps) == 1 else "act",
        summary="; ".join(step.summary for step in steps),
        refusal=last.refusal if nothing_ran else None,
        problem="" if nothing_ran else trouble or ("" if done else conclusion.reason),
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
        data=last.data if answer is None else answer,
        steps=steps,
    )
