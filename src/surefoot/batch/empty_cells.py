"""Guards a batch's row against wiping a field because a cell is empty.

An empty cell may mean "leave it" or "clear it", so the row stops unless --empty says which.
"""

from __future__ import annotations

from collections.abc import Sequence

from surefoot.actions.context import StepContext
from surefoot.actions.gestures.toggles import is_ticked
from surefoot.actions.guards.base import Guard
from surefoot.batch.job import OnEmpty
from surefoot.core.errors import LimitReached
from surefoot.core.snapshot import Element
from surefoot.perception.context import described


class EmptyCells(Guard):
    def __init__(self, columns: Sequence[str], on_empty: OnEmpty | None) -> None:
        self._columns, self._on_empty = columns, on_empty
        self.has_stopped = False

    async def check_step(self, ctx: StepContext) -> None:
        field, params = ctx.worked, ctx.step.params
        given = params.get("text", params.get("option"))
        is_blank = isinstance(given, str) and not given.strip() and not params.get("append")
        if not (self._columns and self._on_empty != "clear" and is_blank and field and _held_by(field)):
            return
        if self._on_empty == "keep":
            ctx.is_skipped = True
            ctx.outcome.summary, ctx.outcome.value = f"left {described(field)} as it was", field.value
            return
        self.has_stopped = True
        raise LimitReached(  # A program can catch a refusal, and would then send the rest of the row.
            f"the cell in {' or '.join(self._columns)} is empty, and would wipe what {described(field)} holds: "
            "give --empty keep or --empty clear"
        )


def _held_by(field: Element) -> bool:
    """Returns whether the field has a value. A dropdown shows its first option when nothing has been chosen."""
    if field.options:
        return any(each.selected for each in field.options[1:])
    if field.is_toggle:
        return is_ticked(field)
    return bool(field.text if field.role == "cell" and field.value is None else field.value)
