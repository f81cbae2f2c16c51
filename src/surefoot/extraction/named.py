"""Finds the list and the columns that words name exactly, for `extract(columns=...)` and plain steps.

A word that names nothing may be meant as a filter, so it is refused and not ignored.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from surefoot.core.snapshot import SITE_FRAME, Element
from surefoot.core.text import stems, words
from surefoot.extraction.choose import Unfit, lists_of, name_for, sample_of, subject_of
from surefoot.extraction.facts import main_heading
from surefoot.extraction.label_matching import best_label
from surefoot.extraction.rows import Table

_DETERMINERS = ("the", "my", "your")
_ANY_LIST = ("rows", "results")


@dataclass(frozen=True)
class Listed:
    table: Table
    columns: dict[str, str]
    """It maps output names to the table's columns, and is empty if all are wanted."""


def are_the_same_name(asked: str, shown: str) -> bool:
    return bool(_stems(asked)) and _stems(asked) == _stems(shown)


def lists_in_sight(scope: Element) -> list[Table]:
    """Returns the lists that are not part of the site's menus, the most prominent first."""
    return [each for each in lists_of(scope) if not each.element.closest(*SITE_FRAME)]


def list_with(columns: Sequence[str], name: str, scope: Element) -> Listed:
    """Returns the list that has these columns and this name, or raises `Unfit`. A lone column may be the list's name."""
    tables = lists_in_sight(scope)
    if not tables:
        raise Unfit("there is no table or list here")
    named = [each for each in tables if not name or _is_called(each, name, scope, is_main=each is tables[0])]
    if not named:
        raise Unfit(f'no list here is called "{name}"')
    for table in named:
        if len(columns) == 1 and not name and _is_called(table, columns[0], scope, is_main=table is tables[0]):
            return Listed(table, {})
        if all(found := [_column(each, table) for each in columns]):
            pairs = zip(columns, filter(None, found), strict=True)
            return Listed(table, {name_for(column, asked, table): column for asked, column in pairs})
    lacking = next(each for each in columns if not _column(each, named[0]))
    raise Unfit(f'"{lacking}" is neither a column of {named[0]} nor its name; a row is {sample_of(named[0])}')


def _column(asked: str, table: Table) -> str | None:
    """Returns the column of that name. If the page gives no titles, ours are guesses, so a synonym will do."""
    same = [each for each in table.columns if are_the_same_name(asked, each)]
    if same or table.headed:
        return same[0] if len(same) == 1 else None
    return best_label(asked, table.columns)


def _is_called(table: Table, name: str, scope: Element, *, is_main: bool) -> bool:
    """The page's heading names only its main list."""
    titles = f"{subject_of(table)} {main_heading(scope) if is_main else ''}"
    asked = _stems(name)
    return (is_main and " ".join(words(name)) in _ANY_LIST) or (bool(asked) and set(asked) <= set(stems(titles)))


def _stems(name: str) -> tuple[str, ...]:
    said = words(name)
    return stems(" ".join(said[1:] if said[1:] and said[0] in _DETERMINERS else said))
