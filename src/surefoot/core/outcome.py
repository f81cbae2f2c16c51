"""What an action did: what happened, not what was attempted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal
from urllib.parse import urlsplit

from surefoot.core.errors import Refusal
from surefoot.core.snapshot import Identity, NativeDialog, Signature

Fate = Literal["accepted", "refused", "unknown"]
Ruling = Literal["read", "incidental", "write"]
"""What a model says that a kind of unsafe request does."""
Tone = Literal["error", "success", "neutral"]


def short_url(url: str) -> str:
    """The path and query: the host is rarely news."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https", "ws", "wss"):
        return url[:120]
    return parts.path + (parts.query and f"?{parts.query}") + (parts.fragment and f"#{parts.fragment}")


@dataclass(slots=True, eq=False)
class Write:
    """A request or socket message that a step caused, and that may change something."""

    method: str
    """`WS` for a message on a WebSocket."""
    url: str
    fingerprint: str = ""
    """The same for two requests with the same method, URL and body, tokens aside."""
    fields: dict[str, str] = field(default_factory=dict)
    """What it sends, with tokens and passwords left out."""
    status: int | None = None
    fate: Fate = "unknown"
    remark: str = ""
    """What the answer said, or why there was none."""
    record: str = ""
    """The row or card that it is for, if it is for one."""
    is_draft: bool = False
    """No commit or button sent it: the page saves as one works."""
    is_aside: bool = False
    """It is no part of the job, as the answer to a cookie banner is not."""
    is_guess: bool = False
    """The server answered it, and its fate is in doubt only because of what the response or the page said."""
    has_entries: bool = False
    """It carries something that the run has typed or chosen."""

    @property
    def was_lost(self) -> bool:
        """Whether no usable response has come."""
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
    """Something that the page said."""

    text: str
    tone: Tone = "neutral"

    def __str__(self) -> str:
        return f"{'alert' if self.tone == 'error' else 'message'}: {self.text}"


@dataclass(slots=True, eq=False)
class Outcome:
    action: str
    summary: str = ""
    """What was done, such as `clicked @e19 button "Save"`; for a refusal, why nothing was."""
    refusal: Refusal | None = None
    """Set when nothing ran."""
    problem: str = ""
    """Set when it ran and did not have its effect: a value did not stay, the site refused, a load failed."""
    url: str = ""
    navigated: bool = False
    http_status: int | None = None
    writes: list[Write] = field(default_factory=list)
    requests: int = 0
    """How many requests of any kind it started."""
    messages: list[Message] = field(default_factory=list)
    invalid: list[str] = field(default_factory=list)
    value: str | None = None
    """What the field now holds."""
    dialog: NativeDialog | None = None
    """A native dialog that is waiting for an answer."""
    downloads: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    """Requests that a guard stopped, and why."""
    remarks: list[str] = field(default_factory=list)
    """Anything else worth knowing: a tab opened, a script was used, nothing moved."""
    change: list[str] = field(default_factory=list)
    """The lines of the view that came, went or changed."""
    no_effect: bool = False
    data: Any = None
    """What a reading action returns."""
    listing: dict[str, Any] | None = None
    """For `rows`, what a recipe keeps of the list: `{"columns": [...], "filters": {label: value}}`."""

    @property
    def ok(self) -> bool:
        """Whether it ran and nothing went wrong. An action can be ok and still have had no effect."""
        return not self.refusal and not self.problem

    def lines(self) -> list[str]:
        """The account without the change to the page."""
        if self.refusal:
            return [f"not done: {self.summary}", *self.remarks]
        said = {each.text for each in self.messages}
        lines = [
            self.summary,
            *(str(replace(each, remark="") if each.remark in said else each) for each in self.writes),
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
    """One decision and what came of it."""

    by: str
    action: str
    params: dict[str, Any]
    """As given, with secrets by name only."""
    outcome: Outcome
    started_on: str = ""
    """The URL at which it was taken."""
    target: Identity | None = None
    commits: bool = False
    """Whether its control looked as if it saves, sends, pays or deletes."""
    children: list[Step] = field(default_factory=list)
    seconds: float = 0.0
    cost_usd: float = 0.0
    """What models cost since the step before: deciding on this one, and helping with it."""
    signature: Signature | None = field(default=None, repr=False)
    destination: Signature | None = field(default=None, repr=False)
    """Where a drag ended."""

    def gestures(self) -> Iterator[Step]:
        """The steps that it came down to: itself, unless it worked by others."""
        if not self.children:
            yield self
        for child in self.children:
            yield from child.gestures()

    def to_json(self) -> dict[str, Any]:
        told = {name: value for name, value in self.outcome.to_json().items() if name not in ("change", "data")}
        spent = {"seconds": round(self.seconds, 3), "cost_usd": round(self.cost_usd, 6)}
        return {"by": self.by, **told, "params": self.params, **spent}
