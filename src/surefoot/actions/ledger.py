"""The writes of a run: what was sent, how it was answered, and what may not be sent again."""

from __future__ import annotations

import json
from typing import Any

from surefoot.browser.interceptor import Answer
from surefoot.core.errors import Refused
from surefoot.core.outcome import Write, short_url
from surefoot.core.text import clip

_BAD_STATUSES = ("error", "fail", "failed", "failure")


class Ledger:
    def __init__(self, times_allowed: int = 1) -> None:
        self.writes: list[Write] = []
        self.times_allowed = times_allowed
        """More than 1 only when the goal asks for something to be done again."""
        self._unanswered: set[Write] = set()

    def awaiting_answer(self) -> bool:
        return bool(self._unanswered)

    def stop_waiting(self) -> None:
        self._unanswered.clear()

    def refuse_repeat(self, write: Write) -> None:
        """A refused write may be corrected and sent. One that was accepted, or may have been, is not sent again."""
        earlier = [each for each in self.writes if each.fingerprint == write.fingerprint and each.fate != "refused"]
        unknown = any(each.fate == "unknown" for each in earlier)
        if len(earlier) >= self.times_allowed or unknown:
            raise Refused("repeat", f"that would send {sent_before(earlier[-1])}")

    def enter(self, write: Write) -> None:
        self.writes.append(write)
        self._unanswered.add(write)

    def answer(self, write: Write, answer: Answer) -> None:
        self._unanswered.discard(write)
        write.status = answer.status
        if answer.status is None or answer.status >= 500 or answer.status == 408:
            write.remark = "it may have gone through"
            return
        refusal = _refusal_in(answer.body)
        write.fate = "refused" if answer.status >= 400 or refusal is not None else "accepted"
        write.remark = clip(refusal or (_said_in(_parsed(answer.body)) if write.fate == "refused" else ""), 200)


def sent_before(write: Write) -> str:
    answered = f"answered {write.status}" if write.status else "not answered"
    fate = "it went through" if write.fate == "accepted" else "it may have gone through"
    return f"{write.method} {short_url(write.url)} again ({answered}; {fate})"


def _parsed(body: str) -> dict[str, Any]:
    try:
        parsed = json.loads(body)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _refusal_in(body: str) -> str | None:
    """Many APIs answer 200 and say no in the JSON."""
    said = _parsed(body)
    says_no = said.get("ok") is False or said.get("success") is False or said.get("error") or said.get("errors")
    # A record's own "status" may well be "failed", so that counts only in a bare envelope.
    envelope = "id" not in said and len(said) <= 3 and str(said.get("status")).lower() in _BAD_STATUSES
    return (_said_in(said) or "the answer says that it failed") if says_no or envelope else None


def _said_in(value: Any) -> str:
    if isinstance(value, dict):
        return next(filter(None, (_said_in(value.get(key)) for key in ("message", "detail", "error", "errors"))), "")
    if isinstance(value, list):
        return _said_in(value[0]) if value else ""
    return value if isinstance(value, str) else ""
