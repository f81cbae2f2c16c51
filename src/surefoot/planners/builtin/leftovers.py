"""The words of a step that its move does not account for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import words
from surefoot.grounding.profile import aliases, surroundings
from surefoot.grounding.query import read_query
from surefoot.grounding.terms import Term, meet, senses_of, terms
from surefoot.perception.context import record_of
from surefoot.planners.builtin.asides import finite_verbs, is_only_a_reason, qualifies
from surefoot.planners.builtin.controls import is_confirmation
from surefoot.planners.builtin.facts import facts_in
from surefoot.planners.builtin.literals import masked, quotations
from surefoot.planners.builtin.moves import Move, Situation
from surefoot.planners.builtin.phrasing import is_order
from surefoot.planners.builtin.reading import Reading, is_commit
from surefoot.planners.builtin.records import is_half_named, telling_terms
from surefoot.planners.builtin.targets import REASON
from surefoot.planners.builtin.values import is_long_text, kind_wanted

_CHANGE_NOTHING = ("scroll", "wait", "hover", "tab", "navigate", "back", "reload", "assert")
_SAID_OF_ANY_STEP = (
    "of_a_step", "of_the_screen", "yes", "no", "joins", "keys", "submit", "number_words", "ascending", "descending",
    "about_sorting",
)  # fmt: skip
_MOST_WORDS_OF_A_NAME = 2
_HOLDS_PROSE = frozenset({"title", "message", "description", "problem", "search"})
_NAMES_A_PLACE = re.compile(r"\s(?:from|in|on|at|under|with|using|down|along|via) the \w+(?: \w+)?$")


def left_over(reading: Reading, now: Situation) -> str:
    """Empty if every word that means something is the move's verb, its target, that target's place, or its value."""
    clause, move = reading.clause, reading.move
    if clause.verb == "keep" and not move.target:
        return ""  # it is held against each commit instead
    ran_on = (_ran_on(each, clause.text) for each in _all(move))
    if unsure := _unmet_trigger(reading, now) or next(filter(None, ran_on), ""):
        return unsure
    known, text = _known(reading, now), str(clause)
    if move.action in _CHANGE_NOTHING or clause.verb in ("wait", "browse"):
        return ""
    text = text.partition(" until ")[0] if move.action == "hold" else text
    record = move.target and record_of(move.target)
    if record and (name := is_half_named(record, terms(text))):
        return f'that is not "{name}"'
    said = {*words(masked(text))} - {*words(str(move.target))}
    if is_commit(move) and (turns := said & {"me", "no", "not"}):
        return turns.pop()  # "let me press it", "make no changes"
    if (reason := REASON.search(masked(text))) and is_only_a_reason(text[reason.start() :], known):
        text = text[: reason.start()]
    may_act = is_commit(move) or (move.target is not None and move.target.role == "button")
    if (
        move.action != "fill"
        and not may_act
        and (place := _NAMES_A_PLACE.search(masked(text)))
        and not qualifies(place[0])
    ):
        text = text[: place.start()]  # people misname parts of a page
    strange = strange_words(text, known)
    if clause.verb in ("click", "open") and move.target:
        strange = _without_its_looks(strange, clause.rest, move.target)
    is_its_name = reading.by_meaning and not may_act and len(strange) <= _MOST_WORDS_OF_A_NAME
    return "" if is_its_name and not qualifies(text) else " ".join(each.word for each in strange)


def _all(move: Move) -> tuple[Move, ...]:
    return move, *move.then


def _known(reading: Reading, now: Situation) -> list[Term]:
    clause, move, page = reading.clause, reading.move, now.page
    given = [each for one in _all(move) for each in one.params.values() if not isinstance(each, bool)]
    elements = [each for each in (*given, is_confirmation(clause) and now.last) if isinstance(each, Element)]
    size = max(lexicon("goals")["submit"].at(words(clause.text)), is_order(clause))
    said = [
        clause.verb_words or " ".join(words(clause.text)[:size]),
        page.title,
        next((each.text for each in page.elements if each.role == "heading"), ""),
        now.subject,
        move.accounts_for,
        *map(str, given),
        *(each.text for element in elements for each in aliases(element)),
        *(element.text for element in elements),
    ]
    if move.target and record_of(move.target):  # "the reply by Ada" says what kind of record it is
        said += clause.rest.partition(" by ")[0].split()[-1:] if " by " in clause.rest else ()
    if move.action != "click":  # a date or a number is put in as the field wants it
        others = ("name", "date") if move.target and kind_wanted(move.target) == "number" else ("name",)
        said += (each.text for each in facts_in(clause.text) if each.kind not in others)
    if move.action == "fill" and move.target and not move.target.name:  # any words before the value may be its label
        said.append(clause.text.partition(move.params["text"] or " ")[0])
    around = (term for element in elements for each in surroundings(element) for term in each.terms)
    return [*terms(" ".join(said)), *around]


def strange_words(text: str, known: Iterable[Term]) -> list[Term]:
    goals, query, known = lexicon("goals"), read_query(text), list(known)
    idle = {query.terms[at] for at in (*query.kind_words, query.nth_word) if at is not None}
    left = (each for each in telling_terms(text) if not (each in idle or each.word.isdigit() or meet([each], known)))
    return [each for each in left if not any(each.word in goals[name] for name in _SAID_OF_ANY_STEP)]


def _without_its_looks(strange: list[Term], text: str, target: Element) -> list[Term]:
    """What stands between "the" and a control's name can only describe it: "the shiny Save button"."""
    said, name = terms(text), terms(target.name)
    end = next((at for at, each in enumerate(said) if not each.filler and meet([each], name)), 0)
    start = max((at for at in range(end) if said[at].word == "the"), default=end)
    return [each for each in strange if each not in said[start:end]]


def _unmet_trigger(reading: Reading, now: Situation) -> str:
    """ "If a survey pops up" is met by finding the target in one. "If the refund appears" is not met by finding Delete."""
    clause, target = reading.clause, reading.move.target
    if is_confirmation(clause) or not target:
        return ""
    if is_commit(reading.move) and (unsure := {"needed", "necessary", "possible"} & {*words(masked(clause.source))}):
        return f"if {unsure.pop()}"
    popup = next((each for each in target.ancestors() if each.role == "dialog" or each.has("floating")), None)
    if not clause.trigger or (popup and not is_commit(reading.move)):
        return ""
    said, shown = words(clause.trigger), terms(f"{target.name} {popup.text if popup else ''}")
    is_shown = not strange_words(" ".join(said[1:]), shown)
    if clause.is_optional:
        is_met = is_shown and (popup or "it" in said or meet(terms(clause.trigger), shown))
    else:
        is_met = is_shown or any(each in lexicon("targets")["place"] for each in said)
    return "" if is_met else clause.trigger


def _ran_on(move: Move, said: str) -> str:
    """An unquoted value at the end of a clause takes in whatever follows it: "set City to Leeds when it has shipped"."""
    field, value = move.target, str(move.params.get("text") or "")
    if not (field and value and said.endswith(value)) or value in quotations(said):
        return ""
    named = next((len(each.text) for each in facts_in(f"a {value}") if each.start == 2), 0)
    more = value[named:].strip(" ,")
    if is_long_text(field) or _HOLDS_PROSE & senses_of(field.name):
        return value[value.index(",") :] if qualifies(value.partition(",")[2]) else ""
    holds_a_name = bool(field.value) and not any(each.islower() for each in (field.value or "").split())
    is_a_clause = qualifies(more) or finite_verbs(more)
    return more if more[:1].islower() and (is_a_clause or (named and holds_a_name and " " in more)) else ""
