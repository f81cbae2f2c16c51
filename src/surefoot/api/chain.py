"""Implements `Page.chain`, which validates a list of steps and then runs them in order."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from surefoot.api.act import happened, last_of
from surefoot.api.json_input import parse_json
from surefoot.core.errors import Refused, UsageError
from surefoot.core.outcome import Outcome
from surefoot.core.text import clip

OnError = Literal["abort", "skip", "retry"]
PreparedStep = str | Mapping[str, Any]
"""A step is plain words, `{"action": NAME, ...parameters}`, or `{"js": SCRIPT}`."""
Attempt = Callable[[], Awaitable[Outcome]]
Prepare = Callable[[str | dict[str, Any]], Attempt]
"""Validates a step, and returns the function that attempts it."""

_SECONDS_BETWEEN_ATTEMPTS = 0.5
_SKIPPED_PREFIXES = ("#", "//", "```")
"""These begin comments, and the fence around steps that were pasted from Markdown."""
_FINAL_REFUSALS = ("invalid", "blocked", "repeat", "needs_human")


@dataclass(frozen=True, slots=True)
class ChainStep:
    status: Literal["success", "failed", "not_run"]
    attempts: int = 0
    outcome: Outcome | None = None

    def __str__(self) -> str:
        tries = f" after {self.attempts} attempts" if self.attempts > 1 else ""
        return self.status + tries + (": " + "\n   ".join(self.outcome.lines()) if self.outcome else "")


@dataclass(frozen=True, slots=True)
class ChainResult:
    status: Literal["all_success", "partial", "aborted"]
    steps: list[ChainStep]

    def __str__(self) -> str:
        return "\n".join([*(f"{number}. {_with_data(step)}" for number, step in enumerate(self.steps, 1)), self.status])

    def to_json(self) -> dict[str, Any]:
        steps = [
            {"status": each.status, "attempts": each.attempts, "outcome": each.outcome and each.outcome.to_json()}
            for each in self.steps
        ]
        return {"status": self.status, "steps": steps}


def _with_data(step: ChainStep) -> str:
    if not step.outcome or step.outcome.action != "extract" or step.outcome.data is None:
        return str(step)
    return f"{step}\n   {clip(json.dumps(step.outcome.data, ensure_ascii=False, default=str), 2000)}"


def read_steps(text: str) -> list[PreparedStep]:
    """Parses a JSON list of steps, or one step per line: plain words, a JSON object, or `js: SCRIPT`."""
    lines = ["" if each.startswith(_SKIPPED_PREFIXES) else each for each in map(str.strip, text.split("\n"))]
    if "".join(lines).startswith("["):
        return list(parse_json("\n".join(lines), "the list of steps"))
    steps: list[PreparedStep] = []
    for number, line in enumerate(lines, 1):
        if line.startswith("js:"):
            steps.append({"js": line.removeprefix("js:").strip()})
        elif line:
            steps.append(parse_json(line, f"line {number}") if line.startswith("{") else line)
    return steps


async def chain(prepare: Prepare, steps: Sequence[PreparedStep], on_error: OnError, retries: int) -> ChainResult:
    if on_error not in get_args(OnError) or retries < 0:
        raise UsageError(f"on_error is one of {', '.join(get_args(OnError))}, and retries is 0 or more")
    if isinstance(steps, str) or not steps:
        raise UsageError("a chain is a list of one or more steps")
    ready = [_prepare_step(prepare, number, step) for number, step in enumerate(steps, 1)]
    results: list[ChainStep] = []
    for attempt in ready:
        results.append(result := await _run_with_retries(attempt, retries if on_error == "retry" else 0))
        if result.status == "failed" and on_error != "skip":
            return ChainResult("aborted", results + [ChainStep("not_run")] * (len(ready) - len(results)))
    return ChainResult("all_success" if all(result.status == "success" for result in results) else "partial", results)


def _prepare_step(prepare: Prepare, number: int, step: PreparedStep) -> Attempt:
    try:
        if isinstance(step, str):
            return prepare(step)
        if not (isinstance(step, Mapping) and step.keys() & {"action", "js"}):
            raise UsageError('it must be words, or an object with "action" or "js"')
        return prepare({"action": "evaluate", **step})
    except (Refused, UsageError) as error:
        raise UsageError(f"step {number}: {error}") from None


async def _run_with_retries(attempt: Attempt, retries: int) -> ChainStep:
    """Never retries a step that sent a write, because the site may have accepted it."""
    attempts = 0
    while True:
        outcome, attempts = await attempt(), attempts + 1
        if happened(outcome) or attempts > retries or outcome.writes or last_of(outcome).refusal in _FINAL_REFUSALS:
            return ChainStep("success" if happened(outcome) else "failed", attempts, outcome)
        await asyncio.sleep(_SECONDS_BETWEEN_ATTEMPTS)
