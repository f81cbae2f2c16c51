"""What can be told from a goal's wording alone, before any page is consulted."""

from __future__ import annotations

import re
from collections.abc import Sequence

from surefoot.core.lexicon import lexicon
from surefoot.core.text import mentions, words
from surefoot.extraction.answers.kinds import kind_named
from surefoot.planners.builtin.facts import facts_in
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.moves import Situation
from surefoot.planners.builtin.reading import best_move
from surefoot.planners.builtin.verbs import begins_with_a_verb

_HANDS_ON = frozenset({"click", "type", "fill", "choose", "check", "uncheck", "scroll", "hover", "hold", "search"})
_ORDERS_TOO = ("report", "return", "list", "read", "count", "get", "grab", "fetch")
_STATEMENT = re.compile(
    r"\b(?:i|i'm|i've|i'd|we|we're|we've|my|our|he|she|they|has|have|had|was|were|wants?|needs?|\w+n't)\b|\bis\b.*\b(?:now|fixed|done)\b",
    re.I,
)
_WHAT_SOMEONE_DID = re.compile(r"^[A-Z]\w+ [A-Z]\w+ [a-z]+ed\b|\w [a-z]+ed (?:the|an?|us|me|in|up|that|about|\w+ly)\b")
_OF_THE_SCREEN = re.compile(
    r"""(?:\bwill|'ll|\bshould)\ (?:\w+\ )?
        (?:appear|see|show|open|pop|land|load|find|come\ up|end\ up|be\ (?:asked|shown|visible|taken))\b
      | ^(?:expect|expected(?:\ result)?|result|postcondition|objective):|^pass\ if\b
      | \bthere(?:'s|\ is|\ are|\ will\ be)\b | \b(?:is|are)\ (?:found\ )?under\ [A-Z] | \bhas\ an?\ .*\ (?:button|link|icon)$""",
    re.I | re.X,
)
_WANTS_DATA = re.compile(
    r"(?:i|we)(?: need| want|'d like| would like) (?:the|a list of)\b(?!.*\b[a-z]+ed$)"
    r"|[\w ]+ (?:of|for) (?:each|every|all)\b",
    re.I,
)
_GIVES_A_REASON = re.compile(r"(?:because|since|once|now that|to [a-z]+)\b", re.I)
_ASKS_FOR_A_FACT = re.compile(r"(?:me )?(?:the|all|every|how|what|which|who|when|whether|out)\b", re.I)


def is_statement(clause: Clause) -> bool:
    """It tells a story ("I've just moved house") where a step would give an order."""
    said = re.sub(r"(?<= )([A-Z]\w+) I\b", r"\1", masked(clause.text))  # the I of "Theory I" is nobody
    names_a_field = re.match(r"[\w -]{1,30}[:=]", said) is not None
    tells = _STATEMENT.search(said) is not None or (
        re.match(r"(?:the|this|that|there|it) ", said, re.I) is not None and len(said.split()) > 5
    )
    tells = tells or lexicon("goals")["narrative"].occurs_in(said) or _WHAT_SOMEONE_DID.search(said) is not None
    return not clause.verb and not names_a_field and tells and not is_order(clause)


def is_order(clause: Clause) -> bool:
    return bool(clause.verb) or begins_with_a_verb(clause.text)


def is_prose(clauses: Sequence[Clause]) -> bool:
    """Whether what is left describes an outcome, and has to be understood as a whole."""
    return (
        any(map(is_statement, clauses))
        and not any(map(is_hands_on, clauses))
        and clauses[0].verb not in ("open", "drag")
    )


def wants_an_outcome(clause: Clause) -> bool:
    """ "Change the price" is not done until it is saved. "Type 5 in Price" is."""
    return clause.verb in ("set", "on", "off", "add", "upload") or (not clause.verb and is_order(clause))


def asks_a_question(clauses: Sequence[Clause], now: Situation) -> bool:
    """Whether all that is left is a request for a fact or for data."""
    begins_with_a_step = clauses[0].verb in ("open", "search", "filter", "sort") or clauses[0].cut == "path"
    if begins_with_a_step or any(each.verb in _HANDS_ON - {"search"} for each in clauses):
        return False
    if _WANTS_DATA.match(" ".join(each.text for each in clauses)) and not any(map(is_order, clauses)):
        return not any(lexicon("goals")["becoming"].occurs_in(masked(each.text)) for each in clauses)
    first = next((each for each in clauses if each.verb or is_order(each)), None)
    if first is None or _orders_a_thing(first):
        return False
    if first.verb in ("find", "download") or words(first.text)[0] == "get":
        takes_a_step = (first.verb == "download" and "table" not in words(first.text)) or any(
            wants_an_outcome(each) for each in clauses if each is not first
        )
        is_vague = _ASKS_FOR_A_FACT.match(first.rest if first.verb else first.text[4:]) is not None
        return not takes_a_step and (
            any(each.verb == "ask" for each in clauses)
            or (is_vague and (first.verb == "find" or not best_move(first, now)))
        )
    return first.verb == "ask" and not (first.verb_words.lower() in ("report", "return") and best_move(first, now))


def _orders_a_thing(clause: Clause) -> bool:
    """ "Report a fault" and "get me a seat" do. "Get me a list of them" and "get me a phone number" ask for data."""
    thing = words(clause.rest)
    is_data = "of" in thing[2:3] or any(map(kind_named, thing[1:3]))
    return (
        clause.verb == "ask" and words(clause.text)[0] in _ORDERS_TOO and thing[:1] in (("a",), ("an",)) and not is_data
    )


def is_hands_on(clause: Clause) -> bool:
    """Whether it speaks of working the page, and not of what should come of that."""
    return clause.verb in _HANDS_ON and clause.verb_words.lower() not in ("mark", "put", "use", "say", "write", "check")


def is_small_talk(clause: Clause) -> bool:
    """ "Once you are in", and what is left of a sentence that gave a login."""
    return all(word in lexicon("goals")["talk"] for word in words(clause.text)) and not clause.place


def describes_the_screen(clause: Clause) -> bool:
    """ "A green bar will appear" and "there is a row called misc" ask for nothing."""
    return (
        clause.verb in ("", "ask") and "?" not in clause.text and _OF_THE_SCREEN.search(masked(str(clause))) is not None
    )


def is_commentary(clause: Clause, others: Sequence[Clause]) -> bool:
    """Why the steps are wanted, or their title. It may be passed over only if it brings no particular of its own."""
    is_a_title = (
        bool(others)
        and any(each.joint.startswith(":") and each.cut == "hard" for each in others)
        and clause.cut == "hard"
        and not is_hands_on(clause)
    )
    is_a_reason = is_statement(clause) or clause.joint.strip(" ,").lower() == "so" or _GIVES_A_REASON.match(clause.text)
    if not (is_a_title or is_a_reason) or not any(map(is_hands_on, others)):
        return False
    elsewhere = " ".join(map(str, others))
    facts = facts_in(clause.text)
    return all(mentions(elsewhere, each.text) for each in facts) and (
        bool(facts) or not lexicon("goals")["demand"].occurs_in(clause.text)
    )
