"""Decides which status a run gets when one of its steps fails."""

from __future__ import annotations

from collections.abc import Sequence

from surefoot.core.outcome import Outcome, Step
from surefoot.core.result import Status
from surefoot.skills.arrival import is_the_sites_fault

_CHECKS = ("navigate", "log_in", "assert")


def status_of(outcome: Outcome, steps: Sequence[Step]) -> Status:
    """Returns the run's status after this failed step.

    `failed` means that the site or a guard refused, an option is missing, or a check was false. `needs_human` means
    that a person is needed or a write's response was lost. The rest is `stuck`, where another navigator may succeed.
    """
    if outcome.refusal == "needs_human" or any(each.was_lost and not each.is_aside for each in outcome.writes):
        return "needs_human"
    if outcome.refusal:
        return "failed" if outcome.refusal in ("absent", "blocked") else "stuck"
    if _lacks_an_unset_field(outcome, steps):
        return "stuck"
    is_rejected = outcome.action in _CHECKS or (outcome.http_status or 0) >= 400 or is_the_sites_fault(outcome.problem)
    complains = outcome.invalid or any(each.tone == "error" for each in outcome.messages)
    return "failed" if is_rejected or complains or any(each.fate == "refused" for each in outcome.writes) else "stuck"


def _lacks_an_unset_field(outcome: Outcome, steps: Sequence[Step]) -> bool:
    """Returns whether the form complains of an empty field that no step has set, which is not a refusal of the goal."""
    if not (empty := [each for each in outcome.invalid if '= ""' in each]):
        return False
    were_set = {each.target.name for step in steps for each in step.gestures() if each.target}
    return any(not any(name and name in each for name in were_set) for each in empty)
