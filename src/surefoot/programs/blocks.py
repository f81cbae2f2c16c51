"""Decides whether the body of a `with change(label):` block runs, and records the outcome in the run's ledger.

The ledger has an `Intent` for each block that was reached. A block is skipped if it is already made, if the run only reads,
or if a person struck it from the plan. A proof runs the program again with its blocks skipped, and a change whose block is
no longer reached has been kept. Proofs are also run here, when the result of a write (a request) is in doubt.
A block `is_provable` unless it says `prove=False`, and `is_missing` if a proof found its change still needed. A write
that `is_aside` is no part of the chore, and one that `is_draft` is an autosave.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from surefoot.actions.driver import Driver
from surefoot.actions.guards.approval import approved_by_a_person
from surefoot.actions.progress import wait_for_work
from surefoot.core.approval import Approval
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.outcome import Outcome, Write
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import words
from surefoot.programs.drafts import Review
from surefoot.programs.sandbox import Fault
from surefoot.safety.intents import Intent
from surefoot.safety.ledger import Ledger
from surefoot.safety.verdict import READ_ONLY

_LONGEST_LABEL = 300
_MOST_RECORDS = 10_000
_WITH_ANOTHER = "it is made together with a change that was struck from the plan"


def labels_of(label: Any, records: Any) -> tuple[str, ...]:
    """Returns one label for each change that a block makes. Raises `Fault` for bad arguments."""
    if not (isinstance(label, str) and label.strip()) or len(label) > _LONGEST_LABEL:
        raise Fault(f'a change\'s label is text of at most {_LONGEST_LABEL} characters, such as f"Close {{key}}"')
    label = " ".join(label.split())
    if records is None:
        return (label,)
    if not (isinstance(records, list) and all(isinstance(each, str | int) for each in records)):
        raise Fault("records: give a list of the records' keys, each a text or a number")
    if len(records) > _MOST_RECORDS:
        raise Fault(f"records: one block takes at most {_MOST_RECORDS:,}")
    return tuple(f"{label}: {' '.join(str(each).split())}" for each in records)


@dataclass
class Blocks:
    """Holds the rules for the blocks of one pass over a program. By default every block runs."""

    approved: set[str] = field(default_factory=set)
    """The user approved these labels after the preview."""
    struck: set[str] = field(default_factory=set)
    """The user removed these labels from the plan."""
    prove: Callable[[Sequence[Intent]], Awaitable[None]] | None = None
    """It runs a proof, and marks the given intents with the result."""
    review: Review | None = None
    """It is set while a model's program runs. Such a program may also redo a change that a proof found missing."""
    spent: set[str] = field(default_factory=set)
    """The blocks with these label expressions have made all their changes, and may not run for another record."""
    _success_patterns: set[tuple[int, tuple[str, ...]]] = field(default_factory=set)
    """A proof has shown that these responses mean success, as with a confirmation in an unknown language."""
    _began_on: Snapshot | None = None
    """The latest block was entered on this page."""
    _is_on_wrong_page: bool = False
    """It is true if that block's change was made, but the page did not move on as it does after a save."""

    async def enter(self, driver: Driver, reached: Intent) -> bool:
        """Returns whether the body is to run. Raises `Refused` if the run may not go on."""
        ledger, labels = driver.ledger, reached.labels
        if not (intent := ledger.block_called(labels)):
            if reached.heading in self.spent:
                raise Refused("invalid", f"this block has already made its change, so it may not also make {labels[0]}")
            ledger.intents.append(intent := reached)
        elif intent.is_finished and not (self.review and intent.is_missing):
            return False  # it was made before the run was interrupted, or by an earlier version of the program
        intent.line, intent.is_provable = reached.line, reached.is_provable
        is_new = not intent.was_entered
        if is_new:
            # It stands as skipped until it is entered below. `only_reads` means a preview or a proof, which need no reason.
            intent.mark("skipped", READ_ONLY if driver.rules.read_only and not driver.gate.only_reads else "")
        if driver.gate.only_reads or driver.rules.read_only:
            return False
        if struck := self.struck.intersection(labels):
            if len(struck) == len(labels):
                intent.mark("struck")
            else:
                intent.mark("skipped", _WITH_ANOTHER)
            return False
        if self.review:
            await self.review(labels)
        await self._prove_earlier_blocks(driver, intent)
        driver.gate.refuse_past_the_limit(len(labels) if is_new else 0)
        if driver.rules.confirm and (unlisted := tuple(each for each in labels if each not in self.approved)):
            approval = Approval(f"make {counted(len(unlisted))}", driver.shown(driver.window.tab.url), changes=unlisted)
            if len(await approved_by_a_person(driver, approval)) < len(unlisted):
                intent.mark("skipped", _WITH_ANOTHER)
                return False
        self._began_on = await driver.look()
        intent.mark("entered")
        self.reopen(driver, intent)
        await driver.events.emit(Event("change", "begun", parts=labels))
        return True

    async def resume(self, driver: Driver) -> None:
        """Resumes the open block, in which a corrected program is about to take a new step."""
        assert driver.block
        if self.review:
            await self.review(driver.block.labels)
        driver.block.mark("entered")

    def reopen(self, driver: Driver, intent: Intent | None) -> None:
        """Makes this the driver's open block. None closes the block."""
        driver.block, driver.prover = intent, partial(self._prove_failed_step, driver) if intent else None

    async def leave(self, driver: Driver, error: str) -> None:
        """Closes the open block. It first waits for any field that saves after a pause, since that write belongs to it."""
        if not (intent := driver.block):
            return
        try:
            if not (error or intent.is_finished):
                await wait_for_work(driver)
        finally:
            self.reopen(driver, None)
        if not intent.is_finished:
            intent.mark("stopped" if error else "finished", driver.shown(error))
            await driver.events.emit(Event("change", "ended", parts=intent.labels))

    async def return_to_page(self, driver: Driver, next_call: str) -> None:
        """Goes back to the page on which the last block began, if its save left the browser somewhere unexpected.

        The block's proof has shown that the program can continue from there.
        """
        if driver.block or not self._is_on_wrong_page:
            return
        self._is_on_wrong_page, start_page, now = False, self._began_on, await driver.look()
        if not start_page or next_call == "navigate":
            return
        if _headings(now) == _headings(start_page) and bool(now.modal) == bool(start_page.modal):
            return
        await driver.step("navigate", {"url": start_page.url}, counted=False)
        if "#" in start_page.url:  # going there may have loaded nothing
            await driver.step("reload", {}, counted=False)
        if _headings(await driver.look()) != _headings(start_page):
            raise Refused(
                "needs_human", "the last change was made, but the page could not be brought back to where it was"
            )

    async def _prove_earlier_blocks(self, driver: Driver, intent: Intent) -> None:
        """Proves the earlier blocks that are in doubt, and raises `Refused` if one stays so.

        One block may depend on another, as deleting a record depends on copying it. Rounds of the same block do not.
        """
        earlier = [each for each in driver.ledger.intents if each.line != intent.line and each.is_a_block]
        doubted = {each: doubts for each in earlier if (doubts := self._writes_in_doubt(driver.ledger, each))}
        patterns = [
            _response_pattern(each, write) for each, doubts in doubted.items() for write in doubts if write.status
        ]
        if provable := [each for each in doubted if each.is_provable and each.is_finished and self.prove]:
            assert self.prove
            await self.prove(provable)
        for each in doubted:
            if not each.is_proved:
                raise Refused("needs_human", f"{each.labels[0]} is in doubt, so {intent.labels[0]} was not begun")
        self._success_patterns.update(patterns)

    def _writes_in_doubt(self, ledger: Ledger, intent: Intent) -> list[Write]:
        """Returns the block's writes whose result is unknown, except those with a response known to mean success."""
        unknown = (each for each in intent.writes if each.fate == "unknown" and not (each.is_aside or each.is_draft))
        return [
            each
            for each in unknown
            if not _has_response(ledger, each) or _response_pattern(intent, each) not in self._success_patterns
        ]

    async def _prove_failed_step(self, driver: Driver, outcome: Outcome) -> None:
        """Runs a proof after a step whose response was lost or looks like a refusal, and clears its failure if proved."""
        intent, ledger = driver.block, driver.ledger
        failed = [each for each in outcome.writes if (each.was_lost or each.fate == "refused") and not each.is_aside]
        if not (intent and intent.is_provable and self.prove and failed and all(map(ledger.is_open_to_proof, failed))):
            return
        # A refusal that is only guessed from a message leaves the page where a save would, unless a dialog is still open.
        has_request_failed = any(each.was_lost or not each.is_guess for each in failed)
        is_on_wrong_page = has_request_failed or bool((await driver.look()).modal)
        if self._success_patterns.issuperset(patterns := [_response_pattern(intent, each) for each in failed]):
            # A site that always responds this way costs one proof, not one for each change. Both notes below make the
            # write's fate unknown, unless the response itself refused it by asking for a login.
            for write in failed:
                ledger.note(write, "partial" if write.was_lost else "doubt", write.remark)
        else:
            await self.prove([intent])
            if not intent.is_proved:
                if intent.latest("missing"):  # otherwise the proof broke off, and has shown nothing
                    _note_not_kept(ledger, failed, outcome)
                return
            self._success_patterns.update(patterns)
        outcome.problem, self._is_on_wrong_page = "", is_on_wrong_page
        ledger.edits.note_sent(failed, None)  # what was typed no longer counts as unsaved
        tab = driver.window.tab
        if tab.url.startswith("chrome-error:") or (tab.http_status or 0) >= 500:
            await driver.step("navigate", {"url": driver.steps[-1].started_on}, counted=False)


def _note_not_kept(ledger: Ledger, writes: list[Write], outcome: Outcome) -> None:
    for write in writes:
        if write.was_lost:
            ledger.note(write, "not kept", "the site did not keep it")
            outcome.problem = str(write)
        else:
            ledger.note(write, "not kept", write.remark)


def counted(changes: int) -> str:
    return "1 change" if changes == 1 else f"{changes:,} changes"


def _has_response(ledger: Ledger, write: Write) -> bool:
    """Returns whether the site responded. That one write survived a lost response says nothing about the next."""
    return bool(write.status) and not ledger.found(write, "unanswered")


def _headings(page: Snapshot) -> list[str]:
    return [page.url, *(each.text for each in page.elements if each.role == "heading")]


def _response_pattern(intent: Intent, write: Write) -> tuple[int, tuple[str, ...]]:
    """Returns the block's line and the site's response, without the words that tell one record from another."""
    own = set(words(" ".join((*intent.labels, write.record, *write.fields.values()))))
    return intent.line, (
        str(write.status),
        *(each for each in words(write.remark) if each not in own and not re.search(r"\d", each)),
    )
