"""A run as it is shown in a terminal."""

from __future__ import annotations

import json

from surefoot.cli.output import say, say_aside
from surefoot.core.events import Event
from surefoot.core.result import Result


def show_event(event: Event) -> None:
    if event.kind in ("success", "failure") and event.step and not event.depth:
        first, *rest = event.step.outcome.lines()
        say_aside("\n    ".join([f"{event.step.by}: {first}", *rest]))
    elif event.kind == "notice":
        say_aside(event.text)


def show_result(result: Result) -> None:
    say(f"{result.status}: {result.reason}")
    for number, each in enumerate(result.plan, 1):
        confidence = "page not seen yet" if each.confidence is None else f"confidence {each.confidence:.2f}"
        say(f"{number}. {each.step} ({confidence}; else {each.fallback})")
    if result.answer is not None:
        say(result.answer)
    if result.data is not None:
        say(json.dumps(result.to_json()["data"], ensure_ascii=False, indent=1))
