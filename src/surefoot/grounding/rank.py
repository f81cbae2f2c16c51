"""Words to ranked elements. Every word of the request must be explained by an element's name, kind or place."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold
from surefoot.grounding.pointing import nearest_to, only_points
from surefoot.grounding.profile import Alias, aliases, names_a_record, surroundings
from surefoot.grounding.query import Query, kinds_of, read_query
from surefoot.grounding.results import results_of
from surefoot.grounding.terms import Term, agreement, are_opposites, meet, terms
from surefoot.models.embedder import embedder
from surefoot.perception.context import cell_texts, column_title, described, form_of, record_of

Wanted = Literal["any", "clickable", "field", "toggle", "file"]

LIKELY = 0.6
"""Enough to act on."""
SURE = 0.7
"""Enough for a control that commits."""
_NEAR_TIE = 0.03
_MOST_MATCHES = 10
_LEAST_SIMILARITY = 0.5


@dataclass(frozen=True, slots=True)
class Match:
    element: Element
    confidence: float
    why: str
    by_meaning: bool = False
    """Found by similarity alone, which confuses opposites and so may never pick a commit."""

    def __str__(self) -> str:
        return f"{described(self.element)} ({self.confidence:.2f}: {self.why})"


def ground(words: str, snapshot: Snapshot, wanted: Wanted = "any", *, meaning: bool = True) -> list[Match]:
    """The best ten. The sentence embedder is loaded only if `meaning` is allowed and words alone do not decide."""
    return rank(words, snapshot, candidates(snapshot, wanted), meaning=meaning)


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


def rank(words: str, snapshot: Snapshot, among: Iterable[Element], *, meaning: bool = False) -> list[Match]:
    query, elements = read_query(words), list(among)
    title = terms(f"{snapshot.title} {next((each.text for each in snapshot.elements if each.role == 'heading'), '')}")
    results = set(results_of(snapshot)) if query.nth is not None or "record" in query.kinds else set()
    scored = (_Scorer(query, each, title, each in results).best() for each in elements)
    matches = [_weighed(each, snapshot) for each in scored if each]
    if meaning and all(each.confidence < LIKELY for each in matches):
        matches += (_weighed(each, snapshot) for each in _by_meaning(query, elements, snapshot))
    matches.sort(key=lambda each: -each.confidence)
    matches = _at_position(query, matches, snapshot)
    return (_as_pointed(query, matches, elements, snapshot.attended) if snapshot.attended else matches)[:_MOST_MATCHES]


def rivals(matches: list[Match]) -> list[Match]:
    """Those too close to the best to be told from it. Two links to one place, or two like buttons of one form, are one."""
    return [
        each
        for each in matches[1:]
        if matches[0].confidence - each.confidence < _NEAR_TIE and not _same_effect(matches[0].element, each.element)
    ]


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
    weight = 1.0 if element.interactive else 0.85
    if snapshot.behind_modal(element):
        weight *= 0.8
    if element.has("disabled"):
        weight *= 0.96
    return replace(match, confidence=round(match.confidence * weight, 3))


def _as_pointed(query: Query, matches: list[Match], among: list[Element], attended: Element) -> list[Match]:
    if attended in among and only_points(query, attended):
        return [Match(attended, 0.9, "the one that is meant")]
    tied = [each.element for each in matches if matches[0].confidence - each.confidence < _NEAR_TIE]
    if not (favoured := nearest_to(attended, tied)):
        return matches
    lowered = (
        each if each.element in favoured else replace(each, confidence=each.confidence * 0.9) for each in matches
    )
    return sorted(lowered, key=lambda each: -each.confidence)


def _at_position(query: Query, matches: list[Match], snapshot: Snapshot) -> list[Match]:
    """With "the second", the equally good matches are counted in reading order."""
    if query.nth is None or not matches or "position" not in matches[0].why:
        return matches
    equals = [each for each in matches if matches[0].confidence - each.confidence < 0.04]
    order = {element: index for index, element in enumerate(snapshot.elements)}
    equals.sort(key=lambda each: order[each.element])
    return [equals[query.nth]] if query.nth < len(equals) else []


class _Scorer:
    def __init__(self, query: Query, element: Element, title: tuple[Term, ...], is_result: bool) -> None:
        self.query = query
        self.element = element
        self.title = title
        self.is_result = is_result

    def best(self) -> Match | None:
        if "cell" in self.query.kinds and self.element.closest("columnheader"):
            return None
        # The 3 of an id such as box-3 is not the third box.
        named = (
            each for each in aliases(self.element) if self.query.nth is None or not each.source.endswith("attribute")
        )
        found = [match for alias in named if (match := self._by_name(alias))]
        if "cell" in self.query.kinds and (title := column_title(self.element)):
            found += filter(None, [self._by_name(Alias(title, "column", 1.0))])
        if self.is_result and not self.query.kinds - {"record"}:
            found.append(self._explain({}, 0.9, "one of the results"))
        elif (
            self.element.interactive
            and not self.query.quoted
            and (self.query.kinds - ({"radio"} if "button" in self.query.kinds else set())) & kinds_of(self.element)
        ):
            found.append(self._explain({}, 0.76, f"a {self.element.role}"))
        return max((each for each in found if each.confidence > 0.2), key=lambda each: each.confidence, default=None)

    def _by_name(self, alias: Alias) -> Match | None:
        query = self.query
        if fold(alias.text) == fold(query.text.strip("\"'“”‘’")):
            same_case = alias.text == query.text.strip("\"'“”‘’")
            return Match(self.element, alias.weight * (1.0 if same_case else 0.965), f"exact {alias.source}")
        shown = terms(alias.text)
        if len(shown) > 40 or not meet(query.terms, shown):
            return None
        exact = alias.source in ("name", "text") and names_a_record(self.element)
        table = [[agreement(asked, each, exact) for each in shown] for asked in query.terms]
        named = {at: max(row) for at, row in enumerate(table) if any(row)}
        telling = [at for at, each in enumerate(shown) if not each.filler] or range(len(shown))
        recall = sum(max(row[at] for row in table) for at in telling) / len(telling)
        if not recall or (recall < 1 and are_opposites(query.text, alias.text)):
            return None
        if recall < 0.85 and all(at in query.kind_words or query.terms[at].filler for at in named):
            return None
        if len(telling) > 4 and all(any(row[at] for row in table) for at in telling[:2]):
            recall = max(recall, 0.75)  # a long name is usually a short one with its help text run on
        unsaid = sum(each.filler and not any(row[at] for row in table) for at, each in enumerate(shown))
        strength = alias.weight * (0.66 + 0.3 * recall - 0.01 * unsaid)
        if alias.text in query.quoted:
            strength += 0.035
        how = (
            "same words in"
            if recall > 0.94
            else "synonym or near spelling of"
            if min(named.values()) < 0.9
            else "part of"
        )
        return self._explain(named, strength, f"{how} {alias.source}")

    def _explain(self, named: dict[int, float], strength: float, why: str) -> Match:
        """Scales `strength` by how well the words that the name left over fit the element's kind and place."""
        query, reasons = self.query, [why]
        places = lexicon("targets")["place"]
        for at, term in enumerate(query.terms):
            if at in named:
                strength *= 1.0 if term.filler else named[at] ** 0.5
            elif at == query.nth_word:
                reasons.append("position")
            elif at in query.kind_words:
                fits = query.kinds & kinds_of(self.element) or self.is_result or term.word == "cell"
                strength *= (
                    1.0
                    if fits
                    else 0.88
                    if self.element.is_toggle
                    else 0.7
                    if self.element.is_field
                    else self._other_kind()
                )
            elif not term.filler:
                fit, source = self._around(term)
                is_someones = [each.word for each in query.terms[at + 1 : at + 2]] == ["by"] and record_of(self.element)
                strength *= fit or (0.94 if term.word in places or (is_someones and at) else 0.55)
                reasons += [source] if fit and source not in reasons else []
        if "row" in reasons and not self._names_a_whole_cell():
            strength *= 0.95  # "Nordpack" is sooner Nordpack than Nordpack UK
        return Match(self.element, strength, ", ".join(reasons))

    def _names_a_whole_cell(self) -> bool:
        said, record = {each.stem for each in self.query.terms}, record_of(self.element)
        others = cell_texts(record) - {self.element.name} if record else ()
        return any(said.issuperset(each.stem for each in terms(cell)) for cell in others if terms(cell))

    def _other_kind(self) -> float:
        return 0.93 if self.query.kinds & {"button", "link", "tab", "record"} or "option" in self.query.text else 0.7

    def _around(self, term: Term) -> tuple[float, str]:
        for near in surroundings(self.element):
            if fit := max(agreement(term, each, near.exact) for each in near.terms):
                return near.weight * fit**0.5, near.source
        return (0.9, "page") if any(agreement(term, each) for each in self.title) else (0.0, "")


def _by_meaning(query: Query, elements: list[Element], snapshot: Snapshot) -> list[Match]:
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
        Match(
            each, min(SURE - 0.01, LIKELY + (similarity - _LEAST_SIMILARITY) * 0.35), "similar meaning", by_meaning=True
        )
        for each, similarity in zip(labelled, similarities, strict=True)
        if similarity >= _LEAST_SIMILARITY and len(said) <= len(each.name.split()) + 1
    ]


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
