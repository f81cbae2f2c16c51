"""The parts of a goal that no recording can stand for: choices that depend on the day, and questions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from surefoot.core.dates import DATE, TIME, read_date, read_time
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.text import words
from surefoot.grounding.terms import terms
from surefoot.recipes.learning.detours import intent_of
from surefoot.recipes.learning.parameters import values_of
from surefoot.recipes.values import SLOT

_QUOTED = re.compile(r""""[^"]*"|“[^”]*”|`[^`]*`|(?<!\w)'[^']+'(?!\w)""")
_CLAUSE = re.compile(r"(?:^|[.,;:!?\n]\s*|\s(?=(?:and|then)\s))(?:(?:and|then|please|finally)\s+)*", re.I)
_ASIDE = re.compile(r"\bif (?:it asks|asked|prompted|needed|necessary|you can)\b|\bthat(?:'s| is) all\b", re.I)
_PARTICULAR = re.compile(r"(?<=[a-z,] )[A-Z][\w-]+|\b\w+-\d\w*|\b\d{3,}")
_ORDERS = ("change", "create", "act", "verb_on", "verb_off", "verb_check", "verb_uncheck", "verb_ensure")
_WORD = re.compile(r"[^\W_]+")


class NeedsJudgement(Exception):
    """The steps cannot be told apart from the thinking that chose them, so the goal stays in words."""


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


def left_undone(goal: str, steps: Sequence[Step], question: str) -> bool:
    """Whether a part of the goal may have needed no step only because it was so already."""
    asked, by_a_model = goal.removesuffix(question), any(each.by not in ("builtin", "recipe") for each in steps)
    orders = [lexicon("page")["commit"], *(lexicon("goals")[name] for name in _ORDERS)]
    is_an_order = any(each.begins(asked[at.end() :]) for at in _CLAUSE.finditer(asked) for each in orders)
    changed = (each for each in steps if each.commits or each.outcome.writes or each.outcome.downloads)
    entered = (each for each in steps if not by_a_model and (each.outcome.value or each.action == "drag"))
    if is_an_order and not any([*changed, *entered]):
        return True
    met = set(words(" ".join(f"{each.params | {'intent': ''}} {each.signature} {each.outcome.url}" for each in steps)))
    particulars = _PARTICULAR.findall(SLOT.sub(" ", TIME.sub(" ", DATE.sub(" ", asked))))
    return by_a_model and not met.issuperset(words(" ".join(particulars)))


def in_words(intent: str, goal: str) -> str:
    """The intent as a step, if it is in the user's words. A model's own may have come from a page, and is no order."""
    verbs = [each for name, each in lexicon("goals").items() if name.startswith("verb_")]
    said = {each.stem for each in terms(goal)}
    if not intent or not all(
        each.filler or each.stem in said or any(each.word in verb for verb in verbs) for each in terms(intent)
    ):
        raise NeedsJudgement
    if place_of(intent, goal) is None and lexicon("recipes")["open_ended"].occurs_in(goal):
        raise NeedsJudgement
    return intent


def was_given(value: str, goal: str, step: Step) -> bool:
    """Whether a value comes from the goal, and was not read off a page or worked out from the calendar."""
    if DATE.fullmatch(value):
        return (value in goal and any(map(str.isdigit, value))) or _is_a_stated_date(value, goal)
    if step.action in ("select", "upload") or (TIME.fullmatch(value) and read_time(value) == read_time(goal)):
        return True
    held = step.signature.held or "" if step.signature else ""
    numbers = lexicon("goals")["number_words"].listed
    known = {*words(f"{goal} {held}"), *(str(n) for n, each in enumerate(numbers) if each in words(goal))}
    entered = words(SLOT.sub(" ", value))
    return known.issuperset(entered) or "".join(entered) in "".join(words(goal))


def _is_a_stated_date(value: str, goal: str) -> bool:
    meant: set[date | None] = {read_date(value), read_date(value, day_first=True)}
    return any(read_date(each[0]) in meant for each in DATE.finditer(goal) if re.search(r"\d{4}", each[0]))


def place_of(part: str, goal: str) -> tuple[int, int] | None:
    """Where some words stand in the goal, punctuation aside."""
    said = _WORD.findall(part)
    found = re.search(r"[\W_]+".join(map(re.escape, said)) + r"""["'”’`)]?""", goal, re.I) if said else None
    return found.span() if found else None


def question_in(goal: str, steps: list[Step]) -> tuple[list[Step], str]:
    """The steps that lead up to the part of the goal that asks, and that part."""
    hidden = _QUOTED.sub(lambda found: "Q" * len(found[0]), goal)
    starts = [each.end() for each in _CLAUSE.finditer(hidden)]
    asks = next((at for at in starts if lexicon("goals")["verb_ask"].begins(hidden[at:])), None)
    wrote = any(each.outcome.writes for each in steps)
    if any(each.by not in ("builtin", "recipe") for each in steps):
        return steps, goal if not wrote else "" if asks is None else goal[asks:]
    end = 0
    for at, step in enumerate(steps):
        intent = intent_of(step)
        if not intent or intent in lexicon("page")["log_in"]:
            continue
        place = place_of(intent, goal)
        if not place or place[1] > (asks or 0):
            if any(each.outcome.writes for each in steps[at:]) or (wrote and not end):
                raise NeedsJudgement
            steps = steps[:at]
            break
        end = max(end, place[1])
    return steps, goal[next((at for at in starts if at >= end), end) :]
