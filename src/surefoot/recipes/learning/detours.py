"""Dropping the steps of a run that its result did not depend on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.text import words

_ONLY_LOOK = ("screenshot", "find", "observe", "note", "recall", "remember", "find_record", "exists", "read", "rows")
_GO_BACK = ("back", "navigate")


def intent_of(step: Step) -> str:
    return str(step.params.get("intent") or "")


def without_detours(steps: Sequence[Step], goal: str) -> list[Step]:
    kept: list[Step] = []
    for step in _flattened(steps):
        outcome = step.outcome
        if step.action == "wait" and not step.params.get("until") and not _was_asked(step, goal, "verb_wait"):
            if kept and outcome.writes:  # the late effect of the step before
                earlier = kept[-1].outcome
                kept[-1] = replace(kept[-1], outcome=replace(outcome, writes=earlier.writes + outcome.writes))
        elif _came_to_something(step):
            if kept and kept[-1].outcome.no_effect and (kept[-1].action, kept[-1].target) == (step.action, step.target):
                kept.pop()
            _drop_the_search_for(step, kept, goal)
            kept.append(step)
            del kept[_start_of_a_round_trip(kept) :]
    return kept


def _flattened(steps: Sequence[Step]) -> Iterator[Step]:
    """A whole form becomes its fields, since each has a target to be known by."""
    for step in steps:
        if step.action in ("fill_form", "if", "confirm", "clear_way"):
            shared = {"intent": intent_of(step)}
            yield from _flattened([replace(each, params=each.params | shared) for each in step.children])
        else:
            yield step


def _came_to_something(step: Step) -> bool:
    outcome = step.outcome
    if any(each.fate == "accepted" for each in outcome.writes):
        return True
    is_idle = step.action in _ONLY_LOOK or (step.action == "tab" and step.params.get("do") == "list")
    is_a_dead_end = outcome.navigated and not outcome.writes and not step.commits
    return not is_idle and (outcome.ok or is_a_dead_end)


def _was_asked(step: Step, goal: str, verb: str) -> bool:
    return lexicon("goals")[verb].begins(intent_of(step)) and (not goal or lexicon("goals")[verb].occurs_in(goal))


def _drop_the_search_for(step: Step, kept: list[Step], goal: str) -> None:
    """Replay looks for a record by itself, wherever it has got to by then. A calendar's week is no record."""
    is_in_a_record = step.signature is not None and not all(map(str.isdigit, step.signature.key))
    while kept and is_in_a_record and _turns_the_page(kept[-1], goal):
        kept.pop()


def _turns_the_page(step: Step, goal: str) -> bool:
    if step.action == "scroll":
        return not (step.outcome.writes or _was_asked(step, goal, "verb_scroll"))
    if step.outcome.writes or not step.signature:
        return False
    name = step.signature.name
    turns = (
        name in lexicon("page")["next_page"]
        or name in ("›", "»", ">")
        or (name.isdigit() and len(step.signature.key) < 2)
    )
    is_unsaid = bool(goal) and not {"page", *words(name)} & set(words(goal))
    return step.action == "click" and turns and is_unsaid and "submits" not in step.signature.states


def _start_of_a_round_trip(kept: list[Step]) -> int:
    """Where the steps begin that left a page only to come back to it with nothing done; else their number."""
    last = kept[-1]
    if last.action not in _GO_BACK:
        return len(kept)
    for at in reversed(range(len(kept) - 1)):
        step = kept[at]
        signs_in = step.target is not None and step.target.is_password
        if step.commits or step.outcome.writes or step.outcome.downloads or step.outcome.data or signs_in:
            break
        if step.outcome.navigated and step.started_on == last.outcome.url:
            return at
    return len(kept)
