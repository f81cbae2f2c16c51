"""Whether a run is done. These are pure functions of the ledger, of what the page shows at the end, and of the claim."""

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

_MOST_TOLD = 10
_MOST_ENTRIES_TOLD = 3
READ_ONLY = "this is read-only"
_STRUCK = "a person struck it from the plan"


@dataclass(frozen=True)
class Objection:
    """Something apart from the writes that speaks against `done`."""

    status: Status
    reason: str
    is_guess: bool = False
    """A guess gives way to a proof, and to a model that has been shown it and insists."""


def changes_in(ledger: Ledger) -> list[Change]:
    open_writes = set(not_made_good(ledger))
    return [change for intent in ledger.intents for change in _changes_of(intent, ledger, open_writes)]


def _changes_of(intent: Intent, ledger: Ledger, open_writes: set[Write]) -> list[Change]:
    writes = [each for each in intent.writes if each in open_writes or (each.fate == "accepted" and not each.is_aside)]
    if not (writes or intent.marks) or intent.marks[-1:] == [Mark("withdrawn")]:
        return []
    found = ((label, *_status_of(intent, label, writes, ledger)) for label in intent.labels)
    return [Change(label, status, writes, reason) for label, status, reason in found]


def _status_of(intent: Intent, label: str, writes: list[Write], ledger: Ledger) -> tuple[ChangeStatus, str]:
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
        return "unknown", "a person changed one of its values, and the proof does not find it as the program meant it"
    if proof == "missing" and not any(ledger.found(each, "queued") for each in writes):
        return "lost", "nothing was sent, and " * (
            not has_acted
        ) + "it is still needed when the pages are loaded afresh"
    if unknown or proof == "missing":
        return "unknown", str(unknown or "it is still needed, and may only be queued")
    if proof == "unproved":
        return "unknown", f"the proof broke off: {found}"
    return ("accepted", "") if has_acted else ("unknown", "nothing was sent, and no proof is possible")


def unsettled(ledger: Ledger) -> list[Intent]:
    """Returns the blocks that may have written, and did not reach their end."""
    unfinished = (each for each in ledger.intents if each.is_a_block and not each.is_finished)
    return [each for each in unfinished if any(write.fate != "refused" and not write.is_aside for write in each.writes)]


def not_made_good(ledger: Ledger) -> list[Write]:
    """Returns the writes that were not accepted, and for which no later one makes up."""
    writes = ledger.standing
    return [
        write
        for at, write in enumerate(writes)
        if write.fate != "accepted" and not any(_makes_good(ledger, later, write) for later in writes[at + 1 :])
    ]


def _makes_good(ledger: Ledger, later: Write, write: Write) -> bool:
    """A save makes up for a draft. A refusal is made good only by its own correction, never by another record's success."""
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
    """Returns the claim if the ledger and the page bear it out, and else what is true instead."""
    if claim.status != "done":
        return claim
    changes = changes_in(ledger)
    is_proved = bool(changes) and all(each.status == "proved" for each in changes)
    standing = (each for each in objections if not (each.is_guess and (is_proved or claim.doubt_seen)))
    if against := _against(changes) or next(standing, None):
        return Conclusion(against.status, against.reason, claim.answer, claim.data)
    return replace(claim, reason=summary(changes)) if changes else claim


def _against(changes: Sequence[Change]) -> Objection | None:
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
    for of_the_change, of_the_run, words in faults:
        if found := [str(each) for each in changes if each.status == of_the_change and each.reason != _STRUCK]:
            return Objection(of_the_run, words.format(_listed(found)))
    return None


def told_in_full(conclusion: Conclusion, ledger: Ledger) -> Conclusion:
    """For the end of a run. Unless it is done, a person must hear of what went through, and of what may have."""
    if conclusion.status == "done":
        return conclusion
    changes = changes_in(ledger)
    said = conclusion.reason + "." * conclusion.reason[-1:].isalnum()
    fault = _against([each for each in changes if each.status in ("unknown", "lost")])
    if fault and fault.reason not in said:
        is_graver = conclusion.status == "stuck" or (conclusion.status, fault.status) == ("failed", "needs_human")
        conclusion = replace(conclusion, status=fault.status if is_graver else conclusion.status)
        said = f"{fault.reason} {said}" if is_graver else f"{said} {fault.reason}"
    blocks = {label for each in ledger.intents if each.is_a_block for label in each.labels}
    made = [each.label for each in changes if each.status in MADE and each.label in blocks]
    made += (
        _named(each, writes, ledger)
        for each in changes
        if each.label not in blocks
        and (writes := [write for write in each.writes if write.fate == "accepted" and str(write) not in said])
    )
    made = [each + f" ({times:,} times)" * (times > 1) for each, times in Counter(made).items()]
    reason = f"{said} This went through: {_listed(made)}." if made else said if fault else conclusion.reason
    return replace(conclusion, reason=reason)


def _named(change: Change, writes: list[Write], ledger: Ledger) -> str:
    """Names a step's change by its record, or by what was entered for it. Its request is told only for want of both."""
    sent = (
        value for write in writes for value in write.fields.values() if value in ledger.sendings[write].cause.entries
    )
    entered = ", ".join(f'"{clip(each, 40)}"' for each in [*dict.fromkeys(sent)][:_MOST_ENTRIES_TOLD])
    how = f" with {entered}" if entered else "" if writes[-1].record else f" ({writes[-1]})"
    return change.label + how + " (a draft)" * all(each.is_draft for each in writes)


def _listed(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MOST_TOLD:,} more" if len(items) > _MOST_TOLD else ""
    return "; ".join(items[:_MOST_TOLD]) + more


def made_in(ledger: Ledger) -> int:
    return sum(each.status in MADE for each in changes_in(ledger))
