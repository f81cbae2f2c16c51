"""A chore as it was asked for: its verbs, the record that it is about, and the values that it brings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from surefoot.core.lexicon import lexicon
from surefoot.core.text import stem, words
from surefoot.grounding.terms import Term, terms
from surefoot.planners.builtin.facts import Fact, facts_in
from surefoot.planners.builtin.goal import Clause, read_clause
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.phrasing import is_order, is_statement
from surefoot.planners.builtin.records import Description, is_telling, telling_terms
from surefoot.planners.builtin.verbs import after_words

_NEW_VALUE = re.compile(
    r"(?:\b(?:to|as|now|be|becomes|wants?|saying|says?|reads?|with|note|comment|message|reason|text|reply)"
    r"|[:=→])\s*(?:an? |the )?$",
    re.I,
)
_ADDS = re.compile(r"\b(?:add|append|post|write|leave|put)(?: \w+){0,3} $", re.I)
_OLD_VALUE = re.compile(r"\b(?:instead of|rather than|not|was|used to be)\s*$", re.I)
_DETAILS = re.compile(r":\s+|\s+(?:with|having)\s+(?:an? |the )?|\s+(?=(?:called|named|titled)\s)", re.I)
_ABOUT = re.compile(r"\b(?:about|regarding|concerning|re|titled|called|where|that says|on the subject of)\s+(.+)", re.I)
_END_OF_OBJECT = re.compile(r"\s(?:to|with|as|so|because|since|is|are|has|have|was|were|should|needs?)\s|[,.;:]")
_AS_A_NEW = re.compile(r"\bas (?:an? new|an?|our new) ([a-z].*)")
_A_NAME_FIRST = re.compile(r"^((?:an? )?(?:new )?)(?:[A-Z]\w* )+(?=(?!(?:for|to|in|on|with|called|named)\b)[a-z]+\b)")
_VERB_AND_OBJECT = re.compile(r"[A-Za-z][a-z-]{2,} (?:(?:the|an?|my|our|his|her|their|it|him|them)\b|[A-Z\d#\"'“])")
_PRONOUNS = frozenset({"him", "her", "it", "them"})
_MOST_KEYS = 4
_PARTS_OF_NAMES = ("name", "code", "number")
_PARTICLES = ("off", "out", "up", "down", "know")


@dataclass(frozen=True)
class Part:
    """A clause, or a detail within one, and where it stands in the request's text."""

    clause: Clause
    start: int
    end: int
    is_taken_for_an_order: bool = False
    """Whether it begins as an order does, with a verb that is not listed: "unarchive the kettle"."""

    @property
    def is_order(self) -> bool:
        return self.is_taken_for_an_order or (is_order(self.clause) and self.clause.verb != "keep")

    @property
    def verb(self) -> str:
        """With its particle, wherever that stands: "take him off" is "take off"."""
        said = words(masked(self.clause.text))
        particle = next((each for each in said[1:5] if each in _PARTICLES), "")
        return f"{said[0]} {particle}".strip() if said else ""

    def holds(self, start: int) -> bool:
        return self.start <= start < self.end


class Request:
    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.text = ""
        self.parts: list[Part] = []
        self.place = ""
        """The section that it names by its title, once that has been gone to."""
        for clause in (each for each in clauses if each.verb != "keep"):
            self.text += (clause.joint if clause.cut == "soft" else ". ") if self.text else ""
            self._add(clause)
        if not any(each.is_order for each in self.parts):
            self.parts = [replace(each, is_taken_for_an_order=_is_imperative(each.clause)) for each in self.parts]

    def _add(self, clause: Clause) -> None:
        """ "Add a customer: name Ada" is an order and a detail."""
        text, start = str(clause), len(self.text)
        self.text += text
        cut = _DETAILS.search(masked(text)) if is_order(clause) and clause.verb != "fill" else None
        if not cut:
            self.parts.append(Part(clause, start, len(self.text)))
            return
        detail = re.sub(r"^(called|named)\b", "name", re.sub(r"^titled\b", "title", text[cut.end() :]))
        self.parts.append(
            Part(
                replace(read_clause(text[: cut.start()]), cut=clause.cut, joint=clause.joint),
                start,
                start + cut.start(),
            )
        )
        self.parts.append(Part(Clause(detail, rest=detail), start + cut.end(), len(self.text)))

    @cached_property
    def orders(self) -> list[Part]:
        return [each for each in self.parts if each.is_order]

    @cached_property
    def facts(self) -> list[Fact]:
        """All that must be accounted for. A value that is being replaced need not be."""
        return [each for each in facts_in(self.text) if not self._is_old(each)]

    def _is_old(self, fact: Fact) -> bool:
        before, after = self.text[: fact.start], self.text[fact.end :]
        return bool(_OLD_VALUE.search(before) or (before.endswith("from ") and after.startswith(" to ")))

    def part_at(self, place: int) -> Part:
        return next((each for each in self.parts if each.holds(place)), self.parts[-1])

    def is_value(self, fact: Fact) -> bool:
        """Whether the wording marks it as something to put in, and not as a way to know the record."""
        before = self.text[: fact.start]
        is_added = (
            fact.kind == "quoted"
            and _ADDS.search(before)
            and re.match(r"\s(?:to|on|at|under)\s", self.text[fact.end :])
        )
        return bool(is_added or _NEW_VALUE.search(before))

    @cached_property
    def new_thing(self) -> str:
        """The "customer" of "add a new customer", or of "we have a new customer: add her". Empty if nothing is to be made."""
        for order in self.orders:
            said = words(masked(order.clause.text))
            size = lexicon("goals")["create"].at(said)
            adds_it = (size or said[:1] == ("get",)) and set(said[size or 1 :][:1]) & _PRONOUNS
            if adds_it and (told := re.search(r"\bnew (.+)", self.text, re.I)):
                return _leading_noun(told[1])
            if (size and {"a", "an", "new", "another"} & set(said[: size + 1])) or said[:1] == ("create",):
                return _leading_noun(_A_NAME_FIRST.sub(r"\1", after_words(order.clause.text, size or 1)))
            if size and (kind := _AS_A_NEW.search(masked(order.clause.text))):
                return _leading_noun(kind[1])
        return ""

    @property
    def is_about_a_record(self) -> bool:
        """ "Add a comment to ticket 12" makes nothing that has a form of its own."""
        return re.search(r"\b(?:to|on) (?:the |that |this )?(?:\w+ )?(?:about\b|[#A-Z\d\"'])", self.text) is not None

    @property
    def says_what_kind(self) -> bool:
        """ "Order SO-1" is an order, and is not to be looked for among the customers."""
        before = self.text.partition(self.subjects[0].keys[0])[0]
        return words(before)[-1:] == tuple(each.word for each in self.nouns[:1])

    @cached_property
    def nouns(self) -> list[Term]:
        """Words that may name a section of the site, the likeliest first."""
        plain = self.without_facts(0, len(self.text))
        before_keys = [self.text[: each.start].split()[-1:] for each in self.facts if not self.is_value(each)]
        of_orders = [self.without_facts(each.start, each.end).partition(" ")[2] for each in self.orders]
        said = " ".join([*(word for each in before_keys for word in each), *of_orders, plain])
        return list(dict.fromkeys(each for each in terms(said) if not each.filler))

    @cached_property
    def qualifiers(self) -> list[Term]:
        """The plain words that may describe the record as it is, and not as it is to become."""
        plain = re.sub(
            r"\b(?:as|to|is now|be|[Mm]ake)\s+(?:an? |the )?[\w-]+", " ", self.without_facts(0, len(self.text))
        )
        verbs = {stem(each.verb.split()[0]) for each in self.orders if each.verb}
        return [each for each in terms(plain) if is_telling(each) and each.stem not in verbs]

    @property
    def companions(self) -> list[str]:
        """What follows "with" may be a new value, and may tell which record: "her appointment with Dr Hart"."""
        return [each.text for each in self.facts if self.text[: each.start].endswith("with ")]

    def without_facts(self, start: int, end: int) -> str:
        text = self.text
        for fact in facts_in(text):
            text = text[: fact.start] + " " * (fact.end - fact.start) + text[fact.end :]
        return re.sub(r"(?<= )['’]s\b", "  ", text)[start:end]

    @cached_property
    def subjects(self) -> list[Description]:
        """Ways to know the record, the fullest first. What a shorter one leaves out still has to be accounted for."""
        keys = self._joined([each for each in self.facts if not (self.is_value(each) or each.text == self.place)])
        keys = sorted(keys or [each for each in self.facts if each.kind == "name"][:1], key=_commonness)[:_MOST_KEYS]
        described = self._described()
        if len(described) > 1 and all(each.kind == "name" and " " not in each.text for each in keys):
            loose = Description((), described + tuple(each for key in keys for each in terms(key.text)))
            return [Description(tuple(each.text for each in keys), described), loose] if keys else [loose]
        if not keys:
            return [Description((), described)] if described else []
        first, *others = (each.text for each in keys)
        extras = (some for count in range(len(others), -1, -1) for some in combinations(others, count))
        return [Description((first, *some), ()) for some in extras]

    def _joined(self, facts: list[Fact]) -> list[Fact]:
        """ "Winter Roast 1kg" and "KV22 RGX" are one name each. "Invoice INV-7" is a kind of thing and its key."""
        joined: list[Fact] = []
        for fact in facts:
            last = joined[-1] if joined else None
            stands_alone = (
                "-" in fact.text or (fact.text.isdigit() and len(fact.text) > 2) or fact.kind not in _PARTS_OF_NAMES
            )
            follows = last and last.kind in _PARTS_OF_NAMES[:2] and self.text[last.end : fact.start] == " "
            if last and follows and not stands_alone and last.text not in lexicon("goals")["kind_of_record"]:
                joined[-1] = Fact(self.text[last.start : fact.end], "name", last.start, fact.end)
            else:
                joined.append(fact)
        return joined

    def _described(self) -> tuple[Term, ...]:
        """The words of "the issue about the leaking roof"; of the order's object; or of the story, if that is "it"."""
        plain = self.without_facts(0, len(self.text))
        about = _ABOUT.search(plain)
        objects = (self.without_facts(each.start, each.end).strip().partition(" ")[2] for each in self.orders[:1])
        stories = (self.without_facts(each.start, each.end) for each in self.parts if is_statement(each.clause))
        for phrase in (*(about.groups() if about else ()), *objects, *stories):
            found = [
                each
                for each in telling_terms(_END_OF_OBJECT.split(phrase)[0])
                if each.word not in (*_PARTICLES, *words(self.place))
            ]
            if any(each.word not in lexicon("goals")["kind_of_record"] for each in found):
                return tuple(found)
        return ()


def _leading_noun(text: str) -> str:
    noun = re.match(r"(?:(?:a|an|new|another|the) )*((?:[a-z-]+ ?){1,3})", text)
    ends = r"\b(?:for|to|on|in|about|from|that|under|of|against|at|with|called|named|who|is|has)\b"
    return re.split(ends, noun[1])[0].strip() if noun else ""


def _commonness(fact: Fact) -> tuple[int, int]:
    """The "1kg" of a product's name is in many records. A code or an address is in one."""
    if fact.kind == "number" and fact.text.isdigit() and len(fact.text) > 4:
        return 0, 0
    kind = "measure" if fact.kind == "code" and re.fullmatch(r"[\d.]+[a-z]{1,3}", fact.text) else fact.kind
    return ("code", "email", "quoted", "name", kind).index(kind), -len(fact.text.split())


def _is_imperative(clause: Clause) -> bool:
    first = terms(clause.text)[:1]
    is_a_name = any(each.start == 0 for each in facts_in(clause.text))
    return bool(_VERB_AND_OBJECT.match(clause.text) and first) and not (
        first[0].filler or is_a_name or is_statement(clause)
    )
