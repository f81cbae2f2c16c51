"""Defines the record of a browser action: a `Step`, its `Outcome`, and each `Write` that it caused.

An outcome reports what happened, not what was attempted. A write is a request that may change the site's data, and its
fate is whether the site accepted it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal
from urllib.parse import urlsplit

from surefoot.core.errors import Refusal
from surefoot.core.snapshot import Identity, NativeDialog, Signature

Fate = Literal["accepted", "refused", "unknown"]
Ruling = Literal["read", "incidental", "write"]
"""A ruling is a model's classification of a kind of unsafe request. Marking a message as read is `incidental`."""
Tone = Literal["error", "success", "neutral"]


def short_url(url: str) -> str:
    """Returns a web URL without its scheme and host, for messages."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https", "ws", "wss"):
        return url[:120]
    return parts.path + (parts.query and f"?{parts.query}") + (parts.fragment and f"#{parts.fragment}")


@dataclass(slots=True, eq=False)
class Write:
    """A write is a request or socket message that a step caused, and that may change something."""

    method: str
    """This is `WS` for a WebSocket message."""
    url: str
    fingerprint: str = ""
    """Requests with the same method, URL and body have the same fingerprint, even if their tokens differ."""
    fields: dict[str, str] = field(default_factory=dict)
    """These are the submitted values, without tokens and with passwords masked."""
    status: int | None = None
    fate: Fate = "unknown"
    remark: str = ""
    """This is the response's message, or the reason why there was no response."""
    record: str = ""
    """This names the row or card that the write is for, if any."""
    is_draft: bool = False
    """A draft is an autosave: the page sent it with no button pressed."""
    is_aside: bool = False
    """This marks a write that is not part of the chore, such as the answer to a cookie banner."""
    is_guess: bool = False
    """This is true if the server responded, and the fate is inferred from the response's body or the page's text."""
    has_entries: bool = False
    """This is true if it carries a value that the run typed or selected."""

    @property
    def was_lost(self) -> bool:
        """Returns whether no usable response has arrived."""
        return self.fate == "unknown" and not self.is_guess

    def __str__(self) -> str:
        answer = self.status or ("no answer" if self.fate == "unknown" else self.fate)  # a file has no HTTP status
        return f"{self.method} {short_url(self.url)} -> {answer}" + (self.remark and f", {self.remark}")

    def is_same_as(self, other: Write) -> bool:
        are_for_two_records = self.record and other.record and self.record != other.record
        return self.fingerprint == other.fingerprint and not are_for_two_records

    def to_json(self) -> dict[str, Any]:
        return {"method": self.method, "url": self.url, "status": self.status, "fate": self.fate, "remark": self.remark}


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    tone: Tone = "neutral"

    def __str__(self) -> str:
        return f"{'alert' if self.tone == 'error' else 'message'}: {self.text}"


@dataclass(slots=True, eq=False)
class Outcome:
    action: str
    summary: str = ""
    """This says what was done, such as `clicked @e19 button "Save"`, or why the action was refused."""
    refusal: Refusal | None = None
    """This is set if the action did not run."""
    problem: str = ""
    """This is set if the action ran and failed: a value did not stay, the site refused, or a load failed."""
    url: str = ""
    navigated: bool = False
    http_status: int | None = None
    writes: list[Write] = field(default_factory=list)
    requests: int = 0
    messages: list[Message] = field(default_factory=list)
    invalid: list[str] = field(default_factory=list)
    value: str | None = None
    dialog: NativeDialog | None = None
    downloads: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    """Each entry names a request that a guard stopped, with the reason."""
    remarks: list[str] = field(default_factory=list)
    """These report anything else of note, such as a tab that opened."""
    change: list[str] = field(default_factory=list)
    """These are the lines of the page's text view that appeared, disappeared or changed."""
    no_effect: bool = False
    data: Any = None
    """This is the result of an action that reads."""
    listing: dict[str, Any] | None = None
    """For `rows`, a recipe keeps this description of the list: `{"columns": [...], "filters": {label: value}}`."""

    @property
    def ok(self) -> bool:
        """Returns whether the action ran without a problem. It can be ok and still have had no effect."""
        return not self.refusal and not self.problem

    def lines(self) -> list[str]:
        """Returns the outcome as lines of text, without the changes to the page."""
        if self.refusal:
            return [f"not done: {self.summary}", *self.remarks]
        message_texts = {each.text for each in self.messages}
        lines = [
            self.summary,
            *(str(replace(each, remark="") if each.remark in message_texts else each) for each in self.writes),
        ]
        if self.navigated:
            lines.append(f"now at {short_url(self.url)} {self.http_status or ''}".rstrip())
        lines += map(str, self.messages)
        lines += (f"invalid: {each}" for each in self.invalid)
        lines += (f"blocked: {each}" for each in self.blocked)
        lines += (f"downloaded {each}" for each in self.downloads)
        if self.dialog:
            lines.append(f"a dialog is open: {self.dialog}")
        if self.problem and not any(self.problem in line for line in lines):
            lines.append(f"problem: {self.problem}")
        return lines + self.remarks

    def __str__(self) -> str:
        return "\n".join([*self.lines(), *self.change])

    def to_json(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "listing"} | {
            "ok": self.ok,
            "writes": [write.to_json() for write in self.writes],
            "messages": [{"text": message.text, "tone": message.tone} for message in self.messages],
            "dialog": self.dialog and {"kind": self.dialog.kind, "message": self.dialog.message},
        }


@dataclass(slots=True, eq=False)
class Step:
    """A step is one action that a run took, with its parameters and its outcome."""

    by: str
    action: str
    params: dict[str, Any]
    """Secrets appear here by name only."""
    outcome: Outcome
    started_on: str = ""
    """This is the page's URL when the step began."""
    target: Identity | None = None
    commits: bool = False
    """This is true if its control looked as if it saves, sends, pays or deletes."""
    children: list[Step] = field(default_factory=list)
    seconds: float = 0.0
    cost_usd: float = 0.0
    """This is the cost of all model calls since the previous step."""
    signature: Signature | None = field(default=None, repr=False)
    destination: Signature | None = field(default=None, repr=False)
    """This is the element on which a drag ended."""

    def gestures(self) -> Iterator[Step]:
        """Yields the innermost steps, such as the fills and the click of a login. A step with no children yields itself."""
        if not self.children:
            yield self
        for child in self.children:
            yield from child.gestures()

    def to_json(self) -> dict[str, Any]:
        outcome = {name: value for name, value in self.outcome.to_json().items() if name not in ("change", "data")}
        spent = {"seconds": round(self.seconds, 3), "cost_usd": round(self.cost_usd, 6)}
        return {"by": self.by, **outcome, "params": self.params, **spent}
