"""Words to ranked elements, and the one that is meant."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from surefoot.core.errors import Refused
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold
from surefoot.grounding import weights
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.pointing import nearest_to, only_points
from surefoot.grounding.printed import printed_as
from surefoot.grounding.query import Query, read_query
from surefoot.grounding.results import results_of
from surefoot.grounding.scoring import Match as Match
from surefoot.grounding.scoring import Scorer
from surefoot.grounding.terms import terms
from surefoot.grounding.weights import LIKELY as LIKELY
from surefoot.grounding.weights import SURE as SURE
from surefoot.perception.context import described, form_of, record_of
from surefoot.perception.regions import popup_around

Wanted = Literal["any", "clickable", "field", "toggle", "file"]

_MOST_MATCHES = 10


def ground(words: str, snapshot: Snapshot, wanted: Wanted = "any") -> list[Match]:
    """Returns the ten best matches, best first."""
    matches = rank(words, snapshot, candidates(snapshot, wanted))
    return _control_first(words, matches) if wanted == "clickable" else matches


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
    return _with_tie_broken(query, matches, attended)[:_MOST_MATCHES]


def _by_words(query: Query, elements: list[Element], snapshot: Snapshot) -> list[Match]:
    title = terms(f"{snapshot.title} {next((each.text for each in snapshot.elements if each.role == 'heading'), '')}")
    results = set(results_of(snapshot)) if query.nth is not None or "record" in query.kinds else set()
    return [match for each in elements if (match := Scorer(query, each, title, each in results).best())]


def _best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda each: -each.confidence)


def _tied(matches: list[Match]) -> list[Match]:
    return [each for each in matches if matches[0].confidence - each.confidence < weights.NEAR_TIE]


def rivals(matches: list[Match]) -> list[Match]:
    """Those too close to the best to be told from it. Two links to one place, or two like buttons of one form, are one."""
    return [each for each in _tied(matches)[1:] if not _same_effect(matches[0].element, each.element)]


def choose(words: str, matches: list[Match], least: float = LIKELY) -> Match:
    """The one element that is meant. A near tie is reported, not guessed."""
    if not matches or matches[0].confidence < least:
        nearest = f"; the nearest: {', '.join(described(each.element) for each in matches[:3])}" if matches else ""
        raise Refused("not_found", f'nothing on the page is clearly "{words}"{nearest}')
    if others := rivals(matches):
        listed = ", ".join(described(each.element) for each in [matches[0], *others][:5])
        raise Refused("ambiguous", f'"{words}" could be any of: {listed}')
    return matches[0]


def _same_effect(one: Element, other: Element) -> bool:
    if one.within(other) or other.within(one):
        return True
    if href := one.attributes.get("href"):
        return href == other.attributes.get("href") and not href.endswith("#") and not href.startswith("javascript:")
    alike = one.name == other.name and one.has("submits") and other.has("submits")
    return alike and form_of(one) is form_of(other) and record_of(one) is record_of(other)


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


def _with_tie_broken(query: Query, matches: list[Match], attended: Element | None) -> list[Match]:
    """Of equals, a person means the one they point at, else the one in the menu they have opened, else the one so begun."""
    tied = [each.element for each in _tied(matches)]
    if len(tied) < 2:
        return matches
    begun = [each for each in tied if _begins_with(each, query.text)]
    favoured = (
        (nearest_to(attended, tied) if attended else [])
        or [each for each in tied if popup_around(each)]
        or (begun if len(begun) == 1 and not looks_like_commit(begun[0]) else [])
    )
    if not favoured:
        return matches
    lowered = (
        replace(each, confidence=each.confidence * weights.PASSED_OVER)
        for each in matches
        if each.element not in favoured
    )
    return _best_first([*(each for each in matches if each.element in favoured), *lowered])


def _begins_with(element: Element, words: str) -> bool:
    return fold(element.name).startswith(f"{fold(words)} ")


def _control_first(words: str, matches: list[Match]) -> list[Match]:
    """A heading or a remark is not what a click is for, if one harmless control begins with the same words."""
    best = matches[0].element if matches else None
    if not best or any(each.interactive for each in (best, *best.ancestors())) or record_of(best) or popup_around(best):
        return matches
    begun = [each for each in matches if each.element.interactive and _begins_with(each.element, words)]
    if len(begun) != 1 or begun[0].confidence < LIKELY or looks_like_commit(begun[0].element):
        return matches
    return [*begun, *(each for each in matches if begun[0].confidence - each.confidence >= weights.NEAR_TIE)]


def _at_position(query: Query, matches: list[Match], snapshot: Snapshot) -> list[Match]:
    """With "the second", the equally good matches are counted in reading order."""
    if query.nth is None or not matches or not matches[0].by_position:
        return matches
    equals = _tied(matches)
    order = {element: index for index, element in enumerate(snapshot.elements)}
    equals.sort(key=lambda each: order[each.element])
    return [equals[query.nth]] if query.nth < len(equals) else []
