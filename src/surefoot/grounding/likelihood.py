"""Estimates which controls a goal is likely to act on next, so that the live page of `--watch` can highlight them."""

from __future__ import annotations

from math import sqrt

from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding import weights
from surefoot.grounding.profile import aliases, surroundings
from surefoot.grounding.terms import Term, agreement, terms

_SHARPNESS = 4


def likely_targets(words: str, snapshot: Snapshot) -> dict[Element, float]:
    """Returns each likely control's share, highest first. The shares add up to at most 1, and are not calibrated.

    Unlike `ground`, this does not need every word to match, since a goal also contains verbs and values.
    """
    asked = [each for each in terms(words) if not each.filler]
    fits = {each: _fit(asked, each) ** _SHARPNESS for each in snapshot.controls if not snapshot.behind_modal(each)}
    total = max(1.0, sum(fits.values()))
    ranked = sorted(fits, key=fits.__getitem__, reverse=True)
    return {each: fits[each] / total for each in ranked if fits[each] / total >= weights.MIN_SHARE}


def _fit(asked: list[Term], control: Element) -> float:
    """Scores a control by how much of its name is in the goal, and how much of the goal its name and surroundings cover."""
    best = 0.0
    for alias in aliases(control):
        name = [each for each in terms(alias.text) if not each.filler]
        if matched := sum(_best(each, asked) for each in name):
            near = [each for around in surroundings(control) for each in around.terms]
            explained = sum(_best(each, name) or weights.MATCHED_NEARBY * _best(each, near) for each in asked)
            best = max(best, alias.weight * sqrt(matched / len(name) * (1 + explained)))
    return best


def _best(term: Term, among: list[Term]) -> float:
    return max((agreement(term, each) for each in among), default=0.0)
