"""Answers from prose: the one sentence that has the question's words and the kind of thing that it asks for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.extraction.answers import kinds
from surefoot.extraction.answers.matching import same_value
from surefoot.extraction.answers.question import Question
from surefoot.extraction.answers.subject import page_subject
from surefoot.extraction.answers.tabular import Reply
from surefoot.extraction.choose import Unfit, tables_of
from surefoot.extraction.label_matching import found_in
from surefoot.extraction.text import joined, parts, runs
from surefoot.grounding.terms import are_opposites, terms
from surefoot.models.embedder import embedder
from surefoot.perception.context import heading_of

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|No|Ms)\.)\s+(?=[A-Z£$€\d])")
_CLAUSE_END = re.compile(r";\s+|,\s+(?!\d{4})(?:and |but |while |or )?|\s+(?:and|but|while|whereas)\s+")
_LONGEST_ANSWER = 300
_LEAST_SIMILARITY = 0.5
_CLEAR_LEAD = 0.15
_REFERS_BACK = re.compile(r"(?:It|This|They)\b")
_CAPITALISED = re.compile(r"(?<=[^:]\s)[A-Z][a-z]+\b|^[A-Z][a-z]+(?= [A-Z])")
_PLACE = re.compile(r"\b(?:in|at|on|from|to|behind|opposite|near|beside) (?:the \w|our \w|[A-Z]|\d+ [A-Z])")


@dataclass(frozen=True)
class _Sentence:
    text: str
    earlier: str
    """The sentence before it in its paragraph, which its "it" or "their" may point to."""
    title: str
    """The heading, or the fold's own title, that it stands under."""


def is_title(element: Element) -> bool:
    """A heading, or what opens a folded section."""
    folds = element.has("expanded") or element.has("collapsed") or element.role in ("tab", "term")
    return element.role == "heading" or folds or (element.role == "button" and element.box.width > 300)


def _sentences(page: Snapshot) -> Iterator[_Sentence]:
    root = page.modal or page.root
    rows = {each for table in tables_of(root) if table.headed for each in table.element.walk()}
    title = ""
    for run in runs(each for each in parts(root) if each not in rows and not each.closest("navigation", "tablist")):
        text = joined(run)
        if (
            all(is_title(each) or each.closest("heading", "term") or each.has("bold") for each in run)
            and len(text) < 120
        ):
            title = text
        elif any(each.role == "text" and not each.has("label") for each in run) and not any(
            each.is_field for each in run
        ):
            said = _SENTENCE_END.split(text)
            for at, each in enumerate(said):
                if len(each.split()) > 2 and not each.endswith("?"):
                    yield _Sentence(each, " ".join(said[max(0, at - 1) : at]), title or heading_of(run[0]))


def _held(question: Question, text: str) -> set[int]:
    """Which of the question's words the text has."""
    shown = terms(text)

    def holds(at: int) -> bool:
        term = question.terms[at]
        if at in question.exact:
            return any(same_value(term, each, exact=True) for each in shown)
        return found_in(term, shown) > 0

    return set(filter(holds, question.needed))


def reply_from_prose(question: Question, page: Snapshot) -> Reply:
    if question.form == "list" or question.bounds or "truth" in question.kinds:
        raise Unfit("prose does not answer such a question")
    named = [kind for at in sorted(question.needed) if (kind := kinds.kind_named(question.said[at]))]
    expected = list(question.kinds) or named[-1:]
    about = _held(question, page_subject(page))
    fitting = [each for each in _sentences(page) if all(_has_a(kind, each.text, question) for kind in expected)]
    scores = {each: score for each in fitting if (score := _score(question, each, about, bool(expected), page))}
    best = {each.text: each for each in scores if scores[each] == max(scores.values())}
    if len(best) != 1:
        raise Unfit(f"{len(best)} sentences fit equally" if best else "no sentence has all of the question's words")
    sentence = best.popitem()[1]
    text = _clause(question, sentence.text, expected)
    if len(text) > _LONGEST_ANSWER or are_opposites(question.phrase(question.needed), text):
        raise Unfit("the sentence that fits is not a plain answer")
    return Reply(text, f'a sentence under "{sentence.title}"' if sentence.title else "a sentence of the page")


def _score(question: Question, sentence: _Sentence, about: set[int], expects: bool, page: Snapshot) -> int:
    """0 unless the sentence, its title and its page account for every word between them."""
    said, text = question.said, sentence.text
    if question.form == "count" and not _counts(question, text):
        return 0
    shown = {at for at in question.needed if (kind := kinds.kind_named(said[at])) and kinds.is_a(kind, text)}
    shown |= {at for at in question.needed if kinds.has_unit(said[at], text) or (expects and said[at] == "number")}
    own, titled = _held(question, text), _held(question, sentence.title)
    left = question.needed - own - titled - about - shown - _held(question, sentence.earlier)
    # What is true of the whole page picks no sentence out, unless a figure is sought and the sentence is about the same thing.
    is_pointed = (own | titled) - about or own or (shown and _REFERS_BACK.match(text)) if expects else own - about
    if not expects and len(question.needed) == 1 and not _defines(question, text):
        return 0
    if not is_pointed or (left and not (len(own) > 1 and _means(question, left, sentence.title, page))):
        return 0
    return 1 + 2 * len(own) + len(titled - own)


def _defines(question: Question, text: str) -> bool:
    """With one word to go by, "The deadline is Friday" answers, and "Ask us about the deadline" only mentions."""
    subject, *rest = re.split(r":|\b(?:is|are|was|were)\b", text, maxsplit=1)
    return bool(rest and _held(question, subject))


def _has_a(kind: str, text: str, question: Question) -> bool:
    """What the question itself gave is no answer. "How much" may ask for any figure, unless it is about paying."""
    if kind in ("person", "place"):
        names = [
            each
            for each in _CAPITALISED.findall(text)
            if each.lower() not in question.said and not kinds.is_a("date", each)
        ]
        return bool(names) if kind == "person" else _PLACE.search(text) is not None
    of_money = any(kinds.kind_named(each) == "money" for each in question.said)
    without_given = " ".join(each.word for each in terms(text) if each.word not in question.said)
    found = kinds.is_a("number" if kind == "money" and not of_money else kind, text)
    return found and (kind not in ("number", "code") or kinds.is_a("number", without_given))


def _counts(question: Question, text: str) -> bool:
    """For "how many rooms", a figure must stand just before "rooms"."""
    start = next((run.stop for run in question.places_of("counting")), 0)
    things = [question.terms[at] for at in range(start, min(start + 2, len(question.terms))) if at in question.needed]
    shown = terms(text)
    return any(kinds.has_unit(each.word, text) for each in things) or any(
        kinds.is_a("number", each.word) and any(found_in(thing, shown[at + 1 : at + 4]) for thing in things)
        for at, each in enumerate(shown)
    )


def _means(question: Question, left: frozenset[int], title: str, page: Snapshot) -> bool:
    """Whether the words left over say in other words what the section's title says, and not what another's does."""
    others = {each.text for each in page.elements if is_title(each) and each.text} - {title}
    phrase = question.phrase(left)
    negated = lexicon("questions")["negation"].occurs_in(phrase)
    if negated or left & question.exact or len(others) < 2 or are_opposites(phrase, title) or not (model := embedder()):
        return False
    own, *rest = model.similarities(phrase, [title, *others])
    return own >= _LEAST_SIMILARITY and own - max(rest) >= _CLEAR_LEAD


def _clause(question: Question, text: str, expected: list[str]) -> str:
    """Of "Adults pay £5 and children £3", only the part that was asked about."""
    kind = next((each for each in expected if each not in ("person", "place")), "")
    clauses = [each for each in _CLAUSE_END.split(text) if kind and kinds.is_a(kind, each)]
    if len(clauses) < 2 or len(expected) > 1 or (question.breaks - {len(question.terms)} and "and" in question.said):
        return text
    held = [_held(question, each) for each in clauses]
    # The first clause often has the words that all share, so a word found only in a later one decides.
    later = [at for at in range(1, len(clauses)) if held[at] - held[0]]
    if len(later) > 1 or not (later or held[0]):
        raise Unfit("the sentence that fits has several figures")
    return clauses[later[0] if later else 0].strip(" .")
