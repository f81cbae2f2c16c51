"""What a step that went wrong means for its run."""

from __future__ import annotations

from collections.abc import Sequence

from surefoot.core.outcome import Outcome, Step
from surefoot.core.result import Status
from surefoot.skills.arrival import is_the_sites_fault

_CHECKS = ("navigate", "log_in", "assert")


def status_of(outcome: Outcome, steps: Sequence[Step]) -> Status:
    """`failed` is for a no from the site or a guard, a missing option, or a false check. Others may manage the rest."""
    if outcome.refusal == "needs_human" or any(each.was_lost and not each.is_aside for each in outcome.writes):
        return "needs_human"
    if outcome.refusal:
        return "failed" if outcome.refusal in ("absent", "blocked") else "stuck"
    if _wants_more(outcome, steps):
        return "stuck"
    is_turned_away = (
        outcome.action in _CHECKS or (outcome.http_status or 0) >= 400 or is_the_sites_fault(outcome.problem)
    )
    complains = outcome.invalid or any(each.tone == "error" for each in outcome.messages)
    return (
        "failed" if is_turned_away or complains or any(each.fate == "refused" for each in outcome.writes) else "stuck"
    )


def _wants_more(outcome: Outcome, steps: Sequence[Step]) -> bool:
    """A form that complains of an empty field which no step has set does not refuse what was asked."""
    were_set = {each.target.name for step in steps for each in step.gestures() if each.target}
    empty = [each for each in outcome.invalid if '= ""' in each]
    return any(not any(name and name in each for name in were_set) for each in empty)
