"""What leaves by another way than the page meets the same guards and the same journal."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from surefoot.actions.context import StepContext
from surefoot.browser.interceptor import Verdict
from surefoot.core.errors import Refused
from surefoot.core.outcome import Write
from surefoot.policy.requests import Request


async def leave_to_send(ctx: StepContext, request: Request) -> Verdict:
    """Raises `Refused` unless the request may go. If it is a write, it has been journalled."""
    ctx.step.commits |= request.is_write
    verdict = await ctx.driver.admit(request)
    if not verdict.allowed:
        raise ctx.stopped_by or Refused("blocked", ctx.outcome.blocked.pop())
    return verdict


@asynccontextmanager
async def local_write(ctx: StepContext, verb: str, what: str, fields: dict[str, str]) -> AsyncIterator[Write]:
    """A change on this machine. Its fate stays unknown unless the body settles it, or the system says no."""
    await leave_to_send(ctx, Request(verb, what, body=json.dumps(fields)))
    write = ctx.outcome.writes[-1]
    try:
        yield write
    except OSError as error:
        write.fate, write.remark = "refused", error.strerror or str(error)
    finally:
        ctx.driver.ledger.stop_waiting()
