"""The one place that says whether a request is a write, and whether that write may leave."""

from __future__ import annotations

from typing import Literal

from surefoot.core.errors import OutOfBounds, Refused
from surefoot.core.outcome import Write, short_url
from surefoot.policy.hosts import is_same_site
from surefoot.policy.own_writes import OwnWrites
from surefoot.policy.requests import Request
from surefoot.safety.cause import Cause
from surefoot.safety.ledger import Ledger
from surefoot.safety.reads import Reads, pattern_for
from surefoot.safety.repeats import refuse_repeat

Kind = Literal[
    "read",
    "own",  # unsafe, and no step's doing: a poll, what a page sends as it loads, another site's tracker
    "consent",  # the answer to a cookie banner
    "incidental",  # a side effect of reading, such as marking a message as read, or a beacon
    "draft",  # a write that the page sends as one works, with no button pressed
    "write",
]


class HeldBack(Refused):
    """A write that was stopped because it stands outside any block, or in a pass that only reads."""


def classify(request: Request, cause: Cause | None, own: OwnWrites, reads: Reads) -> Kind:
    """An unsafe request that a step causes is a write, unless it is known as harmless."""
    if request.follows_a_write:
        return "read"
    if not request.is_unsafe:
        return "write" if cause and cause.is_the_commits_own and not reads.cover(request) else "read"
    if reads.cover(request):
        return "read"
    if not cause or not _is_caused(request, cause, own) or _is_a_trackers(request, cause):
        return "own"
    if cause.logs_in or cause.searches:
        return "read"
    if cause.answers_a_banner:
        return "consent"
    ruling = None if cause.block and cause.commits else reads.ruling_on(request, cause.control)
    if ruling and ruling != "write":
        return ruling
    if request.is_a_beacon and not (cause.commits or cause.entries or cause.is_pressed):
        return "incidental"
    if cause.commits or cause.by_a_person or (request.kind == "Document" and request.method == "POST"):
        return "write"
    return "write" if cause.is_pressed and not own.carries_state(request) else "draft"


def _is_caused(request: Request, cause: Cause, own: OwnWrites) -> bool:
    """What a page sends as it loads, as it polls, or to say that nothing has changed, is not the step's doing."""
    if request.kind == "Document":
        return True
    if cause.has_left_the_page or own.is_poll(request) or not (cause.gives_input or cause.saves_an_edit):
        return False
    if cause.commits and not cause.has_written:
        return True
    if cause.is_polled and not own.carries_news(request):
        return False
    return not (own.renews_long_poll(request, cause.began) or own.is_unchanged_state(request))


def _is_a_trackers(request: Request, cause: Cause) -> bool:
    """Another site may hold the data. Then it gets what was typed, or is called as an API, or is all that a commit calls."""
    if request.kind == "Document" or request.is_socket_message or is_same_site(request.url, cause.page_url):
        return False
    if request.is_a_beacon or cause.has_written:
        return True
    return not (cause.entries or cause.commits or request.is_an_api_call)


class Gate:
    def __init__(self, ledger: Ledger, reads: Reads, *, read_only: bool = False) -> None:
        self.ledger, self.reads = ledger, reads
        self._read_only = read_only
        self.needs_blocks = False
        """Whether a program with blocks is running, so that nothing is written outside them."""
        self.only_reads = False
        """Whether this is a preview or a proof."""
        self.limit: int | None = None
        """The most changes that the run may make."""
        self.logins = 0
        """How many requests have passed as part of a login."""
        self.held: list[str] = []
        """The labels of the steps whose writes were held back for want of a block, or in a pass that only reads."""
        self.has_held_back = False
        """Whether a write has been stopped. The page may have kept its change, and may send it with a later one."""

    def is_closed_to(self, block: object) -> bool:
        return self.only_reads or (self.needs_blocks and not block)

    async def classify(self, request: Request, cause: Cause | None, own: OwnWrites) -> Kind:
        """A model is asked only about a request that would otherwise be held back."""
        kind = classify(request, cause, own, self.reads)
        self.logins += bool(cause and cause.logs_in and request.is_unsafe)
        if not (cause and request.is_unsafe and request.is_to_a_site and kind in ("draft", "write")):
            return kind
        if self._read_only or self.is_closed_to(cause.block):
            await self.reads.ask_about(request, cause.control)
            return classify(request, cause, own, self.reads)
        return kind

    def check(self, request: Request, kind: Kind, cause: Cause | None, write: Write | None, own: OwnWrites) -> None:
        """Raises `Refused` unless the request may leave; `OutOfBounds` if the step can do without it."""
        sends = f"{request.method} {short_url(request.shown_url)}"
        posts_a_form = request.kind == "Document" and request.method == "POST" and not request.follows_a_write
        if posts_a_form and cause and cause.only_loads and not cause.has_left_the_page:
            raise Refused("repeat", f"that would send {sends} again")
        if kind == "read" or (cause and cause.by_a_person):
            return
        if self._read_only and not (
            kind == "own" and request.is_socket_message
        ):  # without that, many pages show nothing
            why = f"this is read-only, and that would send {sends}"
            raise Refused("blocked", why) if kind in ("draft", "write") else OutOfBounds(why)
        # A page may keep what was held back, and send it again by itself.
        if self.only_reads and (kind == "incidental" or (kind == "own" and self.has_held_back)):
            raise OutOfBounds(f"{sends} was held back, since this pass only reads")
        # A timer may also send what a step has left for it. So it does not pass here, but the step did not need it.
        if cause and cause.is_polled and self.is_closed_to(cause.block):
            raise OutOfBounds(f"{sends}, which the page sends by a timer, was held back outside any change")
        if cause and write and kind in ("draft", "write"):
            self._check_write(request, sends, cause, posts_a_form, is_state=own.carries_state(request))
            if kind == "write" and not own.carries_state(request):
                refuse_repeat(self.ledger, write, cause, request)

    def check_commit(self, what: str, label: str, block: object) -> None:
        """A control that plainly commits is not pressed where nothing may be written."""
        if self.is_closed_to(block):
            self.held.append(label)
            raise HeldBack("invalid", f"{what} looks as if it changes something: put it in a `with change(...)` block")

    def _check_write(self, request: Request, sends: str, cause: Cause, posts_a_form: bool, is_state: bool) -> None:
        if cause.only_looks and (posts_a_form or not cause.saves_an_edit):
            why = f"it would send {sends}, and this step was only to look"
            # A page that saves its whole state saves which menu is open too. It can be looked through without that.
            raise OutOfBounds(why) if is_state else Refused("invalid", why)
        if self.is_closed_to(cause.block):
            self.held.append(cause.label)
            how = f"put it in a `with change(...)` block, or give --reads '{pattern_for(request)}' if it only reads"
            why = f"that would send {sends} outside any change: {how}"
            is_only_a_view = is_state and not (cause.commits or cause.is_pressed or cause.entries) and self.needs_blocks
            raise OutOfBounds(why) if is_only_a_view else HeldBack("invalid", why)
        if cause.block and any(each.was_lost and self._is_over(each, cause) for each in cause.block.writes):
            raise Refused(
                "needs_human", f"an earlier write of this change has had no response, so {sends} was not sent"
            )
        if not (cause.block or self.ledger.intent_of(cause.call)):
            self.refuse_past_the_limit(1)

    def _is_over(self, write: Write, cause: Cause) -> bool:
        """Whether the step that sent it has ended."""
        return not (write.is_aside or write.is_draft) and self.ledger.sendings[write].cause.began != cause.began

    def refuse_past_the_limit(self, more: int) -> None:
        if self.limit is not None and (made := self.ledger.count) + more > self.limit:
            why = f"{made:,} changes have been made, and the limit is {self.limit:,}"
            raise Refused("needs_human", f"{why}: check them, and give a higher --max-changes to carry on")
