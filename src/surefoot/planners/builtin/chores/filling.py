"""Matching what a request says to the fields of a page, by label, by option and by type."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from surefoot.actions.gestures.dates import part_of_a_date
from surefoot.core.dates import read_date, read_time
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import fold, mentions, stem, stems, words
from surefoot.grounding.terms import terms
from surefoot.perception.context import column_title, form_of
from surefoot.perception.page_state import login_form, search_boxes
from surefoot.planners.builtin.chores.evidence import ends_with_label, evidence
from surefoot.planners.builtin.chores.request import Part, Request
from surefoot.planners.builtin.composites import as_one, date_moves, name_moves
from surefoot.planners.builtin.facts import Fact, facts_in
from surefoot.planners.builtin.literals import QUOTED, quotations
from surefoot.planners.builtin.moves import Move, Situation
from surefoot.planners.builtin.phrasing import is_statement
from surefoot.planners.builtin.reading import read
from surefoot.planners.builtin.records import is_telling
from surefoot.planners.builtin.values import appended, is_long_text, kind_wanted, offers, option_meant, put

_SURE_SETTING = 0.72
_PLAIN_WORD = re.compile(r"(?<![\w'-])[a-z][\w-]*")
_A_VERB_FOLLOWS = re.compile(
    r"\b(?:(?:want|wish|need|ask|hope|agree|decide|prefer|plan|intend)(?:s|es|d|ed)?|likes?|ha(?:s|ve|d)|ought|going|able)"
    r"(?: (?:us|me|you|him|her|them))? to ",
    re.I,
)
_IS_NO_MORE = re.compile(
    r"(?:\b(?:not|no|no longer|non|without|never|off)|n't)[\s-]+(?:(?:be|an?|as|marked)\s+)*$", re.I
)
_RENAMES = ("rename", "retitle", "relabel", "renumber", "change", "correct")
_CORRECTS = ("update", "correct", "fix", "change", "adjust", "amend")


class Binding(NamedTuple):
    """A stretch of the request, and the move that honours it."""

    start: int
    end: int
    move: Move

    @property
    def field(self) -> Element:
        assert self.move.target
        return self.move.target

    @property
    def is_met(self) -> bool:
        field, params = self.field, self.move.params
        if self.move.then:
            return False
        if self.move.action == "check":
            return bool(field.has("checked") == params["on"])
        wanted = str(params.get("text") or params.get("option"))
        return not field.has("disabled") and fold(wanted) == fold(field.value or "")


class Filling:
    """`editing` is for a record that exists, where a bare "Germany" may describe it and must not be put into it."""

    def __init__(
        self,
        request: Request,
        now: Situation,
        editing: bool,
        within: Element | None = None,
        placed: Sequence[Binding] = (),
        record_text: str = "",
    ) -> None:
        self.request, self.now, self.editing, self.record_text = request, now, editing, record_text
        self.placed = placed
        """What has been entered on an earlier tab or step of the form."""
        page, login = now.page, login_form(now.page)
        aside = {*search_boxes(page), *((login.user, login.password) if login and not request.new_thing else ())}
        usable = [each for each in page.fields if each not in aside and not page.behind_modal(each)]
        self.fields = (
            [each for each in usable if each.within(within)]
            if within
            else [each for each in usable if not each.closest("navigation")]
        )
        self.bindings: list[Binding] = []
        self.doubt = ""
        if not within:
            self._take(self._spelled_out())
        self._take(self._by_verb())
        self._take(self._in_several_boxes())
        if any(part_of_a_date(each.field) for each in self.bindings):  # its other boxes are taken too
            self.fields = [each for each in self.fields if not part_of_a_date(each)]
        self._take(sorted(self._by_fact(), key=lambda each: -each.move.confidence - 0.001 * (each.end - each.start)))
        self._take(self._ticks())
        self._take(self._tiles())
        self._take(self._by_example())
        self._take(self._the_field_that_is_named())
        self._take(self._renamed())
        self._take(self._last_left())

    def _take(self, proposed: Iterable[Binding]) -> None:
        """A stretch that fits two fields equally well goes to neither."""
        proposed = [each for each in proposed if not (self._only_names_the_record(each) or self._types_over(each))]
        for new in proposed:
            rivals = [
                each
                for each in proposed
                if each[:2] == new[:2] and each.field is not new.field and not self._is_taken(each)
            ]
            if not self._is_taken(new) and all(each.move.confidence < new.move.confidence - 0.02 for each in rivals):
                self.bindings.append(new)
                if other := next((each for each in proposed if self._competes(each, new)), None):
                    self.doubt = f"{new.field} could be meant for {self._said(new)} or for {self._said(other)}"

    def _only_names_the_record(self, binding: Binding) -> bool:
        """ "The user Dan Lowe" is who is meant, and not a new user name."""
        text = binding.move.params.get("text")
        keys = (each for each in self.request.facts if each.text == text and not self.request.is_value(each))
        return any(mentions(self.record_text, each.text) for each in keys)

    def _types_over(self, binding: Binding) -> bool:
        """What an earlier step has typed gives way only to the field's own label."""
        return binding.field.node in self.now.filled and not binding.is_met and binding.move.confidence < 0.85

    def _competes(self, other: Binding, taken: Binding) -> bool:
        """Whether another stretch names another option of the same list, and as clearly."""
        is_apart = other.end <= taken.start or taken.end <= other.start
        is_a_choice = other.move.action == "select" and other.field is taken.field and not other.field.has("multiple")
        is_as_clear = other.move.confidence > taken.move.confidence - 0.02
        return is_apart and is_a_choice and is_as_clear and other.move.params != taken.move.params

    def _said(self, binding: Binding) -> str:
        return f'"{self.request.text[binding.start : binding.end]}"'

    def _is_taken(self, new: Binding) -> bool:
        return any(
            (new.field in (move.target for move in (each.move, *each.move.then)) and not new.field.has("multiple"))
            or (each.start < new.end and new.start < each.end)
            for each in (*self.placed, *self.bindings)
        )

    def _spelled_out(self) -> Iterator[Binding]:
        """Parts that read as steps on their own: "city Uppsala", "set the price to 5"."""
        parts, at = self.request.parts, 0
        while at < len(parts):
            part = parts[at]
            # "Email Bob the report" is an order, though a field may bear its verb as a label.
            is_plain = not is_statement(part.clause) and (
                at or part.clause.verb or not part.is_order or ":" in part.clause.text
            )
            reading = read([each.clause for each in parts[at:]], self.now, None) if is_plain else None
            takes_in_a_story = reading and any(is_statement(each.clause) for each in parts[at : at + reading.length])
            if reading and not takes_in_a_story and self._is_sure_setting(reading.move):
                yield Binding(part.start, parts[at + reading.length - 1].end, self._appending(reading.move, part))
                at += reading.length - 1
            at += 1

    def _is_sure_setting(self, move: Move) -> bool:
        sets = move.action in ("fill", "select", "check", "upload") and move.target in self.fields
        return sets and move.confidence > _SURE_SETTING and not move.doubt and not self._swallows_a_fact(move)

    def _swallows_a_fact(self, move: Move) -> bool:
        """In "the contact is Ada (ada@example.com)" the address is not a part of the name."""
        text = str(move.params.get("text", ""))
        is_verbatim = text in quotations(self.request.text) or (move.target is not None and is_long_text(move.target))
        typed = [each for each in facts_in(text) if each.kind in ("email", "tel", "date", "url") and each.text != text]
        return not is_verbatim and (bool(typed) or bool(re.search(r"\s(?:and|with|so|but|who|which)\s.*\s", text)))

    def _by_verb(self) -> Iterator[Binding]:
        """ "Cancel" is the option Cancelled, and "deactivate" is Active turned off."""
        for order in self.request.orders if self.editing else ():
            verb = stem(order.verb.split()[0])
            span = order.start, order.start + len(order.clause.text.split()[0])
            if order.verb in lexicon("goals")["change"] or order.verb in lexicon("synonyms")["delete"]:
                continue
            for field in self.fields:
                label = next((each for each in offers(field) if stems(each) == (verb,)), None)
                if label:
                    yield Binding(*span, Move("select", {"target": field, "option": label}, 0.8))
                elif field.is_toggle and not column_title(field) and (on := _toggled_by(verb, field)) is not None:
                    yield Binding(*span, Move("check", {"target": field, "on": on}, 0.8))

    def _in_several_boxes(self) -> Iterator[Binding]:
        for fact in self.request.facts:
            moves: list[Move] = []
            if fact.kind == "date" and (day := read_date(fact.text)):
                moves = date_moves(day, self.request.text[: fact.start][-40:], self.fields)
            elif fact.kind == "name" and not (
                self.editing or any(option_meant(fact.text, each) for each in self.fields)
            ):
                moves = name_moves(fact.text, self.fields)
            if moves:
                yield Binding(fact.start, fact.end, as_one(moves, 0.8))

    def _by_fact(self) -> Iterator[Binding]:
        request = self.request
        for fact, field in product((*request.facts, *self._plain_values()), self.fields):
            if (move := _move_for(field, fact)) and (weight := evidence(request, fact, field, self.editing)):
                move = replace(move, confidence=move.confidence * weight)
                yield Binding(fact.start, fact.end, self._appending(move, request.part_at(fact.start)))

    def _plain_values(self) -> Iterator[Fact]:
        """Lower-case words are values too, if they are an option on the page or follow a field's label."""
        plain = self.request.without_facts(0, len(self.request.text))
        unquoted = QUOTED.sub(lambda found: " " * len(found[0]), self.request.text)
        labels = {each for field in self.fields for each in offers(field)} | {
            each.name for each in self.fields if each.role == "radio"
        }
        for label in (each for each in labels if len(each) > 1 and words(each) and any(map(is_telling, terms(each)))):
            pattern = r"[\s.-]".join(map(re.escape, words(label)))
            yield from (
                Fact(label, "option", *each.span())
                for each in re.finditer(rf"(?<![\w-]){pattern}(?![\w-])", unquoted, re.I)
            )
        verbs_at = {each.end() for each in _A_VERB_FOLLOWS.finditer(plain)}
        for word in (each for each in _PLAIN_WORD.finditer(plain) if each.start() not in verbs_at):
            ends = re.match(r"\s*(?:$|[,.;]|(?:to|on|for|and|the|as)\s)", self.request.text[word.end() :])
            if ends and all(map(is_telling, terms(word[0]))) and word[0] not in lexicon("goals")["kind_of_record"]:
                yield Fact(word[0], "word", *word.span())

    def _appending(self, move: Move, part: Part) -> Move:
        return appended(move) if part.verb in ("add", "append", "tag") and not self.request.new_thing else move

    def _tiles(self) -> Iterator[Binding]:
        """A choice drawn as one of a row of like tiles: a time slot, a size."""
        for fact in self.request.facts if not self.editing else ():
            hour = read_time(fact.text) if fact.kind == "time" else None
            tiles = [
                each
                for each in self.now.page.elements
                if _is_tile(each) and (each.name == fact.text or (hour and read_time(each.name) == hour))
            ]
            others = [each.text for each in self.request.facts if each is not fact]
            if len(tiles) > 1:
                tiles = [
                    each for each in tiles if each.parent and any(mentions(each.parent.text, other) for other in others)
                ]
            if len(tiles) == 1 and (hour or fact.kind == "number"):
                yield Binding(fact.start, fact.end, Move("click", {"target": tiles[0]}, 0.75))

    def _ticks(self) -> Iterator[Binding]:
        """ "Put it on hold" and "no longer active" name a tick box."""
        for box in (each for each in self.fields if each.is_toggle and each.role != "radio" and not column_title(each)):
            label = r"[\s-]".join(map(re.escape, words(re.sub(r"(?i)^is ", "", box.name))))
            for part in self.request.parts if label else ():
                found = re.search(rf"\b{label}\b", self.request.text[part.start : part.end], re.I)
                if not found or any(
                    mentions(each.text, found[0]) and each.text != found[0] for each in self.request.facts
                ):
                    continue
                before, after = found.string[: found.start()], found.string[found.end() :]
                asks = part.is_order or lexicon("goals")["demand"].occurs_in(before) or _IS_NO_MORE.search(before)
                if not self.editing or (asks and re.fullmatch(r"\s*(?:any ?more|now|again|\(.*)?\s*", after)):
                    move = Move("check", {"target": box, "on": not _IS_NO_MORE.search(before)}, 0.8)
                    yield Binding(part.start + found.start(), part.start + found.end(), move)

    @property
    def _unplaced(self) -> list[Fact]:
        bound = (*self.placed, *self.bindings)
        return [fact for fact in self.request.facts if not any(each.start <= fact.start < each.end for each in bound)]

    def _by_example(self) -> Iterator[Binding]:
        """The list that led to a blank form shows what its fields hold: SO-1050 is like the column with SO-1049."""
        for fact in self._unplaced if not self.editing else ():
            for field in (each for each in self.fields if each.has("editable") and not each.value):
                examples = self.now.examples.get(words(field.name), ())
                is_alike = fact.kind == "code" and _shape(fact.text) in map(_shape, examples)
                if is_alike or (fact.kind == "name" and fact.text in examples):
                    yield Binding(fact.start, fact.end, Move("fill", {"target": field, "text": fact.text}, 0.75))

    def _the_field_that_is_named(self) -> Iterator[Binding]:
        """ "We have 43 of them, so update the stock"; and the "18 of" that is a quantity."""
        request, text = self.request, self.request.text
        for fact in (each for each in self._unplaced if each.kind not in ("name", "code") or request.is_value(each)):
            counts = fact.kind == "number" and re.match(r" ?(?:of|x|×) ", text[fact.end :]) and not self.editing
            orders = [request.without_facts(each.start, each.end) for each in request.orders if each.verb in _CORRECTS]
            for field in self.fields:
                is_named = any(ends_with_label(each, field, joined=False) for each in orders)
                is_a_count = counts and any("quantity" in each.senses for each in terms(field.name))
                if (is_named or is_a_count) and (move := _move_for(field, fact)):
                    yield Binding(fact.start, fact.end, replace(move, confidence=0.7))

    def _renamed(self) -> Iterator[Binding]:
        """In "rename Elm to Oak", the field is the one that says Elm."""
        request = self.request
        old = {fold(each.text) for each in request.facts if not request.is_value(each)}
        new = [each for each in self._unplaced if request.is_value(each)]
        if self.editing and len(new) == 1 and request.part_at(new[0].start).verb in _RENAMES:
            for field in (each for each in self.fields if each.has("editable") and fold(each.value or "") in old):
                yield Binding(new[0].start, new[0].end, Move("fill", {"target": field, "text": new[0].text}, 0.85))

    def _last_left(self) -> Iterator[Binding]:
        """One name with no place, and one empty box with no value, belong together."""
        names = self._unplaced
        forms, bound = {form_of(each.field) for each in self.bindings}, {each.field for each in self.bindings}
        free = [
            each
            for each in self.fields
            if each.has("editable") and not each.value and each not in bound and form_of(each) in forms
        ]
        free = [each for each in free if kind_wanted(each) == "text" and not is_long_text(each) and not offers(each)]
        if not self.editing and len(names) == len(free) == 1 and names[0].kind in ("name", "quoted"):
            yield Binding(names[0].start, names[0].end, Move("fill", {"target": free[0], "text": names[0].text}, 0.62))

    @property
    def may_grow(self) -> bool:
        """Whether a list is still waiting for another to be chosen from."""
        forms = {form_of(each.field) for each in self.bindings}
        return any(
            each.options and (each.has("disabled") or len(each.options) == 1) and form_of(each) in forms
            for each in self.fields
        )


def _shape(code: str) -> str:
    return re.sub(r"\d", "0", re.sub(r"[A-Z]", "A", code))


def _is_tile(element: Element) -> bool:
    siblings = element.parent.children if element.parent else []
    alike = [
        each
        for each in siblings
        if each.role == element.role and not each.children and abs(len(each.name) - len(element.name)) < 3
    ]
    return len(element.name) < 12 and not element.is_field and not column_title(element) and len(alike) > 2


def _toggled_by(verb: str, toggle: Element) -> bool | None:
    def root(word: str) -> str:
        return word.removesuffix("at").replace("enabl", "activ")

    shown = [root(each) for each in stems(toggle.name)[:2]]
    undone = root(re.sub(r"^(un|de)", "", verb.replace("disabl", "deactiv")))
    if root(verb) in shown:
        return True
    return False if undone in shown and toggle.role != "radio" else None


def _move_for(field: Element, fact: Fact) -> Move | None:
    if field.role == "radio":
        return Move("check", {"target": field, "on": True}) if fold(field.name) == fold(fact.text) else None
    if offers(field):
        label = option_meant(fact.text, field)
        return Move("select", {"target": field, "option": label}) if label else None
    if fact.kind == "option" or field.is_toggle:
        return None
    move = put(field, f"`{fact.text}`" if fact.kind == "quoted" else fact.text, 1.0)
    return move if move and move.confidence > 0.8 else None
