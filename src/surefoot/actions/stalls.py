"""Counts how often the same action on the same target has had no effect, and says so in the step's outcome."""

from __future__ import annotations

from collections import Counter

from surefoot.core.outcome import Step

_TIMES = {1: "", 2: " (second time)", 3: " (third time)"}


class Stalls:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def note(self, step: Step) -> None:
        if not step.outcome.no_effect:
            self._counts.clear()
            return
        params = sorted((name, repr(each)) for name, each in step.params.items() if name not in ("target", "intent"))
        key = repr((step.action, step.target, params))
        self._counts[key] += 1
        times = _TIMES.get(self._counts[key], f" ({self._counts[key]} times)")
        step.outcome.remarks.append(f"no effect: no request, navigation or change{times}")
