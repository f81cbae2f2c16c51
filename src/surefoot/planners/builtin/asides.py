"""The clauses of a goal that no step carries out. Each stops a commit, unless it can be seen not to bear on it.

Nothing here lists ways to forbid: there is no end to them. It knows only the few shapes that are harmless.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import fold, mentions, words
from surefoot.grounding.commits import looks_destructive
from surefoot.grounding.terms import Term, meet, terms
from surefoot.planners.builtin.facts import facts_in
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.moves import Situation
from surefoot.planners.builtin.phrasing import describes_the_screen, is_order, is_small_talk
from surefoot.planners.builtin.records import is_telling, telling_terms

_MOST_LOOSE_WORDS = 2
_HAS_HAPPENED = re.compile(
    r"(?:i|we|he|she|they)(?: was| were| did|(?:'ve| have| has| had)?(?: just)? (?!need)(?:\w+e[dn]|did|left|got))\b",
    re.I,
)
_POINTS_BACK = frozenset({"it", "that", "him", "her", "them", "his", "their"})
_SPEAKER = frozenset({"i", "i'm", "i'll", "me", "we", "we'll", "us"})


def qualifies(text: str, known: Sequence[Term] = ()) -> bool:
    """Whether it has a word that sets a condition or a time."""
    said = " ".join(each.word for each in terms(masked(text)) if each not in known or each.filler)
    return any(lexicon("goals")[name].occurs_in(said) for name in ("condition", "hedge"))


def denies(text: str) -> bool:
    return any(each.endswith("n't") or each in lexicon("goals")["denial"] for each in words(masked(text)))


def finite_verbs(text: str) -> int:
    """Each is the sign of a further clause."""
    return sum(each in lexicon("goals")["auxiliary"] or each == "it's" for each in fold(masked(text)).split())


def _loose(text: str, known: Sequence[Term]) -> list[Term]:
    return [each for each in telling_terms(text) if not (meet([each], known) or each.word in lexicon("goals")["talk"])]


def is_only_a_reason(text: str, known: Sequence[Term]) -> bool:
    """ "So that everyone knows" and "to keep the changes": short, and with no further clause in it."""
    further = finite_verbs(text) > (words(text)[0] != "to")
    return not (qualifies(text, known) or denies(text) or further) and len(_loose(text, known)) <= _MOST_LOOSE_WORDS


def _names(text: str, control: Element | None) -> bool:
    """Whether it speaks of what the control does, be it as "unsaved"."""
    said = terms(re.sub(r"\bun(?=\w+ed\b|sent\b)", "", masked(text)))
    return control is not None and meet(said, terms(control.name)[:1])


def is_harmless_remark(at: int, goal: Sequence[Clause], control: Element | None, in_a_chore: bool = False) -> bool:
    """Small talk, a title, a reason, what will be seen, or the story behind the chore."""
    clause = goal[at]
    orders = [each for each in goal if is_order(each) and each.verb != "keep" and each is not clause]
    text, own = str(clause), terms(control.name if control else "")
    ordered = " ".join(map(str, orders))
    known, speaker = [*own, *terms(ordered)], _SPEAKER.intersection(words(text))
    if is_small_talk(clause):
        is_to_the_reader = not speaker and any(each.startswith(("you", "log", "sign")) for each in words(text))
        return is_to_the_reader or not (qualifies(text) or denies(text) or speaker)
    if is_about_the_screen(clause):
        return True
    if qualifies(text, own) or (_names(text, control) and not _names(ordered, control)):
        return False
    if describes_the_screen(clause):
        return not (speaker or denies(re.sub(r"\b(?:will|should)\b|'ll\b", "", text)))
    is_a_reason = clause.joint.strip(" ,").lower() == "so" or words(text)[0] in ("because", "since", "to")
    if is_a_reason and is_only_a_reason(text, known):
        return True
    if is_order(clause):  # a title for the steps that follow
        return clause.verb != "ask" and not denies(text)
    return _is_the_story(at, goal, orders, control, in_a_chore) or (
        bool(_HAS_HAPPENED.match(text)) and not denies(text) and len(_loose(text, known)) <= _MOST_LOOSE_WORDS
    )


def is_about_the_screen(clause: Clause) -> bool:
    """ "If it asks", "if a cookie banner is up", "if it isn't already"."""
    goals, said = lexicon("goals"), words(clause.text)
    is_talk = all(each in goals["of_the_screen"] or each in goals["talk"] for each in said[1:])
    return said[:1] == ("if",) and is_talk and _SPEAKER.isdisjoint(said)


def _is_the_story(
    at: int, goal: Sequence[Clause], orders: Sequence[Clause], control: Element | None, in_a_chore: bool
) -> bool:
    """It says which record is meant, or brings a value: "Ann Lee has left", "he is Victor Amadi"."""
    text, goals = goal[at].text, lexicon("goals")
    first = max((each for each in range(at + 1) if goal[each].cut == "hard"), default=0)
    end = next((each for each in range(at + 1, len(goal)) if goal[each].cut == "hard"), len(goal))
    sentence = [each for each in goal[first:end] if each not in orders]
    comes_first = not any(each in orders for each in goal[:at])
    # Beside an order, "supposing Ann has left" is told from "Ann has left" only by not beginning with its subject.
    has_a_subject = goals["subject"].begins(text) or any(each.start == 0 for each in facts_in(text))
    has_its_verb_second = goals["narrative"].at(words(text), 1) or words(text)[1:2] in (("has",), ("have",))
    if not (in_a_chore or comes_first):
        return False
    if not (has_a_subject or has_its_verb_second or (comes_first and len(sentence) == end - first)):
        return False
    facts = [fact for each in sentence for fact in facts_in(each.text)]
    has_a_particular = any(not (control and mentions(control.name, each.text)) for each in facts)
    points_back = all(_POINTS_BACK.intersection(words(each.text)) for each in orders[:1])
    return has_a_particular or (in_a_chore and comes_first and not first and points_back)


def forbids_sending(clause: Clause) -> bool:
    """ "Don't save it yet" and "without clicking Submit". Not "without sending an email", which is about something else."""
    if not (clause.is_negative and (said := _kept(clause))):
        return False
    sends = bool(said[0].senses & {"save", "send"}) or said[0].word in lexicon("page")["affirm"]
    return sends and all(each.word in ("yet", "button", "anything") or not is_telling(each) for each in said[1:])


def _kept(clause: Clause) -> list[Term]:
    """What is to be left alone, or not to be done."""
    said = [each for each in terms(clause.rest) if each.word == "what" or not (each.filler or each.word == "not")]
    return said[1:] if said[1:] and said[0].stem in ("click", "press", "hit", "tap") else said


def is_honoured(clause: Clause, goal: Sequence[Clause], now: Situation, control: Element | None) -> bool:
    """Whether "leave the phone alone" or "don't delete it" is about something that is on the page, and is not done."""
    said, goals, facts = _kept(clause), lexicon("goals"), [each.text for each in facts_in(clause.rest)]
    if not said or qualifies(clause.rest.removesuffix(" yet")) or {"me", "us"} & {*words(clause.text)}:
        return False
    if not clause.verb_words and clause.is_negative and not (facts or "the" in words(clause.text)):
        return False  # "not Bobby" and "not the old one" say which is meant
    is_about_another = any(not mentions(f"{control} {now.subject}", each) for each in facts)
    if forbids_sending(clause) or (_names(clause.rest, control) and not is_about_another):
        return False
    is_an_act = clause.is_negative and bool(clause.verb_words) and said[0].word not in goals["of_keeping"]
    ticked = " ".join(each.name for each in now.seen.values() if each.is_toggle and each.has("checked"))
    if (is_an_act or said[-1].word in goals["no"]) and meet(said, terms(ticked)):
        return False
    if is_an_act and not _has_a_control_of_its_own(said.pop(0), now, control):
        return False
    labels = (f"{each.name} {each.value or ''}" for each in now.seen.values() if each.role != "button")
    known = terms(" ".join([*(str(each) for each in goal if each.verb != "keep"), *labels, now.page.title, *facts]))
    of_keeping = [goals[name] for name in ("of_keeping", "yes", "no")]
    unknown = [each.word for each in said if not (meet([each], known) or any(each.word in one for one in of_keeping))]
    is_general = all(each in goals["thing"] or each.removesuffix("s") in goals["kind_of_record"] for each in unknown)
    return is_general and (is_an_act or len(unknown) < len(said))


def _has_a_control_of_its_own(verb: Term, now: Situation, pressed: Element | None) -> bool:
    """Then leaving that control alone is enough. Who knows whether Save would "contact the customer"?"""
    if "delete" in verb.senses:
        return not (pressed and looks_destructive(pressed))
    named = (each for each in now.seen.values() if each.role != "link" and not each.has("editable"))
    return verb.word in lexicon("goals")["verb_check"] or any(meet([verb], terms(each.name)[:1]) for each in named)


def reason_not_to_begin(clauses: Sequence[Clause], logs_in: bool = False) -> str:
    """Why the goal should not even be begun."""
    if not logs_in and all(each.verb in ("keep", "browse") for each in clauses):
        return "the goal asks for nothing to be done"
    for at, clause in enumerate(clauses if clauses and clauses[0].verb != "ask" else ()):
        is_of_a_question = any(each.verb == "ask" for each in clauses[at : at + 2])
        if lexicon("goals")["condition"].occurs_in(masked(str(clause))) and not (
            is_about_the_screen(clause) or describes_the_screen(clause) or is_of_a_question or clause.verb == "keep"
        ):
            return f'"{clause}" sets a condition that needs judgement'
    return ""
