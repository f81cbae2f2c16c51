"""How likely each control is to be the next target, given the words of what is to be done next."""

from __future__ import annotations

from math import sqrt

from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding import weights
from surefoot.grounding.profile import aliases, surroundings
from surefoot.grounding.terms import Term, agreement, terms

_SHARPNESS = 4


def likely_targets(words: str, snapshot: Snapshot) -> dict[Element, float]:
    """Shares that add up to at most 1, highest first. They rank the controls, and are not calibrated odds.

    `ground` wants every word explained, which suits the name of a target. A goal has verbs and values too.
    """
    asked = [each for each in terms(words) if not each.filler]
    fits = {each: _fit(asked, each) ** _SHARPNESS for each in snapshot.controls if not snapshot.behind_modal(each)}
    total = max(1.0, sum(fits.values()))
    ranked = sorted(fits, key=fits.__getitem__, reverse=True)
    return {each: fits[each] / total for each in ranked if fits[each] / total >= weights.LEAST_CHANCE}


def _fit(asked: list[Term], control: Element) -> float:
    """How much of its name the words say, times how many of the words its name and its surroundings explain."""
    best = 0.0
    for alias in aliases(control):
        name = [each for each in terms(alias.text) if not each.filler]
        if said := sum(_best(each, asked) for each in name):
            near = [each for around in surroundings(control) for each in around.terms]
            explained = sum(_best(each, name) or weights.SAID_NEARBY * _best(each, near) for each in asked)
            best = max(best, alias.weight * sqrt(said / len(name) * (1 + explained)))
    return best


def _best(term: Term, among: list[Term]) -> float:
    return max((agreement(term, each) for each in among), default=0.0)
