"""Fills in a recipe's variables, and decides whether a new goal is the recipe's goal with other values.

A slot is a `{NAME}` placeholder for a variable or a secret.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from surefoot.core.dates import DATE, TIME, read_date
from surefoot.core.errors import UsageError
from surefoot.core.text import map_strings, mentions
from surefoot.recipes.format import Heading, Recipe, Seen

SLOT = re.compile(r"\{([^\W\d][\w .-]*)(?:\|(%[^{}]+))?\}")
"""It matches `{NAME}`, and `{NAME|%d/%m/%Y}` for a date that the site writes in another format."""

VALUE_PARAMS = ("text", "option", "value", "date", "file", "query", "user", "password")

_CLOSING = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "«": "»"}
_SHAPES = {
    "date": DATE,
    "time": TIME,
    "email": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "number": re.compile(r"-?\d+(?:\.\d+)?"),
    "digits": re.compile(r"\+?[\d(][\d ()./-]*\d"),
    "file": re.compile(r"[\w-]+\.[a-z]{2,4}"),
    "code": re.compile(r"(?=\S*\d)\w+(?:[-./_]\w+)*"),
}
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")


def values_of(arguments: Mapping[str, Any]) -> list[str]:
    """Returns the texts that a call with these arguments enters."""
    given = (arguments[name] for name in VALUE_PARAMS if name in arguments)
    listed = (each for some in given for each in (some if isinstance(some, list) else [some]))
    return [each for each in listed if isinstance(each, str) and each]


def slots_in(given: Any) -> set[str]:
    found: set[str] = set()

    def note(text: str) -> str:
        found.update(each[1] for each in SLOT.finditer(text))
        return text

    map_strings(given, note)
    return found


def filled(text: str, values: Mapping[str, str]) -> str:
    """Returns the text with its slots filled in. Secrets and unknown names stay as they are."""

    def value(slot: re.Match[str]) -> str:
        given = values.get(slot[1], slot[0])
        if not slot[2] or slot[1] not in values or not given:
            return given
        if re.match(r"\d\d?[/.]", given) or not (day := read_date(given)):
            raise UsageError(f"{slot[1]} is '{given}', which is not an unambiguous date: write it as 2031-05-14")
        return day.strftime(slot[2])

    return SLOT.sub(value, text)


def bound(recipe: Recipe, values: Mapping[str, str]) -> list[Seen]:
    """Returns the recipe's `seen` entries with these values filled in.

    If a value now names another record, the other recorded details of the old record are dropped.
    """
    changed = {name for name, value in values.items() if value != recipe.variables.get(name)}

    def rekeyed(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(rekeyed, part))
        if not isinstance(part, dict):
            return part
        if slots_in(part.get("record")) & changed:
            return keyed_by(part, recipe.goal)
        return {name: rekeyed(each) for name, each in part.items()}

    entries = (map_strings(rekeyed(each.plain()), lambda text: filled(text, values)) for each in recipe.seen)
    return [Seen.model_validate(entry | {"call": each.call}) for entry, each in zip(entries, recipe.seen, strict=True)]


def keyed_by(target: dict[str, Any], goal: str) -> dict[str, Any]:
    """Returns the target with only the record's cells that the goal gives. If its name was another cell, that goes too."""
    cells = [each for each in target["record"] if slots_in(each) or mentions(goal, each)]
    nameless = target.get("name") in set(target["record"]) - set(cells)
    return target | {"record": cells, "attributes": {}} | ({"name": ""} if nameless else {})


def shape_of(value: str) -> str | None:
    """Returns the kind of an unquoted value, such as "date", or None for a phrase such as "5 and save"."""
    if shape := next((name for name, pattern in _SHAPES.items() if pattern.fullmatch(value)), None):
        return None if shape == "date" and not any(map(str.isdigit, value)) else shape  # as with "tomorrow"
    said = value.split(" ")
    if not all(map(_WORD.fullmatch, said)):
        return None
    if not any(each[0].islower() for each in said):
        return "name"
    return "word" if len(said) == 1 else None


def closing_quote(text: str, start: int, end: int) -> str:
    """Returns the closing quotation mark if this span of the text is quoted, and otherwise ""."""
    closing = _CLOSING.get(text[start - 1 : start], "")
    return closing if text[end : end + 1] == closing else ""


def values_for(recipe: Heading, template: str, variables: Mapping[str, str]) -> dict[str, str] | None:
    """Returns the values that turn the recipe's goal into `template`, or None if that is a different goal.

    "Open order {number}" matches "Open order 1042". `template` may have slots of its own, which `variables` fills.
    """
    learned_values = {name: each for name, each in recipe.variables.items() if each and name in slots_in(recipe.goal)}
    if learned_values and _is_as_learned(recipe.goal, learned_values, template, variables):
        return learned_values
    slots = [
        each
        for each in SLOT.finditer(recipe.goal)
        if each[1] in {*recipe.variables, *recipe.fixed, *recipe.secret_names}
    ]
    # The text between the slots must be the same, and each slot captures what stands in its place.
    edges = [0, *(edge for each in slots for edge in each.span()), len(recipe.goal)]
    literals = [recipe.goal[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    found = re.fullmatch("(.+?)".join(map(re.escape, literals)), template, re.S)
    if not found or slots_in(literals) & variables.keys():
        return None
    values: dict[str, str] = {}
    for slot, written in zip(slots, found.groups(), strict=True):
        name, value = slot[1], filled(written, variables)
        learned = recipe.fixed.get(name, recipe.variables.get(name))
        has_two_values = values.setdefault(name, value) != value
        if has_two_values or (name in recipe.fixed and value != learned):
            return None
        if name in recipe.secret_names and SLOT.fullmatch(written):
            continue
        if value != learned and not _may_stand_for(learned, value, written, closing_quote(recipe.goal, *slot.span())):
            return None
    return values


def _is_as_learned(goal: str, learned: Mapping[str, str], template: str, variables: Mapping[str, str]) -> bool:
    """Returns whether this is exactly the goal that the recipe was learned from, which must always match."""
    return not slots_in(template) & variables.keys() and filled(goal, learned) == template


def _may_stand_for(learned: str | None, value: str, written: str, quote: str) -> bool:
    """Returns whether the text can safely be taken as a new value, and not as a different instruction.

    A variable or a quotation can. Other text must have the learned value's shape and not be a lower-case word, since
    only a model can tell that `urgent` is a value and `blank` is not.
    """
    if learned and shape_of(learned) == "date" and value and not quote:  # both in words, or both in figures
        return shape_of(value) == "date" and bool(_WORD.search(learned)) == bool(_WORD.search(value))
    if SLOT.fullmatch(written):
        return written != value  # the slot has been filled
    if quote:
        return quote not in written
    if learned is None:
        return " " not in value
    return shape_of(value) == shape_of(learned) and shape_of(value) not in (None, "word")
