"""Decides whether each request that a page sends is a write (`classify`), and whether it may be sent (`Gate.check`).

A request is unsafe if its HTTP method may change data. Its `Cause` describes the step, such as a click, that was running;
a step commits if its control looks as if it saves, sends, pays or deletes. `OwnWrites` knows what the page sends by itself:
polls, and state syncs, which save the page's whole state after any click. `Reads` knows unsafe requests that are harmless.

A write is blocked in read-only mode, in a preview or proof, outside a `change` block in a program that uses them, past
the limit on changes, or if it is a duplicate.

In a `Cause`, `entries` are the request's values that the run typed or selected, and `is_pressed` means a button.
`saves_an_edit` means that the request carries a change to a field with no submit button, and `is_polled` that one of
the page's timers sent it. A step `only_looks` if it explores or pages a list. A "Document" is a page or frame load.
"""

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
    "own",  # unsafe, but not caused by a step: a poll, what a page sends as it loads, another site's tracker
    "consent",  # the answer to a cookie banner
    "incidental",  # a side effect of reading, such as marking a message as read, or a beacon
    "draft",  # an autosave, which the page sends with no button pressed
    "write",
]


class HeldBack(Refused):
    """A write was blocked because it was outside any `change` block, or in a preview or proof."""


def classify(request: Request, cause: Cause | None, own: OwnWrites, reads: Reads) -> Kind:
    """Returns the request's kind. An unsafe request that a step causes is a write, unless it is known to be harmless."""
    if request.follows_a_write:  # as a redirect from it
        return "read"
    if not request.is_unsafe:
        return "write" if cause and cause.is_write_by_get and not reads.cover(request) else "read"
    if reads.cover(request):
        return "read"
    if not cause or not _is_caused_by_step(request, cause, own) or _is_tracking(request, cause):
        return "own"
    if cause.logs_in or cause.searches:
        return "read"
    if cause.answers_a_banner:
        return "consent"
    # A ruling is a model's opinion of this kind of request. It cannot excuse a Save that is pressed in a `change` block.
    ruling = None if cause.block and cause.commits else reads.ruling_on(request, cause.control)
    if ruling and ruling != "write":
        return ruling
    if request.is_a_beacon and not (cause.commits or cause.entries or cause.is_pressed):
        return "incidental"
    if cause.commits or cause.by_a_person or (request.kind == "Document" and request.method == "POST"):
        return "write"
    return "write" if cause.is_pressed and not own.is_state_sync(request) else "draft"


def _is_caused_by_step(request: Request, cause: Cause, own: OwnWrites) -> bool:
    """Returns whether the step caused the request. Page loads, polls and unchanged state syncs are not its doing."""
    if request.kind == "Document":  # a submitted form, and not a script's request
        return True
    if cause.has_left_the_page or own.is_poll(request) or not (cause.gives_input or cause.saves_an_edit):
        return False
    if cause.commits and not cause.has_written:  # the first request after Save is taken to be the save
        return True
    if cause.is_polled and not own.is_changed_state(request):
        return False
    return not (own.renews_long_poll(request, cause.began) or own.is_unchanged_state(request))


def _is_tracking(request: Request, cause: Cause) -> bool:
    """Returns whether a request to another site is only tracking.

    Another site may be the real backend. It then receives what was typed, is called as an API, or gets a save's first request.
    """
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
        """This is true while a program with `change` blocks runs, so that nothing may be written outside them."""
        self.only_reads = False
        """This is true during a preview or a proof."""
        self.limit: int | None = None
        """The run may make at most this many changes."""
        self.logins = 0
        """This counts the unsafe requests that were part of a login."""
        self.held: list[str] = []
        """These are the labels of the steps whose writes were blocked outside a block, or in a preview or proof."""
        self.has_held_back = False
        """This is true once a write has been blocked. The page may have kept the change, and may send it with a later one."""

    def forbids_writes(self, block: object) -> bool:
        """Returns whether writes are forbidden now, given the current `change` block or None."""
        return self.only_reads or (self.needs_blocks and not block)

    async def classify(self, request: Request, cause: Cause | None, own: OwnWrites) -> Kind:
        """Returns the request's kind, asking a model only if the request would otherwise be blocked."""
        kind = classify(request, cause, own, self.reads)
        self.logins += bool(cause and cause.logs_in and request.is_unsafe)
        if not (cause and request.is_unsafe and request.is_to_a_site and kind in ("draft", "write")):
            return kind
        if self._read_only or self.forbids_writes(cause.block):
            await self.reads.ask_about(request, cause.control)
            return classify(request, cause, own, self.reads)
        return kind

    def check(self, request: Request, kind: Kind, cause: Cause | None, write: Write | None, own: OwnWrites) -> None:
        """Raises `Refused` unless the request may be sent. The subclass `OutOfBounds` means that the step can go on without it."""
        summary = f"{request.method} {short_url(request.shown_url)}"
        posts_a_form = request.kind == "Document" and request.method == "POST" and not request.follows_a_write
        if posts_a_form and cause and cause.only_loads and not cause.has_left_the_page:  # as on Reload or Back
            raise Refused("repeat", f"that would send {summary} again")
        if kind == "read" or (cause and cause.by_a_person):
            return
        # Many pages show nothing unless their own socket messages get through.
        if self._read_only and not (kind == "own" and request.is_socket_message):
            why = f"this is read-only, and that would send {summary}"
            raise Refused("blocked", why) if kind in ("draft", "write") else OutOfBounds(why)
        # A page may keep what was held back, and send it again by itself.
        if self.only_reads and (kind == "incidental" or (kind == "own" and self.has_held_back)):
            raise OutOfBounds(f"{summary} was held back, since this pass only reads")
        # A timer may send a change that a step queued, so it is blocked too, but without failing the step.
        if cause and cause.is_polled and self.forbids_writes(cause.block):
            raise OutOfBounds(f"{summary}, which the page sends by a timer, was held back outside any change")
        if cause and write and kind in ("draft", "write"):
            self._check_write(
                request, summary, cause, posts_a_form=posts_a_form, is_state_sync=own.is_state_sync(request)
            )
            if kind == "write" and not own.is_state_sync(request):
                refuse_repeat(self.ledger, write, cause, request)

    def check_commit(self, what: str, label: str, block: object) -> None:
        """Raises before a control that clearly saves or deletes is pressed, if writes are forbidden now."""
        if self.forbids_writes(block):
            self.held.append(label)
            raise HeldBack("invalid", f"{what} looks as if it changes something: put it in a `with change(...)` block")

    def _check_write(
        self, request: Request, summary: str, cause: Cause, *, posts_a_form: bool, is_state_sync: bool
    ) -> None:
        # A step that only looks, such as opening a menu, may still set off the autosave of a field that was edited before.
        if cause.only_looks and (posts_a_form or not cause.saves_an_edit):
            why = f"it would send {summary}, and this step was only to look"
            # A page that saves its whole state saves which menu is open too. It can be read without that save.
            raise OutOfBounds(why) if is_state_sync else Refused("invalid", why)
        if self.forbids_writes(cause.block):
            self.held.append(cause.label)
            how = f"put it in a `with change(...)` block, or give --reads '{pattern_for(request)}' if it only reads"
            why = f"that would send {summary} outside any change: {how}"
            only_saves_the_view = is_state_sync and not (cause.commits or cause.is_pressed or cause.entries)
            raise OutOfBounds(why) if only_saves_the_view and self.needs_blocks else HeldBack("invalid", why)
        if self._block_has_unanswered_write(cause):
            raise Refused(
                "needs_human", f"an earlier write of this change has had no response, so {summary} was not sent"
            )
        begins_a_change = not (cause.block or self.ledger.intent_of(cause.call))  # a block was counted on entry
        if begins_a_change:
            self.refuse_past_the_limit(1)

    def _block_has_unanswered_write(self, cause: Cause) -> bool:
        """Returns whether an earlier step of the block got no response. Autosaves and incidental writes do not count."""
        writes = cause.block.writes if cause.block else ()
        unanswered = (each for each in writes if each.was_lost and not (each.is_aside or each.is_draft))
        return any(self.ledger.sendings[each].cause.began != cause.began for each in unanswered)

    def refuse_past_the_limit(self, more: int) -> None:
        if self.limit is not None and (made := self.ledger.count) + more > self.limit:
            why = f"{made:,} changes have been made, and the limit is {self.limit:,}"
            raise Refused("needs_human", f"{why}: check them, and give a higher --max-changes to carry on")
