"""The answer that a page gives, from whichever of its parts can give one; and the list to look further in."""

from __future__ import annotations

from surefoot.core.snapshot import Snapshot
from surefoot.extraction.answers.kinds import is_plain_label, kind_named
from surefoot.extraction.answers.matching import titles_in, values_in
from surefoot.extraction.answers.question import Question
from surefoot.extraction.answers.sentences import reply_from_prose
from surefoot.extraction.answers.subject import is_about, lists_on, records_on, section_for, select_from
from surefoot.extraction.answers.tabular import Fields, Reply, reply_from
from surefoot.extraction.cards import URL
from surefoot.extraction.choose import Unfit
from surefoot.extraction.rows import Row, Table


def reply_on(question: Question, page: Snapshot, given: str = "", fields: Fields = "") -> tuple[Reply, Table | None]:
    """The reply, and the list that it came from. Raises `Unfit` if there is none, or if two parts disagree."""
    found: list[tuple[Reply, Table | None]] = []
    doubts: list[Unfit] = []
    lists = lists_on(page)
    records = [] if question.form == "list" and (lists or fields == "rows") else list(records_on(page))
    for table in (*lists, *records):
        try:
            found.append((reply_from(question, table, page, given, fields), table if table in lists else None))
        except Unfit as doubt:
            doubts.append(doubt)
    if not found:
        try:
            return reply_from_prose(question, page), None
        except Unfit as doubt:
            raise [*doubts, doubt][0] from None
    if question.form != "fact" and found[0][1]:
        found = [each for each in found if each[1] and is_about(question, each[1], page)] or found
        found = [each for each in found if each[1] and each[1].headed] or found[:1]
    if not all(_agrees(found[0][0], reply) for reply, _ in found):
        raise Unfit(f"the page gives several answers: {'; '.join(reply.source for reply, _ in found[:3])}")
    return found[0]


def _agrees(reply: Reply, other: Reply) -> bool:
    """A section's facts agree with the whole page's if they are among them."""
    if isinstance(reply.data, dict) and isinstance(other.data, dict):
        return other.data.items() <= reply.data.items()
    return (reply.answer, reply.data) == (other.answer, other.data)


def list_about(question: Question, page: Snapshot) -> Table | None:
    """The list among whose rows the answer is likely to be, on this page of it or another."""
    lists = lists_on(page)
    if about := next((each for each in lists if each.headed and is_about(question, each, page)), None):
        return about
    if not lists or is_about(question, lists[0], page):
        return next(iter(lists), None)
    is_menu = len({*lists[0].columns} - {URL}) < 2
    return None if is_menu or (question.form != "fact" and section_for(question, page)) else lists[0]


def has_columns_for(question: Question, table: Table, page: Snapshot) -> bool:
    """Whether a row of the list could hold the answer, so that it is worth reading to its end."""
    selection = select_from(question, table, page)
    named = titles_in(question, table.columns, selection.free, selection.context)
    if not all(map(selection.names_the_subject, named)) or question.superlatives() or question.form == "list":
        return True
    if question.form == "count":
        return is_about(question, table, page) or bool(values_in(question, table) or question.exact)
    implied = [*question.kinds, *filter(None, map(kind_named, question.said))]
    return any(is_plain_label(kind, column) for kind in implied for column in table.columns)


def record_for(question: Question, table: Table, page: Snapshot) -> Row | None:
    """The one row that the question is about, whose own page may say more."""
    selection = select_from(question, table, page)
    try:
        selection.narrow()
        selection.by_parts_of_cells()
    except Unfit:
        return None
    return selection.rows[0] if len(selection.rows) == 1 and selection.narrowed_by else None
