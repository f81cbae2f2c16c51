"""Finds all the lists on a page, and chooses the list and the columns that a user's words mean.

A list is a `Table`, whether it is drawn as one or as cards, and is `headed` if the page titles its columns. The words choose
by `relevance` to a list's title and columns. `prominence`, which is mostly size, breaks ties.
"""

from __future__ import annotations

import json
import re

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import SITE_FRAME, Element, Snapshot, per_element
from surefoot.core.text import clip, fold, spaced, stems
from surefoot.extraction.cards import across_groups, lists_in, lone_card, lone_cards, one_line_cards, outlines
from surefoot.extraction.label_matching import best_label, found_in, key_terms, listed
from surefoot.extraction.rows import Table
from surefoot.extraction.tables import tables_in
from surefoot.extraction.text import parts
from surefoot.grounding.query import read_query
from surefoot.grounding.terms import Term

_LINE_PX = 50
"""A list no taller than this, in a row of another, is a line of tags."""
_NOTHING = re.compile(r"(?:there (?:are|is) |you have )?(?:no|0) (?:\w+ ){0,2}\w+s\b", re.I)
_UNTITLED = re.compile(r"column \d+")
_JOINED = re.compile(r"\b(?:with|of|for|from|in|on|as)\b|:", re.I)


class Unfit(Exception):
    """It is raised when the page does not give what was asked for in a form that can be read without a model."""


@per_element
def tables_of(root: Element) -> list[Table]:
    """Returns every table and list of cards in an element, the most prominent first."""
    return sorted([*tables_in(root), *lists_in(root)], key=lambda table: -prominence(table))


@per_element
def lists_of(root: Element) -> list[Table]:
    """Returns what `tables_of` does, and also lists of a single card, outlines, and lists that are split into groups.

    These looser shapes count only where the caller has said that there is a list.
    """
    nested = outlines(root)
    tables = [each for each in tables_of(root) if not any(each.element.within(one.element) for one in nested)]
    tables += (each for each in one_line_cards(root) if not _is_in_a_card(each, tables))
    tall = {row.element for table in tables for row in table.rows if row.element.box.height > 15}
    tables = nested + [each for each in tables if each.headed or not _is_of_sections(each, tall)]
    tables += lone_cards(root, {row.element for table in tables for row in table.rows})
    rows = {row.element for table in tables for row in table.rows}
    kept = [each for each in tables if rows.isdisjoint(each.element.ancestors()) or each.element.box.height > _LINE_PX]
    return sorted([*across_groups(kept), *kept], key=lambda table: -prominence(table))


def _is_in_a_card(lines: Table, tables: list[Table]) -> bool:
    """Returns whether these one-line items are only the lines of a card, and not the cards of a lane under its heading."""
    cards = (row.element for each in tables for row in each.rows if lines.element.within(row.element))
    own = {row.element for row in lines.rows}
    return any(not (each in own or each.closest("heading")) for card in cards for each in parts(card))


def _is_of_sections(table: Table, all_rows: set[Element]) -> bool:
    """Returns whether the list's cards do little but hold the rows of other lists, as the lanes of a board do."""
    cards = {row.element for row in table.rows}
    inner = (each for card in cards for each in card.walk() if each in all_rows and each not in cards)
    held = [each for each in inner if all(one in cards or one not in all_rows for one in each.ancestors())]
    is_wide = all(each.box.width > table.rows[0].element.box.width / 2 for each in held if each.children)
    return is_wide and sum(len(each.text) for each in held) > 0.7 * sum(len(each.text) for each in cards)


def empty_notice(root: Element) -> Element | None:
    """Returns the text that stands in place of a list, such as "No issues found". In a row, "No due date" is a cell."""
    rows = {row.element for table in lists_of(root) if len(table.rows) > 1 for row in table.rows}

    def says_so(text: Element) -> bool:
        is_marked = any("empty" in each.attributes.get("class", "").lower() for each in (text, text.parent or text))
        reading, said = lexicon("reading"), text.name.rstrip(".。!")
        is_worded = _NOTHING.match(said) or lexicon("page")["empty"].occurs_in(said)
        is_short = len(said) < 50 and not text.has("error")
        is_foreign = reading["empty_list"].begins(said) or said.endswith(reading["empty_list_ending"].listed)
        return bool(is_marked or is_worded or (is_short and is_foreign))

    texts = (each for each in root.walk() if each.role == "text" and len(each.name) < 120 and not each.has("label"))
    notices = (each for each in texts if says_so(each) and not each.closest(*SITE_FRAME))
    return next((each for each in notices if rows.isdisjoint(each.ancestors())), None)


def prominence(table: Table) -> float:
    """Returns the list's area, weighted up for column titles, and down for a form or a place in the site's menus."""
    boxes = [row.element.box for row in table.rows[:30]] or [table.element.box]
    area = sum(box.width * min(box.height, 150) for box in boxes)
    fields = sum(each.has("editable") for row in table.rows[:5] for each in row.element.walk())
    if table.headed:
        weight = 0.05 if fields and _is_a_search_form(table) else 20
    else:  # cards count for more as they have more columns and rows, unless they are the lines of a form
        weight = 0.05 if fields > 1 else min(len(table.columns), 4) * min(len(table.rows), 6) / 6
    return area * weight * (0.02 if table.element.closest(*SITE_FRAME) else 1)


def _is_a_search_form(table: Table) -> bool:
    """Returns whether the table only lays out a form's empty boxes, with no links and no button that saves."""
    form = table.element.closest("form")
    if not form or sum(each.role == "table" for each in form.walk()) != 1 or any(row.link for row in table.rows):
        return False
    buttons = [each.name for each in form.walk() if each.role == "button"]
    is_blank = not any(each.value for row in table.rows for each in row.walk() if each.has("editable"))
    return is_blank and len(buttons) <= 4 and not any(map(lexicon("page")["commit"].begins, buttons))


def subject_of(table: Table) -> str:
    """Returns what the page calls a list, in its title, ids and classes."""
    holders = (table.element, *(row.element for row in table.rows[:1]))
    marks = (each.attributes.get(name, "") for each in holders for name in ("id", "class"))
    return " ".join([table.title, *map(spaced, marks)])


def topic_words(words: str) -> list[Term]:
    return [each for each in key_terms(words) if not each.filler and each.word not in lexicon("reading")["any_list"]]


def relevance(words: str, table: Table) -> float:
    """Returns the share of the words, from 0 to 1, that the list's title and columns account for."""
    if words and fold(words) == fold(table.title):
        return 1
    asked = topic_words(words)
    title, heads = key_terms(f"{subject_of(table)} {_first_line(table)}"), key_terms(" , ".join(table.columns))
    return sum(max(found_in(each, title), 0.8 * found_in(each, heads)) for each in asked) / (len(asked) or 1)


def _first_line(table: Table) -> str:
    """A section of cards may be titled by plain text."""
    first = next(iter(table.element.children), None)
    return first.name if first and first.role == "text" and not table.headed else ""


def choose_table(words: str, tables: list[Table]) -> Table | None:
    """Returns the list that the words fit best, or else the most prominent. "The second table" counts down the page."""
    nth = read_query(words).nth
    if nth is not None and re.search(r"\b(first|second|third|fourth|fifth|last|\d\w\w) (table|list|grid)", words, re.I):
        ordered = sorted((each for each in tables if each.headed or "list" in words), key=lambda t: t.element.box.y)
        return ordered[nth] if -len(ordered) <= nth < len(ordered) else None
    return max(tables, key=lambda table: round(relevance(words, table), 1), default=None)


def same_table(table: Table, page: Snapshot) -> Table | None:
    """Returns the same list in a later snapshot, as after a page was turned."""

    def shared_columns(other: Table) -> float:
        return len({*table.columns} & {*other.columns}) / max(1, len({*table.columns, *other.columns}))

    def sameness(other: Table) -> tuple[bool, bool, float]:
        return other.element.node == table.element.node, subject_of(other) == subject_of(table), shared_columns(other)

    alike = [each for each in lists_of(page.root) if each.headed == table.headed and shared_columns(each) >= 0.5]
    if not alike and table.rows and table.element.role != "table":
        return lone_card(table.rows[0].element, page.root)
    return max(alike, key=sameness, default=None)


def columns_named(words: str, table: Table) -> dict[str, str]:
    """Maps output names to the columns that the words list, or to all columns.

    A title that the page gives is kept. A name that was only guessed is replaced by the one that was asked for.
    """
    context = subject_of(table)
    columns: dict[str, str] = {}
    # "Date of birth" is one column, but "name and price of the products" is two phrases.
    for phrase in [words] if best_label(words, table.columns) else _JOINED.split(words):
        asked = [each for each in listed(phrase) if topic_words(each)]
        found = [best_label(each, table.columns, context) for each in asked]
        if len(asked) == len(table.columns) > 1 and all(map(_UNTITLED.fullmatch, table.columns)):
            found = [*table.columns]  # untitled columns take the names in order
        if None in found and any(found):
            raise Unfit(f'{table} has no column for "{asked[found.index(None)]}"; a row is {sample_of(table)}')
        if len(asked) == 1 and all(found_in(term, key_terms(context)) for term in topic_words(asked[0])):
            continue  # "the orders" names the list, and not its Order column
        columns |= {name_for(column, each, table): column for each, column in zip(asked, found, strict=True) if column}
    return columns or {each: each for each in table.columns}


def name_for(column: str, asked: str, table: Table) -> str:
    is_the_pages_own = table.headed or column[0].isupper() or {*stems(column)} & {*stems(asked)}
    return column if is_the_pages_own else " ".join(each.word for each in topic_words(asked))


def sample_of(table: Table) -> str:
    cells = table.rows[0].cells if table.rows else dict.fromkeys(table.columns, "")
    return clip(json.dumps({name: clip(text, 40) for name, text in cells.items()}, ensure_ascii=False), 400)
