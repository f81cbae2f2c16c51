"""Converts a run's ledger to what the journal stores: the rows of `surefoot changes`, and the state that a resume needs.

The ledger is the run's in-memory record of its writes. It has an `Intent` for each `change` block or step that wrote,
and each gives a row for each of its changes. A write is unresolved if it was not accepted, and no later one replaces it.
It is aside if it is no part of the chore, like a cookie banner's. An intent's `marks` are the stages it has been
through. `Blocks` has the labels of the changes that a person has `approved`, or `struck` from the plan.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from surefoot.core.figures import on_one_line
from surefoot.core.outcome import Write
from surefoot.policy.requests import shown_value
from surefoot.programs.blocks import Blocks
from surefoot.safety.intents import Intent, Mark
from surefoot.safety.ledger import Ledger
from surefoot.safety.verdict import changes_of_intent, unresolved_writes
from surefoot.store.memory import site_of

if TYPE_CHECKING:
    from surefoot.store.runs import Entry

_LONGEST_REPEATED = 1000


class ChangeRecord:
    """Keeps the stored form of each intent, and converts one again only when it or one of its writes has changed."""

    def __init__(self, ledger: Ledger, start: str) -> None:
        self._ledger, self._start = ledger, start
        self.numbers: dict[Write, int] = {}
        """This gives each journalled write its number in the store."""
        self.rows: dict[int, Entry] = {}
        self._versions: dict[Write | Intent, object] = {}
        self._unresolved: set[Write] = set()
        self._intent_of: dict[Write, Intent] = {}
        self._states: dict[Intent, Entry | None] = {}
        self._rows_of: dict[Intent, list[Entry]] = {}
        self._numbered: list[Entry] = []

    def update(self, noted: set[Write], name: str) -> tuple[set[Write], dict[int, Entry | None]]:
        """Returns the writes and the rows that have changed since the last call. A row is None if it is to be deleted.

        `noted` are writes whose journal entry has changed, and `name` is the chore's. The ledger's lists only grow, so
        their lengths serve as versions. A write's remark is compared too, since redaction replaces it.
        """
        ledger, versions = self._ledger, self._versions
        writes = {
            write: version
            for write, evidence in ledger.evidence.items()
            if (version := (len(evidence), write.remark)) != versions.get(write)
        }
        intents = {
            each: stage
            for each in ledger.intents
            if (stage := (len(each.marks), len(each.writes), each.line, each.is_provable)) != versions.get(each)
        }
        changed, before = noted | writes.keys(), self._unresolved
        self._unresolved = set(unresolved_writes(ledger)) if writes else before
        resolved_or_reopened = before ^ self._unresolved
        owners = (self._intent_of.get(each) for each in changed | resolved_or_reopened)
        for intent in dict.fromkeys([*intents, *filter(None, owners)]):
            self._intent_of |= dict.fromkeys(intent.writes, intent)
            self._states[intent], self._rows_of[intent] = self._state_of(intent), list(self._rows_for(intent))
        versions.update(chain(writes.items(), intents.items()))
        return changed, self._renumber(name)

    def state(self, blocks: Blocks) -> Entry:
        intents = list(filter(None, self._states.values()))
        return {"intents": intents, "approved": sorted(blocks.approved), "struck": sorted(blocks.struck)}

    def restore(self, state: Entry | None, writes: Iterable[Write], blocks: Blocks) -> None:
        """Refills the ledger of a resumed run. The first release stored no `state`, so there each write is a change."""
        stored = dict(enumerate(writes, 1))
        self.numbers = {write: number for number, write in stored.items()}
        if state is None:
            sent = (number for number, each in stored.items() if each.fate != "refused")
            state = {"intents": [{"labels": [str(stored[each])], "writes": [each]} for each in sent]}
        blocks.approved, blocks.struck = set(state.get("approved", ())), set(state.get("struck", ()))
        for entry in state["intents"]:
            intent = Intent(tuple(entry["labels"]), entry.get("line", 0), entry.get("is_provable", False))
            intent.marks += (Mark(*each) for each in entry.get("marks", ()))
            self._ledger.intents.append(intent)
            for write in (stored[each] for each in entry["writes"] if not stored[each].is_aside):
                self._ledger.take_up(write, intent)
        self._numbered = [self.rows.get(at + 1, {}) for at in range(max(self.rows, default=0))]

    def _state_of(self, intent: Intent) -> Entry | None:
        """Leaves out a refused write that a later one has corrected, since a resumed run could not tell that it was."""
        if not intent.was_entered:
            return None
        counted = (it for it in intent.writes if it in self._unresolved or (it.fate == "accepted" and not it.is_aside))
        return {
            "labels": intent.labels,
            "line": intent.line,
            "is_provable": intent.is_provable,
            "marks": list(intent.marks),
            "writes": [self.numbers[each] for each in counted if each in self.numbers],
        }

    def _rows_for(self, intent: Intent) -> Iterator[Entry]:
        """Yields a row for each change that was begun. Long values that many rows share are kept only in the first."""
        repeated: dict[Write, Entry] = {}

        def with_values(write: Write) -> Entry:
            if write in repeated:
                return repeated[write]
            fields = {name: shown_value(name, each) for name, each in write.fields.items()}
            repeated[write] = write.to_json() | {"fields": fields if len(str(fields)) < _LONGEST_REPEATED else {}}
            return repeated[write] | {"fields": fields}

        for change in changes_of_intent(intent, self._ledger, self._unresolved):
            if change.status != "planned":
                yield {
                    "site": site_of(next((each.url for each in change.writes if "://" in each.url), self._start)),
                    "label": on_one_line(change.label),
                    "status": change.status,
                    "reason": on_one_line(change.reason),
                    "writes": list(map(with_values, change.writes)),
                }

    def _renumber(self, name: str) -> dict[int, Entry | None]:
        """Returns the rows that differ. Each keeps the time, and the run keeps the name, that was first stored."""
        before, self._numbered = self._numbered, list(chain.from_iterable(self._rows_of.values()))
        name = next((each["recipe"] for each in self.rows.values()), name)
        changed: dict[int, Entry | None] = {}
        for number, (row, was) in enumerate(zip_longest(self._numbered, before), 1):
            if row is None:
                changed[number] = None
                self.rows.pop(number, None)
            elif row is not was and row != was:
                at = self.rows[number]["at"] if number in self.rows else time.time()
                changed[number] = self.rows[number] = row | {"at": at, "recipe": name}
        return changed
