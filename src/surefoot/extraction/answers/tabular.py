"""Answers from rows: a cell, a list, a count. A page's labelled facts are read as a table with one row."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Snapshot
from surefoot.extraction.answers import kinds
from surefoot.extraction.answers.columns import asked_columns
from surefoot.extraction.answers.question import Question
from surefoot.extraction.answers.ranking import Ranking, arithmetic_in, ranking_in, worked_out
from surefoot.extraction.answers.selection import Selection
from surefoot.extraction.answers.subject import check_subject, is_about, select_from
from surefoot.extraction.choose import Unfit
from surefoot.extraction.rows import Row, Table
from surefoot.extraction.values import is_blank

Fields = Literal["", "record", "rows"]
"""What a schema asks for, if there is one. It then chooses the columns."""

_MOST_NAMED = 20
_TRUTHS = {"true": "yes", "false": "no"}


@dataclass(frozen=True)
class Reply:
    answer: str | None
    source: str
    """Where on the page it was read."""
    data: list[dict[str, str]] | dict[str, str] | None = None
    rows: list[Row] = field(default_factory=list)
    is_final: bool = True
    """False if rows that are not on the page could change it."""


def reply_from(question: Question, table: Table, page: Snapshot, given: str = "", fields: Fields = "") -> Reply:
    """Raises `Unfit` unless the table accounts for every word. `given` are the words that filters have dealt with."""
    selection = select_from(question, table, page, given)
    selection.narrow()
    everything = table.columns if fields or question.places_of("everything") else []
    if selection.is_record and question.form == "list" and question.noun is not None and "all" in question.said:
        raise Unfit("one record's facts are not a list")
    if selection.is_record:
        columns = asked_columns(selection)
        selection.account_for_the_rest()
        return _cells(selection, columns or everything)
    ranking, how = ranking_in(selection), arithmetic_in(selection)
    counts = question.form == "count" and not how and not _asks_for_a_cell(selection)
    if counts or ranking or how or question.form == "list":
        selection.by_presence()
    selection.by_parts_of_cells()
    if ranking:
        ranking.apply(selection)
    if counts:
        return _count(selection, page)
    columns = asked_columns(selection)
    if question.form == "list" or how or ranking:
        check_subject(selection, page, columns)
    selection.account_for_the_rest()
    if how:
        return _arithmetic(selection, columns, how)
    if question.form == "list" or (ranking and ranking.count > 1):
        return _list(selection, columns, ranking)
    return _row(selection, columns or everything, ranking)


def _source(selection: Selection) -> str:
    by = ", ".join(dict.fromkeys(selection.narrowed_by))
    return f"{len(selection.rows):,} rows of {selection.table}" + (f", chosen by {by}" if by else "")


def _asks_for_a_cell(selection: Selection) -> bool:
    """How many Desk Lamps are in stock is one row's figure. How many products are is a count."""
    noun = selection.question.noun
    if noun is not None and selection.in_context(noun):
        return False
    figures = [each for each in selection.titles if selection.is_measure(each.column, dates=False)]
    is_named = selection.table.name_column in selection.narrowed_by or selection.left & selection.question.exact
    return bool(figures or is_named)


def _count(selection: Selection, page: Snapshot) -> Reply:
    question, table = selection.question, selection.table
    counting = {at for run in question.places_of("counting") for at in run}
    selection.free -= counting
    check_subject(selection, page, [])
    selection.account_for_the_rest()
    about = is_about(question, table, page)
    for title in selection.titles:
        is_idle = title.places <= counting or question.phrase(title.places) in lexicon("questions")["making"]
        if not (
            is_idle
            or selection.names_the_subject(title)
            or (title.column in selection.narrowed_by and question.noun not in title.places)
        ):
            raise Unfit(f"it is not clear what is to be counted about {title.column}")
    if not (about or selection.loose) and {table.name_column, table.id_column} & {*selection.narrowed_by}:
        raise Unfit("the question counts something in one record, and not the records")
    return Reply(str(len(selection.rows)), f"a count of {_source(selection)}", rows=selection.rows, is_final=False)


def _arithmetic(selection: Selection, columns: list[str], how: str) -> Reply:
    figures = [each for each in columns if selection.is_measure(each, dates=False)]
    if len(figures) != 1 or not selection.rows:
        raise Unfit("it is not clear which figures are to be added up")
    above = {row: earlier for earlier, row in pairwise(selection.table.rows)}
    # A cell that spans rows counts once.
    rows = [row for row in selection.rows if not (figures[0] in row.spanned and above.get(row) in selection.rows)]
    answer = worked_out(how, [row.cells.get(figures[0], "") for row in rows])
    return Reply(answer, f"{how} {figures[0]} over {_source(selection)}", is_final=False)


def _list(selection: Selection, columns: list[str], ranking: Ranking | None) -> Reply:
    table, question, rows = selection.table, selection.question, selection.rows
    if len(columns) == 1 and selection.titles and all(map(selection.names_the_subject, selection.titles)):
        columns = []  # "the invoices" are whole rows, though a column is called Invoice
    if columns and {"their", "its"} & {*question.said} and table.name_column not in columns:
        columns = [table.name_column, *columns]  # "the products with their prices"
    data = [{name: row.cells.get(name, "") for name in columns or table.columns} for row in rows]
    names = dict.fromkeys(row.cells.get(columns[0] if columns else table.name_column, "") for row in rows)
    answer = (", ".join(names) or "none") if len(columns) <= 1 and len(names) <= _MOST_NAMED else None
    return Reply(answer, _source(selection), data, rows, is_final=_is_settled(selection, ranking))


def _is_settled(selection: Selection, ranking: Ranking | None) -> bool:
    return ranking is not None and ranking.is_settled_by(ranking.position + len(selection.rows))


def _row(selection: Selection, columns: list[str], ranking: Ranking | None) -> Reply:
    question, table, rows = selection.question, selection.table, selection.rows
    if not (selection.narrowed_by or ranking or len(table.rows) == 1):
        raise Unfit("the question does not say which row it means")
    picks = ranking is not None or "which" in question.said or "person" in question.kinds
    if ranking and ranking.asks_the_figure and all(map(selection.names_the_subject, selection.titles)):
        columns = [ranking.column]
    elif not columns and picks and (ranking or table.name_column not in selection.narrowed_by):
        columns = [table.name_column]
    differ = len({tuple(row.cells.get(each) for each in columns) for row in rows}) > 1
    if differ and picks and (ranking or not selection.loose):
        return _list(selection, columns, ranking)
    if not rows or differ or (len(rows) > 1 and selection.loose and not ranking):
        raise Unfit(f"{len(rows)} rows of {table} fit")
    # A name can have a double on another page. A code cannot.
    by_code = any(not question.said[at].isalpha() for at in question.exact) and not (selection.loose or ranking)
    is_unique = any(
        len(set(table.column(each))) == len(table.rows)
        for each in selection.narrowed_by
        if each in (table.name_column, table.id_column)
    )
    source = f'{", ".join(columns)} of "{rows[0].cells.get(table.name_column)}" in {table}'
    is_final = (by_code and is_unique) or _is_settled(selection, ranking)
    return replace(_cells(selection, columns), source=source, is_final=is_final)


def _cells(selection: Selection, columns: list[str]) -> Reply:
    if not columns or not selection.rows:
        raise Unfit("no label is clearly the one that is asked for")
    cells = {name: selection.rows[0].cells.get(name, "") for name in columns}
    blank = [name for name, text in cells.items() if not text or (selection.is_record and is_blank(text))]
    if blank and (len(cells) == 1 or columns != selection.table.columns):
        raise Unfit(f"{blank[0]} is empty")
    told = {
        name: _TRUTHS.get(text.lower(), text.lower()) if kinds.is_ticks([text]) else text
        for name, text in cells.items()
    }
    answer = "; ".join(f"{name}: {text}" for name, text in told.items()) if len(told) > 1 else told[columns[0]]
    return Reply(answer, f'the label "{", ".join(columns)}"', cells if len(cells) > 1 else None, selection.rows[:1])
