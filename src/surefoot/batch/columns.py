"""Binds the placeholders of a batch's goal and options to the sheet's columns, and makes the job for each row.

Each column in use becomes a variable of the run. In `search for {Full name}`, that header is no valid name, so the goal
becomes `search for "{column_2}"`. The quotation marks keep a cell from being read as part of the instructions. The names
in `given` come from --var or --secret, and are no columns.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from surefoot.batch.cell_formats import Spelling
from surefoot.batch.job import Job
from surefoot.batch.passwords import is_a_password_cell, password_slots
from surefoot.batch.quoting import BRACES, check_quotable, filled_address, filled_text, is_a_count, quoted
from surefoot.batch.sheet import Sheet, column_key
from surefoot.core.errors import UsageError
from surefoot.core.text import QUOTED, clip
from surefoot.policy.addresses import address_in, full_url
from surefoot.policy.credentials import card_numbers_in
from surefoot.policy.passwords import passwords_in
from surefoot.policy.secrets import MASK, PLACEHOLDER

_LINES_NAMED = 10


class _Template(NamedTuple):
    """Holds the goal and the options that may name columns, with a variable for each column. Rows share it."""

    goal: str
    url: str | None
    expect: list[str]
    files: list[str]
    variables: list[str]


class Columns:
    """Holds the columns in use. Each is cleaned once and as a whole, since its cells show how to read one another."""

    def __init__(self, sheet: Sheet, spelling: Spelling, given: set[str], passwords: Iterable[str] = ()) -> None:
        """`passwords` names the inputs that the chore is known to type as passwords."""
        self.sheet = sheet
        self._spelling = spelling
        self._given = given
        self._passwords = set(map(column_key, passwords))
        self._needing_quotes: set[str] = set()
        self._headers: dict[str, str] = {}
        self._templates: dict[str, _Template] = {}
        self.values: dict[str, list[str]] = {}
        self.notices: list[str] = []
        if sheet.hidden:
            lines = ", ".join(map(str, sheet.hidden[:_LINES_NAMED])) + (", …" if sheet.hidden[_LINES_NAMED:] else "")
            self.notices.append(f"Hidden rows are left out (line {lines}). To run them too, give --hidden-rows.")

    def named(self, name: str) -> str:
        if column := self.sheet.column(name):
            return column
        known = {each.lower(): each for each in (*self.sheet.columns, *self._given)}
        nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.5)
        hint = f": did you mean {{{known[nearest[0]]}}}?" if nearest else "."
        others = f"The columns are {', '.join(self.sheet.columns)}; --var and --secret give other values"
        raise UsageError(f"there is no column for {{{name}}}{hint} {others}")

    def cells(self, at: int) -> dict[str, str]:
        """Returns the row's values in the columns that have been used, by header."""
        return {self._headers[name]: values[at] for name, values in self.values.items()}

    def passwords(self, at: int, goal: str) -> list[str]:
        """Returns the passwords and card numbers that the row's cells and its goal hold."""
        cells = self.cells(at)
        found = {value for column, value in cells.items() if value and self._is_a_password(column, value)}
        return sorted(found | passwords_in(goal) | {*card_numbers_in("\n".join([goal, *cells.values()]))})

    def _is_a_password(self, column: str, cell: str) -> bool:
        return column_key(column) in self._passwords or is_a_password_cell(column, cell)

    def job(self, goal: str, at: int, options: dict[str, Any]) -> Job:
        """Returns the job for the row at index `at`. `options` must be the same for every row."""
        if goal not in self._templates:
            self._templates[goal] = self._template(goal, options)
        template = self._templates[goal]
        cells = {name: self.values[name][at] for name in template.variables}
        if name := next((each for each in PLACEHOLDER.findall(" ".join(cells.values())) if each in self._given), None):
            raise ValueError(f"a cell holds {{{name}}}, which would be taken for the secret or variable of that name")
        values = options["variables"] | cells
        if not template.url:
            raise UsageError("there is no page to start from: give --url, or name the site in the goal")
        start, site = _start_and_site(filled_address(template.url, values))
        check_quotable(template.goal, values)
        own = {
            "url": start,
            "variables": values,
            "expect": [filled_text(each, values) for each in template.expect],
            "files": [str(Path(each).absolute()) for path in template.files if (each := filled_text(path, values))],
        }
        return Job(template.goal, options | own, site=site, columns=list(cells))

    def _template(self, goal: str, options: dict[str, Any]) -> _Template:
        self._passwords.update(map(column_key, password_slots(goal)))
        goal = self._bind(goal.strip())
        url = options["url"] and self._bind(options["url"])
        expect = [self._bind(each, strictly=False) for each in options["expect"]]
        files = [self._bind(str(each), strictly=False) for each in options["files"]]
        names = [
            each for each in PLACEHOLDER.findall(" ".join([goal, url or "", *expect, *files])) if each in self.values
        ]
        url = url or address_in(filled_text(goal, options["variables"]))
        return _Template(quoted(goal, self._needing_quotes), url, expect, files, names)

    def _bind(self, text: str, strictly: bool = True) -> str:
        """Replaces each column's placeholder with that of its variable. `strictly` refuses a name that is no column."""

        def bind(found: re.Match[str]) -> str:
            # Braces within quotation marks that hold no valid name, as in "{1, 2}", are text to type.
            may_be_text = not strictly or (found[0] not in QUOTED.sub("", text) and not PLACEHOLDER.fullmatch(found[0]))
            if found[1] in self._given or (may_be_text and not self.sheet.column(found[1])):
                return found[0]
            return f"{{{self.variable(self.named(found[1]))}}}"

        return BRACES.sub(bind, text)

    def variable(self, column: str) -> str:
        """Returns the name of the column's variable. The first call cleans its cells, and notes if that changed any."""
        fits = PLACEHOLDER.fullmatch(f"{{{column}}}") and " " not in column and column not in self._given
        name = column if fits else f"column_{self.sheet.columns.index(column) + 1}"
        if name not in self.values:
            self.check_encoding(column)
            is_private = any(self._is_a_password(column, row.cells[column]) for row in self.sheet.rows)
            values = self.values[name] = self._spelling.clean(self.sheet, column, is_private=is_private)
            self._headers[name] = column
            if not all(map(is_a_count, values)):
                self._needing_quotes.add(name)
            pairs = zip((row.cells[column] for row in self.sheet.rows), values, strict=True)
            reworded = ((cell, value) for cell, value in pairs if cell != value and cell.split() != value.split())
            if changed := next(reworded, None):
                self.notices.append(
                    f"In the column {column}, '{changed[0]}' is read as {changed[1]}, and others alike."
                )
        return name

    def check_encoding(self, column: str) -> None:
        """Raises `UsageError` if an encoding that is nearly as likely as the guessed one would read a cell otherwise."""
        rows = [row for row in self.sheet.rows if self.sheet.encodings and not row.cells[column].isascii()]
        if not rows:
            return
        guess, *others = self.sheet.encodings

        def shown(cell: str) -> str:
            is_private = self._is_a_password(column, cell) or passwords_in(cell) or card_numbers_in(cell)
            return MASK if is_private else clip(cell, 60)

        for row, other in ((row, other) for row in rows for other in others):
            cell = row.cells[column]
            if (reading := cell.encode(guess, "replace").decode(other, "replace")) != cell and "\ufffd" not in reading:
                raise UsageError(
                    f"line {row.line}, column {column} is '{shown(cell)}' in {guess}, and '{shown(reading)}' in {other}: "
                    f"save the file as UTF-8, or name its encoding, as in --encoding {guess}"
                )
        self.notices.append(
            f"The file is read as {guess}, so the column {column} has '{shown(rows[0].cells[column])}'. "
            "If that is wrong, save it as UTF-8, or give --encoding."
        )


@lru_cache(maxsize=1)
def _start_and_site(address: str) -> tuple[str, str]:
    start = full_url(address)
    return start, urlsplit(start).netloc.rpartition("@")[2] or "file"
