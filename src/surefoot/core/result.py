"""How a run ends."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from surefoot.core.changes import Change
from surefoot.core.outcome import Step

Status = Literal["done", "failed", "stuck", "needs_human", "error"]

EXIT_CODES: dict[Status, int] = {"done": 0, "failed": 1, "stuck": 3, "needs_human": 4, "error": 5}
EXIT_BAD_USAGE = 2
EXIT_INTERRUPTED = 130


@dataclass(frozen=True, slots=True)
class Conclusion:
    """A navigator's last word. `done` is only a claim until the agent has checked it."""

    status: Status
    reason: str
    answer: str | None = None
    data: Any = None
    is_final: bool = False
    """For `stuck`: no other navigator may take over."""
    doubt_seen: bool = False
    """For `done`: the claimant has been shown the verifier's doubt, and insists."""
    quote: str = ""
    """The site's own words, which the claimant offers as evidence."""
    unsent_is_meant: bool = False
    """For `done`: only typing was asked, so fields that were changed and not sent do not count against it."""
    may_go_on: bool = False
    """For `done`: a later command may finish what it has left open, if the page outlasts the run."""


@dataclass(slots=True)
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: float = 0.0
    seconds: float = 0.0
    navigators: dict[str, Usage] = field(default_factory=dict)
    """The same figures for each navigator that had a turn."""

    def to_json(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "model_calls": self.model_calls,
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cached_tokens": self.cached_tokens,
            "cost_usd": round(self.cost_usd, 6),
            "seconds": round(self.seconds, 2),
        }
        if self.navigators:
            figures["navigators"] = {name: usage.to_json() for name, usage in self.navigators.items()}
        return figures


@dataclass(frozen=True, slots=True)
class PlannedStep:
    words: str
    """The part of the goal that it carries out."""
    step: str
    confidence: float | None = None
    """None when the page that it needs has not been seen yet."""
    fallback: str = ""
    seconds: float = 0.0
    """The time expected."""


@dataclass(slots=True)
class Result:
    run_id: str
    status: Status
    reason: str
    evidence: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    """What it changed; after a dry run, what it would change."""
    answer: str | None = None
    data: Any = None
    downloads: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    url: str = ""
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    plan: list[PlannedStep] = field(default_factory=list)
    """The steps that a dry run would take."""
    printed: str = ""
    """What the user's program printed."""
    learned: bool = False
    """Whether there is now a recipe by which the chore can be done again."""
    not_learned_because: str = ""
    """For a run that is done and was not learned."""
    prints: list[tuple[int, str]] = field(default_factory=list, repr=False)
    """The parts of `printed`, each with the number of steps that came before it."""

    def to_json(self) -> dict[str, Any]:
        from pydantic_core import to_jsonable_python

        told = {
            "run_id": self.run_id,
            "status": self.status,
            "reason": self.reason,
            "evidence": self.evidence,
            "changes": [each.to_json() for each in self.changes],
            "answer": self.answer,
            "data": self.data,
            "downloads": self.downloads,
            "notes": self.notes,
            "url": self.url,
            "steps": [step.to_json() for step in self.steps],
            "usage": self.usage.to_json(),
            **({"plan": self.plan} if self.plan else {}),
            "learned": self.learned,
            **({"not_learned_because": self.not_learned_because} if self.not_learned_because else {}),
            **({"printed": self.printed} if self.printed else {}),
        }
        return dict(to_jsonable_python(told, fallback=str))
