"""The gestures in steps that were taken by hand or by healing, each of which becomes a line of a recipe."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from surefoot.core.outcome import Step

_ONLY_LOOK = ("screenshot", "find", "observe", "note", "recall", "remember", "find_record", "exists", "read", "rows")
_MADE_OF_STEPS = (
    *("fill_form", "if", "confirm", "clear_way"),
    *("choose_option", "type_text", "search_site", "submit_form", "go_to_page"),
)


def gestures_in(steps: Sequence[Step]) -> list[Step]:
    kept: list[Step] = []
    for step in _flattened(steps):
        outcome = step.outcome
        if step.action == "wait" and not step.params.get("until"):
            if kept and outcome.writes:  # the late effect of the step before
                earlier = kept[-1].outcome
                kept[-1] = replace(kept[-1], outcome=replace(outcome, writes=earlier.writes + outcome.writes))
        elif _came_to_something(step):
            if kept and kept[-1].outcome.no_effect and (kept[-1].action, kept[-1].target) == (step.action, step.target):
                kept.pop()
            _drop_the_search_for(step, kept)
            kept.append(step)
    return kept


def _flattened(steps: Sequence[Step]) -> Iterator[Step]:
    """A whole form becomes its fields, since each has a target to be known by."""
    for step in steps:
        if step.action in _MADE_OF_STEPS:
            yield from _flattened(step.children)
        else:
            yield step


def _came_to_something(step: Step) -> bool:
    outcome = step.outcome
    if any(each.fate == "accepted" for each in outcome.writes):
        return True
    is_idle = step.action in _ONLY_LOOK or (step.action == "tab" and step.params.get("do") == "list")
    is_a_dead_end = outcome.navigated and not outcome.writes and not step.commits
    return not is_idle and (outcome.ok or is_a_dead_end)


def _drop_the_search_for(step: Step, kept: list[Step]) -> None:
    """Replay looks for a record by itself, wherever it has got to by then. A calendar's week is no record."""
    is_in_a_record = step.signature is not None and not all(map(str.isdigit, step.signature.key))
    while kept and is_in_a_record and kept[-1].action == "scroll" and not kept[-1].outcome.writes:
        kept.pop()
