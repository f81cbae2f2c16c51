"""`chain`: prepared steps, all checked before the first is run."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

from surefoot.actions.registry import registry
from surefoot.api.act import happened, last_of
from surefoot.core.errors import Refused, UsageError, not_json
from surefoot.core.outcome import Outcome
from surefoot.core.text import clip

if TYPE_CHECKING:
    from surefoot.api.page import Page

OnError = Literal["abort", "skip", "retry"]
Prepared = str | Mapping[str, Any]
"""Words, `{"action": NAME, ...parameters}`, or `{"js": SCRIPT}`."""

_SECONDS_BETWEEN_ATTEMPTS = 0.5
_NOT_STEPS = ("#", "//", "```")
"""Comments, and the fence round steps that were pasted from Markdown."""
_FINAL_REFUSALS = ("invalid", "blocked", "repeat", "needs_human")


@dataclass(frozen=True, slots=True)
class Link:
    """What came of one step of a chain."""

    status: Literal["success", "failed", "not_run"]
    attempts: int = 0
    outcome: Outcome | None = None

    def __str__(self) -> str:
        tries = f" after {self.attempts} attempts" if self.attempts > 1 else ""
        return self.status + tries + (": " + "\n   ".join(self.outcome.lines()) if self.outcome else "")


@dataclass(frozen=True, slots=True)
class Chain:
    status: Literal["all_success", "partial", "aborted"]
    steps: list[Link]

    def __str__(self) -> str:
        return "\n".join([*(f"{number}. {_with_data(step)}" for number, step in enumerate(self.steps, 1)), self.status])

    def to_json(self) -> dict[str, Any]:
        steps = [
            {"status": each.status, "attempts": each.attempts, "outcome": each.outcome and each.outcome.to_json()}
            for each in self.steps
        ]
        return {"status": self.status, "steps": steps}


def _with_data(step: Link) -> str:
    if not step.outcome or step.outcome.action != "extract" or step.outcome.data is None:
        return str(step)
    return f"{step}\n   {clip(json.dumps(step.outcome.data, ensure_ascii=False, default=str), 2000)}"


def read_steps(text: str) -> list[Prepared]:
    """A JSON list; or a step a line, each in words, a JSON object, or `js: SCRIPT`."""
    lines = ["" if each.startswith(_NOT_STEPS) else each for each in map(str.strip, text.split("\n"))]
    if "".join(lines).startswith("["):
        return list(_parsed("\n".join(lines), "the list of steps"))
    steps: list[Prepared] = []
    for number, line in enumerate(lines, 1):
        if line.startswith("js:"):
            steps.append({"js": line.removeprefix("js:").strip()})
        elif line:
            steps.append(_parsed(line, f"line {number}") if line.startswith("{") else line)
    return steps


def _parsed(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise not_json(what, error) from None


async def chain(page: Page, steps: Sequence[Prepared], on_error: OnError, retries: int) -> Chain:
    if on_error not in get_args(OnError) or retries < 0:
        raise UsageError(f"on_error is one of {', '.join(get_args(OnError))}, and retries is 0 or more")
    if isinstance(steps, str) or not steps:
        raise UsageError("a chain is a list of one or more steps")
    ready = [_ready(page, number, step) for number, step in enumerate(steps, 1)]
    links: list[Link] = []
    for attempt in ready:
        links.append(link := await _persist(attempt, retries if on_error == "retry" else 0))
        if link.status == "failed" and on_error != "skip":
            return Chain("aborted", links + [Link("not_run")] * (len(ready) - len(links)))
    return Chain("all_success" if all(link.status == "success" for link in links) else "partial", links)


def _ready(page: Page, number: int, step: Prepared) -> Callable[[], Awaitable[Outcome]]:
    try:
        if isinstance(step, str):
            page._brief(step, {}, page.url)
            return partial(page.act, step)
        if not (isinstance(step, Mapping) and step.keys() & {"action", "js"}):
            raise UsageError('it must be words, or an object with "action" or "js"')
        params = dict(step)
        name = str(params.pop("action", "evaluate"))
        registry[name].validate(params)
    except (Refused, UsageError) as error:
        raise UsageError(f"step {number}: {error}") from None
    return partial(page.do, name, **params)


async def _persist(attempt: Callable[[], Awaitable[Outcome]], retries: int) -> Link:
    """A step that sent a write is never tried again: the site may have taken it."""
    attempts = 0
    while True:
        outcome, attempts = await attempt(), attempts + 1
        if happened(outcome) or attempts > retries or outcome.writes or last_of(outcome).refusal in _FINAL_REFUSALS:
            return Link("success" if happened(outcome) else "failed", attempts, outcome)
        await asyncio.sleep(_SECONDS_BETWEEN_ATTEMPTS)
