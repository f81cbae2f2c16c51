"""Scores from 0 to 1 how well a query, such as "Delete button in Bob's row", matches one element. `find` ranks by this.

The element has several aliases (its label, placeholder, icon and so on), and the best of these matches counts:

1. The query is a whole alias, or a long one cut short.
2. The query shares words with an alias. The score grows with the share of the alias that the query covers.
3. The query shares none, but asks for the element's kind ("the checkbox") or for a result ("the second result").

In 2 and 3, the score then falls for each other word of the query that fits neither the element's kind nor the text
around it. A term is one word of the query or of an alias, and a filler is a term such as "the", which identifies nothing.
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
_LONG_NAME_WORDS = 5
_MOST_OF_NAME = 0.85
_FULL_COVERAGE = weights.SAME_STEM
"""A name has at least this coverage if the query has all its words, even if only as "orders" for "Order"."""


@dataclass(frozen=True, slots=True)
class Match:
    element: Element
    confidence: float
    why: str
    by_position: bool = False
    """This is true if an ordinal such as "second" still has to choose among such matches."""

    def __str__(self) -> str:
        return f"{described(self.element)} ({self.confidence:.2f}: {self.why})"


@dataclass(slots=True)
class Scorer:
    query: Query
    element: Element
    page_title: tuple[Term, ...]
    is_result: bool
    """This is true if the element opens a row or card of the page's main list."""

    def best(self) -> Match | None:
        """Returns the element's best match, or None if none is worth listing."""
        wants_a_cell = "cell" in self.query.kinds
        if wants_a_cell and self.element.closest("columnheader"):  # "the Price cell" is under that title, not in it
            return None
        names = aliases(self.element)
        if self.query.nth is not None:  # the 3 of an id such as box-3 does not make it "the 3rd box"
            names = [each for each in names if not each.source.endswith("attribute")]
        if wants_a_cell and (title := column_title(self.element)):
            names = [*names, Alias(title, "column", 1.0)]
        found = (*map(self._by_name, names), self._by_kind())
        listed = (each for each in found if each and each.confidence > weights.WORTH_LISTING)
        return max(listed, key=lambda each: each.confidence, default=None)

    def _by_kind(self) -> Match | None:
        kinds = self.query.kinds
        if self.is_result and kinds <= {"record"}:
            return self._weigh_each_term({}, weights.ONE_OF_THE_RESULTS, "one of the results")
        if not self.element.interactive or self.query.quoted:  # quoted words are a name, which has to match
            return None
        if "button" in kinds:  # "the Large button" may be a radio button, but "the button" alone is not
            kinds -= {"radio"}
        if kinds & kinds_of(self.element):
            return self._weigh_each_term({}, weights.KIND_ALONE, f"a {self.element.role}")
        return None

    def _by_name(self, alias: Alias) -> Match | None:
        text = self.query.text.strip("\"'“”‘’")
        if fold(alias.text) == fold(text):
            weight = 1.0 if alias.text == text else weights.OTHER_CASE
            return Match(self.element, alias.weight * weight, f"exact {alias.source}")
        if is_cut_from(text, alias.text):
            return Match(self.element, alias.weight * weights.TRIMMED_NAME, f"start of {alias.source}")
        return self._word_by_word(alias)

    def _word_by_word(self, alias: Alias) -> Match | None:
        """Scores an alias by its coverage, which is the share of its words that the query has, fillers aside."""
        query, name = self.query, terms(alias.text)
        is_worth_comparing = len(name) <= _MAX_NAME_WORDS and meet(query.terms, name)
        if not is_worth_comparing:
            return None
        is_data = alias.source in ("name", "text") and names_a_record(self.element)  # data has no synonyms or typos
        fits = [[agreement(asked, each, exact=is_data) for each in name] for asked in query.terms]
        found_in_name = {at: max(row) for at, row in enumerate(fits) if any(row)}
        found_in_query = [max(column) for column in zip(*fits, strict=True)]
        key_words = [found_in_query[at] for at, each in enumerate(name) if not each.filler] or found_in_query
        coverage = sum(key_words) / len(key_words)
        if not coverage or (coverage < 1 and are_opposites(query.text, alias.text)):
            return None
        if coverage < _MOST_OF_NAME and all(at in query.kind_words or query.terms[at].filler for at in found_in_name):
            return None  # "the Help link" shares only its kind with "Link your account"
        if len(key_words) >= _LONG_NAME_WORDS and all(key_words[:2]):  # the rest of a long name is often help text
            coverage = max(coverage, weights.START_OF_LONG_NAME)
        omitted_fillers = sum(each.filler and not found_in_query[at] for at, each in enumerate(name))
        score = alias.weight * (
            weights.PART_OF_NAME + weights.REST_OF_NAME * coverage - weights.OMITTED_FILLER * omitted_fillers
        )
        if alias.text in query.quoted:
            score += weights.QUOTED
        if coverage >= _FULL_COVERAGE:
            return self._weigh_each_term(found_in_name, score, f"same words in {alias.source}")
        has_another_word = min(found_in_name.values()) <= weights.SYNONYM  # only a near spelling agrees less
        how = "synonym or near spelling of" if has_another_word else "part of"
        return self._weigh_each_term(found_in_name, score, f"{how} {alias.source}")

    def _weigh_each_term(self, found_in_name: dict[int, float], score: float, why: str) -> Match:
        """Multiplies the score by a weight for each term of the query.

        `found_in_name` maps the index of each term that the alias has to how well the two words agree.
        """
        query, reasons = self.query, [why]
        for at, term in enumerate(query.terms):
            if at in found_in_name:
                score *= 1.0 if term.filler else sqrt(found_in_name[at])
            elif at == query.nth_word:
                reasons.append("position")
            elif at in query.kind_words:
                score *= self._kind_weight(term)
            elif not term.filler:
                fit, source = self._match_surroundings(term)
                score *= fit or (weights.VAGUE_PLACE if self._is_a_vague_place(at) else weights.UNEXPLAINED)
                if fit and source not in reasons:
                    reasons.append(source)
        if "row" in reasons and not self._names_a_whole_cell():  # "Bob" fits Bob's row better than Bob Smith's
            score *= weights.PART_OF_A_CELL
        by_position = query.nth_word is not None and query.nth_word not in found_in_name  # unlike in "First name"
        return Match(self.element, score, ", ".join(reasons), by_position=by_position)

    def _is_a_vague_place(self, at: int) -> bool:
        """Returns whether the term is one that pages seldom print, as "sidebar" is, or "post" in "Like the post by Ada"."""
        term, *following = self.query.terms[at : at + 2]
        precedes_by = at > 0 and [each.word for each in following] == ["by"]
        return term.word in lexicon("targets")["place"] or (precedes_by and record_of(self.element) is not None)

    def _names_a_whole_cell(self) -> bool:
        query_stems, record = {each.stem for each in self.query.terms}, record_of(self.element)
        others = cell_texts(record) - {self.element.name} if record else ()
        return any(query_stems.issuperset(each.stem for each in terms(cell)) for cell in others if terms(cell))

    def _kind_weight(self, kind_word: Term) -> float:
        """Returns 1 for the right kind. A wrong one costs least among things that are clicked, since they look alike."""
        if self.query.kinds & kinds_of(self.element) or self.is_result or kind_word.word == "cell":
            return 1.0  # a result or a cell may be an element of any kind
        if self.element.is_field:
            return weights.TOGGLE_OF_OTHER_KIND if self.element.is_toggle else weights.OTHER_KIND
        wants_a_click = self.query.kinds & {"button", "link", "tab", "record"} or "option" in self.query.text
        return weights.LIKE_KIND if wants_a_click else weights.OTHER_KIND

    def _match_surroundings(self, term: Term) -> tuple[float, str]:
        """Returns how well the term matches the nearest text that has it, and where that is, such as "row" or "heading"."""
        for near in surroundings(self.element):
            if fit := max(agreement(term, each, near.exact) for each in near.terms):
                return near.weight * sqrt(fit), near.source
        is_in_the_title = any(agreement(term, each) for each in self.page_title)
        return (weights.VALUE_OR_TITLE, "page") if is_in_the_title else (0.0, "")
