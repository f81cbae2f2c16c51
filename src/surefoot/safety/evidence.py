"""Decides a write's fate (accepted, refused or unknown) from the evidence collected about it.

Evidence comes from the network response, from what the page shows afterwards, and from a proof or a person.
"""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from surefoot.browser.interceptor import Answer
from surefoot.core.outcome import Fate
from surefoot.core.text import clip
from surefoot.policy.answers import is_partial, refusal_in, response_message

Finding = Literal[
    # From the network. The latest counts, since a page may retry a request.
    "sent",
    "accepted",
    "refused",
    "unanswered",
    "redirected",  # and not yet followed to a page that loads
    "partial",
    "queued",
    "resent",  # by the browser, so it may have gone through twice
    # From the page, about a request that the network accepted. The latest counts.
    "rejected",  # the form came back with its faults, or the site asks for a login
    "error",  # a message that reads as an error
    "doubt",  # something followed that is not known as success
    "known",  # as success: the program expected it, its recipe saw it, or a model that was shown it insists
    # From a person or a proof, which overrule the rest.
    "kept",
    "not kept",
    # Its redirect was redirected. If that ends at a login, the site may have taken the write before the session ran out.
    "detoured",
    # The write is not part of the chore.
    "aside",
]

ASKS_FOR_A_LOGIN = "the site asks for a login"
WAS_RESENT = "the connection broke and the browser sent it again, so it may have gone through twice"

_NETWORK_FATES: dict[Finding, Fate] = {
    **dict.fromkeys(("sent", "unanswered", "redirected", "partial", "queued", "resent"), "unknown"),
    "accepted": "accepted",
    "refused": "refused",
}
_PAGE_FATES: dict[Finding, Fate] = {"rejected": "refused", "error": "refused", "doubt": "unknown", "known": "accepted"}
_FINAL_FATES: dict[Finding, Fate] = {"kept": "accepted", "not kept": "refused"}
_GUESSES = ("error", "doubt", "partial", "queued")
_PASSWORD_FIELD = re.compile(r"""<input[^>]+type=["']?password""", re.I)
_MAX_REMARK_LENGTH = 200


@dataclass(frozen=True)
class Evidence:
    finding: Finding
    text: str = ""
    status: int | None = None


class Judgement(NamedTuple):
    fate: Fate
    status: int | None
    remark: str
    is_guess: bool
    is_aside: bool


def judged(evidence: Sequence[Evidence]) -> Judgement:
    """Weighs the evidence. A person or a proof decides first, then the page where it may, and otherwise the network."""

    def latest(findings: Container[Finding]) -> Evidence | None:
        return next((each for each in reversed(evidence) if each.finding in findings), None)

    network = latest({"resent"}) or latest(_NETWORK_FATES) or Evidence("sent")  # no later response undoes a resending
    page = latest(_PAGE_FATES)
    deciding = latest(_FINAL_FATES) or (page if page and _may_overrule(page, network) else network)
    return Judgement(
        (_NETWORK_FATES | _PAGE_FATES | _FINAL_FATES)[deciding.finding],
        network.status,
        clip(deciding.text or network.text, _MAX_REMARK_LENGTH),
        is_guess=deciding.finding in _GUESSES,
        is_aside=any(each.finding == "aside" for each in evidence),
    )


def _may_overrule(page: Evidence, network: Evidence) -> bool:
    """Returns whether the page decides. It can overrule an acceptance or an unclear response, but no refusal or lost one."""
    return network.finding == "accepted" or (network.finding in _GUESSES and page.finding != "doubt")


def evidence_from_response(answer: Answer, was_detoured: bool = False) -> Evidence:
    """Returns what a response shows about the write that it answers."""
    if answer.was_resent:
        return Evidence("resent", WAS_RESENT)
    if answer.redirected_by:
        return _after_a_redirect(answer, was_detoured)
    status, message = answer.status, response_message(answer.body)
    if not answer.is_message and (status is None or status >= 500 or status == 408):
        return Evidence("unanswered", "it may have gone through", status)
    if answer.is_a_redirect:
        return Evidence("redirected", "its redirect was not followed", status)
    if (status or 0) >= 400:
        return Evidence("refused", refusal_in(answer.body) or message, status)
    if answer.headers.get("grpc-status", "0") != "0":
        return Evidence("refused", answer.headers.get("grpc-message", "the response says that it failed"), status)
    if status == 207 or is_partial(answer.body):
        detail = f": {message}" if message else ""
        return Evidence("partial", f"only a part of it may have been taken{detail}", status)
    if (refusal := refusal_in(answer.body)) is not None:
        return Evidence("refused", refusal, status)
    return (
        Evidence("queued", "the site has only queued it", status) if status == 202 else Evidence("accepted", "", status)
    )


def _after_a_redirect(answer: Answer, was_detoured: bool) -> Evidence:
    """Judges a redirected write. It counts as accepted unless it moved, or its destination fails or asks for a login."""
    status, first = answer.status, answer.redirected_by
    if first == 301:
        return Evidence("refused", "the address has moved, and the browser did not send it on", first)
    if status == 401 or _PASSWORD_FIELD.search(answer.body):
        return Evidence("partial" if was_detoured else "refused", ASKS_FOR_A_LOGIN, first)
    if status is None or status >= 400 or answer.is_a_redirect:
        return Evidence("redirected", f"the page that it led to {f'answered {status}' if status else 'failed'}", first)
    return Evidence("accepted", "", first)
