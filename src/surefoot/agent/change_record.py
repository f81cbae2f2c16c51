"""What the journal keeps of a run's changes: the rows of the lasting record, and what a resumed run needs."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from surefoot.core.figures import on_one_line
from surefoot.core.outcome import Write
from surefoot.policy.requests import shown_value
from surefoot.programs.blocks import Blocks
from surefoot.safety.intents import Intent, Mark
from surefoot.safety.ledger import Ledger
from surefoot.safety.verdict import changes_in, not_made_good
from surefoot.store.memory import site_of

if TYPE_CHECKING:
    from surefoot.store.runs import Entry

_LONGEST_REPEATED = 1000


def rows_of(ledger: Ledger, recipe: str, start: str, stored: dict[int, Entry]) -> dict[int, Entry]:
    """Returns a row for each change that was begun. It keeps the time, and the run the name, that was first stored."""
    recipe = next((each["recipe"] for each in stored.values()), recipe)
    sent: dict[Write, Entry] = {}

    def with_values(write: Write) -> Entry:
        """One request may serve thousands of records, and name them all. Then only the first row has its values."""
        if write in sent:
            return sent[write]
        told = write.to_json() | {"fields": {name: shown_value(name, each) for name, each in write.fields.items()}}
        sent[write] = told if len(str(told["fields"])) < _LONGEST_REPEATED else told | {"fields": {}}
        return told

    begun = (each for each in changes_in(ledger) if each.status != "planned")
    return {
        number: {
            "at": stored[number]["at"] if number in stored else time.time(),
            "site": site_of(next((each.url for each in change.writes if "://" in each.url), start)),
            "recipe": recipe,
            "label": on_one_line(change.label),
            "status": change.status,
            "reason": on_one_line(change.reason),
            "writes": list(map(with_values, change.writes)),
        }
        for number, change in enumerate(begun, 1)
    }


def state_of(ledger: Ledger, blocks: Blocks, numbers: dict[Write, int]) -> Entry:
    """A refusal that has been made good is left out, since a resumed run could no longer tell that."""
    counts = {*not_made_good(ledger), *(each for each in ledger.standing if each.fate == "accepted")}
    intents = [
        {
            "labels": each.labels,
            "line": each.line,
            "is_provable": each.is_provable,
            "marks": each.marks,
            "writes": [numbers[write] for write in each.writes if write in counts and write in numbers],
        }
        for each in ledger.intents
        if each.was_entered
    ]
    return {"intents": intents, "approved": sorted(blocks.approved), "struck": sorted(blocks.struck)}


def take_up(state: Entry | None, writes: dict[int, Write], ledger: Ledger, blocks: Blocks) -> None:
    """With no `state`, as in a run of an earlier release, each write that may have gone through is a change."""
    if state is None:
        sent = (number for number, each in writes.items() if each.fate != "refused")
        state = {"intents": [{"labels": [str(writes[each])], "writes": [each]} for each in sent]}
    blocks.approved, blocks.struck = set(state.get("approved", ())), set(state.get("struck", ()))
    for kept in state["intents"]:
        intent = Intent(tuple(kept["labels"]), kept.get("line", 0), kept.get("is_provable", False))
        intent.marks += (Mark(*each) for each in kept.get("marks", ()))
        ledger.intents.append(intent)
        for write in (writes[each] for each in kept["writes"] if not writes[each].is_aside):
            ledger.take_up(write, intent)
