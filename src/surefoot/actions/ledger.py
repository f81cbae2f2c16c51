"""The writes of a run: what was sent, how it was answered, and what may not be sent again."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from surefoot.actions.edits import Edits
from surefoot.browser.interceptor import Answer
from surefoot.core.errors import Refused
from surefoot.core.outcome import Write, short_url
from surefoot.core.text import clip
from surefoot.grounding.terms import are_opposites
from surefoot.policy.answers import refusal_in, said_in

_SECONDS_FOR_A_LAST_ANSWER = 1.0
"""A request may outlive its page, as a beacon does."""


@dataclass(frozen=True)
class Cause:
    """The press that a write came from."""

    name: str = ""
    look: object = None
    """How the control stood. A toggle stands otherwise each time."""
    channel: str = ""
    commits: bool = False
    by_beacon: bool = False


@dataclass
class _Wait:
    until: float
    page_is_gone: Callable[[], bool]


class Ledger:
    def __init__(self) -> None:
        self.writes: list[Write] = []
        self.times_allowed = 1
        """More than 1 only for a recipe that was seen to send the same write that often."""
        self.edits = Edits()
        self.record = ""
        """The record last worked in. Its "are you sure?", or its own page, no longer says which it is."""
        self._causes: dict[Write, Cause] = {}
        self._waits: dict[Write, _Wait] = {}

    def awaiting_answer(self) -> bool:
        now = time.monotonic()
        for wait in self._waits.values():
            if wait.page_is_gone():
                wait.until = min(wait.until, now + _SECONDS_FOR_A_LAST_ANSWER)
        return any(each.until > now for each in self._waits.values())

    def awaits(self, fingerprint: str) -> bool:
        """Whether such a write has been sent, and its fate is unknown."""
        return any(each.fate == "unknown" and each.fingerprint == fingerprint for each in self.writes)

    def stop_waiting(self) -> None:
        self._waits.clear()

    def refuse_repeat(self, write: Write, cause: Cause) -> None:
        """A refused write may be corrected and sent. One that was accepted, or may have been, is not sent again."""
        sent = [each for each in self.writes if each.fate != "refused"]
        same = [each for each in sent if each.is_same_as(write)]
        if unknown := [each for each in same if each.fate == "unknown"]:
            raise Refused("repeat", f"that would send {sent_before(unknown[-1])}")
        if write.method == "PUT" and not cause.commits:  # it says how a thing is to be, and may say so often
            return
        if cause.commits and write.method != "PUT":
            standing = [each for each in same if not self._is_undone(each, sent[sent.index(each) + 1 :])]
        else:
            standing = list(takewhile(lambda each: each in same and self._causes.get(each, cause) == cause, sent[::-1]))
        if len(standing) >= self.times_allowed:
            raise Refused("repeat", f"that would send {sent_before(standing[-1])}")

    def _is_undone(self, write: Write, later: list[Write]) -> bool:
        """By its opposite, as Follow is by Unfollow; or by saving the same form with other values."""
        if not (cause := self._causes.get(write)):
            return False
        for each in later:
            other = self._causes.get(each, Cause())
            is_correction = other.channel == cause.channel and each.fingerprint != write.fingerprint
            if each.record in ("", write.record) and (
                are_opposites(cause.name, other.name) or (is_correction and self.edits.have_replaced(write))
            ):
                return True
        return False

    def enter(
        self, write: Write, cause: Cause, *, seconds: float = math.inf, page_is_gone: Callable[[], bool] = bool
    ) -> None:
        """Its answer is waited for, for so many `seconds`."""
        self.writes.append(write)
        self._causes[write] = cause
        self._waits[write] = _Wait(time.monotonic() + seconds, page_is_gone)

    def is_a_beacon(self, write: Write) -> bool:
        return self._causes.get(write, Cause()).by_beacon

    def withdraw(self, write: Write) -> None:
        """For one that turns out to be no part of the job. The journal keeps it, marked so."""
        write.is_aside = True
        self.writes.remove(write)
        self._waits.pop(write, None)

    def answer(self, write: Write, answer: Answer) -> None:
        self._waits.pop(write, None)
        if answer.was_resent:
            write.fate = "unknown"
            write.remark = "the connection broke and the browser sent it again, so it may have gone through twice"
            return
        write.status = answer.status
        status = 200 if answer.is_message else answer.status
        if status is None or status >= 500 or status == 408:
            write.remark = "it may have gone through"
            return
        refusal = refusal_in(answer.body)
        write.fate = "refused" if status >= 400 or refusal is not None else "accepted"
        write.remark = clip(refusal or (said_in(answer.body) if write.fate == "refused" else ""), 200)


def sent_before(write: Write) -> str:
    answered = f"answered {write.status}; " if write.status else "not answered; " * (write.fate == "unknown")
    fate = "it went through" if write.fate == "accepted" else "it may have gone through"
    return f"{write.method} {short_url(write.url)} again ({answered}{fate})"
