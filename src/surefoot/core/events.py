"""Defines the events that a run emits, which the journal, the progress display and the live page listen to."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from surefoot.core.errors import SurefootError
from surefoot.core.figures import on_one_line
from surefoot.core.outcome import Step, Write

log = logging.getLogger(__name__)

EventKind = Literal[
    "navigator",  # `text` names the navigator that takes over
    "plan",  # `text` is the plan, a line for each part, with the finished ones ticked
    "program",  # `text` is the source of a program that is about to run
    "line",  # `text` is the number of its line that is about to act
    "print",  # `text` is what a user's program has printed
    "start",  # `step` is about to run
    "write",  # `write` is paused, about to be sent
    "pass",  # `text` is "preview" or "proof", which is about to begin. Its steps are not told.
    "change",  # `text` is "begun" or "ended", said of a block; `parts` are its labels
    "success",  # `step` has its outcome
    "failure",
    "notice",  # `text` is something that the user should know
]


@dataclass(frozen=True, slots=True)
class Event:
    kind: EventKind
    text: str = ""
    step: Step | None = None
    write: Write | None = None
    depth: int = 0
    """This is 0 for a top-level step, and more for the child steps of a compound action."""
    parts: tuple[str, ...] = ()
    """For `plan`, these are the goal's parts, of which the first `finished` are done. For `change`, they are labels."""
    finished: int = 0
    program: str = ""
    """For `line`, this is the whole source. For `navigator`, it is the navigator's program, if that is written already."""


def progress_line(event: Event) -> str:
    """Returns the line of progress for a pass or a block that begins, and nothing for any other event."""
    if event.kind == "pass":
        return f"{event.text}: {'finding what would change' if event.text == 'preview' else 'checking what was kept'}"
    if (event.kind, event.text) != ("change", "begun") or not event.parts:
        return ""
    more = f", and {len(event.parts) - 1:,} more" if len(event.parts) > 1 else ""
    return f"change: {on_one_line(event.parts[0])}{more}"


Listener = Callable[[Event], Awaitable[None] | None]


class Events:
    """Listeners are awaited in turn, so one can hold the run: to journal a write before it goes, or to pause."""

    def __init__(self) -> None:
        self._listeners: list[Listener] = []

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Returns the function that ends the subscription."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    async def emit(self, event: Event) -> None:
        """A listener stops the run by raising a `SurefootError`. Any other fault of its own is only logged."""
        for listener in tuple(self._listeners):
            try:
                if inspect.isawaitable(pending := listener(event)):
                    await pending
            except SurefootError:
                raise
            except Exception:
                log.exception("a listener failed on a %s event", event.kind)
