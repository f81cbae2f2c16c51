"""Turning the values in a run's steps into variables, wherever another value is sure to mean the same steps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from surefoot.core.dates import DATE, read_date
from surefoot.core.lexicon import lexicon
from surefoot.core.text import fold, mentions, spaced, words
from surefoot.grounding.terms import agreement, terms
from surefoot.recipes.values import SLOT, closing_quote, filled, keyed_by, shape_of, slots_in, with_texts

Plain = dict[str, Any]

VALUE_PARAMS = ("text", "option", "value", "date", "file", "query", "user", "password")
_DATE_FORMATS = ("%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d")
_NAMED_BY_DATA = ("radio", "option", "menuitemradio")
_LONGEST_NAME = 3
_VARYING = re.compile(r"(?<![\w{])(?=[\w,.:/-]*\d)\w(?:[\w,.:/-]*\w)?(?![\w ]*\})")
"""A number, a date or a code in a message."""


def occurrences(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w@{{])(?<!\w[-.]){re.escape(value)}(?![\w@}}]|[-.]\w)")


def is_named_in(name: str, text: str) -> bool:
    """Whether they share a word that says something."""
    said = [each for each in terms(text) if not each.filler]
    return any(agreement(one, other) for one in terms(name) if not one.filler for other in said)


def values_of(step: Plain) -> list[str]:
    given = (step[name] for name in VALUE_PARAMS if name in step)
    return [
        each
        for some in given
        for each in (some if isinstance(some, list) else [some])
        if isinstance(each, str) and each
    ]


def _target(step: Plain) -> Plain:
    return step["target"] if isinstance(step.get("target"), dict) else {}


def lift(steps: list[Plain], template: str, given: Mapping[str, str]) -> tuple[list[Plain], str, dict[str, str]]:
    """The steps and the goal with variables in them, and the variables that are free to change.

    With no goal, as when a person did the steps, everything that was entered may become a variable.
    """
    found, goal = proposed(_candidates(steps, template), template, given)
    values = {name: value for name, value in (found | dict(given)).items() if value}
    while True:
        wording = filled(goal, {name: value for name, value in found.items() if name not in values})
        lifted = [Parameterizer(values, wording).step(each) for each in steps]
        if not (unsafe := {name for name in values if not _is_free(name, values, lifted, wording)}):
            return lifted, wording, values
        values = {name: value for name, value in values.items() if name not in unsafe}


def proposed(
    candidates: Iterable[tuple[str, str]], template: str, given: Mapping[str, str]
) -> tuple[dict[str, str], str]:
    """The values that the goal spells out, each just once and plainly apart from its language."""
    found: dict[str, str] = {}
    goal = template
    for label, value in sorted(candidates, key=lambda each: -len(each[1])):
        if value in found.values() or value in given.values() or SLOT.search(value):
            continue
        name = _unused(label, {*found, *slots_in(goal)})
        places = list(occurrences(value).finditer(goal))
        if len(places) == 1 and _stands_apart(goal, places[0]):
            goal = f"{goal[: places[0].start()]}{{{name}}}{goal[places[0].end() :]}"
        elif template:
            continue
        found[name] = value
    return found, goal


def _stands_apart(goal: str, place: re.Match[str]) -> bool:
    beside_a_slot = goal[: place.start()].rstrip().endswith("}") or goal[place.end() :].lstrip().startswith("{")
    in_a_slot = any(each.start() < place.start() < each.end() for each in SLOT.finditer(goal))
    return bool(closing_quote(goal, *place.span()) or shape_of(place[0])) and not (beside_a_slot or in_a_slot)


def _candidates(steps: list[Plain], template: str) -> Iterator[tuple[str, str]]:
    for step in steps:
        target = _target(step)
        label = target.get("name") or target.get("column") or step.get("action", "")
        for value in values_of(step):
            label = "user" if value == step.get("user") else label
            written = next((each[0] for each in DATE.finditer(template) if _date_format(each[0], value)), value)
            yield label, written
        if template and target.get("role") in _NAMED_BY_DATA and target.get("name"):
            yield target.get("attributes", {}).get("name", "choice"), target["name"]
        if template:
            telling = (each for each in step.get("keys", ()) if each != target.get("name") or not each.isalpha())
            yield from (("record", each) for each in telling)


def _unused(label: str, taken: set[str]) -> str:
    base = "_".join(spaced(label).split()[:_LONGEST_NAME]).replace("'", "")
    base = base if base[:1].isalpha() else "value"
    return next(name for n in range(1, len(taken) + 2) if (name := f"{base}_{n}" if n > 1 else base) not in taken)


def _date_format(written: str, typed: str) -> str | None:
    """How a date in words, or in ISO form, was typed. 05/05 does not tell which comes first."""
    if shape_of(written) != "date" or shape_of(typed) != "date" or written == typed or re.match(r"\d\d?[/.]", written):
        return None
    day = read_date(written)
    fitting = [each for each in _DATE_FORMATS if day and day.strftime(each) == typed]
    return fitting[0] if len(fitting) == 1 else None


class Parameterizer:
    def __init__(self, values: Mapping[str, str], goal: str) -> None:
        self._values = dict(sorted(values.items(), key=lambda each: -len(each[1])))
        self._goal = goal

    def step(self, step: Plain) -> Plain:
        """`keys`, the cells by which alone the goal knows the target's record, is taken out."""
        lifted = {name: each for name, each in step.items() if name != "keys"}
        for name in lifted.keys() & {*VALUE_PARAMS, "sends", "until", "check"}:
            lifted[name] = with_texts(step[name], self._value)
        if sends := lifted.get("sends"):  # a choice that a variable names is checked by its own step
            lifted["sends"] = {name: held for name, held in sends.items() if self._whole(name) == name}
        for name in lifted.keys() & {"intent", "do"}:
            lifted[name] = self._within(step[name])
        if says := step.get("effect", {}).get("says"):
            lifted["effect"] = step["effect"] | {"says": re.sub(_VARYING, "*", self._within(says))}
        for name in step.get("effect", {}).keys() & {"url", "writes"}:
            lifted["effect"] = lifted["effect"] | {name: with_texts(step["effect"][name], self._address)}
        if target := _target(step):
            lifted["target"] = self._target(target, step)
        return lifted

    def _address(self, path: str) -> str:
        """A part that spells a value, as /products/round-teapot does, varies with it."""
        spelled = [words(each) for each in self._values.values() if words(each)]
        first, *parts = path.split("/")
        return "/".join([first, *("*" if words(each) in spelled else each for each in parts)])

    def _whole(self, text: str) -> str:
        return next((f"{{{name}}}" for name, value in self._values.items() if fold(value) == fold(text)), text)

    def _within(self, text: str) -> str:
        for name, value in self._values.items():
            text = occurrences(value).sub(f"{{{name}}}", text)
        return text

    def _value(self, text: str) -> str:
        for name, value in self._values.items():
            if form := _date_format(value, text):
                return f"{{{name}|{form}}}"
        pieced = self._within(text)
        return pieced if pieced != text and pieced in self._goal else self._whole(text)

    def _target(self, target: Plain, step: Plain) -> Plain:
        keys, name = step.get("keys", ()), target.get("name", "")
        record = [self._whole(each) if each in keys else each for each in target.get("record", ())]
        is_data = name in keys or target["role"] in _NAMED_BY_DATA
        if is_data and self._whole(name) != name:
            target = target | {"name": self._whole(name), "attributes": {}, "position": None}
        if not (named := [each for each in record if slots_in(each)]):
            return target
        target = target | {"record": record, "attributes": {}, "position": None}
        is_a_code = any(shape_of(filled(each, self._values)) in ("code", "email") for each in named)
        return keyed_by(target, self._goal) if is_a_code else target


def _is_free(name: str, values: Mapping[str, str], steps: list[Plain], goal: str) -> bool:
    """Whether the steps follow the variable wherever it made a difference."""
    value, literal = values[name], SLOT.sub(" ", goal)
    if mentions(literal, value) or any(fold(value) == fold(each) for other, each in values.items() if other != name):
        return False  # there is no telling which of the two a step used
    workings = [{key: each for key, each in step.items() if key not in ("intent", "effect", "sends")} for step in steps]
    uses = [at for at, step in enumerate(workings) if name in slots_in(step)]
    if not uses or any(_still_shows(step, value) for step in workings):
        return False
    for step in () if steps[uses[0]].get("login") or steps[uses[0]].get("action") == "log_in" else steps[uses[0] :]:
        if _chooses_unsaid(step, literal):
            return False  # what it chose may have come up only for this value
        if step.get("effect", {}).get("writes"):
            break
    return True


def _still_shows(step: Plain, value: str) -> bool:
    target = _target(step)
    texts = [
        *target.get("record", ()),
        *values_of(step),
        *(each for each in (step.get("target"), step.get("url")) if isinstance(each, str)),
    ]
    if len(value) > 3:
        texts += [target.get("name", ""), target.get("section", ""), str(step.get("to", ""))]
    return any(mentions(SLOT.sub(" ", each), value) for each in texts) and not slots_in(target.get("record"))


def _chooses_unsaid(step: Plain, literal: str) -> bool:
    target = _target(step)
    if slots_in(target) or step.get("optional"):
        return False
    if step.get("action") == "navigate":
        return str(step.get("url")) not in literal
    name = target.get("name", "")
    is_data = target.get("role") in ("link", "option") and not lexicon("page")["commit"].begins(name)
    chosen = " ".join(target.get("record", ())) or (name if is_data else "")
    return bool(chosen) and not is_named_in(chosen, literal)
