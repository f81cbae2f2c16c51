"""Defines how a run ends: its status and exit code, a navigator's `Conclusion`, and the `Result` that the user gets."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from surefoot.core.changes import Change
from surefoot.core.outcome import Step

Status = Literal["done", "failed", "stuck", "needs_human", "error"]

EXIT_CODES: dict[Status, int] = {"done": 0, "failed": 1, "stuck": 3, "needs_human": 4, "error": 5}
EXIT_BAD_USAGE = 2
EXIT_INTERRUPTED = 130


@dataclass(frozen=True, slots=True)
class Conclusion:
    """Holds what a recipe, program or model reports at its end. `done` is only a claim until the run has verified it."""

    status: Status
    reason: str
    answer: str | None = None
    data: Any = None
    is_final: bool = False
    """This keeps any other navigator from taking over after `stuck`."""
    doubt_seen: bool = False
    """This is true if the navigator has been shown the verifier's doubt, and still claims `done`."""
    quote: str = ""
    """The navigator offers these words from the page as evidence."""
    unsent_is_meant: bool = False
    """This is true if only typing was asked for, so that unsent fields do not count against `done`."""
    may_go_on: bool = False
    """This is true if a later command may finish what is left open, provided that the page outlasts the run."""


@dataclass(slots=True)
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: float = 0.0
    seconds: float = 0.0
    navigators: dict[str, Usage] = field(default_factory=dict)
    """This has the same figures for each navigator that had a turn."""

    def to_json(self) -> dict[str, Any]:
        figures = asdict(self) | {"cost_usd": round(self.cost_usd, 6), "seconds": round(self.seconds, 2)}
        figures["navigators"] = {name: usage.to_json() for name, usage in self.navigators.items()}
        return {name: each for name, each in figures.items() if each != {}}


@dataclass(frozen=True, slots=True)
class PlannedStep:
    words: str
    """The step carries out this part of the goal."""
    step: str
    confidence: float | None = None
    """This is None if the page that the step needs has not been seen yet."""
    fallback: str = ""
    seconds: float = 0.0
    """This is an estimate."""


@dataclass(slots=True)
class Result:
    run_id: str
    status: Status
    reason: str
    evidence: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    """This lists what the run changed, or after a dry run, what it would change."""
    answer: str | None = None
    data: Any = None
    downloads: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    url: str = ""
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    plan: list[PlannedStep] = field(default_factory=list)
    """This lists the steps that a dry run would take."""
    printed: str = ""
    learned: bool = False
    """This is true if there is now a recipe for the chore."""
    not_learned_because: str = ""
    prints: list[tuple[int, str]] = field(default_factory=list, repr=False)
    """These are the parts of `printed`, each with the number of steps that came before it."""

    def to_json(self) -> dict[str, Any]:
        from pydantic_core import to_jsonable_python

        data = {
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
        return dict(to_jsonable_python(data, fallback=str))
