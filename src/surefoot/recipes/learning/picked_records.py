"""Generalises what was recorded of a call (its `entry`), so that it holds whichever record the program picks next time.

After `click(row["Name"])` opened Ada's page, its Save button was recorded as being in the record "Ada". That text becomes
a slot, `{picked row.Name}`, which a replay fills in, and "ada" in a URL becomes `*`. `picked` maps slots to the values
that chose a record in this run, and `entered` to the inputs that were typed into fields.
"""

from __future__ import annotations

from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from surefoot.core.snapshot import Signature
from surefoot.core.text import has_letters, map_strings, mentions, occurrences
from surefoot.grounding.names import as_written
from surefoot.programs.execution import Call
from surefoot.recipes.learning.parameters import Parameterizer
from surefoot.recipes.learning.taken import submit_step, target_step
from surefoot.recipes.picks import Picks
from surefoot.recipes.values import SLOT, slots_in
from surefoot.recipes.writing import Plain

_SHORTEST_NUMBER = 3
"""A shorter number is too likely to be part of a longer text by chance."""


def for_any_pick(entry: Plain, call: Call, picks: Picks, inputs: Mapping[str, str]) -> Plain:
    """Returns the call's entry as it holds for any pick. A value that the call's own words give stays as it is."""
    picked = {name: inputs[name] for name in sorted(picks.inputs & inputs.keys())}
    picked |= dict(reversed(picks.values.items()))
    entered = {name: inputs[name] for name in sorted(picks.entered & inputs.keys())}
    effect, spelling = entry["effect"], Parameterizer(picked | entered)
    addresses = {
        name: map_strings(effect[name], lambda path: _address(path, spelling, picks.opened))
        for name in effect.keys() & {"url", "writes"}
    }
    general = {"effect": effect | addresses}
    for part, step in (("target", target_step(call)), ("submit", submit_step(call))):
        if part in entry and step and step.signature:
            words = str(call.params.get(part, ""))
            general[part] = _target(entry[part], step.signature, picks, _not_in(words, picked), _not_in(words, entered))
    return entry | general


def _not_in(words: str, values: Mapping[str, str]) -> dict[str, str]:
    return {name: each for name, each in values.items() if not mentions(words, each)}


def _target(
    target: Plain, signature: Signature, picks: Picks, picked: Mapping[str, str], entered: Mapping[str, str]
) -> Plain:
    """Returns the recorded target with slots for what was picked. `signature` describes the element as it was found."""

    def with_slot(text: str, values: Mapping[str, str]) -> str:  # What the program spells out is the same in every run.
        return text if any(mentions(each, text) for each in picks.written_out) else _with_slot(text, values)

    has_no_look_alike, record = signature.position[1] == 1, target.get("record", [])
    entered = entered if has_no_look_alike else {}  # among look-alikes, a chance match would lead to another record
    general = {name: with_slot(target[name], {**entered, **picked}) for name in target.keys() & {"section", "under"}}
    if "name" in target and not SLOT.fullmatch(name := with_slot(target["name"], picked)):
        general["name"] = name  # a whole name says what the control does, which no pick may change
    by_its_key = [with_slot(each, picked) for each in record]
    by_a_unique_cell = [slot for each in signature.lone_cells if SLOT.fullmatch(slot := with_slot(each, picked))]
    by_the_page_title = [with_slot(each, picks.of_the_page(signature.title)) for each in record if has_no_look_alike]
    # The first way that gives slots identifies the record: its key cells, a cell that no other record had, or the title
    # of the page that a pick opened. Its other cells and its link's address are then dropped, as they vary by pick.
    ways = (sorted(filter(slots_in, cells)) for cells in (by_its_key, by_a_unique_cell, by_the_page_title))
    slots = next(filter(None, ways), None)
    changed = target | general | ({"record": slots or [with_slot(each, entered) for each in record]} if record else {})
    handles = {name: each for name, each in target.get("attributes", {}).items() if name != "href"}
    return target if changed == target else changed | {"attributes": handles}


def _with_slot(text: str, values: Mapping[str, str]) -> str:
    """Returns the text with a slot in place of the value that it is, or else of the longest that it contains."""
    if name := next((name for name, each in values.items() if as_written(each) == as_written(text)), None):
        return f"{{{name}}}"
    for name, value in sorted(values.items(), key=lambda each: -len(each[1])):
        if (has_letters(value) or len(value) >= _SHORTEST_NUMBER) and occurrences(value).search(text):
            return occurrences(value).sub(f"{{{name}}}", text)
    return text


def _address(path: str, spelling: Parameterizer, opened: str) -> str:
    """Puts * for a picked or entered value, or else for segments that it shares with `opened`, the record's URL."""
    general = spelling.address(path)
    first, *parts = general.split("/")
    page = [each for each in unquote(urlsplit(opened).path).split("/") if each]
    if "*" in parts:
        return general
    return "/".join([first, *("*" if each in (page[1:] or page) else each for each in parts)])
