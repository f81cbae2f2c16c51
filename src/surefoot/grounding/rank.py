"""Ranks a page's elements by how well they match some words, for `find` and for suggestions. No step acts on a ranking."""

from __future__ import annotations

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

_MAX_MATCHES = 10


def ground(words: str, snapshot: Snapshot, wanted: Wanted = "any") -> list[Match]:
    """Returns the ten best matches, best first."""
    query, elements, attended = read_query(words), candidates(snapshot, wanted), snapshot.attended
    if attended and attended in elements and only_points(query, attended):
        return [Match(attended, weights.POINTED_AT, "under the pointer")]
    printed = [Match(each, 1.0, "exact description") for each in printed_as(query.text, elements)]
    matches = [_with_penalties(each, snapshot) for each in printed or _by_words(query, elements, snapshot)]
    matches.sort(key=lambda each: -each.confidence)
    return _at_position(query, matches, snapshot)[:_MAX_MATCHES]


def candidates(snapshot: Snapshot, wanted: Wanted) -> list[Element]:
    """Returns the elements that can be a target of the wanted kind."""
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


def _by_words(query: Query, elements: list[Element], snapshot: Snapshot) -> list[Match]:
    title = terms(f"{snapshot.title} {next((each.text for each in snapshot.elements if each.role == 'heading'), '')}")
    results = set(results_of(snapshot)) if query.nth is not None or "record" in query.kinds else set()
    return [match for each in elements if (match := Scorer(query, each, title, each in results).best())]


def _with_penalties(match: Match, snapshot: Snapshot) -> Match:
    """Lowers the confidence of an element that is not interactive, is disabled, or is hidden behind a modal or until hover."""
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
    """Applies an ordinal such as "the second", by counting the equally good matches in reading order."""
    if query.nth is None or not matches or not matches[0].by_position:
        return matches
    equals = [each for each in matches if matches[0].confidence - each.confidence < weights.NEAR_TIE]
    order = {element: index for index, element in enumerate(snapshot.elements)}
    equals.sort(key=lambda each: order[each.element])
    return [equals[query.nth]] if query.nth < len(equals) else []
