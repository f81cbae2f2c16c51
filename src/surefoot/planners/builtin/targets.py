"""Grounding with a memory: a tie goes to what has just appeared, or to what is near the work in hand."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import fold, mentions
from surefoot.grounding.commits import looks_destructive, looks_like_commit
from surefoot.grounding.profile import aliases, is_a_sentence, shown_in
from surefoot.grounding.query import read_query
from surefoot.grounding.rank import LIKELY, Match, rank, rivals
from surefoot.grounding.results import main_records
from surefoot.grounding.terms import meet, terms
from surefoot.perception.context import column_title, described, form_of, record_of
from surefoot.perception.refs import REF
from surefoot.planners.builtin.facts import facts_in
from surefoot.planners.builtin.literals import masked, unquoted
from surefoot.planners.builtin.moves import Situation
from surefoot.planners.builtin.records import best_records

REASON = re.compile(
    r"\s+(?:so that|so it|in order to|to (?=[a-z]+ (?:it|them|all|the|a|an|your|my)\b)"
    r"|to (?=(?:open|show|see|reveal|load|expand|get|go|bring|start|edit|add|create|continue|move on|view|close)\b)).*"
)
_PURPOSE = re.compile(rf"{REASON.pattern}|\s+(?:until|which|that (?!says|reads)|\().*")
_WHOSE = re.compile(r"\s(?:in|on|from|for|under|beside|next to)\s")
_WHERE = re.compile(r"\s(?:(?:in|on|at|from|inside) (?=the\b)|(?:under|beside|next to|near|below|above)\b)")
_MORE_OF_THE_NAME = re.compile(
    r" (?!(?:button|link|tab|box|field|icon|menu|option|that|at|in|on|to|for|from|of)\b)[a-z]"
)
_SITE_FRAME = ("navigation", "banner", "contentinfo", "complementary")


@dataclass(frozen=True)
class Found:
    element: Element
    confidence: float
    doubt: str = ""


def find(
    words: str, now: Situation, among: Iterable[Element], *, place: str = "", meaning: bool = False
) -> Found | None:
    """The element that the words most likely mean. They are tried with and without their place and their purpose."""
    elements = [each for each in among if each.interactive or not is_a_sentence(each.name)]
    if ref := REF.search(masked(words)):
        is_only_a_ref = all(each.filler for each in terms(words.replace(ref[0], "")))
        return next((Found(each, 1.0) for each in elements if each.ref == ref[0] and is_only_a_ref), None)
    elements = _named_by_the_head(words, elements)
    said, purpose = f"{words} {place}".strip(), _PURPOSE.search(masked(words))
    wordings = {said: 1.0}
    if purpose and purpose.start():
        words = words[: purpose.start()]
        wordings[f"{words} {place}".strip()] = 0.93
    named = [each for each in elements if _is_named(each, words)] if place and not meaning else elements
    found = [each for wording, weight in wordings.items() if (each := _best(wording, weight, now, named, meaning))]
    best = max(found, key=lambda each: each.confidence - 0.2 * bool(each.doubt), default=None)
    if best and best.confidence >= LIKELY:
        return best
    if not place and (where := _WHERE.search(masked(words))):
        words, place = words[: where.start()], words[where.start() :]
    return (
        (place and _wherever(words, place, now, elements))
        or (meaning and _by_its_name_alone(said, now, elements))
        or best
    )


def _named_by_the_head(words: str, elements: list[Element]) -> list[Element]:
    """Where a control is called Edit, "Edit on the reply by Ada" is not the control called "Post reply"."""
    where = _WHOSE.search(masked(words))
    head = fold(unquoted(words[: where.start()].removeprefix("the "))) if where else ""
    head = re.sub(r" (?:button|link|icon)$", "", head)
    is_a_name = bool(head) and any(each.interactive and fold(each.name) == head for each in elements)
    return [each for each in elements if _is_named(each, head)] if is_a_name else elements


def _is_named(element: Element, words: str) -> bool:
    """In "under Categories pick Finishes", the link called Categories is the place, and not the thing."""
    query = read_query(words)
    asked = [
        each
        for at, each in enumerate(query.terms)
        if not (each.filler or at in query.kind_words or at == query.nth_word)
    ]
    shown = [each for alias in aliases(element) for each in terms(alias.text)] + [*terms(column_title(element))]
    return not asked or meet(asked, shown)


def _wherever(words: str, place: str, now: Situation, among: list[Element]) -> Found | None:
    """People misname parts of a page, which does no harm if the words fit only one thing anyway."""
    found = find(words, now, among)
    if not found or found.doubt:
        return None
    record = record_of(found.element)
    is_one_of_several = record is not None and looks_like_commit(found.element)
    shown = shown_in(record if record in main_records(now.page) else now.page.root)
    if is_one_of_several or not all(mentions(shown, each.text) for each in facts_in(place)):
        return None
    return Found(found.element, found.confidence * 0.85)


def _by_its_name_alone(words: str, now: Situation, among: list[Element]) -> Found | None:
    """The last resort: someone who writes names with capitals means no name by "the shiny" or "down the side"."""
    names, plain = facts_in(f"the {words}"), masked(words)
    goals = lexicon("goals")
    runs_on = any(_MORE_OF_THE_NAME.match(f"the {words}", each.end) for each in names)
    says_more = any(
        goals[each].occurs_in(re.sub(r"\b[A-Z]\w*", "", plain)) for each in ("quantifier", "plain_step", "act")
    )
    if (
        not any(each.kind in ("name", "quoted") for each in names)
        or runs_on
        or says_more
        or read_query(words).nth is not None
    ):
        return None
    found = _best(" ".join(each.text for each in names), 0.8, now, among, meaning=False)
    return found if found and not (found.doubt or looks_destructive(found.element)) else None


def _best(words: str, weight: float, now: Situation, among: list[Element], meaning: bool) -> Found | None:
    matches = rank(words, now.page, among, meaning=meaning)
    if not matches:
        return None
    tied = _narrowed([matches[0], *rivals(matches)], now)
    listed = ", ".join(described(each.element) for each in tied[:4])
    doubt = f'"{words}" could be any of: {listed}' if rivals(tied) else ""
    return Found(tied[0].element, tied[0].confidence * weight, doubt)


def _ticked_records(now: Situation) -> set[Element]:
    ticked = (each for each in now.page.controls if each.is_toggle and each.has("checked"))
    return set(filter(None, map(record_of, ticked)))


def _narrowed(tied: list[Match], now: Situation) -> list[Match]:
    last, field = now.current(now.last), now.current(now.last_field)
    records = {record_of(each.element) for each in tied}
    if last and last.is_toggle and len(records) > 1 and len(records & _ticked_records(now)) > 1:
        last = None  # what follows the ticking of several rows is meant for them all
    preferences: list[Callable[[Element], bool]] = [
        lambda each: not each.has("disabled") and not each.has("covered"),
        lambda each: bool(now.subject) and any(map(each.within, best_records(now.subject, now.page))),
        now.is_new,
        lambda each: last is not None and record_of(last) is not None and record_of(each) is record_of(last),
        lambda each: field is not None and form_of(field) is not None and form_of(each) is form_of(field),
    ]
    if len(records) > 1 and any(looks_like_commit(each.element) for each in tied):
        preferences = preferences[1:]  # which of several rows is in sight says nothing of which is meant
    elif not any(looks_like_commit(each.element) for each in tied):
        preferences.append(lambda each: each.closest(*_SITE_FRAME) is None)
    for prefers in preferences:
        tied = [each for each in tied if prefers(each.element)] or tied
    return tied
