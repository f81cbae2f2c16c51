"""Ranking elements by how like some words they are, for `find` and for suggestions. No step acts on a rank."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding import weights
from surefoot.grounding.pointing import only_points
from surefoot.grounding.printed import printed_as
from surefoot.grounding.query import Query, read_query
from surefoot.grounding.results import results_of
from surefoot.grounding.scoring import Match as Match
from surefoot.grounding.scoring import Scorer
from surefoot.grounding.terms import terms
from surefoot.grounding.weights import LIKELY as LIKELY
from surefoot.grounding.weights import SURE as SURE

Wanted = Literal["any", "clickable", "field", "toggle", "file"]

_MOST_MATCHES = 10


def ground(words: str, snapshot: Snapshot, wanted: Wanted = "any") -> list[Match]:
    """Returns the ten best matches, best first."""
    return rank(words, snapshot, candidates(snapshot, wanted))


def candidates(snapshot: Snapshot, wanted: Wanted) -> list[Element]:
    match wanted:
        case "field":
            return snapshot.fields
        case "toggle":
            return [each for each in snapshot.controls if each.is_toggle or each.role == "button"]
        case "file":
            return [each for each in snapshot.controls if each.is_file or not each.is_field]
    longest = 80 if wanted == "clickable" else 300
    return [
        each
        for each in snapshot.elements
        if each.interactive
        or (0 < len(each.name) <= longest and not each.has("label") and (wanted == "any" or not each.children))
    ]


def rank(words: str, snapshot: Snapshot, among: Iterable[Element]) -> list[Match]:
    query, elements = read_query(words), list(among)
    printed = [Match(each, 1.0, "exact description") for each in printed_as(query.text, elements)]
    matches = [_weighed(each, snapshot) for each in printed or _by_words(query, elements, snapshot)]
    matches = _at_position(query, _best_first(matches), snapshot)
    attended = snapshot.attended
    if attended and attended in elements and only_points(query, attended):
        return [Match(attended, weights.POINTED_AT, "the one that is meant")]
    return matches[:_MOST_MATCHES]


def _by_words(query: Query, elements: list[Element], snapshot: Snapshot) -> list[Match]:
    title = terms(f"{snapshot.title} {next((each.text for each in snapshot.elements if each.role == 'heading'), '')}")
    results = set(results_of(snapshot)) if query.nth is not None or "record" in query.kinds else set()
    return [match for each in elements if (match := Scorer(query, each, title, each in results).best())]


def _best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda each: -each.confidence)


def _tied(matches: list[Match]) -> list[Match]:
    return [each for each in matches if matches[0].confidence - each.confidence < weights.NEAR_TIE]


def _weighed(match: Match, snapshot: Snapshot) -> Match:
    element = match.element
    is_a_container = element.children and element.role != "heading"
    weight = 1.0 if element.interactive else weights.CONTAINER if is_a_container else weights.INERT
    if snapshot.behind_modal(element):
        weight *= weights.BEHIND_A_DIALOG
    if element.has("on_hover"):
        weight *= weights.SHOWN_ON_HOVER
    if element.has("disabled"):
        weight *= weights.DISABLED
    return replace(match, confidence=round(match.confidence * weight, 3))


def _at_position(query: Query, matches: list[Match], snapshot: Snapshot) -> list[Match]:
    """With "the second", the equally good matches are counted in reading order."""
    if query.nth is None or not matches or not matches[0].by_position:
        return matches
    equals = _tied(matches)
    order = {element: index for index, element in enumerate(snapshot.elements)}
    equals.sort(key=lambda each: order[each.element])
    return [equals[query.nth]] if query.nth < len(equals) else []
