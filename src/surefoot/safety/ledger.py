"""The ledger of a run: the changes that it meant, the writes that it sent, and all that is known of each.

Nothing is ever taken out of it. A write's fate is worked out from its evidence, here and nowhere else.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from surefoot.browser.interceptor import Answer
from surefoot.core.outcome import Write
from surefoot.core.text import says
from surefoot.safety.cause import CallSite, Cause
from surefoot.safety.edits import Edits
from surefoot.safety.evidence import ASKS_FOR_A_LOGIN, Evidence, Finding, evidence_in, judged
from surefoot.safety.intents import Intent

_SECONDS_FOR_A_LAST_ANSWER = 1.0
"""A request may outlive its page, as a beacon does. A redirect is followed at once, or never."""


@dataclass
class _Wait:
    until: float
    page_is_gone: Callable[[], bool]


@dataclass(frozen=True)
class Sending:
    """How a write came to be sent."""

    cause: Cause
    channel: str = ""
    headers: str = ""
    is_a_beacon: bool = False


class Ledger:
    def __init__(self) -> None:
        self.intents: list[Intent] = []
        self.writes: list[Write] = []
        self.evidence: dict[Write, list[Evidence]] = {}
        self.sendings: dict[Write, Sending] = {}
        self.edits = Edits()
        self.times_allowed = 1
        """More than 1 only for a recipe that was seen to send the same write that often."""
        self.record = ""
        """The record last worked in. Its "are you sure?", or its own page, no longer says which it is."""
        self._of_calls: dict[CallSite, Intent] = {}
        self._waits: dict[Write, _Wait] = {}

    @property
    def standing(self) -> list[Write]:
        """The writes that are part of the job."""
        return [each for each in self.writes if not each.is_aside]

    @property
    def sent_by_hand(self) -> list[Write]:
        """Those of them that a person has sent, drafts aside."""
        return [each for each in self.standing if self.sendings[each].cause.by_a_person and not each.is_draft]

    @property
    def count(self) -> int:
        """How many changes have been made, or may have been."""
        begun = (each for each in self.intents if each.was_entered)
        return sum(len(each.labels) for each in begun if each.is_a_block or not all(w.is_aside for w in each.writes))

    def intent_of(self, call: CallSite) -> Intent | None:
        return self._of_calls.get(call)

    def block_called(self, labels: tuple[str, ...]) -> Intent | None:
        return next((each for each in self.intents if each.is_a_block and each.labels == labels), None)

    def _change_of(self, cause: Cause) -> Intent:
        """Returns the block that the step stands in, or else the change that the step itself is."""
        if not (intent := cause.block or self._of_calls.get(cause.call)):
            intent = self._of_calls[cause.call] = Intent((cause.label,))
            self.intents.append(intent)
        return intent

    def enter(self, write: Write, sending: Sending, intent: Intent | None = None) -> None:
        self.writes.append(write)
        (intent or self._change_of(sending.cause)).writes.append(write)
        self.sendings[write], self.evidence[write] = sending, [Evidence("aside")] * write.is_aside

    def take_up(self, write: Write, intent: Intent) -> None:
        """For a write of the run from before it was interrupted."""
        findings: dict[tuple[str, bool], Finding] = {("unknown", True): "partial", ("refused", True): "error"}
        finding = findings.get((write.fate, write.is_guess), "unanswered" if write.fate == "unknown" else write.fate)
        self.enter(write, Sending(Cause(block=intent if intent.is_a_block else None)), intent)
        self.evidence[write] += [Evidence("accepted", "", write.status), Evidence(finding, write.remark, write.status)]

    def note(self, write: Write, finding: Finding, text: str = "") -> None:
        self._add(write, Evidence(finding, text, write.status))

    def answer(self, write: Write, answer: Answer) -> None:
        self._waits.pop(write, None)
        if answer.is_a_redirect:
            self.wait_for(write, _SECONDS_FOR_A_LAST_ANSWER)
        self._add(write, evidence_in(answer))

    def _add(self, write: Write, evidence: Evidence) -> None:
        self.evidence[write].append(evidence)
        write.fate, write.status, write.remark, write.is_guess, write.is_aside = judged(self.evidence[write])

    def settle(self, intent: Intent, *, is_kept: bool, why: str) -> None:
        """For a block that was interrupted, once a proof or a person has said what became of it."""
        for write in (each for each in intent.writes if each.fate != "refused" and not each.is_aside):
            self.note(write, "kept" if is_kept else "not kept", why)
        intent.mark("finished" if is_kept else "stopped")

    def expected(self, text: str, writes: Sequence[Write]) -> None:
        """A message that the user has said is to come is known as success."""
        for write in writes:
            quoted = write.remark.partition('"')[2].rpartition('"')[0]
            if write.fate == "unknown" and write.is_guess and says(quoted, text):
                self.note(write, "known")

    def found(self, write: Write, *findings: Finding) -> bool:
        return any(each.finding in findings for each in self.evidence[write])

    def is_open_to_proof(self, write: Write) -> bool:
        """Whether a proof may overrule its fate. A session can end between a save and the page that it leads to."""
        is_in_doubt = write.was_lost or write.is_guess or write.remark == ASKS_FOR_A_LOGIN
        return is_in_doubt and not self.may_be_doubled(write)

    def may_be_doubled(self, write: Write) -> bool:
        """If the site refused what the browser sent again, it has taken at most the first."""
        return self.found(write, "resent") and not self.found(write, "refused")

    def wait_for(self, write: Write, seconds: float = math.inf, page_is_gone: Callable[[], bool] = bool) -> None:
        self._waits[write] = _Wait(time.monotonic() + seconds, page_is_gone)

    def awaiting_answer(self) -> bool:
        now = time.monotonic()
        for wait in self._waits.values():
            if wait.page_is_gone():
                wait.until = min(wait.until, now + _SECONDS_FOR_A_LAST_ANSWER)
        return any(each.until > now for write, each in self._waits.items() if not write.is_aside)

    def stop_waiting(self) -> None:
        self._waits.clear()
