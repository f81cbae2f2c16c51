"""Tracks the records that a program picks as it runs, so that later calls are held to today's pick.

After `click(row["Name"])`, the record of `click("Save")` is kept as the slot `{picked row.Name}`. A replay fills the slot
with what that expression has just given, and still acts only within that record.

A pick is an argument that says where to act (a target, row, URL or search) and is computed, not a literal. A record is
the cells of the row or card that a target is in. A slot is a `{NAME}` placeholder in a call's recording (`Seen`).
"""

from __future__ import annotations

import ast
import re
from functools import cache
from typing import Any

from surefoot.actions.registry import registry
from surefoot.core.outcome import Outcome
from surefoot.core.text import map_strings
from surefoot.programs.execution import Call
from surefoot.programs.functions import of_action
from surefoot.recipes.calls import calls_in, names_read, place_of
from surefoot.recipes.format import Seen
from surefoot.recipes.values import filled, slots_in

_PICKED = "picked "
"""The name of a slot begins with this if the program's own run fills it, and no input does."""

_PICKING = ("target", "row", "url")
_ENTERING = ("text", "option", "value", "fields")
_BETWEEN_PARTS = re.compile(r":? [^\w\s]+ |: ")


class Picks:
    """Holds the picks of one run of a program. Learning turns their values into slots, and a replay fills those."""

    def __init__(self, tree: ast.Module) -> None:
        self._nodes = {place_of(each): each for each in calls_in(tree)}
        self._cells_by_url: dict[str, dict[str, Any]] = {}
        self.values: dict[str, str] = {}
        """It maps the name of each slot to its text. The latest pick comes last."""
        self.inputs: set[str] = set()
        """These inputs have picked something."""
        self.entered: set[str] = set()
        """These inputs have been put into a field."""
        self.written_out: set[str] = set()
        """The program has named these targets, rows and addresses literally, so they are the same in every run."""
        self.opened = ""
        """The latest pick that loaded a page led to this URL."""

    def note(self, call: Call, outcome: Outcome | None) -> None:
        """Notes which arguments of a successful call picked a record, and which were entered into a field."""
        written = self._nodes.get((call.line, call.column))
        if not (written and outcome and outcome.ok):
            return
        for row in outcome.data if call.function == "rows" and isinstance(outcome.data, list | tuple) else ():
            match row:
                case {"url": str(url), "cells": dict(cells)}:
                    self._cells_by_url[url] = cells
        positional = dict(zip(_parameters(call.function), written.args, strict=False))
        for name, node in (positional | {str(each.arg): each.value for each in written.keywords}).items():
            value = call.params.get(name)
            if name in _PICKING or call.function == "search_site" or (call.function, name) == ("rows", "search"):
                # Going to a row's link picks that row.
                self._note_pick(node, self._cells_by_url.get(str(value), value) if name == "url" else value, outcome)
            elif name in _ENTERING:
                self.entered |= names_read(node)[0]

    def _note_pick(self, node: ast.expr, value: Any, outcome: Outcome) -> None:
        cells = value if isinstance(value, dict) else {"": value}
        is_a_literal = not any(isinstance(each, ast.Name) for each in ast.walk(node))
        if is_a_literal:
            self.written_out |= set(map(str, cells.values()))
            return
        self.inputs |= names_read(node)[0]
        self.opened = outcome.url if outcome.navigated else self.opened
        source = _slot_name(ast.unparse(node))  # A new `row` replaces all of the last one's slots, such as `row.Name`.
        self.values = {name: each for name, each in self.values.items() if not f"{name}.".startswith(f"{source}.")}
        for column, text in reversed(cells.items()):
            if isinstance(text, str) and text:
                self.values[_slot_name(f"{ast.unparse(node)} {column}")] = text

    def of_the_page(self, title: str) -> dict[str, str]:
        """Returns a slot for each part of the title, once a pick has loaded a page. The title may name its record."""
        parts = _BETWEEN_PARTS.split(title) if self.opened and title else ()
        return {f"{_PICKED}page title {at}": each for at, each in enumerate(parts, 1)}

    def bound(self, seen: Seen, title: str) -> Seen:
        """Returns the entry with its slots filled. One that nothing has filled stays, and so matches no record."""
        values = self.of_the_page(title) | self.values
        return Seen.model_validate(map_strings(seen.plain(), lambda text: filled(text, values)) | {"call": seen.call})


def has_picks(given: Any) -> bool:
    return any(each.startswith(_PICKED) for each in slots_in(given))


@cache
def _parameters(function: str) -> list[str]:
    """Returns the names of an action's parameters, in the order of its positional arguments."""
    return next(([*of_action(each).signature.parameters] for each in registry if each.name == function), [])


def _slot_name(source: str) -> str:
    return _PICKED + ".".join(re.findall(r"\w+", source))
