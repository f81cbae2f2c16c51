"""Scores how well a query matches one element, for the ranking in `rank.py`.

The score starts from how much of the element's name the query covers. It falls for each word of the query that the
element's name, kind and surroundings do not explain.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import fold
from surefoot.grounding import weights
from surefoot.grounding.names import is_cut_from
from surefoot.grounding.profile import Alias, aliases, names_a_record, surroundings
from surefoot.grounding.query import Query, kinds_of
from surefoot.grounding.terms import Term, agreement, are_opposites, meet, terms
from surefoot.perception.columns import column_title
from surefoot.perception.context import described
from surefoot.perception.records import cell_texts, record_of

_MAX_NAME_WORDS = 40


@dataclass(frozen=True, slots=True)
class Match:
    element: Element
    confidence: float
    why: str
    by_position: bool = False
    """This is true if an ordinal such as "second" still has to choose among such matches."""

    def __str__(self) -> str:
        return f"{described(self.element)} ({self.confidence:.2f}: {self.why})"


class Scorer:
    def __init__(self, query: Query, element: Element, title: tuple[Term, ...], is_result: bool) -> None:
        self.query = query
        self.element = element
        self.title = title
        self.is_result = is_result

    def best(self) -> Match | None:
        """Returns the best match over all the element's names, or None if none is worth listing."""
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
            found.append(self._explain({}, weights.ONE_OF_THE_RESULTS, "one of the results"))
        elif (
            self.element.interactive
            and not self.query.quoted
            and (self.query.kinds - ({"radio"} if "button" in self.query.kinds else set())) & kinds_of(self.element)
        ):
            found.append(self._explain({}, weights.KIND_ALONE, f"a {self.element.role}"))
        return max(
            (each for each in found if each.confidence > weights.WORTH_LISTING),
            key=lambda each: each.confidence,
            default=None,
        )

    def _by_name(self, alias: Alias) -> Match | None:
        text = self.query.text.strip("\"'“”‘’")
        if fold(alias.text) == fold(text):
            weight = 1.0 if alias.text == text else weights.OTHER_CASE
            return Match(self.element, alias.weight * weight, f"exact {alias.source}")
        if is_cut_from(text, alias.text):
            return Match(self.element, alias.weight * weights.TRIMMED_NAME, f"start of {alias.source}")
        return self._word_by_word(alias)

    def _word_by_word(self, alias: Alias) -> Match | None:
        """Scores a partial match. `recall` is the share of the name in the query; `named` scores each query term in the name."""
        query = self.query
        shown = terms(alias.text)
        if len(shown) > _MAX_NAME_WORDS or not meet(query.terms, shown):
            return None
        exact = alias.source in ("name", "text") and names_a_record(self.element)
        table = [[agreement(asked, each, exact) for each in shown] for asked in query.terms]
        named = {at: max(row) for at, row in enumerate(table) if any(row)}
        significant = [at for at, each in enumerate(shown) if not each.filler] or range(len(shown))
        recall = sum(max(row[at] for row in table) for at in significant) / len(significant)
        if not recall or (recall < 1 and are_opposites(query.text, alias.text)):
            return None
        if recall < weights.MOST_OF_NAME and all(at in query.kind_words or query.terms[at].filler for at in named):
            return None
        if len(significant) > 4 and all(any(row[at] for row in table) for at in significant[:2]):
            recall = max(recall, weights.START_OF_LONG_NAME)
        omitted_fillers = sum(each.filler and not any(row[at] for row in table) for at, each in enumerate(shown))
        strength = alias.weight * (
            weights.PART_OF_NAME + weights.REST_OF_NAME * recall - weights.OMITTED_FILLER * omitted_fillers
        )
        if alias.text in query.quoted:
            strength += weights.QUOTED
        how = (
            "same words in"
            if recall >= weights.SAME_STEM
            else "synonym or near spelling of"
            if min(named.values()) <= weights.SYNONYM
            else "part of"
        )
        return self._explain(named, strength, f"{how} {alias.source}")

    def _explain(self, named: dict[int, float], strength: float, why: str) -> Match:
        """Scales `strength` by how well the query's remaining words fit the element's kind and surroundings."""
        query, reasons = self.query, [why]
        places = lexicon("targets")["place"]
        for at, term in enumerate(query.terms):
            if at in named:
                strength *= 1.0 if term.filler else sqrt(named[at])
            elif at == query.nth_word:
                reasons.append("position")
            elif at in query.kind_words:
                fits = query.kinds & kinds_of(self.element) or self.is_result or term.word == "cell"
                strength *= 1.0 if fits else self._wrong_kind_weight()
            elif not term.filler:
                fit, source = self._match_surroundings(term)
                precedes_by = [each.word for each in query.terms[at + 1 : at + 2]] == ["by"] and record_of(self.element)
                strength *= fit or (
                    weights.VAGUE_PLACE if term.word in places or (precedes_by and at) else weights.UNEXPLAINED
                )
                reasons += [source] if fit and source not in reasons else []
        if "row" in reasons and not self._names_a_whole_cell():
            strength *= weights.PART_OF_A_CELL
        is_counted = query.nth_word is not None and query.nth_word not in named
        return Match(self.element, strength, ", ".join(reasons), by_position=is_counted)

    def _names_a_whole_cell(self) -> bool:
        query_stems, record = {each.stem for each in self.query.terms}, record_of(self.element)
        others = cell_texts(record) - {self.element.name} if record else ()
        return any(query_stems.issuperset(each.stem for each in terms(cell)) for cell in others if terms(cell))

    def _wrong_kind_weight(self) -> float:
        if self.element.is_field:
            return weights.TOGGLE_OF_OTHER_KIND if self.element.is_toggle else weights.OTHER_KIND
        is_pressed = self.query.kinds & {"button", "link", "tab", "record"} or "option" in self.query.text
        return weights.LIKE_KIND if is_pressed else weights.OTHER_KIND

    def _match_surroundings(self, term: Term) -> tuple[float, str]:
        """Returns how well the term matches the text around the element, and where it matched."""
        for near in surroundings(self.element):
            if fit := max(agreement(term, each, near.exact) for each in near.terms):
                return near.weight * sqrt(fit), near.source
        return (weights.VALUE_OR_TITLE, "page") if any(agreement(term, each) for each in self.title) else (0.0, "")
