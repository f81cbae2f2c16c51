"""Picks out, among the steps that a call took, those that a recipe records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from surefoot.actions.registry import registry
from surefoot.core.outcome import Step
from surefoot.programs.execution import Call
from surefoot.skills.sending import press_of

TRANSIENT = ("wait", "scroll", "hover", "expect", "clear_way", "find_record")
"""These actions leave no state behind that a later call could not bring about by itself."""


class NotKept(Exception):
    """A run is done but cannot be kept as a recipe. The message says why."""


def every_step(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from every_step(step.children)


def target_step(call: Call) -> Step | None:
    """Returns the step that acted on the call's own target."""
    own = (each for each in call.steps if each.action not in TRANSIENT or each.action == call.function)
    return next((each for each in every_step(own) if each.signature and not each.outcome.refusal), None)


def submit_step(call: Call) -> Step | None:
    """Returns the click that sent the call's form."""
    return next((each for each in map(press_of, reversed(call.steps)) if each and each.signature), None)


def has_acted(call: Call) -> bool:
    """Returns whether the call ran an action that can change the page."""
    action = next((each for each in registry if each.name == call.function), None)
    return call.outcome is not None and (action is None or action.changes_things)
