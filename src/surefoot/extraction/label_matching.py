"""Whether the words that a person uses are the words that a page uses for a column, a label or a list."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from surefoot.core.lexicon import lexicon
from surefoot.core.text import stem
from surefoot.grounding.terms import Term, agreement, terms
from surefoot.grounding.weights import NEAR_SPELLING

_KIN = 0.85
_LEAST_LIKENESS = 0.6
_SIGNS = str.maketrans({"#": " number ", "№": " number ", "_": " "})


@lru_cache(maxsize=20_000)
def telling(text: str) -> tuple[Term, ...]:
    """The words that carry meaning; all of them if none does, as in a column called "To"."""
    found = terms(text.translate(_SIGNS) if len(text) < 40 else text)
    return tuple(each for each in found if not each.filler) or found


def listed(words: str) -> list[str]:
    """The items of "name, email and city"."""
    return [each.strip() for each in re.split(r"[,;&]|\b(?:and|plus)\b", words, flags=re.I) if each.strip()]


@cache
def _families() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for name, family in lexicon("reading").items():
        for word in family.listed if name.startswith("kin_") else ():
            found.setdefault(stem(word), set()).add(name)
    return found


def kinship(asked: Term, shown: Term) -> float:
    if fit := agreement(asked, shown):
        # A letter apart is as often another word as a slip: "weight" and "height", "stack" and "stock".
        return fit if fit > NEAR_SPELLING or len(asked.stem) > 5 or asked.stem[:4] == shown.stem[:4] else 0.0
    families = _families()
    return _KIN if families.get(asked.stem, set()) & families.get(shown.stem, set()) else 0.0


def found_in(term: Term, among: Sequence[Term]) -> float:
    return max((kinship(term, each) for each in among), default=0.0)


def share(asked: Sequence[Term], among: Sequence[Term]) -> float:
    """How much of `asked` is there, from 0 to 1."""
    return sum(found_in(each, among) for each in asked) / len(asked) if asked else 0.0


def likeness(asked: str, label: str, context: str = "") -> float:
    """From 0 to 1. Every word asked must be in the label or its `context`: "customer name" is Name among customers."""
    wanted, said = telling(asked), telling(label)
    own = [each for each in wanted if found_in(each, said)]
    if not own or not all(each in own or found_in(each, telling(context)) for each in wanted):
        return 0.0
    return share(own, said) * (0.6 + 0.3 * share(said, own) + 0.1 * len(own) / len(wanted))


def best_label(asked: str, labels: Sequence[str], context: str = "") -> str | None:
    """The one label that is meant. "Name" is neither of "First name" and "Last name"."""
    scores = sorted(((likeness(asked, each, context), each) for each in dict.fromkeys(labels)), reverse=True)
    if not scores or scores[0][0] < _LEAST_LIKENESS or (scores[1:] and scores[0][0] - scores[1][0] < 0.02):
        return None
    return scores[0][1]
