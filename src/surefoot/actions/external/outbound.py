"""Passes HTTP requests, commands and file writes through the same guards and journal as the page's own requests."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from surefoot.actions.context import StepContext
from surefoot.browser.interceptor import Verdict
from surefoot.core.errors import Refused
from surefoot.policy.requests import Request
from surefoot.safety.evidence import Finding


async def require_admission(ctx: StepContext, request: Request) -> Verdict:
    """Raises `Refused` unless the request may go. If it is a write, it has been journalled."""
    ctx.step.commits |= request.is_unsafe and not ctx.driver.gate.reads.cover(request)
    verdict = await ctx.driver.admit(request)
    if not verdict.allowed:
        raise ctx.stopped_by or Refused("blocked", ctx.outcome.blocked.pop())
    return verdict


@asynccontextmanager
async def local_write(
    ctx: StepContext, verb: str, what: str, fields: dict[str, str]
) -> AsyncIterator[Callable[[Finding, str], None]]:
    """Records a local change as a write. Its result is unknown unless the body reports one or raises `OSError`."""
    await require_admission(ctx, Request(verb, what, body=json.dumps(fields)))

    def note(finding: Finding, text: str) -> None:
        for write in ctx.outcome.writes:
            ctx.driver.ledger.note(write, finding, text)
        if not ctx.outcome.writes and finding != "accepted":  # the user has said that it only reads
            ctx.outcome.problem = text

    try:
        yield note
    except OSError as error:
        note("refused", error.strerror or str(error))
    finally:
        ctx.driver.ledger.stop_waiting()
