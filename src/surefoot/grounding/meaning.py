"""Labels that mean what was asked in other words, by a sentence embedder."""

from __future__ import annotations

from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding import weights
from surefoot.grounding.profile import names_a_record
from surefoot.grounding.query import Query
from surefoot.grounding.scoring import Match
from surefoot.grounding.terms import Term, are_opposites, terms
from surefoot.models.embedder import embedder


def by_meaning(query: Query, elements: list[Element], snapshot: Snapshot) -> list[Match]:
    said = [term for at, term in enumerate(query.terms) if not term.filler and at not in query.kind_words]
    asked = " ".join(term.word for term in said)
    labelled = [each for each in elements if each.interactive and 0 < len(each.name) <= 60 and not _is_data(each)]
    labelled = [each for each in labelled[:400] if not (are_opposites(asked, each.name) or _differs(said, each))]
    # Words that the page itself uses mean what it uses them for, and are no other way of saying some other label.
    is_on_the_page = any(_says_all_of(said, each.name) for each in snapshot.elements if 0 < len(each.name) <= 60)
    if is_on_the_page or not (asked.replace(" ", "").isalpha() and labelled and (model := embedder())):
        return []
    similarities = model.similarities(asked, [each.name for each in labelled])
    return [
        Match(each, _confidence(similarity), "similar meaning", by_meaning=True)
        for each, similarity in zip(labelled, similarities, strict=True)
        if similarity >= weights.LEAST_SIMILARITY and len(said) <= len(each.name.split()) + 1
    ]


def _confidence(similarity: float) -> float:
    earned = (similarity - weights.LEAST_SIMILARITY) * weights.PER_SIMILARITY
    return min(weights.MOST_BY_MEANING, weights.LIKELY + earned)


def _is_data(element: Element) -> bool:
    return (
        names_a_record(element) or element.role == "option" or (element.role == "link" and bool(element.closest("row")))
    )


def _differs(said: list[Term], element: Element) -> bool:
    """A title is not a description: each is listed with its own synonyms."""
    senses = [{sense for each in side for sense in each.senses} for side in (said, terms(element.name))]
    return element.is_field and all(senses) and senses[0].isdisjoint(senses[1])


def _says_all_of(said: list[Term], label: str) -> bool:
    shown = [each for each in terms(label) if not each.filler]
    covered = all(any(asked.stem == each.stem for asked in said) for each in shown)
    return covered and len(shown) * 2 >= len(said) > 0
