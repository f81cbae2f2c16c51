"""Defines the ledger, a run's append-only record of its changes, their writes, and the evidence about each write.

An `Intent` is one change: a `change` block, or a step that wrote outside any. A write is a request that may change data.
Its fate (accepted, refused or unknown) is updated from its evidence here and nowhere else. A fate is a guess if it rests
on a message or an unclear response, and a write is aside if it is no part of the chore, like a cookie banner's answer.

In `judged`, a proof or a person ("kept", "not kept") decides first. The page ("error", "known") may then overrule an
accepted or unclear response. A proof runs the program with its blocks skipped, to see if a change is still needed.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from surefoot.browser.interceptor import Answer
from surefoot.core.outcome import Write
from surefoot.core.text import says
from surefoot.safety.cause import CallSite, Cause
from surefoot.safety.edits import Edits
from surefoot.safety.evidence import ASKS_FOR_A_LOGIN, WAS_RESENT, Evidence, Finding, evidence_from_response, judged
from surefoot.safety.intents import Intent

_GRACE_SECONDS = 1.0
"""A request can outlive its page, as a beacon does, and a redirect is followed at once or never."""


@dataclass
class _Wait:
    until: float
    page_is_gone: Callable[[], bool]


@dataclass(frozen=True)
class Sending:
    """Records the circumstances in which a write was sent."""

    cause: Cause
    channel: str = ""
    headers: str = ""
    is_a_beacon: bool = False


class Ledger:
    def __init__(self, redact: Callable[[str], str] = str) -> None:
        self._redact = redact
        """A response may quote a secret, and may come after its step's outcome has been redacted."""
        self.intents: list[Intent] = []
        self.writes: list[Write] = []
        self.evidence: dict[Write, list[Evidence]] = {}
        self.sendings: dict[Write, Sending] = {}
        self.edits = Edits()
        self.times_allowed = 1
        """The same write may be sent this often. It exceeds 1 only where the repeat is known to be intended."""
        self.record = ""
        """This names the row or card last acted on, since its confirmation dialog or detail page may not name it."""
        self._intents_by_call: dict[CallSite, Intent] = {}
        self._waits: dict[Write, _Wait] = {}

    @property
    def standing(self) -> list[Write]:
        """Returns the writes that are part of the chore, leaving out cookie consent and the like."""
        return [each for each in self.writes if not each.is_aside]

    @property
    def sent_by_hand(self) -> list[Write]:
        """Returns the chore's writes that a person sent, without autosaves."""
        return [each for each in self.standing if self.sendings[each].cause.by_a_person and not each.is_draft]

    @property
    def count(self) -> int:
        """Returns how many changes have been made, or may have been."""
        begun = (each for each in self.intents if each.was_entered)
        return sum(len(each.labels) for each in begun if each.is_a_block or not all(w.is_aside for w in each.writes))

    def intent_of(self, call: CallSite) -> Intent | None:
        return self._intents_by_call.get(call)

    def block_called(self, labels: tuple[str, ...]) -> Intent | None:
        return next((each for each in self.intents if each.is_a_block and each.labels == labels), None)

    def _intent_for(self, cause: Cause) -> Intent:
        """Returns the step's block, or else an intent for the step itself, which is created on first use."""
        if not (intent := cause.block or self._intents_by_call.get(cause.call)):
            intent = self._intents_by_call[cause.call] = Intent((cause.label,))
            self.intents.append(intent)
        return intent

    def enter(self, write: Write, sending: Sending, intent: Intent | None = None) -> None:
        self.writes.append(write)
        (intent or self._intent_for(sending.cause)).writes.append(write)
        self.sendings[write], self.evidence[write] = sending, [Evidence("aside")] if write.is_aside else []

    def take_up(self, write: Write, intent: Intent) -> None:
        """Restores a write from before the run was interrupted, with evidence that gives it the fate that it had."""
        guesses: dict[str, Finding] = {"unknown": "partial", "refused": "error", "accepted": "accepted"}
        facts: dict[str, Finding] = {"unknown": "unanswered", "refused": "refused", "accepted": "accepted"}
        finding = "resent" if write.remark == WAS_RESENT else (guesses if write.is_guess else facts)[write.fate]
        self.enter(write, Sending(Cause(block=intent if intent.is_a_block else None)), intent)
        self.evidence[write] += [Evidence("accepted", "", write.status), Evidence(finding, write.remark, write.status)]

    def note(self, write: Write, finding: Finding, text: str = "") -> None:
        self._add(write, Evidence(finding, text, write.status))

    def answer(self, write: Write, answer: Answer) -> None:
        self._waits.pop(write, None)
        if answer.is_a_redirect:
            self.wait_for(write, _GRACE_SECONDS)
        block = self.sendings[write].cause.block
        # One redirect to a login means refused. After two ("detoured"), the write may have been saved before the login.
        if answer.is_a_redirect and answer.redirected_by and not (block and block.is_provable):  # else a proof decides
            self.note(write, "detoured")
        self._add(write, evidence_from_response(answer, self.found(write, "detoured")))

    def _add(self, write: Write, evidence: Evidence) -> None:
        self.evidence[write].append(replace(evidence, text=self._redact(evidence.text)))
        write.fate, write.status, write.remark, write.is_guess, write.is_aside = judged(self.evidence[write])

    def settle(self, intent: Intent, *, is_kept: bool, why: str) -> None:
        """Records whether the site kept an interrupted block, once a proof or a person has found out."""
        for write in (each for each in intent.writes if each.fate != "refused" and not each.is_aside):
            self.note(write, "kept" if is_kept else "not kept", why)
        intent.mark("finished" if is_kept else "stopped")

    def expected(self, text: str, writes: Sequence[Write]) -> None:
        """Accepts the doubtful writes that were followed by a message that the user said to expect."""
        for write in writes:
            quoted = write.remark.partition('"')[2].rpartition('"')[0]
            if write.fate == "unknown" and write.is_guess and says(quoted, text):
                self.note(write, "known")

    def found(self, write: Write, *findings: Finding) -> bool:
        return any(each.finding in findings for each in self.evidence[write])

    def is_open_to_proof(self, write: Write) -> bool:
        """Returns whether a proof may overrule the write's fate. A login page may only mean that the session ended after it."""
        is_in_doubt = write.was_lost or write.is_guess or write.remark == ASKS_FOR_A_LOGIN
        return is_in_doubt and not self.may_be_doubled(write)

    def may_be_doubled(self, write: Write) -> bool:
        """Returns whether the browser resent the write and the site did not refuse it, so that it may have applied twice."""
        return self.found(write, "resent") and not self.found(write, "refused")

    def wait_for(
        self, write: Write, seconds: float = math.inf, page_is_gone: Callable[[], bool] = lambda: False
    ) -> None:
        self._waits[write] = _Wait(time.monotonic() + seconds, page_is_gone)

    def awaiting_answer(self) -> bool:
        now = time.monotonic()
        for wait in self._waits.values():
            if wait.page_is_gone():
                wait.until = min(wait.until, now + _GRACE_SECONDS)
        return any(each.until > now for write, each in self._waits.items() if not write.is_aside)

    def stop_waiting(self) -> None:
        self._waits.clear()
