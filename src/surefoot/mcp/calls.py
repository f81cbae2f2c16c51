"""Runs one MCP tool call as a task, and relays its progress and approval questions to the client."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext

from surefoot.core.approval import Approval, Decision, numbers_in
from surefoot.core.errors import UsageError
from surefoot.core.events import Event, progress_line
from surefoot.core.outcome import Write
from surefoot.mcp.schemas import said

Context = ServerRequestContext[Any]
Answer = types.CallToolResult | types.InputRequiredResult

_APPROVE = {"approve": {"type": "boolean", "title": "Go ahead"}}
_STRIKE = {"strike": {"type": "string", "title": "Leave out", "description": "Their numbers, as in 2 5-7"}}


@dataclass
class _Question:
    text: str
    may_strike: bool
    answer: asyncio.Future[types.ElicitResult | None] = field(default_factory=asyncio.Future)
    token: str = field(default_factory=secrets.token_urlsafe)

    @property
    def form(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": _APPROVE | (_STRIKE if self.may_strike else {}),
            "required": ["approve"],
        }

    def resolve(self, reply: object) -> None:
        """Records the user's reply. Anything but an `ElicitResult` means that nobody could be asked."""
        if not self.answer.done():
            self.answer.set_result(reply if isinstance(reply, types.ElicitResult) else None)


class Call:
    """A call can outlive its request: after its handle is given out, or while the user is asked a question."""

    def __init__(self, tool: str, arguments: dict[str, Any], work: Coroutine[Any, Any, types.CallToolResult]) -> None:
        self.request = (tool, arguments)
        self.handle = f"{tool}-{secrets.token_hex(3)}"
        self.is_detached = False
        """Becomes True when the client is given the handle in place of a result."""
        self.is_answered = False
        """Becomes True when the client is given the result."""
        self._updates: asyncio.Queue[str | _Question | None] = asyncio.Queue()
        """Carries progress lines and questions, then None when the call ends."""
        self._steps = 0
        self._writes: list[Write] = []
        self._open_question: _Question | None = None
        self._task = asyncio.create_task(work)
        self._task.add_done_callback(lambda _: self._updates.put_nowait(None))

    @property
    def is_running(self) -> bool:
        return not self._task.done()

    @property
    def writes(self) -> list[Write]:
        """Returns the requests that changed something on the site, or may have."""
        return [each for each in self._writes if each.fate != "refused" and not each.is_aside]

    @property
    def sent(self) -> str:
        return "; ".join(map(str, self.writes)) or "nothing"

    def on_event(self, event: Event) -> None:
        if event.kind == "write" and event.write:
            self._writes.append(event.write)
        elif event.kind in ("success", "failure") and event.step and not event.depth:
            self._updates.put_nowait(event.step.outcome.lines()[0])
        elif update := event.text if event.kind == "notice" else progress_line(event):
            self._updates.put_nowait(update)

    async def ask(self, approval: Approval, problem: str = "") -> Decision:
        """Asks the user to approve the changes. If the numbers to leave out cannot be parsed, it asks again."""
        plan = approval.changes
        self._updates.put_nowait(question := _Question(f"{problem}Surefoot is about to {approval}", len(plan) > 1))
        if not (reply := await question.answer):
            return None
        if reply.action != "accept" or (given := reply.content or {}).get("approve") is not True:
            return False
        try:
            struck = numbers_in(str(given.get("strike") or ""), len(plan))
        except UsageError as error:
            return await self.ask(approval, f"{error}\n")
        return [label for at, label in enumerate(plan, 1) if at not in struck] if struck else True

    def take_answer(self, token: str, reply: object) -> bool:
        """Accepts the answer that a newer client sends by repeating its request. Returns False if none is due."""
        if not (self._open_question and self._open_question.token == token):
            return False
        self._open_question.resolve(reply)
        self._open_question = None
        return True

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def follow(self, ctx: Context, seconds: float | None) -> Answer:
        """Reports progress until the call ends, asks a question or has run for `seconds`.

        Cancelling this coroutine stops the call, unless the call is detached.
        """
        deadline = None if seconds is None else asyncio.get_running_loop().time() + seconds
        progress: list[str] = []
        try:
            while self.is_running or not self._updates.empty():
                try:
                    async with asyncio.timeout_at(deadline):
                        update = self._open_question or await self._updates.get()
                except TimeoutError:
                    self.is_detached = True
                    return said("\n".join([f"running: give the handle {self.handle} to wait or stop", *progress]))
                if isinstance(update, str):
                    self._steps += 1
                    progress.append(update)
                    await ctx.session.report_progress(self._steps, message=update)
                elif update and (asking := await self._elicit(update, ctx)):
                    return asking
        except BaseException:
            if not self.is_detached:
                self._task.cancel()
            raise
        return self.result()

    def result(self) -> types.CallToolResult:
        self.is_answered = True
        return said(f"stopped, having sent {self.sent}", False) if self._task.cancelled() else self._task.result()

    async def _elicit(self, question: _Question, ctx: Context) -> types.InputRequiredResult | None:
        """Asks the user through the client. If it takes no requests, the question is returned to be sent as a result."""
        client, self._open_question = ctx.session.client_capabilities, None
        can_ask = bool(client and client.elicitation) and not question.answer.done()
        if can_ask and not ctx.session.can_send_request:
            self._open_question = question
            form = types.ElicitRequestFormParams(message=question.text, requested_schema=question.form)
            asking: types.InputRequests = {"approval": types.ElicitRequest(params=form)}
            return types.InputRequiredResult(input_requests=asking, request_state=question.token)
        try:
            if can_ask:
                with contextlib.suppress(MCPError):
                    question.resolve(await ctx.session.elicit_form(question.text, question.form, ctx.request_id))
        finally:
            question.resolve(None)
        return None
