"""Turns the literal values of a run into a recipe's inputs, by replacing each with a `{NAME}` placeholder (a slot).

`proposed` chooses and names the inputs. `Parameterizer` puts their slots into a `Line`, which is one call's arguments and
what was `seen` of it: its target, the form values that it `sends`, and its effect. A target's record is its row's cells.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping

from surefoot.core.text import fold, map_strings, occurrences, spaced, words
from surefoot.grounding.terms import agreement, terms
from surefoot.recipes.values import SLOT, VALUE_PARAMS, closing_quote, filled, keyed_by, shape_of, slots_in
from surefoot.recipes.writing import Line, Plain

_MAY_HOLD_INPUTS = (*VALUE_PARAMS, "until", "check")
_NAMED_BY_DATA = ("radio", "option", "menuitemradio")
_LONGEST_NAME = 3
_VARYING = re.compile(r"(?<![\w{])(?=[\w,.:/-]*\d)\w(?:[\w,.:/-]*\w)?(?![\w ]*\})")
"""It matches a number, a date or a code in a message."""


def with_wildcards(message: str) -> str:
    return _VARYING.sub("*", message)


def is_named_in(name: str, text: str) -> bool:
    """Returns whether the name and the text share a meaningful word."""
    said = [each for each in terms(text) if not each.filler]
    return any(agreement(one, other) for one in terms(name) if not one.filler for other in said)


def proposed(
    candidates: Iterable[tuple[str, str]], template: str, given: Mapping[str, str]
) -> tuple[dict[str, str], str]:
    """Returns inputs for the (label, value) candidates, and the goal with their slots.

    If there is a goal, a value qualifies only if it appears there once and is clearly a value.
    """
    found: dict[str, str] = {}
    goal = template
    for label, value in sorted(candidates, key=lambda each: -len(each[1])):
        if value in found.values() or value in given.values() or SLOT.search(value):
            continue
        name = _unused_name(label, {*found, *slots_in(goal)})
        places = list(occurrences(value).finditer(goal))
        if len(places) == 1 and _is_clearly_a_value(goal, places[0]):
            goal = f"{goal[: places[0].start()]}{{{name}}}{goal[places[0].end() :]}"
        elif template:
            continue
        found[name] = value
    return found, goal


def _is_clearly_a_value(goal: str, place: re.Match[str]) -> bool:
    """Returns whether the words are quoted or shaped like a value, such as a date, and stand clear of other slots."""
    beside_a_slot = goal[: place.start()].rstrip().endswith("}") or goal[place.end() :].lstrip().startswith("{")
    in_a_slot = any(each.start() < place.start() < each.end() for each in SLOT.finditer(goal))
    return bool(closing_quote(goal, *place.span()) or shape_of(place[0])) and not (beside_a_slot or in_a_slot)


def _unused_name(label: str, taken: set[str]) -> str:
    base = "_".join(spaced(label).split()[:_LONGEST_NAME]).replace("'", "")
    base = base if base[:1].isalpha() else "value"
    return next(name for n in range(1, len(taken) + 2) if (name := f"{base}_{n}" if n > 1 else base) not in taken)


class Parameterizer:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = {name: each for name, each in sorted(values.items(), key=lambda each: -len(each[1])) if each}

    def line(self, line: Line, keys: Collection[str] = ()) -> Line:
        valued = {
            name: map_strings(each, self._slot_if_equal)
            for name, each in line.arguments.items()
            if name in _MAY_HOLD_INPUTS
        }
        return Line(line.function, line.arguments | valued, self.seen(line.seen, keys))

    def seen(self, seen: Plain, keys: Collection[str] = ()) -> Plain:
        """Returns the `seen` entry with slots. `keys` are the cells of the target's record that an input may replace."""
        parameterized = dict(seen)
        if sends := seen.get("sends"):  # a choice that a variable names is checked by its own step
            named = {name: held for name, held in sends.items() if self._slot_if_equal(name) == name}
            parameterized["sends"] = map_strings(named, self._with_slots)
        if effect := seen.get("effect"):
            addresses = {name: map_strings(effect[name], self.address) for name in effect.keys() & {"url", "writes"}}
            said = {"says": with_wildcards(self._slots_within(effect["says"]))} if "says" in effect else {}
            parameterized["effect"] = effect | addresses | said
        return parameterized | {name: self._target(seen[name], keys) for name in ("target", "submit") if seen.get(name)}

    def address(self, path: str) -> str:
        """Replaces with * each segment of the path that spells a value, as in /products/round-teapot."""
        spelled = [words(each) for each in self._values.values() if words(each)]
        first, *parts = path.split("/")
        return "/".join([first, *("*" if words(each) in spelled else each for each in parts)])

    def _slot_if_equal(self, text: str) -> str:
        return next((f"{{{name}}}" for name, value in self._values.items() if fold(value) == fold(text)), text)

    def _slots_within(self, text: str) -> str:
        for name, value in self._values.items():
            text = occurrences(value).sub(f"{{{name}}}", text)
        return text

    def _with_slots(self, text: str) -> str:
        return whole if (whole := self._slot_if_equal(text)) != text else self._slots_within(text)

    def _target(self, target: Plain, keys: Collection[str]) -> Plain:
        """Makes the target follow an input. Its attributes and position then go, since they were the old value's."""
        name = target.get("name", "")
        record = [self._slot_if_equal(each) if each in keys else each for each in target.get("record", ())]
        is_data = name in keys or target["role"] in _NAMED_BY_DATA
        if is_data and self._slot_if_equal(name) != name:
            target = target | {"name": self._slot_if_equal(name), "attributes": {}, "position": None}
        if not (named := [each for each in record if slots_in(each)]):
            return target
        target = target | {"record": record, "attributes": {}, "position": None}
        is_a_code = any(shape_of(filled(each, self._values)) in ("code", "email") for each in named)
        return keyed_by(target, "") if is_a_code else target  # a code identifies the record without its other cells
