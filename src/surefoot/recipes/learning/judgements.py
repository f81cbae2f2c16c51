"""Signs in a goal that a model's program may hold a choice of the day. They only keep a program from being learned."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from surefoot.core.dates import DATE, TIME, read_date, read_time
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.text import words
from surefoot.recipes.values import SLOT, values_of

_QUOTED = re.compile(r""""[^"]*"|“[^”]*”|`[^`]*`|(?<!\w)'[^']+'(?!\w)""")
_CLAUSE = re.compile(r"(?:^|[.,;:!?\n]\s*|\s(?=(?:and|then)\s))(?:(?:and|then|please|finally)\s+)*", re.I)
_ASIDE = re.compile(r"\bif (?:it asks|asked|prompted|needed|necessary|you can)\b|\bthat(?:'s| is) all\b", re.I)
_PARTICULAR = re.compile(r"(?<=[a-z,] )[A-Z][\w-]+|\b\w+-\d\w*|\b\d{3,}")


def unsaid_choices(text: str, steps: Sequence[Step]) -> set[str]:
    """The relative and open-ended words of a text, but for those that a label or an entered value accounts for."""
    listed, said = lexicon("recipes"), words(_ASIDE.sub(" ", _QUOTED.sub(" ", text)))
    labels = " ".join(
        each.signature.name for each in steps if each.signature and each.signature.name not in each.signature.key
    )
    accounted = set(words(" ".join([labels, *(value for each in steps for value in values_of(each.params))])))
    found = set()
    for at in range(len(said)):
        size = listed["relative"].at(said, at)
        if size and listed["not_a_choice"].at(said, at + size):
            continue
        if size := size or listed["open_ended"].at(said, at):
            found.add(" ".join(said[at : at + size]))
    return found - accounted


def left_undone(goal: str, steps: Sequence[Step]) -> bool:
    """Whether a part of the goal may have needed no step only because it was so already."""
    orders = (lexicon("page")["commit"], lexicon("recipes")["orders"])
    is_an_order = any(each.begins(goal[at.end() :]) for at in _CLAUSE.finditer(goal) for each in orders)
    if is_an_order and not any(each.commits or each.outcome.writes or each.outcome.downloads for each in steps):
        return True
    met = set(words(" ".join(f"{each.params | {'intent': ''}} {each.signature} {each.outcome.url}" for each in steps)))
    particulars = _PARTICULAR.findall(SLOT.sub(" ", TIME.sub(" ", DATE.sub(" ", goal))))
    return not met.issuperset(words(" ".join(particulars)))


def was_given(value: str, goal: str, step: Step) -> bool:
    """Whether a value comes from the goal, and was not read off a page or worked out from the calendar."""
    if DATE.fullmatch(value):
        return (value in goal and any(map(str.isdigit, value))) or _is_a_stated_date(value, goal)
    if step.action in ("select", "upload") or (TIME.fullmatch(value) and read_time(value) == read_time(goal)):
        return True
    held = step.signature.held or "" if step.signature else ""
    numbers = lexicon("recipes")["number_words"].listed
    known = {*words(f"{goal} {held}"), *(str(n) for n, each in enumerate(numbers) if each in words(goal))}
    entered = words(SLOT.sub(" ", value))
    return known.issuperset(entered) or "".join(entered) in "".join(words(goal))


def _is_a_stated_date(value: str, goal: str) -> bool:
    meant: set[date | None] = {read_date(value), read_date(value, day_first=True)}
    return any(read_date(each[0]) in meant for each in DATE.finditer(goal) if re.search(r"\d{4}", each[0]))
