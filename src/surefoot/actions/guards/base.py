"""The seam at which policy is enforced."""

from __future__ import annotations

from typing import Any

from surefoot.actions.context import StepContext
from surefoot.core.outcome import Outcome, Step, Write
from surefoot.policy.requests import Request


class Guard:
    """Asked about every step and every paused request, under every navigator and surface. It says no with `Refused`."""

    binds_people = False
    """Whether it is also asked about what a person sends, having been handed the browser."""

    def for_a_pass(self) -> Guard | None:
        """Returns what takes its place in a preview or a proof. A guard of one call, or of one page, has nothing."""
        return None

    async def hold_step(self, step: Step, params: dict[str, Any]) -> Outcome | None:
        """Called before a counted step looks at the page. It may wait, change the parameters, or answer in its place."""
        return None

    async def check_step(self, ctx: StepContext) -> None:
        """Called once the target is known, before any input."""

    async def check_request(self, request: Request, write: Write | None) -> None:
        """Called while the request is paused. `write` is set if an action caused it and it is a write."""
