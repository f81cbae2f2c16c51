"""How strongly a request's wording ties one of its facts to one field."""

from __future__ import annotations

import re

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import words
from surefoot.grounding.profile import aliases
from surefoot.grounding.terms import Term, meet, senses_of, terms
from surefoot.perception.context import record_of
from surefoot.planners.builtin.chores.request import Request
from surefoot.planners.builtin.facts import Fact
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.records import has_word, is_telling
from surefoot.planners.builtin.values import is_long_text, kind_wanted, offers

_NAMES_ONESELF = re.compile(r"\b(?:i'm|i am|name is|this is|from|for|new(?: [a-z]+){1,2},?)\s*$", re.I)
_IS_CALLED = re.compile(r"\b(?:called|named|titled)\s*$")
_WHERE_FROM = re.compile(r"""(?:\w ["'“]?[A-Z][\w'’-]*["'”]?,? from|\b(?:lives|living|based) in)\s*$""")
_ADDS_TO_A_TEXT = re.compile(r"\b(?:line|end|bottom|paragraph|sentence)\b")


def evidence(request: Request, fact: Fact, field: Element, editing: bool) -> float:
    """From 0 to 1: a label beside the fact counts most, then the field's type, then custom."""
    text, part, marked = request.text, request.part_at(fact.start), request.is_value(fact)
    before, after = text[part.start : fact.start], text[fact.end : part.end]
    is_a_word = fact.kind == "word"
    if words(field.name) == words(before)[-1:] and (marked or not editing):
        return 0.9  # a field called "To" or "From"
    if fact.kind == "number":
        before = before.removesuffix("of ")
    # In "the price of X to 5", X stands next to the label and is not its value.
    gives_way = fact.kind not in ("word", "option") and re.search(r"\s(to|is now)\s", after)
    if ends_with_label(before, field, joined=marked or not is_a_word) and not gives_way:
        return 0.97 if marked or not is_a_word or part.clause.verb == "add" else 0.0
    is_appointed = fact.kind in ("word", "name") and before.strip().lower() in ("make", "set")
    if is_appointed and _starts_with_label(f"as {after}", field, fact):
        return 0.9  # "make ines the owner"
    if is_a_word:
        return 0.85 if marked and re.search(r"\bto\s*$", before) and _names(before, field) else 0.0
    if _starts_with_label(f"as {after}" if marked else after, field, fact) or _counts_its_row(after, field, fact):
        return 0.93
    is_choice = bool(offers(field)) or field.role == "radio"
    has_its_type = fact.kind == kind_wanted(field) != "text"
    if _names(text[: fact.start] if marked else before, field) and (marked or has_its_type):
        return 0.88 if has_its_type or is_choice else 0.84 if kind_wanted(field) == "text" else 0.0
    if editing and not marked:
        return 0.0
    if fact.kind == "option" and fact.text.endswith("ed") and re.match(r"\s(?:on|at|by|to|from)\s", after):
        return 0.0  # "to be delivered on Monday" is not the status Delivered
    if editing and fact.kind == "quoted" and is_long_text(field) and part.verb in ("add", "append"):
        return 0.75 * (bool(field.value) == bool(_ADDS_TO_A_TEXT.search(before + after)))
    return 0.8 if is_choice else 0.76 if has_its_type else _by_custom(fact, field, text[: fact.start][-60:], editing)


def _by_custom(fact: Fact, field: Element, before: str, editing: bool) -> float:
    """A quotation is the message, or else the title. A name that introduces someone is the name."""
    senses = senses_of(field.name)
    is_name = "name" in words(field.name) and not senses & {"username", "first_name", "surname"}
    if _IS_CALLED.search(before) and fact.kind in ("quoted", "name"):
        return 0.78 * (("title" in senses or is_name) and not editing)
    # "An order from Ada" is Ada's. "Ada from Ludlow" lives there.
    if fact.kind == "name" and _WHERE_FROM.search(before):
        return 0.72 * ("city" in senses and not editing)
    if fact.kind == "quoted" and not field.value:
        is_message = bool({"message", "description", "reply"} & senses_of(before))
        if is_long_text(field) and (is_message or editing):
            return 0.74
        if ("title" in senses or is_name) and not is_message:
            return 0.7
        return 0.66 if is_long_text(field) else 0.0
    if fact.kind == "name" and is_name and not editing:
        return 0.72 if _NAMES_ONESELF.search(before) else 0.64
    return 0.0


def _labels(field: Element) -> list[list[Term]]:
    names = [each.text for each in aliases(field) if each.source in ("name", "placeholder")]
    if field.role == "radio":
        firsts = (holder.children[0] for holder in [*field.ancestors()][:3])
        names = [each.text for each in firsts if each.role in ("heading", "text")]
    labels = ([each for each in terms(re.sub(r"\(.*", "", name)) if not each.filler] for name in names)
    return list(filter(None, labels))


def _names(text: str, field: Element) -> bool:
    return meet(terms(masked(text)), [label[-1] for label in _labels(field) if len(label) < 4])


def ends_with_label(text: str, field: Element, joined: bool) -> bool:
    said = list(terms(text))
    while joined and said and said[-1].word in lexicon("goals")["joins"]:
        said.pop()
    return meet(said[-1:], [label[-1] for label in _labels(field)])


def _starts_with_label(text: str, field: Element, fact: Fact) -> bool:
    """As in "two bags" and "Ada as the reviewer"."""
    said = terms(text)
    if not (said and (fact.kind in ("number", "option", "quoted") or said[0].word in ("as", "for", "in"))):
        return False
    following = [each for each in said[:4] if each.word not in lexicon("goals")["joins"]][:1]
    return any(meet(following, label) for label in _labels(field))


def _counts_its_row(text: str, field: Element, fact: Fact) -> bool:
    """The 5 of "5 cotton cushions" is the number in the row of the Cotton Cushion."""
    record = record_of(field)
    things = [each for each in terms(re.split(r"\b(?:instead|rather|not|on|in|for)\b", text)[0]) if is_telling(each)]
    fits = record is not None and bool(things) and all(has_word(record, each) for each in things)
    return fits and fact.kind == kind_wanted(field) == "number"
