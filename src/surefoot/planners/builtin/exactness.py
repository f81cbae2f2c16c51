"""With a model in the crew: whether a goal is plain steps, and whether a step's words are exactly the page's."""

from __future__ import annotations

from collections.abc import Sequence

from surefoot.core.lexicon import lexicon
from surefoot.core.text import words
from surefoot.grounding.profile import shown_in
from surefoot.grounding.query import read_query
from surefoot.grounding.terms import terms
from surefoot.perception.context import cell_texts, column_title, record_of, title_of
from surefoot.planners.builtin.controls import is_confirmation
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.moves import Situation
from surefoot.planners.builtin.phrasing import is_order, is_statement
from surefoot.planners.builtin.reading import Reading, preview
from surefoot.planners.builtin.records import is_telling

_NEED_JUDGEMENT = ("ask", "keep", "browse", "find")


def inexact_clause(clauses: Sequence[Clause], now: Situation) -> Clause | None:
    """The first that is no plain step, or that does not match this page while this page would be in view."""
    for clause, reading, in_view in preview(clauses, now):
        if not (is_exact(reading) if in_view else _is_a_plain_step(clause)):
            return clause
    return None


def _is_a_plain_step(clause: Clause) -> bool:
    goals, said = lexicon("goals"), masked(clause.text).split()
    if (
        clause.verb in _NEED_JUDGEMENT
        or is_statement(clause)
        or any(each in goals["quantifier"].listed for each in said)
    ):
        return False
    sends = goals["submit"].begins(clause.text) and not any(map(is_telling, terms(clause.text)[1:]))
    return bool(clause.verb) or sends or clause.cut == "path" or not is_order(clause)


def is_exact(reading: Reading | None) -> bool:
    """Whether the clause says its target's whole name, and nothing that is not that name, its value or its record."""
    if not reading or reading.move.doubt or reading.clause.verb in _NEED_JUDGEMENT:
        return False
    move, clause = reading.move, reading.clause
    if not (target := move.target) or clause.verb == "search":
        return move.action != "nothing" or clause.verb == "open"
    said = {each.stem for each in terms(str(clause))}
    values = [each.params.get(name, "") for each in (move, *move.then) for name in ("text", "option", "file", "value")]
    if move.action == "select" and target.options and not _all_said(str(move.params["option"]), said):
        return False
    needs_no_name = is_confirmation(clause) or move.action in ("upload", "press") or bool(target.options)
    if not (needs_no_name or (target.name and _all_said(target.name, said))):
        return False
    record = record_of(target)
    cells = [each for each in cell_texts(record) if _all_said(each, said)] if record else []
    other = move.params.get("to")
    names = [each.target.name for each in (move, *move.then) if each.target]
    titles = [column_title(target), *map(title_of, target.ancestors()), shown_in(other) if other else ""]
    known = {each.stem for each in terms(" ".join([clause.verb_words, *names, *map(str, values), *cells, *titles]))}
    query, goals = read_query(str(clause)), lexicon("goals")
    states = (*goals["yes"].listed, *goals["no"].listed) if move.action == "check" else ()
    return all(
        each.stem in known or not is_telling(each) or at in query.kind_words or each.word in states
        for at, each in enumerate(query.terms)
    )


def _all_said(text: str, said: set[str]) -> bool:
    return bool(words(text)) and all(each.filler or each.stem in said for each in terms(text))
