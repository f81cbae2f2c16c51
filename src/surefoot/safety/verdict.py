"""Decides the status of each change, and whether a run that claims to be done really is.

These are pure functions of the ledger (the record of the run's writes), of the claim, and of objections drawn from the
final page.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from surefoot.core.changes import MADE, Change, ChangeStatus, summary
from surefoot.core.outcome import Write
from surefoot.core.result import Conclusion, Status
from surefoot.core.text import clip
from surefoot.safety.intents import Intent, Mark
from surefoot.safety.ledger import Ledger

_MAX_LISTED = 10
_MAX_ENTRIES_LISTED = 3
READ_ONLY = "this is read-only"
_STRUCK = "a person struck it from the plan"


@dataclass(frozen=True)
class Objection:
    """An objection is a reason, other than the fate of the writes, why the run is not `done`."""

    status: Status
    reason: str
    is_guess: bool = False
    """A guess is overruled by a proof, or by a model that has been shown it and still claims `done`."""


def changes_in(ledger: Ledger) -> list[Change]:
    open_writes = set(unresolved_writes(ledger))
    return [change for intent in ledger.intents for change in changes_of_intent(intent, ledger, open_writes)]


def changes_of_intent(intent: Intent, ledger: Ledger, open_writes: set[Write]) -> list[Change]:
    writes = [each for each in intent.writes if each in open_writes or (each.fate == "accepted" and not each.is_aside)]
    if not (writes or intent.marks) or intent.marks[-1:] == [Mark("withdrawn")]:
        return []
    found = ((label, *_status_of(intent, label, writes, ledger)) for label in intent.labels)
    return [Change(label, status, writes, reason) for label, status, reason in found]


def _status_of(intent: Intent, label: str, writes: list[Write], ledger: Ledger) -> tuple[ChangeStatus, str]:
    """Returns the status of one change and the reason for it. The first rule that applies decides."""
    ending = intent.latest("skipped", "struck", "entered", "finished", "stopped")
    if ending and ending.stage in ("skipped", "struck"):
        return "planned", ending.text or _STRUCK * (ending.stage == "struck")
    if refused := [each for each in writes if each.fate == "refused" and not each.is_guess]:
        others = [each for each in writes if each.fate != "refused" and not each.is_draft]
        if any(each.has_entries or not refused[0].has_entries for each in others):
            return "unknown", f"only a part of it was taken: {refused[0]}"
        return "refused", str(refused[0])
    has_acted = bool(writes or intent.latest("acted"))
    guessed = next((each for each in writes if each.fate == "refused"), None)
    unknown = next((each for each in writes if each.fate == "unknown"), None)
    held = intent.latest("entered", "held")
    if stop := (ending if ending and ending.stage != "finished" else held if held and held.stage == "held" else None):
        if guessed and all(each.fate == "refused" or each.is_draft for each in writes):
            return "refused", str(guessed)
        why = stop.text or "it was interrupted"
        return ("unknown", str(unknown or f"it stopped after it had written: {why}")) if has_acted else ("planned", why)
    proof, found = intent.proof_of(label) or (None, "")
    if proof == "proved" and not any(map(ledger.may_be_doubled, writes)):
        return "proved", ""
    if guessed:
        return "refused", str(guessed)
    if proof == "missing" and intent.latest("corrected"):
        return "unknown", "a person changed one of its values, so the proof does not find what the program expects"
    if proof == "missing" and not any(ledger.found(each, "queued") for each in writes):
        why = "it is still needed when the pages are loaded afresh"
        return "lost", why if has_acted else f"nothing was sent, and {why}"
    if unknown or proof == "missing":
        return "unknown", str(unknown or "it is still needed, and may only be queued")
    if proof == "unproved":
        return "unknown", f"the proof broke off: {found}"
    return ("accepted", "") if has_acted else ("unknown", "nothing was sent, and no proof is possible")


def unsettled(ledger: Ledger) -> list[Intent]:
    """Returns the blocks that may have written, and did not reach their end."""
    unfinished = (each for each in ledger.intents if each.is_a_block and not each.is_finished)
    return [each for each in unfinished if any(write.fate != "refused" and not write.is_aside for write in each.writes)]


def unresolved_writes(ledger: Ledger) -> list[Write]:
    """Returns the writes that were not accepted, and that no later write supersedes."""
    writes = ledger.standing
    return [
        write
        for at, write in enumerate(writes)
        if write.fate != "accepted" and not any(_supersedes(ledger, later, write) for later in writes[at + 1 :])
    ]


def _supersedes(ledger: Ledger, later: Write, write: Write) -> bool:
    """Returns whether `later` supersedes `write`. A save supersedes an autosave, but a refusal needs its own correction."""
    if later.fate != "accepted" or later.record not in ("", write.record or later.record):
        return False
    if write.is_draft and not later.is_draft:
        return True
    if later.url.partition("?")[0] != write.url.partition("?")[0]:
        return False
    if write.is_draft:
        return write.fields.keys() <= later.fields.keys()
    first, second = ledger.sendings[write].cause, ledger.sendings[later].cause
    if write.was_lost or (first.began and first.began == second.began):
        return False
    if first.block or second.block:
        return first.block is second.block
    only_adds = later.url == write.url and all(
        later.fields.get(name) == each for name, each in write.fields.items() if each
    )
    is_rewritten = second.call.turn > first.call.turn and bool(first.entries & second.entries)
    return (
        only_adds or is_rewritten or second.call.in_a_handler or (bool(write.record) and write.record == later.record)
    )


def verdict(claim: Conclusion, ledger: Ledger, objections: Sequence[Objection] = ()) -> Conclusion:
    """Returns the claim if the ledger and the page support it, and otherwise the conclusion that they do support."""
    if claim.status != "done":
        return claim
    changes = changes_in(ledger)
    is_proved = bool(changes) and all(each.status == "proved" for each in changes)
    remaining = (each for each in objections if not (each.is_guess and (is_proved or claim.doubt_seen)))
    if objection := _objection_to(changes) or next(remaining, None):
        return Conclusion(objection.status, objection.reason, claim.answer, claim.data)
    return replace(claim, reason=summary(changes)) if changes else claim


def _objection_to(changes: Sequence[Change]) -> Objection | None:
    """Returns an objection for the most serious status among the changes, or None if all succeeded."""
    faults: tuple[tuple[ChangeStatus, Status, str], ...] = (
        ("unknown", "needs_human", "The fate of a change is unknown: {}. Check the site before trying again."),
        ("refused", "failed", "The site refused: {}."),
        ("lost", "failed", "The site did not keep: {}."),
        (
            "planned",
            "failed" if any(each.reason == READ_ONLY for each in changes) else "stuck",
            "A change that is needed was not made: {}.",
        ),
    )
    for change_status, run_status, template in faults:
        if found := [str(each) for each in changes if each.status == change_status and each.reason != _STRUCK]:
            return Objection(run_status, template.format(_listed(found)))
    return None


def with_changes_reported(conclusion: Conclusion, ledger: Ledger) -> Conclusion:
    """Adds to the reason of a run that is not done which changes went through, and which may have."""
    if conclusion.status == "done":
        return conclusion
    changes = changes_in(ledger)
    text = conclusion.reason + "." * conclusion.reason[-1:].isalnum()
    fault = _objection_to([each for each in changes if each.status in ("unknown", "lost")])
    if fault and fault.reason not in text:
        is_worse = conclusion.status == "stuck" or (conclusion.status, fault.status) == ("failed", "needs_human")
        conclusion = replace(conclusion, status=fault.status if is_worse else conclusion.status)
        text = f"{fault.reason} {text}" if is_worse else f"{text} {fault.reason}"
    blocks = {label for each in ledger.intents if each.is_a_block for label in each.labels}
    made = [each.label for each in changes if each.status in MADE and each.label in blocks]
    made += (
        _describe_change(each, writes, ledger)
        for each in changes
        if each.label not in blocks
        and (writes := [write for write in each.writes if write.fate == "accepted" and str(write) not in text])
    )
    made = [each + f" ({times:,} times)" * (times > 1) for each, times in Counter(made).items()]
    reason = f"{text} This went through: {_listed(made)}." if made else text if fault else conclusion.reason
    return replace(conclusion, reason=reason)


def _describe_change(change: Change, writes: list[Write], ledger: Ledger) -> str:
    """Names a step's change by its record or by the values entered for it, or failing both, by its request."""
    sent = (
        value for write in writes for value in write.fields.values() if value in ledger.sendings[write].cause.entries
    )
    entered = ", ".join(f'"{clip(each, 40)}"' for each in [*dict.fromkeys(sent)][:_MAX_ENTRIES_LISTED])
    how = f" with {entered}" if entered else "" if writes[-1].record else f" ({writes[-1]})"
    return change.label + how + " (a draft)" * all(each.is_draft for each in writes)


def _listed(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else ""
    return "; ".join(items[:_MAX_LISTED]) + more


def count_changes_made(ledger: Ledger) -> int:
    """Returns the number of changes that were proved or accepted."""
    return sum(each.status in MADE for each in changes_in(ledger))
