"""Writes the `columns of list ...` lines at the end of a view, which tell a model the names that `rows()` will give."""

from __future__ import annotations

import json
from collections import Counter

from surefoot.core.snapshot import Element
from surefoot.core.text import clip
from surefoot.extraction.cards import URL
from surefoot.extraction.named import lists_in_sight
from surefoot.extraction.rows import Table
from surefoot.extraction.state import all_with_state
from surefoot.perception.columns import header_row
from surefoot.perception.lines import lines_of
from surefoot.perception.refs import REF

_MOST_LISTS = 3
_LONGEST_NOTE = 400


def column_notes(scope: Element) -> list[str]:
    """Returns a line for the main list, and for each other table, unless its line of titles says the same."""
    lists = lists_in_sight(scope)[:_MOST_LISTS]
    notes = []
    for table in (each for each in lists if each.headed or (each is lists[0] and _are_records(each))):
        names = [name for cells in all_with_state(table.rows)[:1] for name in cells if name != URL]
        if len(names) > 1 and not _titles_shown(table).issuperset(names):
            notes.append(clip(f"columns of {table}: {json.dumps(names, ensure_ascii=False)}", _LONGEST_NOTE))
        if "state" in names and "state" not in table.columns:
            notes.append('use row.get("state"), since that key is there only while some row has a state')
    return notes


def _are_records(cards: Table) -> bool:
    """Returns False for a lone card, and for the lines of a form, most of which have a field that no other has."""
    names = [{each.name for each in row.walk() if each.is_field and not each.is_toggle} for row in cards.rows]
    counts = Counter(name for each in names for name in each)
    with_their_own = sum(any(counts[name] == 1 for name in each) for each in names)
    return len(cards.rows) > 1 and 2 * with_their_own < len(cards.rows)


def _titles_shown(table: Table) -> set[str]:
    head = header_row(table.element) if table.element.role == "table" else None
    return {REF.sub("", title).strip() for line in (lines_of(head) if head else ()) for title in line.text.split("|")}
