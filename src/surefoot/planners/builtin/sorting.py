"""Sorting a table by its head. Which way a click sorts is learnt from the rows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold, words
from surefoot.extraction.answers.kinds import magnitudes
from surefoot.extraction.label_matching import best_label
from surefoot.extraction.tables import tables_in
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.moves import Move, Situation
from surefoot.planners.builtin.targets import find

_MOST_CLICKS = 3


def wants_descending(text: str) -> bool | None:
    """By the first word of direction: "highest to lowest". None if there is none."""
    said, goals = words(text), lexicon("goals")
    ways = (way for at in range(len(said)) for way in ("descending", "ascending") if goals[way].at(said, at))
    way = next(ways, None)
    return None if way is None else (way == "descending") != bool({"last", "bottom"} & set(said[-2:]))


def sorts(clause: Clause, now: Situation) -> Iterator[Move]:
    if (
        clause.verb != "sort"
        and wants_descending(clause.text) is None
        and not clause.rest.endswith(("heading", "header"))
    ):
        return
    goals, said = lexicon("goals"), words(re.sub(r".*\bby\s", "", clause.rest))
    idle = (goals["descending"], goals["ascending"], goals["about_sorting"])
    dropped = {at + step for at in range(len(said)) for each in idle for step in range(each.at(said, at))}
    found = find(" ".join(word for at, word in enumerate(said) if at not in dropped), now, _heads(now.page))
    if found:
        yield Move("click", {"target": found.element}, min(1.0, found.confidence + 0.05), doubt=found.doubt)


def _heads(page: Snapshot) -> list[Element]:
    return [each for each in page.elements if is_a_head(each) and each.name and not (each.is_field or each.children)]


def is_a_head(element: Element) -> bool:
    return element.role == "columnheader" or element.closest("columnheader") is not None


async def see_it_sorted(executor: Executor, clause: Clause, head: Element) -> None:
    """After the first click on a column's head: clicks again until the rows run the way that was asked for."""
    if (descending := wants_descending(clause.text)) is None:
        return
    for clicks in range(1, _MOST_CLICKS + 1):
        if _is_sorted(head.name, executor.now.page, descending):
            return
        again = find(head.name, executor.now, _heads(executor.now.page))
        if not again or clicks == _MOST_CLICKS:
            break
        await executor.act("click", target=again.element)
    raise executor.stuck(f'the rows do not come out in the order of "{clause}"')


def _is_sorted(title: str, page: Snapshot, descending: bool) -> bool:
    for table in tables_in(page.root):
        if column := best_label(title, table.columns):
            cells = [each for each in table.column(column) if each]
            values: list[Any] = [each for each in magnitudes(cells) or map(fold, cells) if each is not None]
            return values == sorted(values, reverse=descending)
    return False
