"""Defines `Guard`, the base class of the checks that the driver runs on every step and request."""

from __future__ import annotations

from typing import Any

from surefoot.actions.context import StepContext
from surefoot.core.outcome import Outcome, Step, Write
from surefoot.policy.requests import Request


class Guard:
    """Checks every step and every paused request, whoever started them, and refuses one by raising `Refused`."""

    binds_people = False
    """If true, the guard also checks what a person sends after being handed the browser."""

    def for_a_pass(self) -> Guard | None:
        """Returns the guard to use in a preview or a proof, or None if this one applies to a single call or page."""
        return None

    async def hold_step(self, step: Step, params: dict[str, Any]) -> Outcome | None:
        """Runs before a counted step reads the page. It may wait, change the parameters, or return an outcome instead."""
        return None

    async def check_step(self, ctx: StepContext) -> None:
        """Runs once the target is known, before any input."""

    async def check_request(self, request: Request, write: Write | None) -> None:
        """Runs while the request is paused. `write` is set if an action caused it and it is a write."""
