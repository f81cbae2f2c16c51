"""Reading a clause as "this field gets that value".

The page's own labels decide where the clause is cut. Every way of cutting it in two is tried, and the cut wins
whose one half names a field and whose other half fits in it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from surefoot.core.dates import DATE, read_date
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.core.text import mentions, stems, words
from surefoot.grounding.profile import aliases
from surefoot.grounding.query import read_query
from surefoot.grounding.rank import LIKELY
from surefoot.grounding.terms import meet, terms
from surefoot.perception.context import form_of
from surefoot.perception.page_state import search_boxes
from surefoot.perception.refs import REF
from surefoot.planners.builtin.composites import DATE_RANGE, as_one, date_moves, name_moves, range_move
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import QUOTED, as_digits, is_quoted, kind_of, masked, quotations, unquoted
from surefoot.planners.builtin.moves import Move, Situation
from surefoot.planners.builtin.targets import find
from surefoot.planners.builtin.values import appended, is_long_text, kind_wanted, option_meant, put

_VALUE_THEN_LABEL = re.compile(r"\s+(?:in ?to|in|as|for|to|under|from|on|at|with|using)\s+", re.I)
_LABEL_THEN_VALUE = re.compile(
    r"\s*(?:[:=→]|->|=>)\s*|\s+(?:saying|that says|"
    r"to (?:be|say|read)|should (?:be|say|read)|so it (?:says|reads)|is now|becomes|to|with|as|is|of|at|by)\s+",
    re.I,
)
_OLD_VALUE = re.compile(
    r"\s+from\s+\S+(?:\s\S+){0,2}(?=\s+to\s)|\s+(?:instead of|rather than)\s.+|\s+\([^()]*\)$", re.I
)
_INTRODUCES_A_VALUE = re.compile(
    r"(?:the |this )?(?:text|value|words?|number|option|date|following|phrase):?\s+(?=[Q\d])|(?:the|a) \w+:? (?=Q+$)",
    re.I,
)
_INTO_THE_FORM = re.compile(r"\s+in(?:to)? (the|both)(?: the)?(?: \w+)? (?:fields|boxes|inputs)$")
_ONE_FOR_ANOTHER = re.compile(
    r"(?:^(?:the (?:words?|text|line) )?(?=Q|\d)|\bfrom )(Q+|\S+) (?:to|with|by) (Q+|\S+)(?: in .*| \(.*)?$"
)
_VALUE_FIRST_VERBS = ("type", "choose", "add")
_PUTS = (*_VALUE_FIRST_VERBS, "fill", "set")
_MOST_LABEL_WORDS = 8


def settings(clause: Clause, now: Situation, *, meaning: bool = False) -> Iterator[Move]:
    fields = [each for each in now.page.fields if not now.page.behind_modal(each)]
    picks = clause.verb == "choose"
    if clause.verb_words.lower() == "edit" and not re.search(r"\sto\s|[:=]", masked(clause.rest)):
        return  # "edit the voucher with code X" says which voucher
    if not clause.verb and words(clause.text)[:2] in (("create", "a"), ("create", "an")):
        return  # its first words are no label, though a form's only box is known by its Create button
    if clause.verb == "check" and clause.verb_words.lower() != "mark":
        fields = [each for each in fields if each.role in LIST_ROLES or each.is_toggle]
    if (whole_form := _INTO_THE_FORM.search(masked(clause.text))) and clause.verb in _PUTS:
        text = clause.text[: whole_form.start()]
        shorter = replace(clause, text=text, rest=text[len(clause.text) - len(clause.rest) :])
        yield from _into_both(shorter, fields) if whole_form[1] == "both" else settings(shorter, now)
    by_ref = [each for each in fields if each.ref in REF.findall(masked(clause.text))]
    for label, value, weight in _cuts(clause):
        if by_ref and not REF.search(masked(label)):
            continue  # a field's ref is no part of a value
        value = _bare(value)
        fitting = {field: move for field in by_ref or fields if (move := put(field, value, 1.0, picks=picks))}
        # Two fields may have like labels, and only one of them the option that is asked for.
        # What is to be changed holds something, where the spare row under it does not.
        held = [field for field in fitting if field.value and clause.verb_words.lower() == "change"]
        for among in (held, [field for field, move in fitting.items() if move.confidence > 0.9], list(fitting)):
            found = find(label, now, among, place=clause.place, meaning=meaning and weight > 0.9)
            if found and not (_labels_something_else(label, found.element) or _quotes_a_value(label, found.element)):
                move = put(found.element, value, found.confidence * weight, picks=picks)
                assert move
                move = appended(move) if _adds_to(clause, value, found.element) else move
                yield replace(_without_the_next_setting(move, value, now), doubt=found.doubt)
        if clause.verb in _PUTS and not by_ref and (weight > 0.9 or kind_of(value) != "text"):
            yield from _by_value_alone(value, label, clause, now, fields)
    yield from _in_several_boxes(clause, now, fields)
    if clause.verb in _VALUE_FIRST_VERBS or clause.verb == "fill" or is_quoted(clause.text) or is_quoted(clause.rest):
        # "Status to Open" names a field that is not here. It is not something to type into the one that is.
        is_only_a_value = not any(each.search(masked(clause.rest)) for each in (_LABEL_THEN_VALUE, _VALUE_THEN_LABEL))
        alone = _by_value_alone(_bare(clause.rest), clause.place if len(fields) == 1 else "", clause, now, fields)
        yield from (each for each in alone if is_only_a_value or each.confidence > 0.85)
    found = find(clause.place, now, fields) if clause.place and clause.verb in _PUTS else None
    if found and (move := put(found.element, _bare(clause.rest), found.confidence, picks=picks)):
        yield replace(move, doubt=found.doubt)


def _labels_something_else(label: str, field: Element) -> bool:
    """Where the form itself says "Subjects", that word is no synonym for its Title."""
    said, form = tuple(each.stem for each in terms(label) if not each.filler), form_of(field)
    is_a_synonym = meet(terms(label), terms(field.name)) and set(said).isdisjoint(stems(field.name))
    return is_a_synonym and form is not None and any(stems(each.name) == said for each in form.walk())


def _quotes_a_value(label: str, field: Element) -> bool:
    """A label may quote the field's name, or say whose it is: "the price of 'Elm'". In "name 'Elm' with", it has run on."""
    names = terms(" ".join(each.text for each in aliases(field)))
    for quoted in QUOTED.finditer(label):
        before = words(label[: quoted.start()])[-1:]
        follows_a_label = before and (before[0] in ("called", "named", "titled") or meet(terms(before[0]), names))
        if follows_a_label and not all(meet([each], names) for each in terms(quoted[0])):
            return True
    return False


def _adds_to(clause: Clause, value: str, field: Element) -> bool:
    """ "Add Travel to Tags", and not "add the title Travel"."""
    is_into = re.match(rf"{re.escape(value)} (?:to|under|in|into) ", clause.rest) is not None
    return is_into and clause.verb_words.lower() in ("add", "append") and kind_wanted(field) == "text"


def replacements(clause: Clause, now: Situation) -> Iterator[Move]:
    """ "Change 30 to 90" in a field that holds more than the 30 leaves the rest of it alone."""
    found = _ONE_FOR_ANOTHER.search(masked(clause.rest))
    old, new = (unquoted(clause.rest[slice(*found.span(at))]) for at in (1, 2)) if found else ("", "")
    holding = [each for each in now.page.fields if each.has("editable") and old and mentions(each.value or "", old)]
    if len(holding) == 1 and (held := holding[0].value or "").count(old) == 1:
        yield Move("fill", {"target": holding[0], "text": held.replace(old, new)}, 0.99 if held != old else 0.75)


def _in_several_boxes(clause: Clause, now: Situation, fields: list[Element]) -> Iterator[Move]:
    for label, written, _ in _cuts(clause):
        value, is_a_label = unquoted(written), "," not in label and len(label.split()) <= 5
        if [each.word for each in terms(label) if not each.filler] in (["name"], ["full", "name"]):
            moves = name_moves(value, fields)
        else:
            moves = (
                date_moves(day, label, fields)
                if is_a_label and DATE.fullmatch(value) and (day := read_date(value))
                else []
            )
        if moves:
            yield as_one(moves, 0.85)
        elif (ends := DATE_RANGE.fullmatch(value)) and (start := find(label, now, fields, place=clause.place)):
            takes_dates = start.element.has("readonly") or kind_wanted(start.element) == "date"
            yield from [range_move(ends, start.element, start.confidence)] if takes_dates else []


def _into_both(clause: Clause, fields: list[Element]) -> Iterator[Move]:
    """A password or an address that has to be given twice."""
    empty = [each for each in fields if each.has("editable") and not each.value]
    value = next(iter(quotations(clause.rest)), clause.rest.split()[-1])
    if len(empty) == 2:
        yield Move(
            "fill", {"target": empty[0], "text": value}, 0.9, then=(Move("fill", {"target": empty[1], "text": value}),)
        )


def _bare(value: str) -> str:
    """Without the words that introduce it: `the name "Ada"`, `(ada@example.com)`."""
    lead = _INTRODUCES_A_VALUE.match(masked(value))
    value = value[lead.end() :] if lead else value.strip()
    return value[1:-1] if re.fullmatch(r"\([^()]*\)", value) else value


def _without_the_next_setting(move: Move, value: str, now: Situation) -> Move:
    """In "first name Ada last name King", with no comma to tell, the first value ends where another label begins."""
    field = move.target
    if move.action != "fill" or not field or is_long_text(field) or move.confidence < LIKELY:
        return move
    others = {words(each.name)[:1] for each in now.page.fields if each is not field}
    for gap in re.finditer(r" (?:with |and )?(?:the )?(?=[a-z]\S* \S)", masked(value)):
        rest = value[gap.end() :]
        following = (
            max(settings(Clause(rest, rest=rest), now), key=lambda each: each.confidence, default=None)
            if words(rest)[:1] in others
            else None
        )
        if following and following.confidence > 0.85 and following.target is not field:
            return replace(move, params=move.params | {"text": unquoted(value[: gap.start()])}, then=(following,))
    return move


def _cuts(clause: Clause) -> Iterator[tuple[str, str, float]]:
    """Each label, value and how natural a reading that is."""
    value_first = clause.verb in _VALUE_FIRST_VERBS
    # The verb may itself be the label, as in "Type: Bug" or "name it Storefront".
    for text, weight in {clause.text: 0.9, clause.rest: 1.0}.items():
        if old := _OLD_VALUE.search(masked(text)):
            yield from _cuts_of(text[: old.start()] + text[old.end() :], weight * 0.99, value_first, clause)
        yield from _cuts_of(text, weight, value_first, clause)
    if clause.verb_words.lower() == "rename" and (to := re.search(r"\s+to\s+", masked(clause.text))):
        yield from (
            (f"{label} {clause.rest.partition(' to ')[0]}", clause.text[to.end() :], 0.9) for label in ("name", "title")
        )


def _cuts_of(text: str, weight: float, value_first: bool, clause: Clause) -> Iterator[tuple[str, str, float]]:
    hidden = masked(text)
    for at in range(len(hidden)):
        if at and hidden[at - 1].isspace():
            continue
        if (joint := _VALUE_THEN_LABEL.match(hidden, at)) and at and text is clause.rest and clause.verb:
            yield text[joint.end() :], text[:at], weight * (1.0 if value_first else 0.93)
        # In "the SKU of Knock Box to EQ-501", the value is all that comes after "to".
        if (
            clause.verb == "set"
            and " to " in hidden[at + 4 :]
            and not DATE_RANGE.search(text)
            and not re.search(r"[:=]|\sto\s", hidden[: at + 4])
        ):
            continue
        if (joint := _LABEL_THEN_VALUE.match(hidden, at)) and at:
            yield text[:at], text[joint.end() :], weight * (0.95 if value_first else 1.0)
        if hidden[at].isspace():
            left, right = text[:at], text[at + 1 :]
            if len(left.split()) <= _MOST_LABEL_WORDS and not left.endswith(":"):
                yield left, right, weight * (0.97 if is_quoted(right) else 0.89)
            if (
                len(right.split()) <= 3
                and text is clause.rest
                and (clause.verb == "choose" or kind_of(as_digits(left)) == "number" or is_quoted(left))
            ):
                yield right, left.removeprefix("the "), weight * 0.87


def _by_value_alone(written: str, label: str, clause: Clause, now: Situation, fields: list[Element]) -> Iterator[Move]:
    """With no label, or one that says only "the box", the value has to find its own field."""
    value, query = unquoted(written), read_query(label)
    is_a_label = any(words(each.name) == words(value) for each in fields if each.has("editable") and each.name)
    if clause.verb != "choose" and (is_a_label or words(label)[-1:] in (("in",), ("into",))):
        return  # that is where something goes, and not what
    places = lexicon("targets")["place"]
    telling = [
        each
        for at, each in enumerate(query.terms)
        if not (each.filler or at in query.kind_words or each.word in places)
    ]
    kind = kind_of(value)
    if kind == "date":
        telling = [each for each in telling if "calendar" not in each.senses]
    if not telling:
        listing = [each for each in fields if option_meant(value, each)]
        if field := _one_of(listing, now):
            yield from filter(None, [put(field, written, 0.86)])
    # With no label to say so, what the run has put in is never typed over.
    typable = [
        each for each in fields if not (each.is_toggle or each.is_file or each.options or each.node in now.filled)
    ]
    if telling:
        # A label that fits nothing is let pass only when the one field that there is has no label to contradict it.
        nameless = [each for each in typable if not each.name or len(each.name.split()) > 5]
        typable = (
            typable[:1]
            if nameless == typable and len({form_of(each) for each in typable}) == 1 and _one_box(typable)
            else []
        )
    elif clause.verb == "choose" and kind != "date":
        typable = [each for each in typable if each.role in LIST_ROLES]
    elif clause.verb == "type" and label:
        typable = [each for each in typable if each.has("editable")] or typable
    of_its_kind = [each for each in typable if kind_wanted(each) == kind and kind != "text"]
    last = now.current(now.last)
    in_hand = [
        each
        for each in typable
        if not label and (each is last or (each.has("focused") and (now.is_new(each) or not each.value)))
    ]
    in_hand = [each for each in in_hand if not each.value or each.has("focused")]
    may_search = len(typable) == 1 and clause.verb != "set"
    searching = search_boxes(now.page) if typable and not may_search else []
    general = [each for each in typable if each not in searching]
    for_prose = [each for each in general if is_long_text(each) and not each.value]
    is_writing = clause.verb_words.lower() in ("write", "say") and is_quoted(written)
    tiers = ((in_hand, 0.8), (of_its_kind, 0.8), (general, 0.72), (for_prose if is_writing else [], 0.72))
    for among, confidence in tiers:
        if field := _one_of(among, now):
            yield from filter(
                None,
                [
                    put(
                        field,
                        written,
                        confidence if clause.verb != "add" else LIKELY + 0.04,
                        picks=clause.verb == "choose",
                    )
                ],
            )
            return


def _one_box(fields: list[Element]) -> bool:
    return len(fields) == 1 or all(each.attributes.get("maxlength") == "1" for each in fields)


def _one_of(fields: list[Element], now: Situation) -> Element | None:
    if fields and _one_box(fields):
        return fields[0]
    new = [each for each in fields if now.is_new(each)]
    return new[0] if len(new) == 1 else None
