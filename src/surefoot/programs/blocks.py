"""Entering and leaving a `change` block."""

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


def labels_of(label: Any, records: Any) -> tuple[str, ...]:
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
    """How a pass treats blocks. With no plan and no proof, it simply makes each."""

    approved: set[str] = field(default_factory=set)
    """The labels of the plan."""
    struck: set[str] = field(default_factory=set)
    prove: Callable[[Sequence[Intent]], Awaitable[None]] | None = None
    """Runs a proof, and marks these with what it finds."""
    review: Review | None = None
    """Set while a model's program runs. That may also make a change again that a proof has found missing."""
    spent: set[str] = field(default_factory=set)
    """The headings of the blocks that have made all their changes, and so may not be entered for another record."""
    _harmless: set[tuple[int, tuple[str, ...]]] = field(default_factory=set)
    """The doubts that a proof has shown to mean nothing at their block, such as good news in an unknown language."""
    _began_on: Snapshot | None = None
    """The page on which the latest block was entered."""
    _is_astray: bool = False
    """Whether that block's change was made, and yet the page did not go on as it does after a save."""

    async def enter(self, driver: Driver, reached: Intent) -> bool:
        """Returns whether the body is to run. Raises `Refused` if the run may not go on."""
        ledger, labels = driver.ledger, reached.labels
        if not (intent := ledger.block_called(labels)):
            if reached.heading in self.spent:
                raise Refused("invalid", f"this block has made its change, and {labels[0]} would be one more")
            ledger.intents.append(intent := reached)
        elif intent.is_finished and not (self.review and intent.is_missing):
            return False  # it was made before the run was interrupted, or by an earlier program of it
        intent.line, intent.is_provable = reached.line, reached.is_provable
        is_new = not intent.was_entered
        if is_new:
            intent.mark("skipped", READ_ONLY * (driver.rules.read_only and not driver.gate.only_reads))
        if driver.gate.only_reads or driver.rules.read_only:
            return False
        if struck := self.struck.intersection(labels):
            intent.mark(
                "struck" if len(struck) == len(labels) else "skipped", _WITH_ANOTHER * (len(struck) < len(labels))
            )
            return False
        if self.review:
            await self.review(labels)
        await self._see_to_doubts(driver, intent)
        driver.gate.refuse_past_the_limit(len(labels) * is_new)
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

    async def take_up(self, driver: Driver) -> None:
        """A mended program takes a new step in the block that its forerunner had entered."""
        assert driver.block
        if self.review:
            await self.review(driver.block.labels)
        driver.block.mark("entered")

    def reopen(self, driver: Driver, intent: Intent | None) -> None:
        driver.block, driver.prover = intent, partial(self._settle, driver) if intent else None

    async def leave(self, driver: Driver, error: str) -> None:
        """A field that saves itself after a pause is waited for, since its write belongs to the block."""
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

    async def come_back(self, driver: Driver, next_call: str) -> None:
        """Loads the page on which a block began, if it went astray. Its proof has shown that the program can go on there."""
        if driver.block or not self._is_astray:
            return
        self._is_astray, was, now = False, self._began_on, await driver.look()
        if not was or next_call == "navigate" or (_headings(now), not now.modal) == (_headings(was), not was.modal):
            return
        await driver.step("navigate", {"url": was.url}, counted=False)
        if "#" in was.url:  # going there may have loaded nothing
            await driver.step("reload", {}, counted=False)
        if _headings(await driver.look()) != _headings(was):
            raise Refused(
                "needs_human", "the last change was made, but the page could not be brought back to where it was"
            )

    async def _see_to_doubts(self, driver: Driver, intent: Intent) -> None:
        """Another block may rest on this one, as removing a record does on copying it. The same block's next round does not."""
        earlier = [each for each in driver.ledger.intents if each.line != intent.line and each.is_a_block]
        doubted = {each: doubts for each in earlier if (doubts := self._doubts(driver.ledger, each))}
        gists = [_gist(each, write) for each, doubts in doubted.items() for write in doubts if write.status]
        if provable := [each for each in doubted if each.is_provable and each.is_finished and self.prove]:
            assert self.prove
            await self.prove(provable)
        for each in doubted:
            if not each.is_proved:
                raise Refused("needs_human", f"{each.labels[0]} is in doubt, so {intent.labels[0]} was not begun")
        self._harmless.update(gists)

    def _doubts(self, ledger: Ledger, intent: Intent) -> list[Write]:
        unknown = (each for each in intent.writes if each.fate == "unknown" and not (each.is_aside or each.is_draft))
        return [each for each in unknown if not _has_news(ledger, each) or _gist(intent, each) not in self._harmless]

    async def _settle(self, driver: Driver, outcome: Outcome) -> None:
        """A step whose response was lost, or only seems to be a refusal, has not failed if a proof finds its change made."""
        intent, ledger = driver.block, driver.ledger
        failed = [each for each in outcome.writes if (each.was_lost or each.fate == "refused") and not each.is_aside]
        if not (intent and intent.is_provable and self.prove and failed and all(map(ledger.is_open_to_proof, failed))):
            return
        is_astray = any(each.was_lost or not each.is_guess for each in failed) or bool((await driver.look()).modal)
        if self._harmless.issuperset(gists := [_gist(intent, each) for each in failed]):
            for write in failed:  # so that a site that always does this costs one proof, and not one for each change
                ledger.note(write, "partial" if write.was_lost else "doubt", write.remark)
        else:
            await self.prove([intent])
            if not intent.is_proved:
                for write in failed if intent.latest("missing") else ():
                    was_lost = write.was_lost
                    ledger.note(write, "not kept", "the site did not keep it" if was_lost else write.remark)
                    outcome.problem = str(write) if was_lost else outcome.problem
                return
            self._harmless.update(gists)
        outcome.problem, self._is_astray = "", is_astray
        tab = driver.window.tab
        if tab.url.startswith("chrome-error:") or (tab.http_status or 0) >= 500:
            await driver.step("navigate", {"url": driver.steps[-1].started_on}, counted=False)


_WITH_ANOTHER = "it is made together with a change that was struck from the plan"


def counted(changes: int) -> str:
    return f"{changes:,} change{'s' * (changes != 1)}"


def _has_news(ledger: Ledger, write: Write) -> bool:
    """That one write was kept though its response was lost says nothing of the next."""
    return bool(write.status) and not ledger.found(write, "unanswered")


def _headings(page: Snapshot) -> list[str]:
    return [page.url, *(each.text for each in page.elements if each.role == "heading")]


def _gist(intent: Intent, write: Write) -> tuple[int, tuple[str, ...]]:
    """Returns what was said of the write, less all that tells one record from another."""
    own = set(words(" ".join((*intent.labels, write.record, *write.fields.values()))))
    return intent.line, (
        str(write.status),
        *(each for each in words(write.remark) if each not in own and not re.search(r"\d", each)),
    )
