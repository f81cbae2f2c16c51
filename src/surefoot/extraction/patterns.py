"""Learns where a field stands on pages of one kind, so that `--follow` needs a model for only the first few of them."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

Rule = dict[str, Any]
"""A rule is a label or a selector. `api/follow.js` makes and applies it in the page."""

_EXAMPLES = 2
_MOST_RULES = 60


@dataclass
class Pattern:
    """Trusts a rule once it has given the right value for two pages, and a wrong one for none."""

    _right: Counter[str] = field(default_factory=Counter)
    _wrong: set[str] = field(default_factory=set)

    @property
    def rule(self) -> Rule | None:
        trusted = (each for each, count in self._right.items() if count >= _EXAMPLES and each not in self._wrong)
        return next(map(json.loads, trusted), None)

    def candidates(self, proposed: list[Rule]) -> list[Rule]:
        known = dict.fromkeys([*self._right, *map(json.dumps, proposed)])
        return [json.loads(each) for each in known if each not in self._wrong][:_MOST_RULES]

    def learn(self, truth: str, rules: list[Rule], values: list[str | None]) -> None:
        """Scores each rule against the true value. A rule that finds nothing is not counted as wrong."""
        for rule, value in zip(map(json.dumps, rules), values, strict=True):
            if value and "".join(value.split()) == "".join(truth.split()):
                self._right[rule] += 1
            elif value:
                self._wrong.add(rule)
