"""What goes onto the queue for a row, and what comes back. Both are stored as JSON, and neither holds a secret."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from surefoot.agent.brief import Brief
from surefoot.batch.wording import filled
from surefoot.core.options import RunOptions
from surefoot.core.result import Status

RowStatus = Literal[Status, "not_run"]


@dataclass(frozen=True)
class Job:
    goal: str
    """With placeholders, for the values in `options`."""
    options: dict[str, Any]
    """Those of `run`."""
    site: str
    columns: list[str]
    """Which of the variables are the row's own."""
    shift: str = ""
    sheet: str = ""
    """Tells one version of the rows from another."""
    browser: dict[str, Any] = field(default_factory=dict)
    seconds_apart: float = 0.0
    learning: bool = False
    """It starts logged out, so that the recipe that comes of it knows how to log in."""

    @property
    def filled_goal(self) -> str:
        return filled(self.goal, self.options["variables"])

    def brief(self, **own_options: Any) -> Brief:
        brief = Brief.of(self.goal, RunOptions.of(self.options | own_options))
        return replace(brief, goal=brief.secrets.redact(self.filled_goal))


@dataclass(frozen=True)
class Ending:
    status: RowStatus
    reason: str
    run_id: str = ""
    answer: str | None = None
    data: Any = None
    downloads: list[str] = field(default_factory=list)
    wrote: bool = False
    """Whether the site may have taken something from it. Such a row is never run again."""
    setback: Literal["passing", "lasting", "fatal"] | None = None
    """Set when the fault was not the row's. It is tried again at once if `passing`, else when the batch is run again."""
    planned: bool = False
    """Whether anything but a recipe decided its steps."""
    model_calls: int = 0
    cost_usd: float = 0.0
    sheet: str = ""


NOT_RUN = Ending("not_run", "The batch was stopped before this row.", setback="passing")
