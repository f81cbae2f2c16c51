"""Decides the status of each change, and whether a run that claims to be `done` really is.

It reads the ledger, which has an `Intent` for each `change` block, or step that wrote outside one. An intent has marks
(the stages that it has been through) and writes (its requests), each with a fate: accepted, refused or unknown. A fate is
a guess if it rests on a message or an unclear response, and a proof can then overrule it. A draft is an autosave.
An aside is a write that is no part of the chore, such as cookie consent, and `ledger.standing` has all the others. The
mark `acted` stands for an effect that no recorded request shows, such as a call of an MCP tool.

A run is done only if no change is unknown, refused, lost or still to be made, and the final page raises no objection.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from surefoot.core.changes import MADE, Change, ChangeStatus, summary
from surefoot.core.outcome import Fate, Write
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
    """Returns a change's status and the reason. The first that applies decides: not begun, refused, cut short, finished."""
    ending = intent.latest("skipped", "struck", "entered", "finished", "stopped")
    if ending and ending.stage == "skipped":
        return "planned", ending.text
    if ending and ending.stage == "struck":
        return "planned", ending.text or _STRUCK
    if refused := next((each for each in writes if each.fate == "refused" and not each.is_guess), None):
        others = [each for each in writes if each.fate != "refused" and not each.is_draft]
        # If the refused write carried what was typed, another that carried none of it is not a part of the change.
        if any(each.has_entries or not refused.has_entries for each in others):
            return "unknown", f"only a part of it was taken: {refused}"
        return "refused", str(refused)
    if ending and ending.stage != "finished":
        return _status_if_cut_short(intent, writes, ending)
    if (held := intent.latest("entered", "held")) and held.stage == "held":  # one of its writes was blocked
        return _status_if_cut_short(intent, writes, held)
    return _status_if_finished(intent, label, writes, ledger)


def _status_if_cut_short(intent: Intent, writes: list[Write], stop: Mark) -> tuple[ChangeStatus, str]:
    seems_refused = _first(writes, "refused")
    if seems_refused and all(each.fate == "refused" or each.is_draft for each in writes):
        return "refused", str(seems_refused)
    why = stop.text or "it was interrupted"
    if writes or intent.latest("acted"):
        return "unknown", str(_first(writes, "unknown") or f"it stopped after it had written: {why}")
    return "planned", why


def _status_if_finished(intent: Intent, label: str, writes: list[Write], ledger: Ledger) -> tuple[ChangeStatus, str]:
    """Goes by the proof, and then by the writes. A proof finds a change `missing` if the program still needs to make it."""
    has_acted = bool(writes or intent.latest("acted"))
    proof, why_unproved = intent.proof_of(label) or (None, "")
    if proof == "proved" and not any(map(ledger.may_be_doubled, writes)):
        return "proved", ""
    if seems_refused := _first(writes, "refused"):
        return "refused", str(seems_refused)
    unknown = _first(writes, "unknown")
    if proof == "missing":
        if intent.latest("corrected"):
            return "unknown", "a person changed one of its values, so the proof does not find what the program expects"
        if any(ledger.found(each, "queued") for each in writes):
            return "unknown", str(unknown or "it is still needed, and may only be queued")
        why = "it is still needed when the pages are loaded afresh"
        return "lost", why if has_acted else f"nothing was sent, and {why}"
    if unknown:
        return "unknown", str(unknown)
    if proof == "unproved":
        return "unknown", f"the proof broke off: {why_unproved}"
    return ("accepted", "") if has_acted else ("unknown", "nothing was sent, and no proof is possible")


def _first(writes: list[Write], fate: Fate) -> Write | None:
    return next((each for each in writes if each.fate == fate), None)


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
    is_for_another_record = later.record and write.record and later.record != write.record
    if later.fate != "accepted" or is_for_another_record:
        return False
    if write.is_draft and not later.is_draft:
        return True
    if later.url.partition("?")[0] != write.url.partition("?")[0]:
        return False
    if write.is_draft:
        return write.fields.keys() <= later.fields.keys()
    first, second = ledger.sendings[write].cause, ledger.sendings[later].cause
    is_same_step = first.began and first.began == second.began
    if write.was_lost or is_same_step:
        return False
    if first.block or second.block:
        return first.block is second.block
    # With no block to tie them together, something else must show that the later write is a second try at the first.
    # `turn` numbers a run's programs, `entries` are the values typed or selected, and a handler is an `except` clause.
    fills_in_blanks = later.url == write.url and all(
        later.fields.get(name) == each for name, each in write.fields.items() if each
    )
    is_by_revised_program = second.call.turn > first.call.turn and bool(first.entries & second.entries)
    is_for_same_record = bool(write.record) and write.record == later.record
    return fills_in_blanks or is_by_revised_program or second.call.in_a_handler or is_for_same_record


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
    status_if_not_made: Status = "failed" if any(each.reason == READ_ONLY for each in changes) else "stuck"
    faults: tuple[tuple[ChangeStatus, Status, str], ...] = (
        ("unknown", "needs_human", "The fate of a change is unknown: {}. Check the site before trying again."),
        ("refused", "failed", "The site refused: {}."),
        ("lost", "failed", "The site did not keep: {}."),
        ("planned", status_if_not_made, "A change that is needed was not made: {}."),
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
    text = f"{conclusion.reason}." if conclusion.reason[-1:].isalnum() else conclusion.reason
    fault = _objection_to([each for each in changes if each.status in ("unknown", "lost")])
    if fault and fault.reason not in text:
        is_worse = conclusion.status == "stuck" or (conclusion.status, fault.status) == ("failed", "needs_human")
        conclusion = replace(conclusion, status=fault.status if is_worse else conclusion.status)
        text = f"{fault.reason} {text}" if is_worse else f"{text} {fault.reason}"
    if made := _changes_made(changes, ledger, already_said=text):
        return replace(conclusion, reason=f"{text} This went through: {_listed(made)}.")
    return replace(conclusion, reason=text) if fault else conclusion


def _changes_made(changes: Sequence[Change], ledger: Ledger, already_said: str) -> list[str]:
    """Names the blocks that made their change, and then the steps outside any block whose writes were accepted."""
    blocks = {label for each in ledger.intents if each.is_a_block for label in each.labels}
    made = [each.label for each in changes if each.status in MADE and each.label in blocks]
    for change in (each for each in changes if each.label not in blocks):
        if writes := [each for each in change.writes if each.fate == "accepted" and str(each) not in already_said]:
            made.append(_describe_change(change, writes, ledger))
    return [f"{each} ({times:,} times)" if times > 1 else each for each, times in Counter(made).items()]


def _describe_change(change: Change, writes: list[Write], ledger: Ledger) -> str:
    """Names a step's change by its record or by the values entered for it, or failing both, by its request."""
    sent = (
        value for write in writes for value in write.fields.values() if value in ledger.sendings[write].cause.entries
    )
    entered = ", ".join(f'"{clip(each, 40)}"' for each in [*dict.fromkeys(sent)][:_MAX_ENTRIES_LISTED])
    how = f" with {entered}" if entered else "" if writes[-1].record else f" ({writes[-1]})"
    return change.label + how + (" (a draft)" if all(each.is_draft for each in writes) else "")


def _listed(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else ""
    return "; ".join(items[:_MAX_LISTED]) + more


def count_changes_made(ledger: Ledger) -> int:
    """Returns the number of changes that were proved or accepted."""
    return sum(each.status in MADE for each in changes_in(ledger))
