"""Defines the `http` action, which sends a request with the browser's cookies to a site that the user has allowed.

Each request and redirect passes the same checks as a page's own, which enforce any allow list. One that may change data
is a write, and the run's ledger judges from the final response, after any redirects, whether it was accepted. A 307 or
308 asks for the write to be sent elsewhere, which is not done, so it counts as refused.
"""

from __future__ import annotations

import contextlib
import json
from typing import Any, Literal
from urllib.parse import urljoin

from surefoot.actions.context import StepContext
from surefoot.actions.external.outbound import require_admission
from surefoot.actions.gestures.navigation import destination
from surefoot.actions.registry import built_in
from surefoot.browser.fetch import Fetched, fetch
from surefoot.browser.interceptor import Answer
from surefoot.core.decoding import decoded
from surefoot.core.errors import PageError, Refused, UsageError
from surefoot.core.outcome import short_url
from surefoot.core.text import clip
from surefoot.extraction.documents import csv_rows
from surefoot.policy.hosts import host_of
from surefoot.policy.requests import Request
from surefoot.policy.secrets import Place

_SECONDS = 30.0
_MOST_REDIRECTS = 10
_LONGEST_ANSWER = 20_000_000


@built_in(opt_in=True)
async def http(
    ctx: StepContext,
    url: str,
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] = "GET",
    body: str | dict[str, Any] | list[Any] = "",
    headers: dict[str, str] | None = None,
) -> Any:
    """Send an HTTP request with the browser's cookies. A body that is not text goes as JSON. Gives the answer."""
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    if "host" in headers:
        raise Refused("invalid", "headers: the host is the URL's")
    if body != "":
        form = "application/x-www-form-urlencoded" if isinstance(body, str) else "application/json"
        headers.setdefault("content-type", form)
    request = Request(
        method, destination(url, ctx.tab.url), "Document", body if isinstance(body, str) else json.dumps(body)
    )
    ctx.outcome.summary = f"sent {method} {short_url(request.url)}"
    for _ in range(_MOST_REDIRECTS):
        answer = await _send(ctx, request, headers)
        if not (300 <= answer.status < 400 and "location" in answer.headers):
            for write in ctx.outcome.writes if request.follows_a_write else ():
                page = answer.body[:_LONGEST_ANSWER].decode(errors="replace")
                ctx.driver.ledger.answer(write, Answer(answer.status, page, redirected_by=write.status))
            return _read(ctx, answer)
        onward = urljoin(request.url, answer.headers["location"])
        if answer.status in (307, 308) and request.method not in ("GET", "HEAD"):
            for write in ctx.outcome.writes:
                ctx.driver.ledger.note(write, "refused")
            raise PageError(f"the site wants it sent to {onward} instead")
        request, headers = Request("GET", onward, "Document", follows_a_write=bool(ctx.outcome.writes)), {}
    raise PageError(f"it was redirected more than {_MOST_REDIRECTS} times")


async def _send(ctx: StepContext, request: Request, headers: dict[str, str]) -> Fetched:
    driver = ctx.driver
    _refuse_other_sites(ctx, request.url)
    revealed = {name: driver.secrets.reveal(value, request.url, Place("header")) for name, value in headers.items()}
    verdict, answer = await require_admission(ctx, request), Answer(None)
    try:
        fetched = await fetch(driver.window, request, revealed, min(_SECONDS, driver.budget.seconds_left))
        answer = Answer(fetched.status, fetched.body[:_LONGEST_ANSWER].decode(errors="replace"), fetched.headers)
        return fetched
    finally:
        if verdict.on_answer:
            verdict.on_answer(answer)


def _refuse_other_sites(ctx: StepContext, url: str) -> None:
    """Refuses a site that the user did not name, even with no allow list, since no same-origin policy applies here."""
    scope, host = ctx.driver.rules.scope, host_of(url)
    home = scope.home or host_of(ctx.tab.url)
    if not (host and url.lower().startswith(("http:", "https:"))):
        raise Refused("invalid", f"url: {clip(url, 80)} is not an HTTP address")
    if not scope.allow and not (home and home.family == host.family):
        raise Refused("blocked", f"{host} is not the start's site; the user may give --allow {host}")


def _read(ctx: StepContext, answer: Fetched) -> Any:
    kind = answer.headers.get("content-type", "").partition(";")[0]
    data: Any = None
    ctx.outcome.summary += f", answered {answer.status}"
    if len(answer.body) > _LONGEST_ANSWER:
        raise PageError(f"the answer is longer than the limit of {_LONGEST_ANSWER // 10**6} MB")
    with contextlib.suppress(ValueError, UsageError):  # what cannot be parsed is given as text
        data = text = decoded(answer.body).text
        data = json.loads(text) if kind.endswith("json") else csv_rows(text) if kind.endswith("csv") else text
    if data is None and answer.body.strip() != b"null":
        ctx.outcome.remarks.append(f"the answer is {len(answer.body):,} bytes of {kind or 'something'}, and not text")
    if answer.status >= 400 and not ctx.outcome.writes:
        ctx.outcome.problem = f"the site answered {answer.status}"
    return ctx.driver.secrets.redact_data(data)
