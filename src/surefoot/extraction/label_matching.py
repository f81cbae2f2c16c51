"""Matches a user's words to a page's name for a column, a label or a list, allowing for synonyms and misspellings.

A term is a word with its stem. `agreement` scores two terms from 0 to 1, and gives `NEAR_SPELLING` for a likely slip.
A family is one of the lexicon's `kin_` lists of names for the same column, such as price, cost and fee.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from surefoot.core.lexicon import lexicon
from surefoot.core.text import stem
from surefoot.grounding.terms import Term, agreement, terms
from surefoot.grounding.weights import NEAR_SPELLING

_SYNONYM_SCORE = 0.85
_LEAST_LIKENESS = 0.6
_SIGNS = str.maketrans({"#": " number ", "№": " number ", "_": " "})


@lru_cache(maxsize=20_000)
def key_terms(text: str) -> tuple[Term, ...]:
    """Returns the words that carry meaning, or all of them if none does, as in a column called "To"."""
    found = terms(text.translate(_SIGNS) if len(text) < 40 else text)
    return tuple(each for each in found if not each.filler) or found


def listed(words: str) -> list[str]:
    """Returns the items of "name, email and city"."""
    return [each.strip() for each in re.split(r"[,;&]|\b(?:and|plus)\b", words, flags=re.I) if each.strip()]


@cache
def _families() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for name, family in lexicon("reading").items():
        for word in family.listed if name.startswith("kin_") else ():
            found.setdefault(stem(word), set()).add(name)
    return found


def term_similarity(asked: Term, shown: Term) -> float:
    if fit := agreement(asked, shown):
        # A letter apart is as often another word as a slip: "weight" and "height", "stack" and "stock".
        return fit if fit > NEAR_SPELLING or len(asked.stem) > 5 or asked.stem[:4] == shown.stem[:4] else 0.0
    families = _families()
    return _SYNONYM_SCORE if families.get(asked.stem, set()) & families.get(shown.stem, set()) else 0.0


def found_in(term: Term, among: Sequence[Term]) -> float:
    return max((term_similarity(term, each) for each in among), default=0.0)


def share(asked: Sequence[Term], among: Sequence[Term]) -> float:
    """Returns the share of `asked`, from 0 to 1, that is found in `among`."""
    return sum(found_in(each, among) for each in asked) / len(asked) if asked else 0.0


def likeness(asked: str, label: str, context: str = "") -> float:
    """Scores a label from 0 to 1. Each word asked must be in it or its `context`: "customer name" fits Name in
    Customers.
    """
    wanted, said = key_terms(asked), key_terms(label)
    own = [each for each in wanted if found_in(each, said)]
    if not own or not all(each in own or found_in(each, key_terms(context)) for each in wanted):
        return 0.0
    # A label scores more if it has few other words, and if few of the words asked were left to the context.
    return share(own, said) * (0.6 + 0.3 * share(said, own) + 0.1 * len(own) / len(wanted))


def best_label(asked: str, labels: Sequence[str], context: str = "") -> str | None:
    """Returns the one label that is meant, or None on a tie: "Name" is neither "First name" nor "Last name"."""
    scores = sorted(((likeness(asked, each, context), each) for each in dict.fromkeys(labels)), reverse=True)
    if not scores or scores[0][0] < _LEAST_LIKENESS or (scores[1:] and scores[0][0] - scores[1][0] < 0.02):
        return None
    return scores[0][1]
