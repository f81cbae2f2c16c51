"""Reduces recorded or healed steps to the gestures, such as clicks and typing, that become lines of a recipe."""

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
    """Returns the steps to keep, without reads, failures and first tries that had no effect."""
    kept: list[Step] = []
    for step in _flattened(steps):
        outcome = step.outcome
        if step.action == "wait" and not step.params.get("until"):
            if kept and outcome.writes:  # the late effect of the step before
                earlier = kept[-1].outcome
                kept[-1] = replace(kept[-1], outcome=replace(outcome, writes=earlier.writes + outcome.writes))
        elif _is_worth_keeping(step):
            if kept and kept[-1].outcome.no_effect and (kept[-1].action, kept[-1].target) == (step.action, step.target):
                kept.pop()
            _drop_scrolling_to(step, kept)
            kept.append(step)
    return kept


def _flattened(steps: Sequence[Step]) -> Iterator[Step]:
    """Replaces each compound step with its parts, such as a form with its fields, since each part has its own target."""
    for step in steps:
        if step.action in _MADE_OF_STEPS:
            yield from _flattened(step.children)
        else:
            yield step


def _is_worth_keeping(step: Step) -> bool:
    """Keeps a failed step only if the site accepted its write, or it merely led to another page and was no save."""
    outcome = step.outcome
    if any(each.fate == "accepted" for each in outcome.writes):
        return True
    is_idle = step.action in _ONLY_LOOK or (step.action == "tab" and step.params.get("do") == "list")
    is_a_dead_end = outcome.navigated and not outcome.writes and not step.commits
    return not is_idle and (outcome.ok or is_a_dead_end)


def _drop_scrolling_to(step: Step, kept: list[Step]) -> None:
    """Drops the scrolling that led to a record (a row or card), since a replay searches for it.

    `signature.key` holds the texts that identify the record. Numbers alone, as in a calendar, make no record.
    """
    is_in_a_record = step.signature is not None and not all(map(str.isdigit, step.signature.key))
    while kept and is_in_a_record and kept[-1].action == "scroll" and not kept[-1].outcome.writes:
        kept.pop()
