"""What a call of a program came to, as far as a recipe keeps that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from surefoot.actions.registry import registry
from surefoot.core.outcome import Step
from surefoot.programs.execution import Call
from surefoot.skills.sending import press_of

PASSING = ("wait", "scroll", "hover", "expect", "clear_way", "find_record")
"""These leave nothing behind that a later call could not bring about by itself."""


class NotKept(Exception):
    """Says why a run that is done has no recipe."""


def every_step(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from every_step(step.children)


def worked(call: Call) -> Step | None:
    """Returns the step that worked the call's own target."""
    own = (each for each in call.steps if each.action not in PASSING or each.action == call.function)
    return next((each for each in every_step(own) if each.signature and not each.outcome.refusal), None)


def pressed(call: Call) -> Step | None:
    """Returns the click that sent the call's form."""
    return next((each for each in map(press_of, reversed(call.steps)) if each and each.signature), None)


def has_acted(call: Call) -> bool:
    action = next((each for each in registry if each.name == call.function), None)
    return call.outcome is not None and (action is None or action.changes_things)
